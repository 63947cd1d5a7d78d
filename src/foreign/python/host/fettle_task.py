"""What runs in the fork for one task."""

import atexit
import contextlib
import gc
import importlib.util
import os
import sys
import time
import traceback
import types

from fettle_sources import Source


class Respawn(BaseException):
    """Raised by respawn_module, which finds it as `sys.modules["fettle_task"].Respawn`."""


respawned = False


def run_and_exit(request, deliver):
    """Ends as Python would, but takes apart only what the task made. The rest would cost more than most modules do."""
    inherited = set(map(id, sys.modules.values()))
    rc = exit_code(request, deliver)
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    made = [module for module in list(sys.modules.values()) if id(module) not in inherited and is_sent(module)]
    for module in sorted(made, key=lambda module: module is not sys.modules["__main__"]):
        # Newest first, and not by the collector, which may close a file before the buffer above it is flushed.
        variables = vars(module)
        while variables:
            variables.popitem()
    gc.collect()
    for stream in filter(None, (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)):
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(rc)


def is_sent(module):
    return isinstance(module, types.ModuleType) and isinstance(vars(module).get("__loader__"), Source)


def exit_code(request, deliver):
    try:
        run(request, deliver)
        return 0
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return (exit.code or 0) & 255
        print(exit.code, file=sys.stderr)
        return 1


def run(request, deliver):
    """What the module's own output cannot say is given to `deliver`."""
    global respawned
    respawned = request["respawned"]
    os.environ.update(request["environment"])
    time.tzset()
    if "random" in sys.modules:
        sys.modules["random"].seed()  # Python 3.6 does not, after a fork.
    process, instances, report = os.getpid(), [], {}
    try:
        hand_over(request["arguments"], instances)
        run_as_main(request["module"])
    except Respawn as respawn:
        report["respawn"] = respawn.args[0]
        report["tmpdir"] = tmpdir_holding(respawn.args[0], instances)
    except Exception as error:
        report["crash"] = describe(error, secrets_of(instances))
        sys.exit(1)
    finally:
        if os.getpid() == process:
            report["secrets"] = secrets_of(instances)
            instances.clear()
            deliver(report)


def run_as_main(name):
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin and isinstance(spec.loader, Source)
    main = sys.modules["__main__"] = importlib.util.module_from_spec(spec)
    main.__name__ = "__main__"
    sys.argv = [spec.origin]
    spec.loader.exec_module(main)


def hand_over(arguments, instances):
    """Gives the arguments as Ansible's guide to unit tests does, and notes each AnsibleModule that is made."""
    basic = importlib.import_module("ansible.module_utils.basic")
    vars(basic).update(_ANSIBLE_ARGS=arguments.encode(), _ANSIBLE_PROFILE="legacy")
    initialise = basic.AnsibleModule.__init__

    def note_and_initialise(self, *args, **kwargs):
        instances.append(self)
        initialise(self, *args, **kwargs)

    basic.AnsibleModule.__init__ = note_and_initialise


def tmpdir_holding(path, instances):
    folders = filter(None, (getattr(instance, "_tmpdir", None) for instance in instances))
    return next((folder for folder in folders if str(path).startswith(os.path.join(folder, ""))), None)


def secrets_of(instances):
    values = (value for instance in instances for value in getattr(instance, "no_log_values", ()))
    return sorted({value for value in values if value and isinstance(value, str)}, key=len, reverse=True)


def describe(error, secrets):
    def masked(text):
        for secret in secrets:
            text = text.replace(secret, "********")
        return text

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, Source.__module__):
        frames = frames.tb_next
    return {
        "summary": masked("%s: %s" % (type(error).__name__, error)),
        "traceback": masked("".join(traceback.format_exception(type(error), error, frames))),
        "missing": error.name if isinstance(error, ImportError) else None,
    }
