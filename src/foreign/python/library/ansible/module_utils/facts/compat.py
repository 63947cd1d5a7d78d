import sys


def ansible_facts(module, gather_subset=None):
    """Only the facts about Python itself, which are what other modules ask for."""
    if list(gather_subset or module.params.get("gather_subset") or ["all"]) != ["python"]:
        module.fail_json(msg="This module gathers facts itself, which needs ansible-core on the controller.")
    version = dict(zip(("major", "minor", "micro", "releaselevel", "serial"), sys.version_info))
    about = {"executable": sys.executable, "has_sslcontext": True, "type": sys.implementation.name}
    return {"python": dict(about, version=version, version_info=list(sys.version_info))}
