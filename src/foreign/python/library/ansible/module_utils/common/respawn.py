"""Moving a module to a Python that has the library it needs. The controller runs it again there."""

import os
import subprocess
import sys


def has_respawned():
    return getattr(sys.modules.get("fettle_task"), "respawned", False)


def respawn_module(interpreter_path):
    if has_respawned():
        raise Exception("module has already been respawned")
    raise sys.modules["fettle_task"].Respawn(interpreter_path)


def probe_interpreters_for_module(interpreter_paths, module_name=None, module_names=None, env=None):
    code = "import %s" % (", ".join(module_names) if module_names else module_name)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": dict(os.environ, **(env or {}))}
    for path in interpreter_paths:
        if os.path.exists(path) and subprocess.call([path, "-c", code], **quiet) == 0:
            return path
    return None
