#!/usr/bin/python
"""Writes a file as most modules do: a backup, a temporary file, a move, and then the attributes."""

import os

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"path": {"type": "path"}, "keep": {"type": "bool", "default": True}}, add_file_common_args=True)
path = module.params["path"]
module.backup_local(path)
draft = os.path.join(module.tmpdir, "draft")
with open(draft, "w") as file:
    file.write("new\n")
module.atomic_move(draft, path, keep_dest_attrs=module.params["keep"])
module.set_fs_attributes_if_different(module.load_file_common_arguments(module.params), True)
module.exit_json(changed=True, path=path)
