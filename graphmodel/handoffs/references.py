"""What a handoff means when it names another one."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from urllib.parse import unquote

from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.metadata.names import is_archived
from graphmodel.sources.places import is_markdown
from graphmodel.text.patterns import regex

_URL = regex(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_ABSOLUTE = regex(r"/|~/|[A-Za-z]:/")
_REVISION = regex(r"[^/]+@[0-9a-f]{40,64}")
_LOCATION = regex(r"(\.md|\.markdown)(?:#.*|:\d+(?:-\d+)?)$", re.IGNORECASE)


def candidate_paths(handoff: Handoff, reference: str) -> tuple[str, ...]:
    """The paths in the handoff's collection that `reference` may mean, best first.

    It depends only on the handoff's `path` and `source_directory`, never on which files exist.
    The last ones are for a predecessor that was archived, alone or together with this handoff.
    """
    paths = written_paths(handoff, reference)
    if _REVISION.fullmatch(reference) or not (name := file_name(reference)):
        return paths
    moved = [f"archive/{path}" for path in paths[:1] if not is_archived(path)]
    if is_archived(f"{handoff.source_directory}/{handoff.path}"):
        moved = [posixpath.join(posixpath.dirname(handoff.path), name)]
    return tuple(path for path in dict.fromkeys((*paths, *moved)) if path != handoff.path)


def file_name(reference: str) -> str:
    """The last name of the file that `reference` means; empty if it means none."""
    return posixpath.basename(_file(reference))


def written_paths(handoff: Handoff, reference: str) -> tuple[str, ...]:
    """The candidates for a predecessor that has not moved."""
    if _REVISION.fullmatch(reference):
        return () if reference == handoff.path else (reference,)
    if not (written := _file(reference)):
        return ()
    here = posixpath.dirname(handoff.path)
    found = [
        path
        for target in dict.fromkeys((unicodedata.normalize("NFC", unquote(written)), written))
        for path in _readings(target, here, handoff.source_directory)
        if path != handoff.path and not path.startswith("../")
    ]
    return tuple(dict.fromkeys(found))[:3]


def _file(reference: str) -> str:
    written = unicodedata.normalize("NFC", reference.strip()).replace("\\", "/")
    written = _LOCATION.sub(r"\1", written.removeprefix("file://"))
    if _URL.match(written) or not written.strip("./"):
        return ""
    return written if is_markdown(written) else f"{written}.md"


def _readings(target: str, here: str, directory: str | None) -> list[str]:
    relative = posixpath.normpath(posixpath.join(here, target))
    if "/" not in target:
        return [relative, target]
    normal = posixpath.normpath(target)
    absolute = _ABSOLUTE.match(target) is not None
    if directory is None:
        # Without the folder's name, only one that is called a handoff folder can be recognised.
        inner = re.fullmatch(r"(?:.*/)?[^/]*hand-?o(?:ff|ver)s?/(.+)", normal, re.IGNORECASE)
        return ([] if absolute else [relative]) + ([inner[1]] if inner else [])
    if directory == ".":
        return [posixpath.basename(normal)] if absolute else [relative]
    if target.startswith("../"):
        if not relative.startswith("../"):
            return [relative]
        # Out of the folder and back in. Outside git, `directory` is the last name of a longer path.
        whole = posixpath.normpath(posixpath.join(directory, relative))
        if whole.startswith("../") and "/" not in directory and directory[0] != ".":
            return [whole.partition(f"/{directory}/")[2]] if f"/{directory}/" in whole else []
        return [whole.removeprefix(f"{directory}/")] if whole.startswith(f"{directory}/") else []
    _, through, rest = f"/{normal}".rpartition(f"/{directory}/")
    if through:
        return [rest]
    if absolute:
        return []
    # A path from some folder between the repository's root and this one.
    names = directory.split("/")
    tails = ("/".join(names[start:]) + "/" for start in range(1, len(names)))
    inside = [normal.removeprefix(tail) for tail in tails if normal.startswith(tail)]
    if not inside and normal.startswith(".") and not target.startswith("./"):
        return []  # another tool's hidden folder
    return [*inside, relative, normal]
