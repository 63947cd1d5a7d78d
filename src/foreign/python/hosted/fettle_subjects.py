"""Ansible's own plays, tasks, hosts and results, filled in from what the controller says of them."""

import copy
import functools
import importlib

import fettle_core
from ansible.executor import task_result
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.handler_task_include import HandlerTaskInclude
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude
from ansible.plugins.loader import action_loader, module_loader

# Since 2.19, errors and warnings in a result are objects.
HAS_SUMMARIES = hasattr(task_result, "CallbackTaskResult")
INCLUDES = {"ansible.builtin.include_tasks": TaskInclude, "ansible.builtin.include_role": IncludeRole}


def fill(subject, key, place, keywords):
    subject._fettle_key = key
    subject._uuid = fettle_core.uuid_of(key)
    subject._ds = keywords.pop("written", keywords)
    subject.get_path = lambda: place
    for name, value in keywords.items():
        setattr(subject, "async_val" if name == "async" else name, value)
    return subject


def host(name, described):
    made = Host(name)
    made.vars = described["vars"]
    for group in described["groups"]:
        Group(group).add_host(made)
    return made


def play(variables, key, name, place, keywords):
    made = Play()
    made._variable_manager, made._loader = variables, variables.loader
    made.tasks = [Block(play=made)]
    made.tasks[0].block = [Task() for _ in range(keywords.pop("task_count", 0))]
    return fill(made, key, place, {**keywords, "name": name})


@functools.cache
def full_name(action):
    found = [loader.find_plugin_with_context(action) for loader in (module_loader, action_loader)]
    return next((context.resolved_fqcn for context in found if context.resolved), action)


def task(owner, key, name, action, args, role, is_handler, place, keywords):
    role_path = keywords.pop("role_path", None)
    kind = INCLUDES.get(full_name(action), Task)
    if is_handler:
        kind = Handler if kind is Task else HandlerTaskInclude
    made = kind(block=Block(play=owner))
    made._variable_manager, made._loader = owner._variable_manager, owner._loader
    setattr(made, "_resolved_action" if hasattr(made, "_resolved_action") else "resolved_action", full_name(action))
    if role:
        made._role = made._parent._role = Role(play=owner)
        made._role._role_path = role_path
        collection, _, short = role.rpartition(".") if role.count(".") > 1 else ("", "", role)
        made._role._role_collection, made._role._role_name = collection or None, short
    if isinstance(made, IncludeRole):
        made._role_name = args.get("name")
    fill(made, key, place, {**keywords, "name": name, "action": action, "args": args})
    made._fettle_fields = made.dump_attrs()
    return made


def results(target, source, data, delegate, error):
    """A function that gives a new copy of the result, cleaned as Ansible does for callbacks."""
    if delegate != source.delegate_to:
        source = copy.copy(source)
        source.delegate_to = delegate
    fields = {**source._fettle_fields, "delegate_to": source.delegate_to}
    data["_ansible_no_log"] = source.no_log or "censored" in data
    if not HAS_SUMMARIES:
        if data.get("exception") == "(traceback unavailable)":
            del data["exception"]
        return task_result.TaskResult(target, source, data, fields).clean_copy
    return task_result._RawTaskResult(target, source, with_summaries(data, error), fields).as_callback_task_result


def with_summaries(data, error):
    messages = importlib.import_module("ansible.module_utils._internal._messages")
    data.pop("exception", None)
    if error:
        data["exception"] = messages.ErrorSummary(event=messages.Event(msg=error))
    for key, kind in (("warnings", messages.WarningSummary), ("deprecations", messages.DeprecationSummary)):
        if isinstance(data.get(key), list):
            texts = [each.get("msg", "") if isinstance(each, dict) else each for each in data[key]]
            data[key] = [kind(event=messages.Event(msg=str(text))) for text in texts]
    return data
