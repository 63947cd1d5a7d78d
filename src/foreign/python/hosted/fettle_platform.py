"""Runs vendors' terminal and cliconf plugins on the controller's network_cli; devices/platform.ts is the other side."""

import json
import pickle
import re
import types
from typing import Any

import fettle_core
import fettle_rpc
from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.common.text.converters import to_bytes, to_text
from fettle_bridge import ask

FLAGS = {"ignoreCase": re.I, "multiline": re.M, "dotAll": re.S, "verbose": re.X}
HOOKS = ("on_open_shell", "on_close_shell", "on_become", "on_unbecome")
DEFAULT_CLICONF = "ansible.netcommon.default"


def texts(value):
    listed = [] if value is None else value if isinstance(value, (list, tuple)) else [value]
    return [to_text(item, errors="surrogate_then_replace") for item in listed]


def patterns(compiled):
    return [
        [
            to_text(one.pattern),
            {"ascii": not one.flags & re.U, **{name: bool(one.flags & FLAGS[name]) for name in FLAGS}},
        ]
        for one in compiled
    ]


def device(question, content=None):
    try:
        return ask(question, content)
    except AnsibleError as error:
        raise AnsibleConnectionFailure(error.message) from None


def transfer(direction, protocol, local, remote):
    if protocol not in ("scp", "sftp"):
        raise AnsibleError("a file is copied with scp or sftp, and not with %s" % protocol)
    device("transfer", {"direction": direction, "protocol": protocol, "local": local, "remote": remote})


class Connection:
    """What plugins and modules may use of Ansible's network_cli. Any other name is the cliconf plugin's."""

    transport = "ansible.netcommon.network_cli"
    cliconf: Any = None
    _last_recv_window = b""

    def __init__(self):
        # A plugin may add to these for a while.
        self._more = {"terminal_stdout_re": [], "terminal_stderr_re": []}

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.cliconf, name)

    @property
    def connected(self):
        return device("connected")

    @property
    def _play_context(self):
        options = device("options")
        return types.SimpleNamespace(
            **options, remote_addr=options["host"], timeout=options["persistent_command_timeout"]
        )

    def send(
        self,
        command,
        prompt=None,
        answer=None,
        newline=True,
        sendonly=False,
        prompt_retry_check=False,
        check_all=False,
        strip_prompt=True,
    ):
        sending = {
            "command": None if command is None else to_text(command, errors="surrogate_then_replace"),
            "asked": texts(prompt),
            "answers": texts(answer),
            "newline": bool(newline),
            "sendOnly": bool(sendonly),
            "failsIfAskedAgain": bool(prompt_retry_check),
            "answersAll": bool(check_all),
            "keepsPrompt": not strip_prompt,
            "prompts": patterns(self._more["terminal_stdout_re"]),
            "errors": patterns(self._more["terminal_stderr_re"]),
        }
        output = device("send", sending)
        return None if sendonly else output

    def receive(self, command=None, prompts=None, answer=None, newline=True, *rest, **options):
        return to_bytes(self.send(None, prompts, answer, newline, False, *rest, **options))

    def exec_command(self, cmd, in_data=None, sudoable=True):
        """The command may be JSON, with the arguments of `send`."""
        try:
            given = json.loads(cmd)
        except ValueError:
            given = None
        if not isinstance(given, dict):
            return self.send(cmd)
        known = ("command", "prompt", "answer", "newline", "sendonly", "prompt_retry_check", "check_all")
        return self.send(**{name: given[name] for name in known if given.get(name) is not None})

    def get_prompt(self):
        return to_bytes(device("prompt"))

    def get_options(self, hostvars=None):
        return {**(self.cliconf.get_options() if self.cliconf else {}), **device("options")}

    def get_option(self, option, hostvars=None):
        return self.get_options()[option]

    def set_option(self, option, value):
        if option == "persistent_command_timeout":
            device("patience", value)
        elif option not in device("options"):
            self.cliconf.set_option(option, value)
        elif value != self.get_option(option):
            raise AnsibleError("fettle's network_cli does not let a module change %s" % option)

    def queue_message(self, level, message):
        fettle_rpc.pass_on(level, message)

    def close(self):
        device("close")

    reset = close

    def copy_file(self, source=None, destination=None, proto="scp", timeout=30):
        transfer("put", proto, source, destination)

    def get_file(self, source=None, destination=None, proto="scp", timeout=30):
        transfer("get", proto, destination, source)

    @property
    def paramiko_conn(self):
        raise AnsibleError("fettle's network_cli has no paramiko connection for a plugin to use")

    def _get_terminal_std_re(self, option):
        return self._more[option]


def make(kind, name, connection):
    loader = fettle_core.loader_of(kind)
    plugin = loader.get(name if kind == "terminal" or loader.has_plugin(name) else DEFAULT_CLICONF, connection)
    if not plugin:
        raise AnsibleError(
            "this task needs a Python %s plugin named %s, and ansible-core finds no usable one" % (kind, name)
        )
    return plugin


def load(folders, kind, name):
    """Gives the names of the plugin's variables."""
    fettle_core.add_folders(folders)
    plugin = make(kind, name, Connection())
    return constants.config.get_plugin_vars(kind, plugin._load_name) if kind == "cliconf" else []


def describe(folders, plugin):
    fettle_core.add_folders(folders)
    terminal = fettle_core.get(plugin, Connection())
    bases = [kind for kind in type(terminal).__mro__ if kind.__name__ != "TerminalBase"]
    return {
        "name": plugin["name"],
        "prompts": patterns(terminal.terminal_stdout_re),
        "errors": patterns(terminal.terminal_stderr_re),
        "noise": patterns(terminal.ansi_re),
        "asked": texts(terminal.terminal_initial_prompt),
        "answers": texts(terminal.terminal_initial_answer),
        "newline": bool(terminal.terminal_inital_prompt_newline),
        "hooks": [hook for hook in HOOKS if any(hook in vars(kind) for kind in bases)],
    }


def serve(subject, work, args):
    """Gives the result, and what the plugin remembers of the device."""
    kind, name, memory, variables, folders = subject
    fettle_core.add_folders(folders)
    connection = Connection()
    plugin = make(kind, name, connection)
    vars(plugin).update({key: pickle.loads(value) for key, value in (memory or {}).items()})
    if kind == "cliconf":
        connection.cliconf = plugin
        plugin.set_options(var_options=variables)
    result = fettle_rpc.answer(connection, *args) if work == "handle" else invoke(plugin, *args)
    return [result, dict(remembered(plugin))]


def invoke(plugin, method, keywords):
    return getattr(plugin, method)(**keywords) if hasattr(plugin, method) else None


def remembered(plugin):
    for key, value in vars(plugin).items():
        if key not in ("_connection", "_options", "_defs"):
            try:
                yield key, pickle.dumps(value)
            except (pickle.PicklingError, TypeError, AttributeError):
                continue
