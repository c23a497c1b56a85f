"""`facts`: what `extract` would write for some text, without any file or graph."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from graphmodel.compiler import irjson
from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.extraction.secrets import marks_in_facts
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.files.text import is_storable
from graphmodel.handoffs.inline import read_inline
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import MarkdownReader, conventions_of, set_finder
from graphmodel.sidecars import factsfile
from graphmodel.text.exits import learn

Entries = tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class TextFacts:
    """Each entry is as in a facts file, with its `type`, `props`, `rule` and `lines`."""

    nodes: Entries  # with `id`
    edges: Entries  # with `from` and `to`
    references: Entries  # to other handoffs, by path
    links: Entries  # to other nodes, by name
    warnings: tuple[Diagnostic, ...]
    _document: dict[str, Any] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """The whole facts file."""
        return dict(self._document)


def facts(
    text: str | bytes,
    *,
    model: ModelLike | Plan = "default",
    path: StrPath = "HANDOFF.md",
    project: str = "project",
    mask: bool = True,
) -> TextFacts:
    """The nodes and edges that Markdown `text` would give as the file `path` of `project`.

    `path` chooses the model's document set, if any. A `Plan` saves checking the model each time.
    """
    if not isinstance(text, str | bytes):
        message = f"`facts` takes Markdown as text or bytes, not as {type(text).__name__}"
        raise error(Code.BAD_USAGE, message, None, "read the file, and give its name as `path`")
    place = PurePath(path)
    if place.anchor or not place.name or not project or not is_storable(f"{place}{project}"):
        message = "`path` is a file's path inside the project, and `project` is a name"
        raise error(Code.BAD_USAGE, message, None, "write it like docs/handoffs/HANDOFF-001.md")
    warnings: list[Diagnostic] = []
    loaded = model.model if isinstance(model, Plan) else load_model(model, warnings)
    reader = MarkdownReader(loaded, warnings)
    # No folder is under the null device, so only the path decides.
    set = set_finder(loaded, reader.conventions).owner(os.devnull, place.as_posix())
    conventions = conventions_of(loaded, set) if set else reader.conventions
    handoff = read_inline(text, place.as_posix(), project, set, conventions)
    found = reader.extractor.extract(handoff, ())
    warnings += found.warnings
    learn(marks_in_facts(found, handoff.text))
    reader.review([handoff])
    document = factsfile.encode(found, handoff, irjson.model_version(loaded))
    nodes, edges, references, links = (
        tuple(document.get(key, ())) for key in ("nodes", "edges", "references", "links")
    )
    return TextFacts(nodes, edges, references, links, tuple(warnings), document)
