"""What runs in the fork for one task."""
import importlib
import json
import os
import runpy
import sys
import time
import traceback


class Respawn(BaseException):
    """Raised by respawn_module, which finds it as `sys.modules["fettle_task"].Respawn`."""


respawned = False


def run(request, report_descriptor):
    """Runs the module as __main__. What its own output cannot say is written to the descriptor, as JSON."""
    global respawned
    respawned = request["respawned"]
    os.environ.update(request["environment"])
    time.tzset()
    if "random" in sys.modules:
        sys.modules["random"].seed()  # Python 3.6 does not, after a fork.
    process, instances, report = os.getpid(), [], {}
    try:
        hand_over(request["arguments"], instances)
        runpy.run_module(request["module"], run_name="__main__", alter_sys=True)
    except Respawn as respawn:
        report["respawn"] = respawn.args[0]
    except Exception as error:
        report["crash"] = describe(error, secrets_of(instances))
        sys.exit(1)
    finally:
        if os.getpid() == process:
            report["secrets"] = secrets_of(instances)
            with open(report_descriptor, "w") as stream:
                json.dump(report, stream)


def hand_over(arguments, instances):
    """Gives the arguments as Ansible's guide to unit tests does, and notes each AnsibleModule that is made."""
    basic = importlib.import_module("ansible.module_utils.basic")
    basic._ANSIBLE_ARGS = arguments.encode()
    basic._ANSIBLE_PROFILE = "legacy"
    initialise = basic.AnsibleModule.__init__

    def note_and_initialise(self, *args, **kwargs):
        instances.append(self)
        initialise(self, *args, **kwargs)

    basic.AnsibleModule.__init__ = note_and_initialise


def secrets_of(instances):
    values = (value for instance in instances for value in getattr(instance, "no_log_values", ()))
    return sorted({value for value in values if value and isinstance(value, str)}, key=len, reverse=True)


def describe(error, secrets):
    def masked(text):
        for secret in secrets:
            text = text.replace(secret, "********")
        return text

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
        frames = frames.tb_next
    return {
        "summary": masked("%s: %s" % (type(error).__name__, error)),
        "traceback": masked("".join(traceback.format_exception(type(error), error, frames))),
        "missing": error.name if isinstance(error, ImportError) else None,
    }
