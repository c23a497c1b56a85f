"""`view`: the page's files and the graph's contents as one HTML file."""

from __future__ import annotations

import os
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import Template

from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.engines.target import Target
from graphmodel.files.jsontext import compact
from graphmodel.recall.destination import check_destination, publish
from graphmodel.recall.memory import Memory, recall
from graphmodel.recall.page.contents import Json, contents
from graphmodel.recall.selection import Selection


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

    def work(memory: Memory) -> tuple[Json, tuple[Diagnostic, ...]]:
        if not memory.holdings:
            raise memory.empty()
        if path:
            check_destination(path, memory)
        return contents(memory), memory.warnings()

    selection = Selection(project=project, since=since, min_confidence=min_confidence)
    graph, warnings = recall(target, selection, mask, work)
    if not graph["handoffs"]:
        message = f"no handoff is dated {since} or later"
        raise error(Code.NO_HANDOFFS, message, None, "give an earlier `--since`")
    html = _html(graph)
    if path:
        publish(path, html)
    handoffs = sum("set" not in each for each in graph["handoffs"])
    return Page(html, path, handoffs, len(graph["records"]), warnings)


def _html(graph: Json) -> str:
    html, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    # The page may run this script and use this style, and may load nothing at all.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    # Without `<`, no text can end the element that holds it.
    data = compact(graph).replace("<", "\\u003c")
    return Template(html).substitute(policy=policy, style=style, script=script, data=data)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
