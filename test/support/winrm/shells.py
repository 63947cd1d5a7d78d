"""Remote shells as MS-WSMV describes them, with the limits that Windows has."""

import base64
import contextlib
import os
import re
import signal
import subprocess
import threading
import uuid
from xml.etree import ElementTree

SHELL = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
NAMESPACES = {
    "s": "http://www.w3.org/2003/05/soap-envelope",
    "a": "http://schemas.xmlsoap.org/ws/2004/08/addressing",
    "x": "http://schemas.xmlsoap.org/ws/2004/09/transfer",
    "w": "http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd",
    "rsp": SHELL,
}
# Output that nobody has asked for yet holds the command back.
MOST_BUFFERED = 1 << 20

TIMED_OUT = 0x80338029
TOO_MANY_SHELLS = 0x803381A5
NO_SUCH_SHELL = 0x8033805B
ENVELOPE_TOO_LARGE = 0x80338047
INVALID_PARAMETER = 87
PIPE_CLOSING = 232


class Fault(Exception):
    pass


class Violation(Fault):
    """What a client must never do."""


def new_id():
    return str(uuid.uuid4()).upper()


class Request:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.uri = self.text("a:Action")
        self.action = self.uri.rpartition("/")[2]
        self.id = self.text("a:MessageID")
        self.seconds = float(re.fullmatch(r"PT([\d.]+)S", self.text("w:OperationTimeout"))[1])
        self.largest_answer = int(self.text("w:MaxEnvelopeSize"))

    def all(self, path):
        return self.root.findall(".//" + path, NAMESPACES)

    def text(self, path):
        return " ".join(element.text or "" for element in self.all(path))

    def answer(self, body, action=None):
        names = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
        header = f"<a:Action>{action or self.uri + 'Response'}</a:Action><a:RelatesTo>{self.id}</a:RelatesTo>"
        return f"<s:Envelope{names}><s:Header>{header}</s:Header><s:Body>{body}</s:Body></s:Envelope>".encode()

    def refusal(self, number, reason):
        subcode = "w:TimedOut" if number == TIMED_OUT else "w:InternalError"
        body = (
            f"<s:Fault><s:Code><s:Value>s:Receiver</s:Value><s:Subcode><s:Value>{subcode}</s:Value></s:Subcode>"
            f'</s:Code><s:Reason><s:Text xml:lang="en-US">{reason}</s:Text></s:Reason><s:Detail>'
            f'<f:WSManFault xmlns:f="http://schemas.microsoft.com/wbem/wsman/1/wsmanfault" Code="{number}">'
            f"<f:Message>{reason} </f:Message></f:WSManFault></s:Detail></s:Fault>"
        )
        return self.answer(body, "http://schemas.dmtf.org/wbem/wsman/1/wsman/fault")


class Command:
    def __init__(self, argv):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        self.output = {"stdout": bytearray(), "stderr": bytearray()}
        self.open_streams = 2
        self.changed = threading.Condition()
        self.sending = threading.Lock()
        for name in self.output:
            threading.Thread(target=self.collect, args=(name,), daemon=True).start()

    def collect(self, name):
        with getattr(self.process, name) as stream:
            for data in iter(stream.read1, b""):
                with self.changed:
                    self.changed.wait_for(lambda: len(self.output[name]) < MOST_BUFFERED)
                    self.output[name] += data
                    self.changed.notify_all()
        self.process.wait()
        with self.changed:
            self.open_streams -= 1
            self.changed.notify_all()

    def write(self, data, is_last):
        if not self.sending.acquire(blocking=False):
            raise Violation(INVALID_PARAMETER, "Two Send operations overlap.")
        try:
            self.process.stdin.write(data)
            self.process.stdin.flush()
            if is_last:
                self.process.stdin.close()
        except (BrokenPipeError, ValueError):
            raise Fault(PIPE_CLOSING, "The pipe is being closed.") from None
        finally:
            self.sending.release()

    def read(self, room, seconds):
        """Gives each stream's next bytes, and the exit code once they are the last."""
        with self.changed:
            if not self.changed.wait_for(lambda: any(self.output.values()) or not self.open_streams, seconds):
                raise Fault(TIMED_OUT, "The operation did not end within its OperationTimeout.")
            taken = {}
            for name, waiting in self.output.items():
                taken[name] = bytes(waiting[:room])
                del waiting[:room]
                room -= len(taken[name])
            self.changed.notify_all()
            return taken, None if self.open_streams or any(self.output.values()) else self.process.returncode

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


class Service:
    def __init__(self, options):
        self.options = options
        self.shells = {}
        self.seen = set()

    def perform(self, request):
        if request.id in self.seen:
            raise Violation(INVALID_PARAMETER, "A message was sent twice.")
        self.seen.add(request.id)
        if request.largest_answer > self.options["maxEnvelopeSize"]:
            raise Violation(ENVELOPE_TOO_LARGE, "The maximum envelope size in the request is too large.")
        if request.text("w:ResourceURI") != SHELL + "/cmd":
            raise Violation(INVALID_PARAMETER, "The resource is unknown.")
        return getattr(self, "on_" + request.action.lower())(request)

    def shell(self, request):
        shell = self.shells.get(request.text("w:Selector[@Name='ShellId']"))
        if shell is None:
            raise Fault(NO_SUCH_SHELL, "The shell was not found on the server.")
        return shell

    def command(self, request, element):
        id = request.all(element)[0].get("CommandId")
        if id not in self.shell(request):
            raise Fault(INVALID_PARAMETER, "The parameter is incorrect.")
        return id, self.shell(request)[id]

    def on_create(self, request):
        if len(self.shells) >= self.options["maxShells"]:
            raise Fault(TOO_MANY_SHELLS, f"This user is allowed {self.options['maxShells']} concurrent shells.")
        id = new_id()
        self.shells[id] = {}
        return (
            f"<x:ResourceCreated><a:ReferenceParameters><w:ResourceURI>{SHELL}/cmd</w:ResourceURI><w:SelectorSet>"
            f'<w:Selector Name="ShellId">{id}</w:Selector></w:SelectorSet></a:ReferenceParameters></x:ResourceCreated>'
        )

    def on_command(self, request):
        line = f"{request.text('rsp:Command')} {request.text('rsp:Arguments')}".strip()
        if len(line) > self.options["longestLine"]:
            raise Violation(INVALID_PARAMETER, "The command line is too long.")
        shell, id = self.shell(request), new_id()
        shell[id] = Command([*self.options["interpreter"], line])
        return f"<rsp:CommandResponse><rsp:CommandId>{id}</rsp:CommandId></rsp:CommandResponse>"

    def on_send(self, request):
        _, command = self.command(request, "rsp:Stream")
        for stream in request.all("rsp:Stream"):
            command.write(base64.b64decode(stream.text or ""), stream.get("End", "").lower() == "true")
        return "<rsp:SendResponse/>"

    def on_receive(self, request):
        id, command = self.command(request, "rsp:DesiredStream")
        output, code = command.read((request.largest_answer - 2048) // 4 * 3, request.seconds)
        streams = "".join(
            f'<rsp:Stream Name="{name}" CommandId="{id}">{base64.b64encode(data).decode()}</rsp:Stream>'
            for name, data in output.items()
        )
        name, ending = ("Running", "") if code is None else ("Done", f"<rsp:ExitCode>{code}</rsp:ExitCode>")
        state = f'<rsp:CommandState CommandId="{id}" State="{SHELL}/CommandState/{name}">{ending}</rsp:CommandState>'
        return f"<rsp:ReceiveResponse>{streams}{state}</rsp:ReceiveResponse>"

    def on_signal(self, request):
        id, command = self.command(request, "rsp:Signal")
        command.kill()
        del self.shell(request)[id]
        return "<rsp:SignalResponse/>"

    def on_delete(self, request):
        for command in self.shell(request).values():
            command.kill()
        del self.shells[request.text("w:Selector[@Name='ShellId']")]
        return ""

    def close(self):
        for shell in list(self.shells.values()):
            for command in list(shell.values()):
                command.kill()
