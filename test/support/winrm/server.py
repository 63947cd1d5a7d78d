"""WinRM services on loopback, whose logins and sealing are pyspnego's. winrm.ts is the other side.

Each line of input holds the options of one more service. Each line of output is an event.
"""

import base64
import collections
import contextlib
import http.server
import json
import os
import re
import socket
import ssl
import struct
import sys
import tempfile
import threading

import spnego
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from shells import Fault, Request, Service, Violation

SOAP = "application/soap+xml;charset=UTF-8"
MUTUAL = "http://schemas.dmtf.org/wbem/wsman/1/wsman/secprofile/https/mutual"
BOUNDARY = b"--Encrypted Boundary"
SEALED_PART = re.compile(
    rb"--Encrypted Boundary\r\n\tContent-Type: application/HTTP-\w+-session-encrypted\r\n"
    rb"\tOriginalContent: type=application/soap\+xml;charset=UTF-8;Length=(\d+)\r\n"
    rb"--Encrypted Boundary\r\n\tContent-Type: application/octet-stream\r\n(.*?)(?=--Encrypted Boundary)",
    re.S,
)
# Each scheme of HTTP, with pyspnego's name for it.
PROTOCOLS = {"Negotiate": "negotiate", "Kerberos": "kerberos", "CredSSP": "credssp"}
# CredSSP seals with TLS, one record to a part.
TLS_RECORD = 16384

printing = threading.Lock()


def tell(**event):
    with printing:
        print(json.dumps(event), flush=True)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # As on Windows, a login holds for one connection.
    context = None
    scheme = None

    def log_message(self, *_):
        pass

    def tell(self, **event):
        tell(service=self.server.options["id"], shells=len(self.server.service.shells), **event)

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in [*headers, *self.last_token, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        options = self.server.options
        self.last_token = []
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_sealed = "encrypted" in self.headers.get("Content-Type", "")
        if not self.path.endswith(options["path"]):
            return self.reply(404)
        login = self.log_in()
        if not login:
            return None
        if not body:
            return self.reply(200)
        if not (is_sealed or options.get("tls") or options["allowUnencrypted"]):
            self.tell(violation="A message was not encrypted.")
            return self.reply(500)
        text = self.unseal(body) if is_sealed else body
        if len(text) > options["maxEnvelopeSize"]:
            self.tell(violation="An envelope was too large.")
            return self.reply(413)
        request = Request(text)
        mishap = self.server.mishap_for(request.action)
        event = dict(action=request.action, seconds=request.seconds, login=login, sealed=is_sealed)
        if mishap == "cut before":
            return self.cut()
        status, answer = self.perform(request, mishap, event)
        if mishap == "cut after":
            return self.cut()
        if mishap == "silence":
            self.rfile.read()
            return self.cut()
        if not is_sealed or mishap == "unsealed":
            return self.reply(status, answer, [("Content-Type", SOAP)])
        return self.reply_sealed(status, answer, is_altered=mishap == "altered")

    def perform(self, request, mishap, event):
        try:
            if isinstance(mishap, int):
                raise Fault(mishap, "The test asked for this fault.")
            return 200, request.answer(self.server.service.perform(request))
        except Fault as fault:
            event["violation" if isinstance(fault, Violation) else "fault"] = fault.args[1]
            return 500, request.refusal(*fault.args)
        finally:
            self.tell(**event)

    def cut(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)

    def log_in(self):
        """Gives the kind of login, or answers the request itself."""
        options = self.server.options
        header = self.headers.get("Authorization", "")
        scheme, _, token = header.partition(" ")
        if not header and self.context and self.context.complete:
            return self.context.negotiated_protocol
        if header == MUTUAL and options.get("tls") and self.connection.getpeercert():
            return "certificate"
        if scheme == "Basic":
            self.tell(basic=True)
            is_allowed = "Basic" in options["offers"] and (options.get("tls") or options["allowUnencrypted"])
            if is_allowed and tuple(base64.b64decode(token).decode().split(":", 1)) in ACCOUNTS.items():
                return "basic"
        elif scheme in options["offers"]:
            with contextlib.suppress(spnego.exceptions.SpnegoError):
                return self.step(scheme, base64.b64decode(token))
        self.context = None
        self.tell(denied=scheme)
        return self.reply(401, headers=[("WWW-Authenticate", offer) for offer in options["offers"]])

    def step(self, scheme, token):
        if not self.context or self.context.complete:
            is_ntlm = token.startswith(b"NTLMSSP")
            self.scheme = scheme
            self.context = spnego.server(
                hostname="localhost",
                service="HTTP",
                protocol="ntlm" if is_ntlm else PROTOCOLS[scheme],
                options=spnego.NegotiateOptions.use_ntlm if is_ntlm else spnego.NegotiateOptions.wrapping_winrm,
                channel_bindings=None if scheme == "CredSSP" else self.server.binding,
            )
        answer = self.context.step(token)
        if answer:
            self.last_token = [("WWW-Authenticate", f"{scheme} {base64.b64encode(answer).decode()}")]
        return self.context.negotiated_protocol if self.context.complete else self.reply(401)

    def unseal(self, body):
        text = b""
        for length, part in SEALED_PART.findall(body):
            end = 4 + struct.unpack_from("<i", part)[0]
            piece = self.context.unwrap_winrm(part[4:end], part[end:])
            assert len(piece) == int(length) and body.endswith(BOUNDARY + b"--\r\n")
            text += piece
        return text

    def reply_sealed(self, status, answer, is_altered):
        is_tls = self.scheme == "CredSSP"
        protocol = f"application/HTTP-{'CredSSP' if is_tls else 'SPNEGO'}-session-encrypted"
        size = TLS_RECORD if is_tls else len(answer)
        body = bytearray()
        for start in range(0, len(answer), size):
            piece = answer[start : start + size]
            header, data, _ = self.context.wrap_winrm(piece)
            body += BOUNDARY + f"\r\n\tContent-Type: {protocol}\r\n".encode()
            body += f"\tOriginalContent: type={SOAP};Length={len(piece)}\r\n".encode()
            body += BOUNDARY + b"\r\n\tContent-Type: application/octet-stream\r\n"
            body += struct.pack("<i", len(header)) + header + data
        body[-1] ^= is_altered
        kind = "multipart/x-multi-encrypted" if len(answer) > size else "multipart/encrypted"
        content_type = f'{kind};protocol="{protocol}";boundary="Encrypted Boundary"'
        self.reply(status, body + BOUNDARY + b"--\r\n", [("Content-Type", content_type)])


class Server(http.server.ThreadingHTTPServer):
    binding = None
    request_queue_size = 128

    def __init__(self, options):
        super().__init__(("127.0.0.1", options["port"]), Handler)
        self.options = options
        self.service = Service(options)
        self.counts = collections.Counter()
        if options.get("tls"):
            self.use_tls(**options["tls"])

    def use_tls(self, cert, key, clients=None, boundTo=None, only12=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        if only12:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
        if clients:
            context.load_verify_locations(clients)
            context.verify_mode = ssl.CERT_OPTIONAL
            # Like Windows, it does not ask for a certificate in a handshake of TLS 1.3.
            context.post_handshake_auth = True
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        with open(boundTo or cert, "rb") as file:
            certificate = x509.load_pem_x509_certificate(file.read())
        algorithm = certificate.signature_hash_algorithm
        digest = certificate.fingerprint(hashes.SHA256() if algorithm.name in ("md5", "sha1") else algorithm)
        self.binding = spnego.channel_bindings.GssChannelBindings(application_data=b"tls-server-end-point:" + digest)

    def mishap_for(self, action):
        self.counts[action] += 1
        return self.options["mishaps"].get(f"{action} {self.counts[action]}")

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):
            tell(service=self.options["id"], violation=repr(sys.exc_info()[1]))


ACCOUNTS = json.loads(sys.argv[1])

with tempfile.NamedTemporaryFile("w", encoding="utf-8") as users:
    for account, password in ACCOUNTS.items():
        domain, _, name = account.rpartition("\\")
        print(f"{domain}:{name}:{password}", file=users, flush=True)
    os.environ["NTLM_USER_FILE"] = users.name
    servers = []
    for line in sys.stdin:
        server = Server(json.loads(line))
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
        tell(service=server.options["id"], port=server.server_address[1])
    for server in servers:
        server.service.close()
