"""HTTP for modules and lookups. Older modules import * from here."""

import base64
import gzip
import http.client
import http.cookiejar
import io
import netrc
import os
import socket
import ssl
import tempfile
import urllib.error
import urllib.request
import urllib.response
from urllib.parse import ParseResult, unquote, urlparse, urlunparse

from ansible.module_utils.common.text.converters import to_bytes, to_native, to_text  # noqa: F401

urllib_error, urllib_request = urllib.error, urllib.request
HAS_SSL, HAS_GSSAPI = True, False


class ConnectionError(Exception): ...


class ProxyError(ConnectionError): ...


class SSLValidationError(ConnectionError): ...


class NoSSLError(SSLValidationError): ...


def url_argument_spec():
    return {
        "url": {"type": "str"},
        "force": {"type": "bool", "default": False},
        "http_agent": {"type": "str", "default": "ansible-httpget"},
        "use_proxy": {"type": "bool", "default": True},
        "validate_certs": {"type": "bool", "default": True},
        "url_username": {"type": "str"},
        "url_password": {"type": "str", "no_log": True},
        "force_basic_auth": {"type": "bool", "default": False},
        "client_cert": {"type": "path"},
        "client_key": {"type": "path"},
        "use_gssapi": {"type": "bool", "default": False},
    }


class ParseResultDottedDict(dict):
    """A URL's parts, as items or as attributes."""

    __setattr__ = dict.__setitem__

    def __getattr__(self, name):
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def as_list(self):
        return list(map(self.get, ParseResult._fields))


def generic_urlparse(parts):
    authority = {name: getattr(parts, name) for name in ("username", "password", "hostname", "port")}
    return ParseResultDottedDict(parts._asdict(), **authority)


def basic_auth_header(username, password):
    return b"Basic " + base64.b64encode(to_bytes("%s:%s" % (username, password or "")))


class _Redirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, policy):
        self.policy = policy

    http_error_308 = urllib.request.HTTPRedirectHandler.http_error_302

    def redirect_request(self, req, fp, code, msg, headers, newurl):
        method = req.get_method()
        if self.policy in ("urllib2", "urllib"):
            return super().redirect_request(req, fp, 307 if code == 308 else code, msg, headers, newurl)
        if self.policy not in ("all", "yes", True) and not (self.policy == "safe" and method in ("GET", "HEAD")):
            raise urllib.error.HTTPError(req.full_url, code, msg, headers, fp)
        if code in (307, 308):
            return urllib.request.Request(newurl, req.data, req.headers, method=method)
        kept = {name: value for name, value in req.headers.items() if not name.lower().startswith("content-")}
        keeps_method = method == "HEAD" or (code == 301 and method != "POST")
        return urllib.request.Request(newurl, headers=kept, method=method if keeps_method else "GET")


class _UnixSocketHandler(urllib.request.HTTPHandler):
    def __init__(self, path):
        super().__init__()
        self.path = path

    def http_open(self, req):
        def connect(host, timeout=None, **options):
            connection = http.client.HTTPConnection(host, timeout=timeout)
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(timeout)
            connection.sock.connect(self.path)
            return connection

        return self.do_open(connect, req)


_DEFAULTS = {
    **dict.fromkeys(["headers", "cookies", "http_agent", "unredirected_headers", "last_mod_time", "unix_socket"]),
    **dict.fromkeys(["url_username", "url_password", "client_cert", "client_key", "ca_path", "ciphers", "context"]),
    **dict.fromkeys(["use_proxy", "validate_certs", "decompress", "use_netrc"], True),
    **dict.fromkeys(["force", "force_basic_auth", "use_gssapi"], False),
    "timeout": 10,
    "follow_redirects": "urllib2",
}


def _given(options):
    for name in options.keys() - _DEFAULTS.keys():
        raise TypeError("unexpected keyword argument '%s'" % name)
    return {name: value for name, value in options.items() if value is not None}


def _sending(method):
    return lambda self, url, *args, **kwargs: self.open(method, url, *args, **kwargs)


class Request:
    """Requests that share options and cookies."""

    def __init__(self, headers=None, **options):
        vars(self).update({**_DEFAULTS, "cookies": http.cookiejar.CookieJar(), **_given(options)})
        self.headers = headers or {}

    def open(self, method, url, data=None, headers=None, **options):
        options = {**vars(self), **_given(options), "headers": {**self.headers, **(headers or {})}}
        if options["use_gssapi"] or (options["unix_socket"] and not url.startswith("http:")):
            raise ConnectionError("GSSAPI, and TLS over a Unix socket, need ansible-core on the controller")
        url, credentials = _credentials(url, options)
        request = urllib.request.Request(url, to_bytes(data, nonstring="passthru"), method=method.upper())
        _add_headers(request, credentials, options)
        opener = urllib.request.build_opener(*_handlers(url, credentials, options))
        response = opener.open(request, None, options["timeout"])
        if options["decompress"] and response.headers.get("Content-Encoding", "").lower() == "gzip":
            body = io.BytesIO(gzip.decompress(response.read()))
            response = urllib.response.addinfourl(body, response.headers, response.url, response.code)
        return response

    get, options, head, delete, post, put, patch = map(_sending, "GET OPTIONS HEAD DELETE POST PUT PATCH".split())


def _credentials(url: str, options):
    """The URL without them, and the user, the password and whether to send them unasked."""
    parts = urlparse(url)
    if options["url_username"]:
        return url, (options["url_username"], options["url_password"] or "", options["force_basic_auth"])
    if parts.username and parts.scheme != "ftp":
        bare = urlunparse(parts._replace(netloc=parts.netloc.rpartition("@")[2]))
        return bare, (unquote(parts.username), unquote(parts.password or ""), options["force_basic_auth"])
    try:
        entry = options["use_netrc"] and netrc.netrc(os.environ.get("NETRC")).authenticators(parts.hostname or "")
    except (OSError, netrc.NetrcParseError):
        entry = None
    return url, entry and (entry[0], entry[2], True)


def _add_headers(request, credentials, options):
    if options["http_agent"]:
        request.add_header("User-Agent", options["http_agent"])
    if options["force"]:
        request.add_header("Cache-Control", "no-cache")
    elif options["last_mod_time"]:
        request.add_header("If-Modified-Since", options["last_mod_time"].strftime("%a, %d %b %Y %H:%M:%S GMT"))
    headers = dict(options["headers"])
    if credentials and credentials[2]:
        headers["Authorization"] = basic_auth_header(*credentials[:2])
    unredirected = [name.lower() for name in options["unredirected_headers"] or []]
    for name, value in headers.items():
        (request.add_unredirected_header if name.lower() in unredirected else request.add_header)(name, value)


def _handlers(url, credentials, options):
    yield _Redirects(options["follow_redirects"])
    yield urllib.request.HTTPCookieProcessor(options["cookies"])
    yield urllib.request.HTTPSHandler(context=options["context"] or _tls_context(options))
    if options["unix_socket"]:
        yield _UnixSocketHandler(options["unix_socket"])
    if options["unix_socket"] or not options["use_proxy"]:
        yield urllib.request.ProxyHandler({})
    if credentials and not credentials[2]:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, urlparse(url).netloc, *credentials[:2])
        yield urllib.request.HTTPBasicAuthHandler(passwords)
        yield urllib.request.HTTPDigestAuthHandler(passwords)


def _tls_context(options):
    context = ssl.create_default_context(cafile=options["ca_path"])
    if not options["validate_certs"]:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    if options["ciphers"]:
        context.set_ciphers(":".join(options["ciphers"]))
    if options["client_cert"]:
        context.load_cert_chain(options["client_cert"], options["client_key"])
    return context


def open_url(
    url,
    data=None,
    headers=None,
    method=None,
    use_proxy=True,
    force=False,
    last_mod_time=None,
    timeout=10,
    validate_certs=True,
    **options,
):
    options.update(use_proxy=use_proxy, force=force, last_mod_time=last_mod_time, timeout=timeout)
    method = method or ("POST" if data else "GET")
    return Request().open(method, url, data, headers, validate_certs=validate_certs, **options)


def fetch_url(
    module,
    url,
    data=None,
    headers=None,
    method=None,
    use_proxy=None,
    force=False,
    last_mod_time=None,
    timeout=10,
    **options,
):
    """The response, or None, and a dict about it. A failure to connect has the status -1."""
    shared = "validate_certs url_username url_password force_basic_auth follow_redirects client_cert client_key"
    options = {**{name: module.params.get(name) for name in [*shared.split(), "use_gssapi"]}, **_given(options)}
    options["http_agent"] = module.params.get("http_agent") or "ansible-httpget"
    cookies = options.setdefault("cookies", http.cookiejar.CookieJar())
    use_proxy = module.params.get("use_proxy", True) if use_proxy is None else use_proxy
    try:
        response = open_url(url, data, headers, method, use_proxy, force, last_mod_time, timeout, **options)
    except urllib.error.HTTPError as error:
        body = error.read() if error.fp else ""
        return error, dict(_header_fields(error.headers), url=url, msg=str(error), body=body, status=error.code)
    except (ConnectionError, ValueError) as error:
        return module.fail_json(msg=str(error), url=url, status=-1)
    except (OSError, http.client.HTTPException) as error:
        kind = "Request failed" if isinstance(error, urllib.error.URLError) else "Connection failure"
        return None, {"url": url, "status": -1, "msg": "%s: %s" % (kind, error)}
    pairs = [(cookie.name, cookie.value) for cookie in cookies]
    return response, dict(
        _header_fields(response.headers),
        url=response.geturl(),
        status=response.code,
        msg="OK (%s bytes)" % response.headers.get("Content-Length", "unknown"),
        cookies=dict(pairs),
        cookies_string="; ".join("%s=%s" % pair for pair in pairs),
    )


def _header_fields(headers):
    return {name.lower(): ", ".join(headers.get_all(name)) for name in headers or ()}


def fetch_file(module, url, *args, **kwargs):
    """The path of a temporary file that holds the download."""
    response, info = fetch_url(module, url, *args, **kwargs)
    if response is None or info["status"] not in (200, None):
        return module.fail_json(msg="Failure downloading %s, %s" % (url, info["msg"]))
    name = os.path.basename(urlparse(url).path)[-100:]
    with tempfile.NamedTemporaryFile(dir=module.tmpdir, suffix="-" + name, delete=False) as file:
        for block in iter(lambda: response.read(1 << 16), b""):
            file.write(block)
    return file.name
