"""Durable replacement of files, and locks that die with their process."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files.paths import xdg_folder

_IS_WINDOWS = sys.platform == "win32"
_READERS_SECONDS = 10


def unwritable(path: str | Path, cause: OSError) -> GraphModelError:
    return error(
        Code.UNWRITABLE,
        f"cannot be written: {cause.strerror or cause}",
        Span(str(path)),
        "check that its folder exists, is yours to write and has free space",
    )


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise unwritable(path, cause) from None


def write(path: Path, data: bytes) -> None:
    """Afterwards, even after a crash, `path` holds its old bytes or `data`, never a part."""
    with writing(path):
        if path.exists() and not path.is_file():  # /dev/stdout or a pipe: not ours to replace
            path.write_bytes(data)
            return
        real = Path(os.path.realpath(path))
        with staged(real, data) as temporary:
            replace(temporary, real)
        sync_folder(real.parent)


def replace(new: Path, path: Path) -> None:
    """Rename `new` over `path`. Windows refuses while either is open, so it waits for readers."""
    deadline = time.monotonic() + _READERS_SECONDS
    while _IS_WINDOWS and time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(new, path)
        time.sleep(0.02)
    return os.replace(new, path)


@contextmanager
def staged(
    path: Path, data: bytes, mode: int = 0o666, temporary: Path | None = None
) -> Iterator[Path]:
    """A flushed temporary file beside `path`, to rename or link into place. Raises `OSError`.

    It has the permissions of `path` where that exists, and is removed on the way out. A caller
    that holds a lock may name it.
    """
    temporary = temporary or path.with_name(f".tmp-{os.urandom(6).hex()}")
    try:
        temporary.unlink(missing_ok=True)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if sys.platform != "win32":
                with suppress(FileNotFoundError):
                    os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` durable. Raises `OSError`."""
    if _IS_WINDOWS:  # which cannot open a folder, and journals its renames
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_private_folder(folder: Path) -> None:
    """Create `folder` and its missing parents durably, each with mode 0700. Raises `OSError`."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold an exclusive lock on a folder, or on a lock file that is created when absent.

    Locking a folder leaves no file in a user's repository. A lock file is never deleted: a
    waiter would then hold a lock on another inode. Every release takes the same `flock`.
    """
    from filelock import lock_descriptor

    with writing(path):
        if _IS_WINDOWS and path.is_dir():
            path = _lock_file_for(path)
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        with writing(path):  # a network file system may have no locks
            if not lock_descriptor(descriptor, blocking=wait, poll_interval=0.01):
                raise BlockingIOError(0, "another process is writing it")
        yield
    finally:
        os.close(descriptor)


def _lock_file_for(folder: Path) -> Path:
    """Windows cannot lock a folder, so a file in the user's cache stands for it."""
    make_private_folder(locks := xdg_folder("XDG_CACHE_HOME", ".cache") / "locks")
    return locks / sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:32]
