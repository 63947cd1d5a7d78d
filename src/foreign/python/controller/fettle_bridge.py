"""Messages to and from the controller: lines of JSON, each [kind, number of the call, content]."""

import json
import sys
import threading
from typing import Any

from fettle_values import UndefinedValue, tag, untag

_channel: Any = None
_writing = threading.Lock()


def use(channel):
    """A channel has `replies`, a file, and knows the `number()` of the call and how to `exchange` a question."""
    global _channel
    _channel = channel
    return channel


def parse(line):
    return json.loads(line.decode(), object_hook=untag)


def tell(kind, content):
    line = json.dumps([kind, _channel.number(), tag(content)]).encode() + b"\n"
    with _writing:
        _channel.replies.write(line)
        _channel.replies.flush()


def ask(question, content=None) -> Any:
    """Asks the controller something on behalf of the current call."""
    kind, answer = _channel.exchange(lambda: tell("question", [question, content]))
    if kind == "answer":
        return answer
    is_undefined, message = answer
    errors = sys.modules.get("ansible.errors")
    if is_undefined:
        raise errors.AnsibleUndefinedVariable(message) if errors else UndefinedValue(message)
    raise errors.AnsibleError(message) if errors else RuntimeError(message)
