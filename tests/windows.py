"""Runs graphmodel commands, given as a JSON list, with only what Windows gives Python.

The package alone sees that system. The libraries keep the real one, which they need here.
"""

import builtins
import errno
import json
import os
import signal
import subprocess
import sys
import types
from contextlib import suppress

NO_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
NO_FUNCTIONS = "chown fchmod fchown fork geteuid getpgid getuid killpg lockf mkfifo nice pread"
NO_FUNCTIONS += " sched_getaffinity setsid sync sysconf uname wait waitid"
NO_FLAGS = "O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK WNOHANG"
SIGNALS = {"SIGABRT", "SIGFPE", "SIGILL", "SIGINT", "SIGSEGV", "SIGTERM", "SIG_DFL", "SIG_IGN"}


def without(module, hidden, **changed):
    def attribute(name):
        if name in hidden:
            raise AttributeError(f"Windows has no {module.__name__}.{name}")
        return getattr(module, name)

    copy = types.ModuleType(module.__name__)
    vars(copy).update(changed, __getattr__=attribute)
    return copy


def open_file(path, *arguments):
    if os.path.isdir(path):
        raise PermissionError(errno.EACCES, "Windows cannot open a folder", path)
    return os.open(path, *arguments)


def replace_closed(new, path):
    for descriptor in os.listdir("/dev/fd"):
        with suppress(FileNotFoundError):
            if os.readlink(f"/dev/fd/{descriptor}") in map(os.path.realpath, (new, path)):
                raise RuntimeError(f"Windows cannot replace {path} while this process has it open")
    os.replace(new, path)


WINDOWS = {
    "os": without(os, f"{NO_FUNCTIONS} {NO_FLAGS}".split(), open=open_file, replace=replace_closed),
    "signal": without(
        signal, {"alarm", "setitimer", *(it for it in dir(signal) if it[:3] == "SIG")} - SIGNALS
    ),
    "sys": without(sys, (), platform="win32"),
}


def importing(name, globals=None, *arguments, real=builtins.__import__, **options):
    if (globals or {}).get("__name__", "").startswith("graphmodel"):
        if name in NO_MODULES:
            raise ModuleNotFoundError(f"Windows has no module {name}")
        if name in WINDOWS:
            return WINDOWS[name]
    return real(name, globals, *arguments, **options)


if __name__ == "__main__":
    builtins.__import__ = importing
    from graphmodel.cli import main

    for words in json.loads(sys.argv[1]):
        if code := main(words):
            sys.exit(f"{subprocess.list2cmdline(words)} ended with {code}")
