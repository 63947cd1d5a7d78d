"""Runs a command line in Wine's cmd.exe, as WinRM does on Windows."""

import contextlib
import fcntl
import os
import pty
import subprocess
import sys
import termios
import threading

# PowerShell ends at once without a console, and Wine makes one only of a terminal.
screen, terminal = pty.openpty()


def discard_screen():
    with contextlib.suppress(OSError):
        while os.read(screen, 4096):
            pass


threading.Thread(target=discard_screen, daemon=True).start()
errors = rf"2>Z:\proc\{os.getpid()}\fd\2"
argv = ["wine", "cmd", "/c", *sys.argv[1].split(" "), errors]
fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
sys.exit(subprocess.call(argv, stderr=terminal))
