"""Runs one callback plugin; hosted/callback is the other side."""

import atexit
import collections
import contextlib
import gc
import io
import logging
import threading
import time

import fettle_core
from ansible.utils import color
from ansible.utils import display as display_module
from fettle_events import Events
from fettle_failure import describe, place_of

# The controller hears this often that the callback is getting on.
REPORT_SECONDS = 0.2

_backlog = collections.deque()
_failures = []
_events: Events


def traits(plugin):
    kind = fettle_core.get(plugin, class_only=True)
    needs_enabling = getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False))
    return getattr(kind, "CALLBACK_TYPE", "") == "stdout", bool(needs_enabling)


def prepare(options, prints_run, is_colored, columns):
    # A callback sees only masked data, so it gets the real Display, which ansible-runner's wraps as it is imported.
    for name, method in fettle_core.REAL_DISPLAY.items():
        setattr(display_module.Display, name, method)
    # Those are the first process's, and would remove what the other workers still use.
    atexit._clear()
    fettle_core.set_command_line(options)
    color.ANSIBLE_COLOR = is_colored
    display_module.Display().columns = columns
    if not prints_run:
        # What it prints is logged by whoever shows it.
        display_module.logger = None


def start(plugin, folders):
    global _events
    fettle_core.load(plugin, folders)
    callback = fettle_core.get(plugin)
    callback.set_options()
    _events = Events(lambda *args, **keywords: dispatch(callback, *args, **keywords), end)


def dispatch(callback, name, *args, result=None, **keywords):
    """`result` makes the first argument afresh for each method, since a callback may change it."""
    for method in (name, "v2_on_any") if name.startswith("v2_") else (name,):
        if getattr(callback, "disabled", False) or not overrides(callback, method):
            continue
        try:
            given = (result(), *args) if result else args
            callback._current_task_result = given[0] if result else None
            getattr(callback, method)(*given, **keywords)
        except Exception as error:
            _failures.append({**describe(error), "method": method, "place": place_of(error)})


def overrides(callback, method):
    """Few callbacks listen to every event, and copying each result for the others would double their cost."""
    if method != "v2_on_any":
        return hasattr(callback, method)
    own = [vars(callback), *(vars(kind) for kind in type(callback).__mro__ if kind.__name__ != "CallbackBase")]
    return any("v2_on_any" in names or "on_any" in names for names in own)


def feed(messages):
    """Gives how many messages are left, and what went wrong with the others."""
    _backlog.extend(messages)
    deadline = time.monotonic() + REPORT_SECONDS
    while _backlog and time.monotonic() < deadline:
        name, fields = _backlog.popleft()
        getattr(_events, name)(**fields)
    failures, _failures[:] = _failures[:], []
    return len(_backlog), failures


def end():
    """What Python does when a program ends, which some callbacks leave their last work to."""
    threading._shutdown()  # pyright: ignore[reportAttributeAccessIssue]
    atexit._run_exitfuncs()
    logging.shutdown()
    # That was the last hold on the callback, whose `__del__` may print.
    vars(_events).clear()
    gc.collect()
    gc.unfreeze()
    for file in gc.get_objects():
        if type(file) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                file.flush()
