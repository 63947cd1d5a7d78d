"""A process that serves the controller's calls in turn, and forks others like it; worker.ts is the other side."""

import collections
import faulthandler
import gc
import importlib
import io
import os
import shutil
import signal
import socket
import sys
import threading
import traceback

sys.path.insert(1, os.path.join(os.path.dirname(os.path.dirname(__file__)), "controller"))

import fettle_bridge as bridge
from fettle_failure import describe

FOLDER = sys.argv[1]


class Output(io.RawIOBase):
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def writable(self):
        return True

    def fileno(self):
        return self.descriptor

    def write(self, data):
        bridge.tell("output", [self.descriptor, bytes(data)])
        return len(data)


class Worker:
    def __init__(self, name):
        self.call = -1
        self.waiting = collections.deque()
        self.asking = threading.Lock()
        self.children = []
        # Only this can say where a process is that has crashed, or is stuck outside the interpreter.
        self.stacks = open(os.path.join(FOLDER, name), "a")
        faulthandler.enable(self.stacks, all_threads=False)
        faulthandler.register(signal.SIGUSR2, self.stacks, all_threads=False)
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(None)
        self.socket.connect(os.path.join(FOLDER, "socket"))
        self.requests, self.replies = self.socket.makefile("rb"), self.socket.makefile("wb")
        bridge.use(self)
        bridge.tell("ready", [name, os.getpid()])

    def number(self):
        return self.call

    def read(self):
        line = self.requests.readline()
        if not line.endswith(b"\n"):
            raise SystemExit
        return bridge.parse(line)

    def exchange(self, send):
        with self.asking:
            send()
            while True:
                kind, _, content = message = self.read()
                if kind in ("answer", "refusal"):
                    return kind, content
                self.waiting.append(message)

    def serve(self):
        while True:
            name, self.call, arguments = self.waiting.popleft() if self.waiting else self.read()
            try:
                try:
                    result = self.find(name)(*arguments)
                finally:
                    sys.stdout.flush()
                    sys.stderr.flush()
                bridge.tell("result", result)
            except BaseException as error:
                bridge.tell("failure", describe(error))

    def find(self, name):
        module, _, function = name.rpartition(".")
        return getattr(importlib.import_module(module) if module else self, function)

    def fork(self, name):
        self.children = [child for child in self.children if os.waitpid(child, os.WNOHANG)[0] == 0]
        # Otherwise the child's first collection would copy every page.
        gc.freeze()
        child = os.fork()
        if child:
            self.children.append(child)
            return
        try:
            os.setpgid(0, 0)
            for file in (self.requests, self.replies, self.socket):
                file.close()
            Worker(name).serve()
        finally:
            os._exit(0)


def main():
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.BufferedWriter(Output(descriptor)), "utf-8", "surrogateescape", line_buffering=True)
        for descriptor in (1, 2)
    )
    try:
        Worker("0").serve()
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        shutil.rmtree(FOLDER, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    main()
