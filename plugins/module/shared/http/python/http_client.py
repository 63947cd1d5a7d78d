"""Makes the one request that its standard input describes, and logs the answer's head as curl does."""

import json
import shutil
import ssl
import sys
from urllib import error, request as web


def opener(job):
    tls = ssl.create_default_context(cafile=job.get("ca_path"))
    if job.get("validate_certs") is False:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if job.get("client_cert"):
        tls.load_cert_chain(job["client_cert"], job.get("client_key"))
    if job.get("ciphers"):
        tls.set_ciphers(":".join(job["ciphers"]))
    no_redirects = web.HTTPRedirectHandler()
    no_redirects.redirect_request = lambda *args, **kwargs: None
    return web.build_opener(no_redirects, web.HTTPSHandler(context=tls))


def exchange(job):
    body = open(job["body"], "rb").read() if "body" in job else None
    headers = {name: value.encode("utf-8", "surrogateescape") for name, value in job["headers"]}
    request = web.Request(job["url"], body, headers, method=job["method"])
    try:
        answer = opener(job).open(request, timeout=job.get("timeout") or None)
    except error.HTTPError as refusal:
        answer = refusal
    head = ["HTTP/1.1 %d %s" % (answer.code, answer.reason)] if answer.code else []
    head += ["%s: %s" % header for header in (answer.headers or {}).items()]
    sys.stderr.buffer.write("".join("< %s\n" % line.replace("\n", "\n< ") for line in head + [""]).encode("latin-1"))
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
