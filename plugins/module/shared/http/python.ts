import { textToBytes, Unsupported } from 'fettle/plugin';
import { type Client, lastAnswer, noAnswer, pathOfBody } from './exchange.ts';

/** Makes the one request that its standard input describes, and logs the answer's head as curl does. */
const PROGRAM = `
import base64, json, netrc, os, shutil, ssl, sys
from urllib import error, parse, request as web

def opener(job):
    tls = ssl.create_default_context(cafile=job.get("ca_path"))
    if job.get("validate_certs") is False:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if job.get("client_cert"):
        tls.load_cert_chain(job["client_cert"], job.get("client_key"))
    if job.get("ciphers"):
        tls.set_ciphers(":".join(job["ciphers"]))
    no_redirects = web.HTTPRedirectHandler()
    no_redirects.redirect_request = lambda *_: None
    handlers = [no_redirects, web.HTTPSHandler(context=tls), web.ProxyHandler({} if job.get("use_proxy") is False else None)]
    if "login" in job:
        passwords = web.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, job["url"], *job["login"])
        handlers += [web.HTTPBasicAuthHandler(passwords), web.HTTPDigestAuthHandler(passwords)]
    return web.build_opener(*handlers)

def saved_login(url):
    try:
        return netrc.netrc(os.path.expanduser("~/.netrc")).authenticators(parse.urlsplit(url).hostname)[::2]
    except (OSError, TypeError, netrc.NetrcParseError):
        return None

def exchange(job):
    body = open(job["body"], "rb").read() if "body" in job else None
    headers = {name: value.encode("utf-8", "surrogateescape") for name, value in job["headers"]}
    saved = job["netrc"] and saved_login(job["url"])
    if saved:
        headers["Authorization"] = b"Basic " + base64.b64encode(":".join(saved).encode())
    try:
        answer = opener(job).open(web.Request(job["url"], body, headers, method=job["method"]), timeout=job.get("timeout") or None)
    except error.HTTPError as refusal:
        answer = refusal
    head = ["HTTP/1.1 %d %s" % (answer.code, answer.reason)] if answer.code else []
    head += ["%s: %s" % header for header in (answer.headers or {}).items()]
    sys.stderr.buffer.write("".join("< %s\\n" % line for line in head + [""]).encode("latin-1"))
    sys.stderr.buffer.flush()
    with open(job["save_to"], "wb") if "save_to" in job else sys.stdout.buffer as output:
        if answer.fp:
            shutil.copyfileobj(answer, output)
    if getattr(answer.fp if isinstance(answer, error.HTTPError) else answer, "length", 0):
        raise OSError("the connection closed before the whole answer came")

try:
    exchange(json.loads(sys.stdin.read()))
except Exception as problem:
    sys.exit("python: %s" % problem)
`;

/** Every host that Ansible has managed has Python, and small images often have nothing else that speaks HTTP. */
export const python: Client = {
  async command({ url, method, headers, body, credentials, saveTo, settings }, scratch) {
    const { ca_path, validate_certs, client_cert, client_key, ciphers, use_proxy, timeout } = settings;
    const feature = (['unix_socket', 'use_gssapi'] as const).find((name) => settings[name]);
    if (feature) throw new Unsupported(`${feature} needs curl, which the host lacks`, 'install curl on the host');
    const job = {
      ...{ url: url.replace(/[^!-~]+/g, encodeURI), method, headers: [...headers], save_to: saveTo },
      ...{ ca_path, validate_certs, client_cert, client_key, ciphers, use_proxy, timeout },
      body: body && (await pathOfBody(body, scratch)),
      login: credentials && [credentials.user, credentials.password],
      netrc: settings.use_netrc !== false && !credentials && !headers.has('Authorization'),
    };
    // Only ASCII, so that the host's locale does not matter.
    const escaped = (sign: string) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return { argv: ['python3', '-Ic', PROGRAM], stdin: textToBytes(JSON.stringify(job).replace(/[^ -~]/g, escaped)) };
  },

  answer({ rc, stdout, stderr }) {
    const log = stderr.toString('latin1');
    if (rc === 0) return lastAnswer(log, '< ', stdout);
    return noAnswer(/^python: (.*)/m.exec(log)?.[1] ?? `python3 ended with exit code ${rc}`);
  },

  head: (log) => (/^< \n/m.test(log) ? lastAnswer(log, '< ') : undefined),
};
