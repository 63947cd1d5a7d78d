"""The channel of filters, tests and lookups, whose calls run in several threads."""

import json
import os
import queue
import tempfile
import threading

from fettle_bridge import parse


class Pipes:
    current = threading.local()

    def __init__(self):
        """Replies go through a named pipe, which the controller can read without leaving a render."""
        path = os.path.join(tempfile.mkdtemp(prefix="fettle."), "replies")
        os.mkfifo(path, 0o600)
        self.replies = open(os.open(path, os.O_RDWR), "wb")
        print("\n" + json.dumps({"replies": path}), flush=True)
        self.requests = open(os.dup(0), "rb")
        self.answers = {}
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)

    def calls(self):
        """Each call as it arrives. Answers go to the threads that wait for them."""
        for kind, number, content in map(parse, self.requests):
            if kind in ("answer", "refusal"):
                self.answers.pop(number).put((kind, content))
            else:
                yield kind, number, content

    def number(self):
        return getattr(self.current, "number", -1)

    def exchange(self, send):
        answers = self.answers[self.number()] = queue.Queue()
        send()
        return answers.get()
