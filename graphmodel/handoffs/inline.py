"""Text that is in no file, read as the handoff or document that it would be at some path."""

from __future__ import annotations

import posixpath
import unicodedata
from pathlib import Path

from graphmodel.diagnostics import Code, Span, error
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import Source, read_sources
from graphmodel.sources import ids
from graphmodel.sources.address import Address, FileKey
from graphmodel.sources.discovery import Collection
from graphmodel.sources.places import MAX_HANDOFF_BYTES
from graphmodel.sources.project import Project


class _NamedProject(Project):
    """One that has no folder in which to look for its name."""

    def id(self, address: Address, stated: str | None = None) -> str:
        return stated or self.root


def read_inline(
    text: str | bytes, path: str, project: str, set: str | None, conventions: Conventions
) -> Handoff:
    """`path` starts at the project's root. The ids follow from it, `project` and the text."""
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    if len(data) > MAX_HANDOFF_BYTES:
        message = f"the text has {len(data):,} bytes; the limit is {MAX_HANDOFF_BYTES:,}"
        raise error(Code.LIMIT, message, Span(path), "split it")
    path = unicodedata.normalize("NFC", path)
    directory, name = ("", path) if set else posixpath.split(path)
    folder = project if set else posixpath.join(project, directory)
    collection = Collection(
        id=ids.stable_id("text", str(Address(folder, set))),
        identity="derived",
        folder=folder,
        set=set,
        state_folder=Path(folder),
        rolling=False,
        repository=None,
        files=(name,),
        whole=False,
        directory=folder,
        source_directory=directory or ".",
        metas=frozenset(),
        project=_NamedProject(project, Previews(conventions), {}),
    )
    source = Source(ids.handoff_id(collection.id, name), FileKey(name), path, "", data)
    return read_sources(collection, [source], conventions, headers=True)[0]
