"""The MCP tools. Each read sees the latest commit and takes no lock; each reply is bounded."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import AnyHttpUrl, Field

from graphmodel.agents import capture
from graphmodel.agents.draft import DraftCheck, check_alone
from graphmodel.agents.freshness import Disk, file_notes, is_of_another_graph
from graphmodel.agents.protocol import OneToken, ToolServer, argument_notes
from graphmodel.answers import query as querying
from graphmodel.answers import show as showing
from graphmodel.answers.memory import Memory, locate, recall
from graphmodel.answers.named import Written
from graphmodel.answers.projects import ALL, Here, confined
from graphmodel.answers.results import Answer
from graphmodel.answers.selection import Selection
from graphmodel.briefing import brief as briefing
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.target import Target
from graphmodel.files import bundled
from graphmodel.files.text import read_text, unreadable
from graphmodel.git import top_of
from graphmodel.searching import search as searching
from graphmodel.searching.current import with_index
from graphmodel.searching.excerpt import excerpt
from graphmodel.searching.question import SearchQuery
from graphmodel.text import credentials
from graphmodel.text.excerpts import shortened
from graphmodel.text.exits import guarded

MAX_REPLY = 40_000  # characters of rows or of briefing
MAX_CELL = 2_000
MAX_ROWS = 100
EXCERPT = 260  # characters of a row that a search found
MAX_NOTES = 20
MAX_DRAFT = 200_000
BRIEF_CHARS = 9_000

_WORDING = bundled.meaning()["mcp"]
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)

T = TypeVar("T")
Json = dict[str, Any]
Page = Annotated[CallToolResult, Json]
Project = Annotated[
    str | None,
    Field(description="A name, a path, or * for all of this server's."),
]
Since = Annotated[str | None, Field(description="Only handoffs since YYYY-MM-DD, or 7d, 2w.")]
Confidence = Annotated[float | None, Field(description="Ignore AI judgements below this, 0 to 1.")]
Limit = Annotated[int, Field(ge=1, description=f"At most this many rows, up to {MAX_ROWS}.")]
Offset = Annotated[int, Field(ge=0, description="Skip this many rows, for the next page.")]


def build_server(
    target: Target | None,
    mask: bool,
    token: str | None,
    home: str | None = None,
    any_project: bool = False,
) -> ToolServer:
    """`home` is the project of the calls that name none and, unless `any_project`, of all calls."""
    # The SDK wants an issuer, but publishes it only for a server that names its own URL.
    auth = AuthSettings(issuer_url=AnyHttpUrl("http://127.0.0.1"), resource_server_url=None)
    server = ToolServer(
        "graphmodel",
        version=version("graphmodel"),
        instructions=_WORDING["instructions"],
        log_level="WARNING",
        token_verifier=OneToken(token) if token else None,
        auth=auth if token else None,
    )
    disk = Disk(target)

    def tool(work: Callable[..., T], kind: ToolAnnotations = _READ_ONLY) -> Callable[..., T]:
        offer = server.tool(description=_WORDING[work.__name__], annotations=kind)
        return offer(_reported()(work))

    def chosen(project: str | None) -> str | None:
        if home is None or (any_project and project):
            return None if project == ALL else project or None
        return confined(project or home, home)

    def may_serve_file() -> bool:
        """The briefing's file may be of any projects, and of any graph."""
        if not isinstance(home, Here):
            return home is None
        if top_of(home) and is_of_another_graph(briefing.briefing_path(), target):
            return False
        try:
            return recall(target, Selection(project=home), mask, lambda memory: memory.is_whole)
        except GraphModelError as cause:
            return cause.diagnostics[0].code is Code.NO_GRAPH

    def noted(reply: Json, project: str | None, notes: Iterable[object] = ()) -> Json:
        added = (*argument_notes.get(), *disk.notes(project), *notes)
        shown = [_cell(credentials.mask(str(note)), 300) for note in added]
        return reply | {"notes": [*shown, *reply.get("notes", ())]}

    @tool
    def brief(
        project: Project = None,
        max_chars: Annotated[int, Field(ge=1, description="Its size.")] = BRIEF_CHARS,
    ) -> Json:
        project, size = chosen(project), min(max_chars, MAX_REPLY)
        made = briefing.brief(out="-", max_chars=size, project=project, mask=mask, target=target)
        return noted({"briefing": made.text}, project, made.warnings)

    @tool
    def get_sandman_handoff() -> Json:
        if not may_serve_file():
            made = brief(None, briefing.DEFAULT_MAX_CHARS)
            return _as_written(datetime.now(timezone.utc), "") | made
        reply, notes = _written(mask, target)
        return noted(reply, None, notes)

    @tool
    def search(
        words: Annotated[str, Field(max_length=1000, description="Keywords or a sentence.")],
        type: Annotated[str | None, Field(description=_WORDING["record_type"])] = None,
        project: Project = None,
        since: Since = None,
        min_confidence: Confidence = None,
        limit: Limit = 8,
        offset: Offset = 0,
    ) -> Page:
        question = SearchQuery(words)
        answer = guarded(searching.search)(
            words,
            type=type,
            project=chosen(project),
            since=since,
            min_confidence=min_confidence,
            limit=offset + MAX_ROWS + 1,  # enough to know whether a page follows
            mask=mask,
            semantic="if_built",
            target=target,
        )
        page = _page(answer, limit, offset)
        for row, whole in zip(page["rows"], answer.rows[offset:], strict=False):
            row["text"] = "".join(it.text for it in excerpt(whole["text"], question, EXCERPT))
        return _plain(noted(page, chosen(project)), answer)

    @tool
    def query(
        name: Annotated[str | None, Field(description="Leave it out to list the queries.")] = None,
        value: Annotated[str | None, Field(description="The query's first parameter.")] = None,
        params: Annotated[dict[str, Any] | None, Field(description="Parameters by name.")] = None,
        project: Project = None,
        since: Since = None,
        min_confidence: Confidence = None,
        limit: Limit = 30,
        offset: Offset = 0,
    ) -> Page:
        project = chosen(project)
        # Cypher could take a credential apart, and so get it past the mask.
        if name is not None and not querying.is_name(name):
            hint = "call `query` without a name to list them"
            raise error(Code.QUERY_REFUSED, "this server runs only named queries", None, hint)
        answer = guarded(querying.query)(
            name,
            value and Written(value),
            params=params,
            project=project,
            since=since,
            min_confidence=min_confidence or None,  # a least confidence of nothing asks nothing
            mask=mask,
            target=target,
        )
        return _plain(noted(_page(answer, limit, offset), project), answer)

    @tool
    def show(
        source: Annotated[str, Field(max_length=2000, description="PATH or PATH:LINE, as cited.")],
        project: Project = None,
        offset: Annotated[int, Field(ge=0, description="Skip this many characters.")] = 0,
    ) -> Json:
        shown = guarded(showing.show)(source, project=chosen(project), mask=mask, target=target)
        end = offset + MAX_REPLY
        page = {
            "text": shown.text[offset:end],
            "next_offset": end if end < len(shown.text) else None,
        }
        return noted(shown.to_json() | page, chosen(project), shown.warnings)

    @tool
    def check_handoff(
        draft: Annotated[str, Field(max_length=MAX_DRAFT, description="The handoff's Markdown.")],
        path: Annotated[
            str | None, Field(max_length=2000, description="Where it will be saved.")
        ] = None,
        project: Project = None,
    ) -> Json:
        project = chosen(project)

        def check(memory: Memory) -> Json:
            if len(names := sorted({it.project for it in memory.handoffs.values()})) > 1:
                hint = f"give `project`: {', '.join(names[:8])}"
                raise error(Code.BAD_USAGE, "a draft belongs to one project", None, hint)
            return DraftCheck(memory, draft, path, memory.later.folder).check()

        try:
            with_index(locate(target), lambda *_: None)  # brings it up to date
            reply = recall(target, Selection(project=project), mask, check)
        except GraphModelError as cause:
            # A project's first note has nothing before it, but may well be misread.
            if cause.diagnostics[0].code not in (Code.NO_GRAPH, Code.UNKNOWN_PROJECT):
                raise
            note = f"It was compared with no earlier note: {cause.diagnostics[0].message}."
            return noted(check_alone(draft, path), project, [note])
        return noted(reply, project)

    def remember(type: str, text: Annotated[str, Field(max_length=MAX_DRAFT)]) -> Json:
        made = guarded(capture.remember)(type, text, folder=str(home), target=target)
        return {"short_id": made.short_id, "message": made.message}

    def retire(id: str, reason: Annotated[str, Field(max_length=MAX_DRAFT)] = "") -> Json:
        made = guarded(capture.retire)(id, reason, folder=str(home), target=target)
        return {"short_id": made.short_id, "message": made.message}

    # Only an agent on this machine writes, and only in its own checkout.
    for work in (remember, retire) if not token and os.path.isabs(home or "") else ():
        tool(work, _ADDS)

    return server


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except GraphModelError as cause:
        raise ToolError(credentials.mask(str(cause))[:MAX_CELL]) from None


def _written(mask: bool, target: Target | None) -> tuple[Json, list[str]]:
    path = briefing.briefing_path()
    try:
        written = datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)
    except FileNotFoundError:
        message = f"The briefing is not written yet: `graphmodel brief` writes it to {path}."
        return {"written": False, "message": message}, ["The `brief` tool needs no file."]
    except OSError as cause:
        raise unreadable(path, cause) from None
    text = read_text(path, [])
    shown = credentials.mask(text) if mask else text
    return _as_written(written, shown), file_notes(path, text, target)


def _as_written(moment: datetime, text: str) -> Json:
    return {
        "written": True,
        "written_at": moment.isoformat(timespec="seconds"),
        "age_seconds": max(0, int((datetime.now(timezone.utc) - moment).total_seconds())),
        "truncated": len(text) > MAX_REPLY,
        "briefing": text[:MAX_REPLY],
    }


def _page(answer: Answer, limit: int, offset: int) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    room = MAX_REPLY
    for row in answer.rows[offset : offset + min(limit, MAX_ROWS)]:
        width = min(MAX_CELL, MAX_REPLY // 2 // len(row))
        cells = {name: _cell(value, width) for name, value in row.items() if value is not None}
        room -= len(json.dumps(cells, ensure_ascii=False, indent=6))
        if room < 0 and rows:
            break
        rows.append(cells)
    end = offset + len(rows)
    notes = [shortened(str(note), 300) for note in (*answer.warnings, *answer.notes[:MAX_NOTES])]
    if len(answer.notes) > MAX_NOTES:
        notes.append(
            f"{len(answer.notes) - MAX_NOTES} more notes; name a `project` to see its own."
        )
    following = end if end < len(answer.rows) else None
    return {"rows": rows, "total": len(answer.rows), "next_offset": following, "notes": notes}


def _plain(page: Json, answer: Answer) -> Page:
    """A model reads the columns that tell something; a program gets them all."""
    parts = [it for it in page["notes"] if "raise the limit" not in it]  # it is of all pages
    for row in page["rows"]:
        plain = {"text": row.get("text"), "count": 1, "first_date": row.get("date")}
        cells = (
            f"{it}: {row[it]}" for it in answer.headline if row.get(it) not in (None, plain.get(it))
        )
        parts.append(f"{', '.join(cells)}\n{row.get('text', '')}".strip())
    if page["next_offset"]:
        parts.append(f"More rows follow at offset {page['next_offset']}.")
    text = TextContent(type="text", text="\n\n".join(parts) or "No rows.")
    return CallToolResult(content=[text], structured_content=page)


def _cell(value: Any, width: int) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= width else shortened(text, width)
