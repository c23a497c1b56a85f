"""Whether a text or a name is about a subject: a path, a bare file name, or any other words."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from graphmodel import git
from graphmodel.text.words import fold

if TYPE_CHECKING:
    from graphmodel.answers.memory import Memory

_PATH_END = re.compile(r"[\w.@+~/-]*$", re.ASCII)
_LOOKS_BACK = 300


class KnownPaths:
    """A project's files, by its graph and its checkout, and the paths `written` in its notes."""

    def __init__(self, memory: Memory, project: str, written: Iterable[str]) -> None:
        notes = [it for it in memory.handoffs.values() if it.project == project]
        files = [it.working_file for it in notes]
        with git.unless_refused():
            if checkout := memory.later.checkout_for(notes[-1].location):
                files += git.history.files_at(checkout, "HEAD")
        self._files = {f"/{fold(path)}" for path in files}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in (*self._files, *(f"/{_plain(fold(path))}" for path in written)):
            self._by_name[posixpath.basename(path)].add(path)

    def is_doubtful(self, tail: str, path: str) -> bool:
        """Whether `tail`, which is a shorter way to write `path`, fits another file too."""
        tail, path = f"/{_plain(fold(tail))}", f"/{_plain(fold(path))}"
        return len(tail) < len(path) and any(
            {other, path} <= self._files or not (other.endswith(path) or path.endswith(other))
            for other in self._by_name[posixpath.basename(path)]
            if other != path and other.endswith(tail)
        )


class Subject:
    """`former` are the paths that a file has had before. What `is_doubtful` does not name it."""

    def __init__(
        self,
        typed: str,
        former: Iterable[str] = (),
        is_doubtful: Callable[[str, str], bool] = lambda *_: False,
    ) -> None:
        self._former = [Subject(path, (), is_doubtful) for path in former]
        self._is_doubtful = is_doubtful
        text = " ".join(fold(typed).strip("` ").split())
        path = re.sub(r":\d+(?:[-:]\d+)?$", "", text.replace("\\", "/"))
        self._is_path = " " not in path and "://" not in path and bool(re.search(r"\w[./]\w", path))
        self.text = _plain(path) if self._is_path else text
        self.name = self.text.rstrip("/").rpartition("/")[2] if self._is_path else self.text
        # Nobody writes a file's name with other accents, so a database can look for it as it is.
        self.literal = self.name if self._is_path and typed.isascii() and not self._former else ""
        before = r"(?<![a-z0-9_.-])" if self._is_path else _edge(r"(?<![a-z0-9])", self.name[:1])
        after = r"(?![a-z0-9_-]|\.[a-z0-9])" if self._is_path else ""
        after = after or _edge(r"s?(?![a-z0-9])", self.name[-1:])
        self._pattern = re.compile(before + r"\s+".join(map(re.escape, self.name.split())) + after)

    def is_in(self, text: str) -> bool:
        return self._names(fold(text)) or any(it.is_in(text) for it in self._former)

    def _names(self, folded: str) -> bool:
        if self.name.partition(" ")[0] not in folded:
            return False
        for found in self._pattern.finditer(folded):
            start = found.start()
            folder = _PATH_END.search(
                folded[max(0, start - _LOOKS_BACK) : start].replace("\\", "/")
            )
            if not self._is_path or self._is_same_path((folder[0] if folder else "") + self.name):
                return True
        return False

    def is_named(self, name: str) -> bool:
        """Of a keyed node. An issue's key is its number, which people write after a `#`."""
        return self.text == f"#{name}" or self.is_in(name)

    def _is_same_path(self, path: str) -> bool:
        """Handoffs write paths from any folder, so the shorter must only end the longer."""
        a, b = f"/{_plain(path)}", f"/{self.text.rstrip('/')}"
        # A bare word such as `pay` is prose, and no name for the folder `src/pay`.
        is_tail = b.endswith(a) and bool(re.search("[./]", a[1:]))
        return a.endswith(b) or (is_tail and not self._is_doubtful(a, b))


def _plain(path: str) -> str:
    return re.sub(r"^(?:(?:\.\.?|~)?/)+", "", path)


def _edge(test: str, character: str) -> str:
    return test if character.isascii() and character.isalnum() else ""
