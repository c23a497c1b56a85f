"""What the MCP SDK leaves to a server: its token, its hosts, and the arguments that agents send."""

from __future__ import annotations

import hmac
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.transport_security import TransportSecuritySettings

from graphmodel.diagnostics import nearest

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_EVERY_INTERFACE = ("0.0.0.0", "[::]")
_MOST_NAMED = 5

# On the arguments of the call that is being answered.
argument_notes: ContextVar[Sequence[str]] = ContextVar("argument_notes", default=())


class ToolServer(MCPServer):
    """Agents fill in optional arguments with nothing, and invent others."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        schema = next((it.input_schema for it in await self.list_tools() if it.name == name), {})
        known, required = schema.get("properties", {}), schema.get("required", ())
        given = {
            key: value
            for key, value in arguments.items()
            if key in required or (key in known and not _is_empty(value))
        }
        for key, value in given.items():
            if isinstance(value, str) and "\0" in value:
                raise ToolError(f"`{key}` holds a NUL character; take it out.")
        unknown = [key[:40] for key in arguments if key not in known and schema][:_MOST_NAMED]
        notes = [_ignored(key, list(known)) for key in unknown]
        argument_notes.set(notes)
        try:
            return await super().call_tool(name, given, context)
        except ToolError as cause:
            if not notes or isinstance(cause, UnexpectedToolError):
                raise
            raise ToolError("\n".join([str(cause), *notes])) from None


def _is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def _ignored(key: str, known: list[str]) -> str:
    meant = nearest(key, known)
    hint = f"did you mean `{meant}`?" if meant else f"it takes {', '.join(known) or 'none'}."
    return f"This tool has no argument `{key}`, so it was ignored; {hint}"


class OneToken:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        if not hmac.compare_digest(token.encode(errors="replace"), self._token):
            return None
        return AccessToken(token=token, client_id="bearer", scopes=[])


def guarded(bound: str, allowed: Sequence[str]) -> TransportSecuritySettings:
    """`bound` is the address as a URL has it. A page of any other site is refused.

    Off loopback a client may know the server by any name, unless `allowed` lists them.
    """
    names = [*_LOOPBACK, *allowed, *([] if bound in _EVERY_INTERFACE else [bound])]
    hosts = [form for name in names for form in (name, f"{name}:*")]
    return TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts],
        validate_host=bool(allowed) or bound in _LOOPBACK or bound.startswith("127."),
    )
