"""`view`: the page's files and the graph's contents as one HTML file."""

from __future__ import annotations

import os
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import Template

from graphmodel.answers.destination import check_destination, publish
from graphmodel.answers.memory import Memory, recall
from graphmodel.answers.selection import Selection
from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.engines.target import Target
from graphmodel.files.jsontext import compact
from graphmodel.page.contents import Json, contents, listed
from graphmodel.page.notes import PageNotes
from graphmodel.page.postings import index_parts

_SCRIPTS = (
    *("graph", "elements", "address", "markdown", "subjects", "question", "search"),
    *("rows", "overview", "list", "picture", "detail", "start"),
)


@dataclass(frozen=True)
class Page:
    """`path` is None when nothing was written."""

    html: str
    path: Path | None
    handoffs: int
    records: int
    warnings: tuple[Diagnostic, ...] = ()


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

    def work(memory: Memory) -> tuple[Json, Json, tuple[Diagnostic, ...]]:
        if not memory.holdings:
            raise memory.empty()
        if path:
            check_destination(path, memory)
        held = listed(memory)
        notes = PageNotes(memory, held)
        later = notes.parts() | index_parts(memory, held, notes)
        return contents(memory, held), later, memory.warnings()

    selection = Selection(project=project, since=since, min_confidence=min_confidence)
    graph, later, warnings = recall(target, selection, mask, work)
    if not graph["handoffs"]:
        message = f"no handoff is dated {since} or later"
        raise error(Code.NO_HANDOFFS, message, None, "give an earlier `--since`")
    html = _html(graph, later)
    if path:
        publish(path, html)
    handoffs = sum("set" not in each for each in graph["handoffs"])
    return Page(html, path, handoffs, len(graph["records"]), warnings)


def _html(graph: Json, later: Json) -> str:
    """`later` follows the script, so that the page is drawn before the browser has read it."""
    folder = Path(__file__).parent
    html, style = ((folder / name).read_text("utf-8") for name in ("page.html", "page.css"))
    files = ((folder / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *files])
    # The page may run this script and use this style, and may load nothing at all.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    return Template(html).substitute(
        policy=policy,
        style=style,
        script=script,
        graph=_element("graph", graph),
        later="\n".join(_element(*part) for part in later.items()),
    )


def _element(id: str, value: object) -> str:
    # Without `<`, no text can end the element that holds it.
    data = compact(value).replace("<", "\\u003c")
    return f'<script id="{id}" type="application/json">{data}</script>'


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
