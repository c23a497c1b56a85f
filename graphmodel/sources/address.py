"""Where a collection is, and which of its files is meant. Both are printed, never parsed."""

from __future__ import annotations

import os
from typing import NamedTuple


class Address(NamedTuple):
    # The real path of a handoff folder or a rolling file. The files of a document set may be
    # anywhere in their project, so for a set it is the project's root.
    folder: str
    set: str | None = None

    def __str__(self) -> str:
        """Ids are made from this too."""
        return f"{self.folder.rstrip('/')}/documents:{self.set}" if self.set else self.folder

    @property
    def directory(self) -> str:
        """Where the paths of its files start, told without a look at the disk."""
        from graphmodel.sources.places import is_markdown  # which a search does not load

        is_file = not self.set and is_markdown(self.folder)
        return os.path.dirname(self.folder) if is_file else self.folder


class FileKey(NamedTuple):
    """One version of one file of a collection."""

    name: str  # its path in the collection: POSIX, NFC
    commit: str | None = None  # for a committed revision of a rolling file
    branch: str | None = None  # where another checkout has a different file of this name

    def __str__(self) -> str:
        """Ids are made from this too."""
        return f"{self.name}@{self.version}" if self.version else self.name

    @property
    def version(self) -> str | None:
        return self.commit or self.branch
