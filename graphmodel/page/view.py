"""`view`: the page's files and the graph's contents as one HTML file."""

from __future__ import annotations

import os
from base64 import b64encode
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from pathlib import Path
from string import Template

from graphmodel.answers.destination import check_destination, publish
from graphmodel.answers.memory import Memory, locate
from graphmodel.answers.projects import narrowed
from graphmodel.answers.selection import Selection
from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.engines.target import Target
from graphmodel.files.jsontext import compact
from graphmodel.page.contents import Json, contents, listed
from graphmodel.page.markdown import rendered
from graphmodel.page.nodes import PageNodes
from graphmodel.page.notes import in_parts, note_parts
from graphmodel.page.postings import index_parts
from graphmodel.searching.current import with_index
from graphmodel.store.collector import collector_paused
from graphmodel.store.store import Store

_SCRIPTS = (
    *("graph", "elements", "address", "text", "question", "search"),
    *("rows", "overview", "list", "picture", "model", "detail", "start"),
)


@dataclass(frozen=True)
class Page:
    """`path` is None when nothing was written."""

    html: str
    path: Path | None
    handoffs: int
    records: int
    warnings: tuple[Diagnostic, ...] = ()
    documents: int = 0


def view(
    *,
    out: str | os.PathLike[str] = "graph.html",
    project: str | None = None,
    since: str | None = None,
    min_confidence: float | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> Page:
    """Make a page that needs no network and write it to `out`; for "-", nowhere."""
    path = None if out == "-" else Path(out)
    selection = Selection(project=project, since=since, min_confidence=min_confidence)

    @collector_paused()
    def work(store: Store) -> tuple[Json, Json, tuple[Diagnostic, ...]]:
        memory = Memory(store, selection, mask)
        if not memory.holdings:
            raise memory.empty()
        if path:
            check_destination(path, memory)
        held = listed(memory)
        if not held.handoffs:
            message = f"no handoff is dated {since} or later"
            raise error(Code.NO_HANDOFFS, message, None, "give an earlier `--since`")
        nodes = PageNodes(memory, held)
        first = {"graph": contents(memory, held), "written": str(date.today())} | nodes.parts()
        first |= in_parts("bodies", [rendered(it.text, True).blocks for it in held.records])
        later = note_parts(store, held, nodes.places) | index_parts(store, held, mask)
        return first, later, memory.warnings()

    first, later, warnings = with_index(narrowed(locate(target), project), work)
    html, files = _html(first, later), first["graph"]["handoffs"]
    if path:
        publish(path, html)
    documents, records = sum("set" in each for each in files), len(first["graph"]["records"])
    return Page(html, path, len(files) - documents, records, warnings, documents)


def _html(first: Json, later: Json) -> str:
    """`later` follows the script, so that the page is drawn before the browser has read it."""
    folder = Path(__file__).parent
    html, style = ((folder / name).read_text("utf-8") for name in ("page.html", "page.css"))
    files = ((folder / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *files])
    # The page may run this script and use this style, and may load nothing at all.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    parts = {"first": _elements(first), "later": _elements(later)}
    return Template(html).substitute(parts, policy=policy, style=style, script=script)


def _elements(parts: Json) -> str:
    # Without `<`, no text can end the element that holds it.
    texts = ((id, compact(value).replace("<", "\\u003c")) for id, value in parts.items())
    return "\n".join(f'<script id="{id}" type="application/json">{it}</script>' for id, it in texts)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
