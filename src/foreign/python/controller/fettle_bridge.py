"""Messages to and from the controller: lines of JSON, each [kind, number of the call, content]."""

import io
import json
import os
import queue
import sys
import tempfile
import threading

from fettle_values import UndefinedValue, tag, untag

_current = threading.local()
_answers = {}
_writing = threading.Lock()
_replies: "io.BufferedWriter"


def connect():
    """Replies go through a named pipe, which the controller can read without leaving a render. Gives the requests."""
    global _replies
    path = os.path.join(tempfile.mkdtemp(prefix="fettle."), "replies")
    os.mkfifo(path, 0o600)
    _replies = open(os.open(path, os.O_RDWR), "wb")
    print("\n" + json.dumps({"replies": path}), flush=True)
    requests = open(os.dup(0), "rb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return requests


def calls(requests):
    """Each call as it arrives. Answers go to the threads that wait for them."""
    for line in requests:
        kind, number, content = json.loads(line.decode(), object_hook=untag)
        if kind in ("answer", "refusal"):
            _answers[number].put((kind, content))
        else:
            yield kind, number, content


def begin(number):
    _current.number = number


def tell(kind, content):
    line = json.dumps([kind, getattr(_current, "number", -1), tag(content)]).encode() + b"\n"
    with _writing:
        _replies.write(line)
        _replies.flush()


def ask(question, content=None):
    """Asks the controller something on behalf of the call that this thread serves."""
    answers = _answers[_current.number] = queue.Queue()
    tell("question", [question, content])
    kind, answer = answers.get()
    del _answers[_current.number]
    if kind == "answer":
        return answer
    is_undefined, message = answer
    errors = sys.modules.get("ansible.errors")
    if is_undefined:
        raise errors.AnsibleUndefinedVariable(message) if errors else UndefinedValue(message)
    raise errors.AnsibleError(message) if errors else RuntimeError(message)
