"""Asks a vars plugin about hosts and groups; vars.ts is the other side."""

import fettle_core
import fettle_failure
from ansible import constants
from ansible.inventory.host import Host
from fettle_inventory import build
from fettle_loader import new_loader
from fettle_trust import with_templates


def describe(plugin):
    """Whether it must be enabled, and its stage."""
    instance = fettle_core.get(plugin)
    must_be_enabled = any(getattr(instance, name, False) for name in ("REQUIRES_ENABLED", "REQUIRES_WHITELIST"))
    has_stage = hasattr(instance, "has_option") and instance.has_option("stage")
    stage = instance.get_option("stage") if has_stage else None
    return [must_be_enabled, stage or ("inventory" if constants.RUN_VARS_PLUGINS == "start" else "all")]


def read(plugin, folder, listing, targets):
    instance, inventory, loader = fettle_core.get(plugin), build(listing), new_loader(folder)

    def answer(kind, name):
        entity = inventory.groups[name] if kind == "group" else inventory.hosts.get(name) or Host(name)
        try:
            return [with_templates(instance.get_vars(loader, folder, [entity]) or {}), None]
        except Exception as error:
            return [{}, fettle_failure.describe(error)]

    return [answer(*target) for target in targets]
