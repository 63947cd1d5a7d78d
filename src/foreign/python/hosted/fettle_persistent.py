"""Keeps one instance of a connection such as netconf or httpapi; persistent-connection.ts is the other side."""

import os
from typing import Any

import fettle_core
import fettle_rpc
from ansible import constants
from ansible.playbook.play_context import PlayContext
from fettle_bridge import ask

_connection: Any = None


def begin(plugin, keywords, variables, become):
    """Gives the connection a task's options. Like `handle`, it says how many seconds the next request may take."""
    global _connection
    context = PlayContext()
    for name, value in dict(keywords, network_os=variables.get("ansible_network_os"), **become).items():
        setattr(context, name, value)
    if _connection is None or is_lost():
        _connection = fettle_core.get(plugin, context, new_stdin=None, ansible_playbook_pid=str(os.getppid()))
    elif _connection._play_context.become != context.become and hasattr(_connection, "set_become"):
        _connection.set_become(context)
    _connection._play_context = context
    names = fettle_core.variables_of(plugin)
    platform = getattr(_connection, "_sub_plugin", {})
    if platform.get("obj") and platform.get("type") != "external":
        names = names + constants.config.get_plugin_vars(platform["type"], platform["obj"]._load_name)
    # Keywords that nobody gave would hide the plugin's own defaults.
    given = {name: value for name, value in {**keywords, **become}.items() if value is not None}
    _connection.set_options(task_keys=given, var_options=ask("variables", names))
    return patience()


def is_lost():
    manager = getattr(_connection, "_manager", None)
    return manager is not None and not getattr(manager, "connected", True)


def patience():
    for level, message in _connection.pop_messages():
        fettle_rpc.pass_on(level, message)
    timers = ["command"] if _connection.connected else ["command", "connect"]
    return sum(_connection.get_option("persistent_%s_timeout" % timer) for timer in timers)


def handle(request):
    return [fettle_rpc.answer(_connection, request), patience()]


def log_in():
    _connection._connect()
    if hasattr(type(_connection), "transport_test"):
        _connection.transport_test(_connection.get_option("persistent_connect_timeout"))
    return [None, patience()]


def close():
    if _connection:
        _connection.close()
