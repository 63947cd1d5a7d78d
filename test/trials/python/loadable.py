"""Prints, as JSON, the kind and name of every plugin of the installed collections that ansible-core itself loads."""

import json
import os
import sys

from ansible.plugins import loader

KINDS = "action become cache callback connection filter inventory lookup shell strategy test vars".split()


def loaded_from(kind, collection, name):
    kind_loader = getattr(loader, kind + "_loader")
    if kind not in ("filter", "test"):
        return [name] if kind_loader.get("%s.%s" % (collection, name), class_only=kind != "lookup") else []
    module = __import__("ansible_collections.%s.plugins.%s.%s" % (collection, kind, name), fromlist=["*"])
    return list(getattr(getattr(module, kind.capitalize() + "Module")(), kind + "s")())


def main(root):
    loader.init_plugin_loader([])
    found = []
    for folder, _, files in sorted(os.walk(root)):
        parts = os.path.relpath(folder, root).split("/")
        if len(parts) != 4 or parts[2] != "plugins" or parts[3] not in KINDS:
            continue
        collection = ".".join(parts[:2])
        for file in sorted(file for file in files if file.endswith(".py") and file != "__init__.py"):
            try:
                names = loaded_from(parts[3], collection, file[:-3])
            except Exception:
                continue
            found += [[parts[3], "%s.%s" % (collection, name)] for name in names]
    print("\n" + json.dumps(found))


main(sys.argv[1])
