"""Carries WinRM envelopes over a login of Ansible's winrm or psrp plugin; python-lane.ts is the other side."""

import os
import tempfile
from typing import Any

import fettle_core
from ansible import constants
from ansible.playbook.play_context import PlayContext

# It owns the file with the Kerberos ticket.
_connection: Any = None
_transport: Any = None


def load(name):
    fettle_core.loader_of("connection").get("ansible.builtin." + name, class_only=True)


def prepare(name, variables):
    """Gives the URL. It gets a ticket but opens no socket, since each fork of this process opens its own."""
    global _connection, _transport
    # That folder goes when the run ends, however it ends.
    tempfile.tempdir = os.environ["ANSIBLE_LOCAL_TEMP"]
    _connection = fettle_core.loader_of("connection").get("ansible.builtin." + name, PlayContext(), new_stdin=None)
    declared = constants.config.get_plugin_vars("connection", _connection._load_name)
    extras = {key: value for key, value in variables.items() if key not in declared}
    _connection.set_options(task_keys={}, var_options=dict(variables, _extras=extras))
    # The controller opens the shells, so the plugin need not open one of its own.
    if name == "winrm":
        import winrm

        winrm.Protocol.open_shell = lambda *_, **__: None
        _transport = _connection._connect().protocol.transport
    else:
        from pypsrp.powershell import RunspacePool

        RunspacePool.open = lambda *_, **__: None
        _transport = _connection._connect().runspace.connection.transport
    return _transport.endpoint


def exchange(envelope, seconds):
    """Gives the status and the text of the answer."""
    _transport.read_timeout = _transport.read_timeout_sec = seconds
    send = getattr(_transport, "send_message", None) or _transport.send
    try:
        return [200, send(envelope.encode()).decode()]
    except Exception as error:
        # Each of the two libraries has a class of this name.
        if type(error).__name__ != "WinRMTransportError":
            raise
        return list(error.args[1:3])
