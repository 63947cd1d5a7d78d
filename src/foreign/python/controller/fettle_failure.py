"""Exceptions as the controller wants them; plugin-failure.ts is the other side."""

import os
import sys
import traceback

from fettle_values import UndefinedValue


def not_plugins():
    """The folders of fettle's glue, ansible-core, Jinja and the standard library. A fault there is seldom theirs."""
    packages = [sys.modules.get(name) for name in ("ansible", "jinja2", "os")]
    files = [os.path.dirname(__file__)] + [getattr(package, "__file__", None) for package in packages]
    return [os.path.dirname(file) + "/" for file in files if file]


def place_of(error):
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        return "%s:%s" % (error.filename, error.lineno)
    return place_in(traceback.extract_tb(error.__traceback__))


def place_in(stack):
    frames = [frame for frame in stack if os.path.isfile(frame.filename)]
    others = tuple(not_plugins())
    theirs = [
        frame for frame in frames if "/ansible_collections/" in frame.filename or not frame.filename.startswith(others)
    ]
    return "%s:%d" % (theirs[-1].filename, theirs[-1].lineno) if theirs else None


def describe(error):
    families = [kind.__name__ for kind in type(error).__mro__]
    is_deliberate = "AnsibleError" in families or isinstance(error, UndefinedValue)
    return {
        "message": str(error) if is_deliberate else "%s: %s" % (families[0], error),
        "families": families,
        "undefined": not {"AnsibleUndefinedVariable", "UndefinedError", "UndefinedValue"}.isdisjoint(families),
        "missing": error.name if isinstance(error, ImportError) else None,
        "place": None if is_deliberate else place_of(error),
    }
