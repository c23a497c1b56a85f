"""The MCP tools. Each call reads the latest commit and takes no lock; each reply is bounded."""

import hmac
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import AnyHttpUrl, Field

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.target import Target
from graphmodel.files import bundled
from graphmodel.files.text import read_text, unreadable
from graphmodel.recall import query as querying
from graphmodel.recall import search as searching
from graphmodel.recall.briefing.brief import briefing_path
from graphmodel.recall.named import Written
from graphmodel.recall.results import Answer
from graphmodel.text import credentials

MAX_REPLY = 40_000  # characters of rows or of briefing
MAX_CELL = 2_000
MAX_ROWS = 100
MAX_NOTES = 20

_WORDING = bundled.meaning()["mcp"]
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

Project = Annotated[str | None, Field(description="Only this project: its name or a path in it.")]
Since = Annotated[str | None, Field(description="Only handoffs since YYYY-MM-DD, or 7d, 2w.")]
Confidence = Annotated[float | None, Field(description="Ignore AI judgements below this, 0 to 1.")]
Limit = Annotated[int, Field(ge=1, description=f"At most this many rows, up to {MAX_ROWS}.")]
Offset = Annotated[int, Field(ge=0, description="Skip this many rows, for the next page.")]


def build_server(
    target: Target | None, mask: bool, token: str | None, home: str | None = None
) -> MCPServer:
    # The SDK wants an issuer, but publishes it only for a server that names its own URL.
    auth = AuthSettings(issuer_url=AnyHttpUrl("http://127.0.0.1"), resource_server_url=None)
    server = MCPServer(
        "graphmodel",
        version=version("graphmodel"),
        instructions=_WORDING["instructions"],
        log_level="WARNING",
        token_verifier=_OneToken(token) if token else None,
        auth=auth if token else None,
    )

    @server.tool(description=_WORDING["briefing"], annotations=_READ_ONLY)
    def get_sandman_handoff() -> dict[str, Any]:
        with _reported():
            return _briefing(mask)

    @server.tool(description=_WORDING["search"], annotations=_READ_ONLY)
    def search(
        words: Annotated[str, Field(max_length=1000, description="Keywords or a sentence.")],
        type: Annotated[str | None, Field(description=_WORDING["record_type"])] = None,
        project: Project = None,
        since: Since = None,
        min_confidence: Confidence = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> dict[str, Any]:
        with _reported():
            answer = searching.search(
                words,
                type=type,
                project=project or home,
                since=since,
                min_confidence=min_confidence,
                limit=offset + MAX_ROWS + 1,  # enough to know whether a page follows
                mask=mask,
                semantic="if_built",
                target=target,
            )
        return _page(answer, limit, offset)

    @server.tool(description=_WORDING["query"], annotations=_READ_ONLY)
    def query(
        name: Annotated[str | None, Field(description="Leave it out to list the queries.")] = None,
        value: Annotated[str | None, Field(description="The query's first parameter.")] = None,
        params: Annotated[dict[str, Any] | None, Field(description="Parameters by name.")] = None,
        project: Project = None,
        since: Since = None,
        min_confidence: Confidence = None,
        limit: Limit = 30,
        offset: Offset = 0,
    ) -> dict[str, Any]:
        with _reported():
            # Cypher could take a credential apart, and so get it past the mask.
            if name is not None and not querying.is_name(name):
                hint = "call `query` without a name to list them"
                raise error(Code.QUERY_REFUSED, "this server runs only named queries", None, hint)
            answer = querying.query(
                name,
                value and Written(value),
                params=params,
                project=project or home,
                since=since,
                min_confidence=min_confidence,
                mask=mask,
                target=target,
            )
        return _page(answer, limit, offset)

    return server


class _OneToken:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        if not hmac.compare_digest(token.encode(errors="replace"), self._token):
            return None
        return AccessToken(token=token, client_id="bearer", scopes=[])


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except GraphModelError as cause:
        raise ToolError(credentials.mask(str(cause))[:MAX_CELL]) from None


def _briefing(mask: bool) -> dict[str, Any]:
    path = briefing_path()
    try:
        written = datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)
    except FileNotFoundError:
        message = f"The briefing is not written yet: `graphmodel brief` writes it to {path}."
        return {"written": False, "message": message}
    except OSError as cause:
        raise unreadable(path, cause) from None
    text = read_text(path, [])
    text = credentials.mask(text) if mask else text
    return {
        "written": True,
        "written_at": written.isoformat(timespec="seconds"),
        "age_seconds": max(0, int((datetime.now(timezone.utc) - written).total_seconds())),
        "truncated": len(text) > MAX_REPLY,
        "briefing": text[:MAX_REPLY],
    }


def _page(answer: Answer, limit: int, offset: int) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    room = MAX_REPLY
    for row in answer.rows[offset : offset + min(limit, MAX_ROWS)]:
        width = min(MAX_CELL, MAX_REPLY // 2 // len(row))
        cells = {name: _cut(value, width) for name, value in row.items() if value is not None}
        room -= len(json.dumps(cells, ensure_ascii=False, indent=6))
        if room < 0 and rows:
            break
        rows.append(cells)
    end = offset + len(rows)
    notes = [_cut(str(note), 300) for note in (*answer.warnings, *answer.notes[:MAX_NOTES])]
    if len(answer.notes) > MAX_NOTES:
        notes.append(
            f"{len(answer.notes) - MAX_NOTES} more notes; name a `project` to see its own."
        )
    following = end if end < len(answer.rows) else None
    return {"rows": rows, "total": len(answer.rows), "next_offset": following, "notes": notes}


def _cut(value: Any, width: int) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= width else f"{text[:width]}…"
