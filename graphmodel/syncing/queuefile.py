"""The retry queue on disk: a private file of real paths that no failure or crash may shorten."""

from __future__ import annotations

import os
import shlex
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from graphmodel import git
from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.engines.target import DEFAULT_NAMESPACE, Location
from graphmodel.engines.uri import DEFAULT_URI
from graphmodel.files import atomic, jsontext
from graphmodel.files.paths import xdg_folder

FORMAT_VERSION = 1
VARIABLE = "HANDOFF_MEMORY_QUEUE_FILE"
_STEM = "pending-imports"
_ELSEWHERE = f"or point {VARIABLE} into a private folder of its own"
_REPAIR = "repair or restore it; it was left as it is"


def queue_of(location: Location) -> QueueFile:
    """One file for each graph, so that a commit to one never acknowledges another's work."""
    if chosen := os.environ.get(VARIABLE):
        return QueueFile(os.path.expanduser(chosen))
    graph = str(location).replace("://localhost:", "://127.0.0.1:"), location.namespace
    digest = sha256(os.fsencode("\0".join(graph))).hexdigest()[:12]
    suffix = "" if graph == (DEFAULT_URI, DEFAULT_NAMESPACE) else f"-{digest}"
    return QueueFile(xdg_folder("XDG_STATE_HOME", ".local/state") / f"{_STEM}{suffix}.json")


class QueueFile:
    """Reading needs no lock, since the file is only ever replaced whole. Writing needs `locked`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        folder, name = os.path.split(path)
        if name in ("", ".", ".."):
            hint = f"end {VARIABLE} with a file name, such as {_STEM}.json"
            raise error(Code.QUEUE, "the retry queue is a file, not a folder", Span(folder), hint)
        self.folder = Path(os.path.realpath(folder))
        self.path = self.folder / name
        # Fixed names: git can be asked about each, and what a killed writer left never piles up.
        self._lock = self.folder / f"{name}.lock"
        self._next = self.folder / f".tmp-next-{name}"
        self._prior = self.folder / f".tmp-prior-{name}"

    def neighbours(self) -> list[QueueFile]:
        """The queues of other graphs."""
        return [QueueFile(p) for p in sorted(self.folder.glob(f"{_STEM}*.json")) if p != self.path]

    def pending(self) -> list[str]:
        """The entries, oldest first, if the queue is safe. It creates nothing."""
        with self._translated("read"):
            if not (_status(self.path) or _status(self._prior)):
                return []
            self.check()
            return self.entries()

    def entries(self) -> list[str]:
        """A recovery copy counts too: importing twice is harmless, and forgetting is not."""
        with self._translated("read"):
            return list(dict.fromkeys([*_read(self._prior), *_read(self.path)]))

    def check(self) -> None:
        """Refuse a place where others could read the paths, or git could commit them."""
        with self._translated("read"):
            if status := _status(self.folder):
                self._check_private(status)
            files = self.path, self._lock, self._next, self._prior
            for file in files:
                if (status := _status(file)) and not stat.S_ISREG(status.st_mode):
                    message = "this belongs to the retry queue, and is not a regular file"
                    raise error(Code.QUEUE, message, Span(str(file)), f"move it away, {_ELSEWHERE}")
            if exposed := git.index.not_ignored(files):
                message = "the retry queue holds private paths, and git does not ignore this file"
                hint = f"ignore and untrack its whole folder, {_ELSEWHERE}"
                raise error(Code.QUEUE, message, Span(str(exposed[0])), hint)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.check()
        with ExitStack() as stack:
            with self._translated("locked"):
                atomic.make_private_folder(self.folder)
                self._check_private(self.folder.stat())
                stack.enter_context(atomic.locked(self._lock))
            yield

    def write(self, entries: Sequence[str]) -> None:
        """Afterwards the queue is durably `entries`. After an error it is what it was."""
        with self._translated("written"):
            if _status(self._prior):
                self._place(self._prior, _dump(self.entries()))
            elif _status(self.path):
                self._place(self._prior, self.path.read_bytes())
            replaced = False
            try:
                # Also proves, while nothing has changed, that this folder can be synchronised.
                atomic.sync_folder(self.folder)
                self._place(self.path, _dump(entries))
                replaced = True
                atomic.sync_folder(self.folder)
            except OSError as cause:
                self._restore(cause, replaced)
                raise
            with suppress(OSError):
                self._prior.unlink()

    def _place(self, path: Path, data: bytes) -> None:
        with atomic.staged(self._next, data, 0o600, self._next):
            atomic.replace(self._next, path)

    def _restore(self, cause: OSError, replaced: bool) -> None:
        try:
            if _status(self._prior):
                atomic.replace(self._prior, self.path)
            elif replaced:
                self.path.unlink()
        except OSError:
            if replaced and os.path.lexists(self._prior):
                message = (
                    f"the retry queue could be neither written nor restored: {cause.strerror}; "
                    "this copy holds its earlier entries"
                )
                hint = "repair the storage and run the command again, which reads the copy back"
                raise error(Code.QUEUE, message, Span(str(self._prior)), hint) from None
        with suppress(OSError):
            atomic.sync_folder(self.folder)

    def _check_private(self, status: os.stat_result) -> None:
        span, mode = Span(str(self.folder)), stat.S_IMODE(status.st_mode) & 0o777
        # Windows has neither owner nor mode here: a folder inherits the access list of the home.
        is_foreign = sys.platform != "win32" and status.st_uid != os.geteuid()
        if not stat.S_ISDIR(status.st_mode) or is_foreign:
            message = "the retry queue needs a folder of your own here"
            raise error(Code.QUEUE, message, span, f"move this away, {_ELSEWHERE}")
        if mode != 0o700 and sys.platform != "win32":
            message = f"the retry queue's folder must be private (0700), and is {mode:04o}"
            hint = f"run `chmod 700 {shlex.quote(str(self.folder))}`, {_ELSEWHERE}"
            raise error(Code.QUEUE, message, span, hint)

    @contextmanager
    def _translated(self, done: str) -> Iterator[None]:
        """Whatever goes wrong here is the queue's fault, and has the queue's exit code."""
        try:
            yield
        except OSError as cause:
            message = f"the retry queue cannot be {done}: {cause.strerror}"
            hint = f"check that its folder is yours and has free space, {_ELSEWHERE}"
            raise error(Code.QUEUE, message, Span(str(self.path)), hint) from None
        except GraphModelError as cause:
            first = cause.diagnostics[0]
            if first.code is Code.QUEUE:
                raise
            message = f"the retry queue cannot be {done}: {first.message}"
            raise error(Code.QUEUE, message, first.span, first.hint) from None


def _status(path: Path) -> os.stat_result | None:
    """None only where nothing is there: what cannot be looked at is not an empty queue."""
    try:
        return path.lstat()
    except FileNotFoundError:
        return None


def _read(path: Path) -> list[str]:
    span = Span(str(path))
    try:
        content = path.read_text("utf-8-sig")
    except FileNotFoundError:
        return []
    except UnicodeError:
        raise error(Code.QUEUE, "the retry queue is not UTF-8", span, _REPAIR) from None
    match jsontext.parse(content, Code.QUEUE, str(path), _REPAIR):
        case {"version": int(version)} if version > FORMAT_VERSION:
            message = f"the retry queue was written by a newer release (format {version})"
            raise error(Code.QUEUE, message, span, "upgrade graphmodel")
        case {"version": 1, "pending": list(entries), **rest} if not rest:
            if all(isinstance(e, str) and os.path.isabs(e) and "\0" not in e for e in entries):
                return entries
    message = 'the retry queue is not of the form {"version": 1, "pending": [absolute paths]}'
    raise error(Code.QUEUE, message, span, _REPAIR)


def _dump(entries: Sequence[str]) -> bytes:
    return jsontext.indented({"version": FORMAT_VERSION, "pending": list(entries)}).encode()
