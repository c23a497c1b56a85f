"""Where a collection is, on the machine that read it."""

from __future__ import annotations

import os
from typing import NamedTuple

from graphmodel.sources.places import is_markdown


class Address(NamedTuple):
    # The real path of a handoff folder or a rolling file. The files of a document set may be
    # anywhere in their project, so for a set it is the project's root.
    folder: str
    set: str | None = None

    def __str__(self) -> str:
        """As it is printed, and as ids are made from it. Nothing reads this back."""
        return f"{self.folder.rstrip('/')}/documents:{self.set}" if self.set else self.folder

    @property
    def directory(self) -> str:
        """Where the paths of its files start, told without a look at the disk."""
        is_file = not self.set and is_markdown(self.folder)
        return os.path.dirname(self.folder) if is_file else self.folder
