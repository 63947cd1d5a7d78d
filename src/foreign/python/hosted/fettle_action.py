"""Runs an action plugin. Whatever it does to a host is done by the controller; services.ts is the other side."""

import contextlib
import copy
import functools
import importlib
from typing import Any

import fettle_core
import fettle_rendering
from ansible.errors import AnsibleActionFail, AnsibleActionSkip, AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.common.text.converters import to_bytes, to_text
from ansible.parsing.mod_args import RAW_PARAM_MODULES
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.role import Role
from ansible.playbook.task import Task
from ansible.plugins import loader as plugin_loaders
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase
from fettle_bridge import ask
from fettle_loader import new_loader
from fettle_templar import Variables
from fettle_trust import as_data, with_marked_templates, with_templates


def work(*request):
    is_reached, answer = ask("work", list(request))
    if not is_reached:
        raise AnsibleConnectionFailure(answer)
    return answer


class HostedTask(Task):
    """Its block is empty, and it holds the keywords that it would inherit."""

    search_path: Any = ()
    place = ""

    def get_path(self):
        return self.place

    def get_search_path(self):
        return list(self.search_path)

    def copy(self, *args, **keywords):
        other = copy.copy(self)
        other.args = dict(self.args)
        return other


class Connection(ConnectionBase):
    transport: Any = None
    has_pipelining = True
    socket_path: Any = None
    device_options: Any = ()

    @property
    def cliconf(self):
        return plugin_loaders.cliconf_loader.get(self._play_context.network_os or "", self)

    def get_option(self, option, hostvars=None):
        if option in self.device_options:
            return self.device_options[option]
        name = "remote_addr" if option == "host" else option
        if not hasattr(self._play_context, name):
            raise KeyError(option)
        return getattr(self._play_context, name)

    def exec_command(self, cmd, in_data=None, sudoable=True):
        return tuple(work("command", to_text(cmd), None if in_data is None else to_bytes(in_data), bool(sudoable)))

    def put_file(self, in_path, out_path):
        work("put", to_text(in_path), to_text(out_path))

    def fetch_file(self, in_path, out_path):
        work("fetch", to_text(in_path), to_text(out_path))

    def reset(self):
        work("reset")

    def _connect(self):
        return self

    def close(self):
        pass


def perform(kind, task, name, args, how):
    args = dict(args)
    # Ansible's shell is its command module with this switch.
    if name.rpartition(".")[2] == "command" and args.pop("_uses_shell", False):
        name = "ansible.legacy.shell"
    return as_data(work(kind, name, args, dict(how, check=task.check_mode, diff=task.diff)))


class Adapted:
    """The methods that take the place of ActionBase's."""

    _task: Any
    _connection: Any

    def _execute_module(self, module_name=None, module_args=None, tmp=None, task_vars=None, *rest, **options):
        name, args = module_name or self._task.action, self._task.args if module_args is None else module_args
        how = {"async": options.get("wrap_async"), "lenient": options.get("ignore_unknown_opts")}
        return perform("module", self._task, name, args, how)

    def _make_tmp_path(self, remote_user=None):
        self._connection._shell.tmpdir = work("folder")
        return self._connection._shell.tmpdir

    def _remove_tmp_path(self, tmp_path, force=False):
        """The controller removes it when the task is over."""

    def _fixup_perms2(self, remote_paths, remote_user=None, execute=True):
        if execute:
            work("runnable", list(remote_paths))
        return remote_paths

    def _remote_expand_user(self, path, sudoable=True, pathsep=None):
        return work("expand", path, sudoable) if path.startswith("~") else path


class BuiltIn(ActionBase):
    """One of fettle's own modules or actions, for a plugin that asks the loader for it."""

    name: str

    def run(self, tmp=None, task_vars=None):
        variables = with_templates(task_vars.own()) if isinstance(task_vars, Variables) else None
        how = {"async": self._task.async_val, "variables": variables}
        return perform("action", self._task, self.name, self._task.args, how)


def get_action(real, name, *args, **keywords):
    if keywords.get("class_only") or not ask("built-in", name):
        return real(name, *args, **keywords)
    action = BuiltIn(*args, **{key: value for key, value in keywords.items() if key != "collection_list"})
    action.name = name
    return action


def make_parts():
    task, play_context, loader = HostedTask(Block(play=Play())), PlayContext(), new_loader()
    task._finalized = task._squashed = True
    task._loader = loader
    templar = fettle_rendering.Templar(loader=loader, variables=Variables())
    fettle_rendering.environment_of(templar)
    connection = Connection(play_context, None)
    # The first reading imports what Ansible needs to choose a connection.
    connection.transport = play_context.connection
    return task, connection, play_context, loader, templar


def load(plugin, folders):
    fettle_core.load(plugin, folders)


def import_module(name, collections):
    """A fault is left for the task to meet."""
    with contextlib.suppress(Exception):
        found = plugin_loaders.module_loader.find_plugin_with_context(name, collection_list=collections)
        if found.plugin_resolved_name.startswith("ansible_collections."):
            importlib.import_module(found.plugin_resolved_name)


def run(plugin, keywords, args, surroundings):
    task, connection, play_context, loader, templar = PARTS
    fettle_core.add_folders(surroundings["folders"])
    loader.set_basedir(surroundings["basedir"])
    fettle_core.set_command_line(surroundings["options"])
    for name, value in dict(keywords, args=args, search_path=surroundings["searchPath"]).items():
        setattr(task, name, value)
    task._uuid, task.place = fettle_core.uuid_of(task._uuid), surroundings["place"]
    play = task._parent._play
    play._uuid, play.name, play.hosts = (
        fettle_core.uuid_of(surroundings["id"]),
        surroundings["name"],
        surroundings["hosts"],
    )
    if surroundings["role"]:
        task._role = Role()
        task._role._role_path, task._role._role_name = surroundings["role"]
    shared = {name: keywords[name] for name in ("check_mode", "diff", "no_log")}
    for name, value in {**surroundings["connection"], **shared}.items():
        setattr(play_context, name, value)
    connection.transport = connection._load_name = play_context.connection
    if surroundings["device"]:
        connection.socket_path, connection.device_options = (
            surroundings["device"][key] for key in ("socket", "options")
        )
        play_context.network_os = connection.device_options["network_os"]
    if surroundings["isWindows"]:
        connection._shell = plugin_loaders.shell_loader.get("powershell")
    variables = templar.available_variables
    connection._shell.get_option = functools.partial(connection._shell.get_option, hostvars=variables)

    action = fettle_core.get(plugin, task, connection, play_context, loader, templar, plugin_loaders)
    takes_text = task.action in RAW_PARAM_MODULES or getattr(action, "supports_raw_params", False)
    if args.get("_raw_params") and not takes_text:
        raise AnsibleError("%s does not support raw params: give it only name=value options" % task.action)
    plugin_loaders.action_loader.get = functools.partial(get_action, plugin_loaders.action_loader.get)
    try:
        result = action.run(task_vars=variables)
    except (AnsibleActionFail, AnsibleActionSkip) as error:
        result = {**(getattr(error, "result_contribution", None) or error.result), "msg": error.message}
    finally:
        action.cleanup()
        loader.cleanup_all_tmp_files()
    if not isinstance(result, dict):
        raise AnsibleError("%s gave a %s, and a result must be a dict" % (plugin["path"], type(result).__name__))
    if "ansible_facts" in result:
        result["ansible_facts"] = with_marked_templates(result["ansible_facts"])
    if not isinstance(result.get("exception", ""), str):
        del result["exception"]
    return result


for _name, _method in vars(Adapted).items():
    if callable(_method):
        setattr(ActionBase, _name, _method)

# They are slow to make, so each task's process inherits them.
PARTS = make_parts()
