"""Starts the user's ansible-core as a library, and loads plugins with its own loader."""

import importlib
import os
import sys
import uuid

import fettle_display
import fettle_values
from fettle_failure import not_plugins

_folders = set()
# The methods of Display that `start` has replaced.
REAL_DISPLAY = {}
# The controller's ids are the same in every run, and Ansible's never are.
THIS_RUN = uuid.uuid4()


def start(core, collections, verbosity):
    """Gives ansible-core's version, and the folders whose files are not plugins."""
    if core not in sys.path:
        sys.path.append(core)
    from ansible.release import __version__
    from ansible.utils.display import Display

    for name in ("verbose", "warning", "deprecated"):
        REAL_DISPLAY[name] = getattr(Display, name)
        setattr(Display, name, getattr(fettle_display.Display, name))
    Display().verbosity = verbosity
    loader = importlib.import_module("ansible.plugins.loader")
    # Before 2.15, importing it was enough.
    if hasattr(loader, "init_plugin_loader"):
        loader.init_plugin_loader([os.path.dirname(root) for root in collections])
    from fettle_trust import as_data, as_template

    fettle_values.READERS.update(template=as_template, text=as_data)
    return __version__, not_plugins()


def uuid_of(key):
    return str(uuid.uuid5(THIS_RUN, key))


def set_command_line(options):
    from ansible import context

    context.CLIARGS._store.update({name: tuple(it) if isinstance(it, list) else it for name, it in options.items()})


def preload(module):
    importlib.import_module(module)


def add_folders(folders):
    """Those of playbooks and roles, which may hold plugins, documentation fragments and collections."""
    from ansible.plugins.loader import add_all_plugin_dirs
    from ansible.utils.collection_loader import AnsibleCollectionConfig

    for folder in folders:
        if folder not in _folders:
            _folders.add(folder)
            add_all_plugin_dirs(folder)
            if os.path.isdir(os.path.join(folder, "collections")):
                AnsibleCollectionConfig.playbook_paths = sorted(_folders)


def loader_of(kind):
    return getattr(importlib.import_module("ansible.plugins.loader"), kind + "_loader")


def get(plugin, *args, **keywords):
    """An instance of the plugin that `describePlugin` stands for, or with `class_only=True` its class."""
    from ansible.errors import AnsibleError

    loader = loader_of(plugin["kind"])
    if "." not in plugin["name"]:
        loader.add_directory(os.path.dirname(plugin["path"]))
    found = loader.get(plugin["name"], *args, **keywords)
    if found is None:
        raise AnsibleError("ansible-core finds no usable %(kind)s plugin in it" % plugin)
    return found


def variables_of(plugin):
    """The names of the variables that its options can come from."""
    from ansible import constants

    return constants.config.get_plugin_vars(plugin["kind"], get(plugin, class_only=True)._load_name)


def load(plugin, folders):
    add_folders(folders)
    get(plugin, class_only=True)
