"""Stands for Ansible's variable manager in a callback. It asks the controller, which masks what it gives."""

from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.parsing.dataloader import DataLoader
from fettle_bridge import ask


class VariableManager:
    def __init__(self):
        self.loader = self._loader = DataLoader()
        self._manager: Any = None
        self._changes: Any = None
        # What `get_vars` has given for each host, while the callback has the inventory.
        self._given = {}

    @property
    def extra_vars(self):
        return ask("extra")

    _extra_vars = extra_vars

    def get_vars(self, play=None, host=None, task=None, **_):
        keys = [getattr(play, "_fettle_key", None), getattr(task, "_fettle_key", None), host and host.name]
        found = ask("variables", keys)
        if host and self._changes:
            self._given[host.name] = found
        found["hostvars"] = HostVariables(found.get("groups", {}).get("all", ()))
        found.setdefault("omit", "__omit_place_holder__")
        return {**found, "vars": found}

    @property
    def _inventory(self):
        """Ansible's own manager, with a copy of the inventory as it was when it was first wanted in this play."""
        if self._manager is None:
            from ansible.inventory.manager import InventoryManager
            from fettle_inventory import build, watch

            self._manager = InventoryManager(self.loader, list(context.CLIARGS["inventory"]), parse=False)
            self._manager._inventory = build(ask("inventory"))
            self._manager.subset(context.CLIARGS["subset"])
            self._changes = watch(self._manager._inventory)
        return self._manager

    def forget_inventory(self):
        self._manager = self._changes = None

    def send_changes(self):
        if not self._changes:
            return
        hosts, groups = self._changes()
        for host, variables in hosts:
            # A copy of what the host has already would bring the masks with it.
            given = self._given.pop(host, {})
            for name in [
                name for name in variables if name in given and given[name] == self._manager.hosts[host].vars[name]
            ]:
                del variables[name]
        self._changes = None
        if any(entry[1] for entry in hosts + groups):
            ask("change", [hosts, groups])


class HostVariables(Mapping):
    def __init__(self, names):
        self._names = names

    def __getitem__(self, name):
        if name not in self._names and name != "localhost":
            raise KeyError(name)
        return ask("variables", [None, None, name])

    def __iter__(self):
        return iter(self._names)

    def __len__(self):
        return len(self._names)
