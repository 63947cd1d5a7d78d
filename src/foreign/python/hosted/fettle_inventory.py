"""Has an inventory plugin add to a copy of the inventory; inventory.ts is the other side."""

import ansible.plugins.inventory
import fettle_core
from ansible.errors import AnsibleParserError
from ansible.inventory.data import InventoryData
from fettle_loader import new_loader
from fettle_trust import with_marked_templates

# The controller works these out.
SOURCE_VARIABLES = ("inventory_file", "inventory_dir")


def build(listing):
    hosts, groups = listing
    inventory = InventoryData()
    for name, variables in hosts:
        inventory.add_host(name)
        inventory.hosts[name].vars.update(variables)
    for name, variables, _, _ in groups:
        inventory.groups[inventory.add_group(name)].vars.update(variables)
    for name, _, children, members in groups:
        for child in children:
            inventory.add_child(name, child)
        for member in members:
            inventory.add_host(member, name)
    return inventory


def watch(inventory):
    """Gives a function that lists all hosts and groups, each with only the variables that have been set since."""
    before = {id(entry): dict(entry.vars) for entry in [*inventory.hosts.values(), *inventory.groups.values()]}

    def changes(entry):
        old = before.get(id(entry), {})
        new = {name: value for name, value in entry.vars.items() if name not in old or old[name] is not value}
        if getattr(entry, "priority", 1) != 1:
            new["ansible_group_priority"] = entry.priority
        return with_marked_templates({name: value for name, value in new.items() if name not in SOURCE_VARIABLES})

    def names(entries):
        return [entry.name for entry in entries]

    return lambda: [
        [[name, changes(host)] for name, host in inventory.hosts.items()],
        [
            [name, changes(group), names(group.child_groups), names(group.hosts)]
            for name, group in inventory.groups.items()
        ],
    ]


def accepts(plugin, source):
    return bool(fettle_core.get(plugin).verify_file(source))


def parse(plugin, source, listing, earlier_sources, extra_vars, use_cache):
    instance, inventory = fettle_core.get(plugin), build(listing)
    if not instance.verify_file(source):
        raise AnsibleParserError("the %s plugin does not take this file; it may need another name" % plugin["name"])
    # A source may call the plugin by its short name.
    instance._redirected_names = [*instance._redirected_names, plugin["name"].rpartition(".")[2]]
    vars(ansible.plugins.inventory)["load_extra_vars"] = lambda *args, **keywords: extra_vars
    inventory.current_source, inventory.processed_sources = source, earlier_sources
    changes = watch(inventory)

    instance.parse(inventory, new_loader(), source, cache=use_cache)
    if hasattr(getattr(instance, "_cache", None), "update_cache_if_changed"):
        instance._cache.update_cache_if_changed()
    return changes()
