"""Runs one instance of a connection plugin, for the relay's scripts; hosted/connection.ts is the other side."""

import os
import shlex
import tempfile
from typing import Any

import fettle_core
from ansible.module_utils.common.text.converters import to_bytes
from ansible.playbook.play_context import PlayContext

_connection: Any = None
_script = None


def traits(plugin):
    """Its variables, and whether it keeps a session with a network device or an API."""
    return fettle_core.variables_of(plugin), fettle_core.get(plugin, class_only=True).force_persistence


def start(plugin, keywords, variables):
    global _connection
    context = PlayContext()
    for name, value in keywords.items():
        setattr(context, name, value)
    _connection = fettle_core.get(plugin, context, new_stdin=None, ansible_playbook_pid=str(os.getppid()))
    _connection.set_options(task_keys=keywords, var_options=variables)
    _connection._shell.set_options()
    if getattr(_connection._shell, "_IS_WINDOWS", False):
        raise NotImplementedError("fettle cannot use a Python connection to Windows")


def prepare(script, folder):
    """Gives the arguments of `run`, and runs nothing yet. A script that may hold secrets is never part of a command."""
    global _script
    _script = None
    if folder is None:
        return [script]
    if _connection.has_pipelining:
        _script = to_bytes(script)
        return ["exec /bin/sh"]
    path = folder + "/script"
    with tempfile.NamedTemporaryFile(prefix="fettle.") as file:
        file.write(to_bytes(script))
        file.flush()
        _connection.put_file(file.name, path)
    return ["exec <{0}; rm -f {0}; exec /bin/sh".format(shlex.quote(path))]


def run(code):
    _, stdout, stderr = _connection.exec_command("/bin/sh -c " + shlex.quote(code), in_data=_script, sudoable=False)
    return [to_bytes(stream.read() if hasattr(stream, "read") else stream or "") for stream in (stdout, stderr)]


def close():
    if _connection:
        _connection.close()
