"""A collection's technical project id: `graph-project-id`, or an envelope in a `.meta.yaml`.

The envelope is `identity: {project_uuid: …}`. It serves folders that must not gain a file.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from graphmodel.diagnostics import Code, Span, error
from graphmodel.files import atomic, disk
from graphmodel.files.text import decode, read_bytes
from graphmodel.sources.meta import meta_statements

if TYPE_CHECKING:
    from graphmodel.markdown.frontmatter import StatedField

IDENTITY_FILE = "graph-project-id"
ENVELOPE_KEY = "identity.project_uuid"

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def read_identity(state_folder: Path) -> str | None:
    path = state_folder / IDENTITY_FILE
    if not disk.lexists(path):
        return None
    return _id_in(path)


def write_identity(state_folder: Path, id: str | None) -> str:
    """Create the identity file, with a random id unless one is given. Returns the id it holds."""
    from uuid import uuid4

    path = state_folder / IDENTITY_FILE
    with atomic.writing(path):
        state_folder.mkdir(parents=True, exist_ok=True)
        # A link fails where a rename would overwrite, so a concurrent writer wins.
        with atomic.staged(path, f"{id or uuid4()}\n".encode()) as new, suppress(FileExistsError):
            os.link(new, path)
        atomic.sync_folder(state_folder)
    return _id_in(path)


def _id_in(path: Path) -> str:
    # A UUID is ASCII in any encoding, once a byte order mark and the NULs of UTF-16 are left out.
    text = read_bytes(path).decode("ascii", errors="ignore").replace("\0", "")
    return _checked(text, Span(str(path), 1))


def envelope_of(stated: Iterable[StatedField], file: str) -> str | None:
    for key, value, line in stated:
        if key == ENVELOPE_KEY:
            return _checked(str(value), Span(file, line))
    return None


def first_envelope(meta_files: Iterable[str]) -> str | None:
    """That the other envelopes agree is checked as each handoff is read."""
    for file in meta_files:
        text = decode(read_bytes(file), file, [])
        if "project_uuid" in text and (id := envelope_of(meta_statements(text, file), file)):
            return id
    return None


def _checked(text: str, span: Span) -> str:
    id = text.strip().lower()
    if not _UUID.fullmatch(id):
        hint = "restore it from git or from a sidecar's `project.id`; a new id renames every node"
        raise error(Code.BAD_PROJECT_IDENTITY, "the project identity is not a UUID", span, hint)
    return id
