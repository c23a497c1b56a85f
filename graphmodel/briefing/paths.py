"""The files of a repository that a note names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

_PATH = re.compile(
    r"(?<![\w./-])(?:[\w.@+-]+/)*[\w+-][\w.+-]*\.[A-Za-z]\w{0,7}\b(?![/(])", re.ASCII
)


class RepositoryFiles:
    """Files of the repository, found by any tail that a note may write for them."""

    def __init__(self, paths: Collection[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(paths):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def named_in(self, text: str) -> Sequence[str]:
        """A name that fits several files counts for none."""
        found: list[str] = []
        for written in _PATH.findall(text) if self._by_name else ():
            tail = "/" + written.removeprefix("./")
            alike = self._by_name.get(posixpath.basename(written), ())
            fitting = [path for path in alike if f"/{path}".endswith(tail)]
            found += [tail[1:]] if tail[1:] in fitting else fitting * (len(fitting) == 1)
        return list(dict.fromkeys(found))
