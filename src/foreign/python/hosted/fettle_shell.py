"""Has a shell plugin write the command that starts a session; hosted/shell.ts is the other side."""

import fettle_core


def is_for_windows(plugin):
    return bool(getattr(fettle_core.get(plugin, class_only=True), "_IS_WINDOWS", False))


def command(plugin, executable, argv):
    """The session's shell stands where a module's interpreter would."""
    shell = fettle_core.get(plugin)
    shell.set_options()
    shell.executable = executable
    words = " ".join(map(shell.quote, argv))
    return ("%s %s" % (shell.env_prefix(), words)).strip()
