"""Audit files and candidates name other projects, so they go only where git cannot commit them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from graphmodel import git
from graphmodel.diagnostics import Code, Span, error
from graphmodel.files import atomic

RECOVERY_FOLDER = "output/private/handoff-v2/recovery"
CANDIDATES_FOLDER = "candidates"
PRIVATE_MODE = 0o600


def usual_place(name: str, option: str) -> Path:
    """The default path in the current git work tree. `option` is the flag that overrides it."""
    hint = f"give `{option}`"
    try:
        here = os.getcwd()
    except OSError as cause:
        message = f"the current folder cannot be read: {cause.strerror}"
        raise error(Code.UNREADABLE, message, None, hint) from None
    if repository := git.top_of(here):
        return Path(repository, RECOVERY_FOLDER, name)
    message = f"this is not a git work tree, so there is no {RECOVERY_FOLDER} to default to"
    raise error(Code.NOT_IGNORED, message, Span(here), hint)


def prepare(files: Iterable[Path]) -> None:
    """Refuse if git could commit any of `files`; only then make their folders."""
    by_folder: dict[Path, list[str]] = {}
    for file in files:
        by_folder.setdefault(file.parent, []).append(file.name)
    for folder, names in by_folder.items():
        real = Path(os.path.realpath(folder))
        # A crash can leave a temporary file, so its name must be ignored too.
        if exposed := git.index.not_ignored([real / name for name in (*names, ".tmp-0")]):
            message = "git does not ignore this, and it would name other projects"
            hint = "add its folder to .gitignore (`output/private/`), or choose another `--out`"
            raise error(Code.NOT_IGNORED, message, Span(str(exposed[0])), hint)
    for folder in by_folder:
        with atomic.writing(folder):
            atomic.make_private_folder(folder)
