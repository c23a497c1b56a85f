"""`serve`: the tools of `agents.tools` over stdio, or over HTTP behind a bearer token."""

from __future__ import annotations

import os
import re
import socket
from collections.abc import Callable, Sequence
from importlib.util import find_spec

from graphmodel import git
from graphmodel.agents.graphs import graph_for
from graphmodel.answers.memory import locate
from graphmodel.answers.projects import ALL, Here
from graphmodel.diagnostics import Code, error
from graphmodel.engines.target import Target
from graphmodel.sources.belonging import is_path

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765
TOKEN_VARIABLE = "GRAPHMODEL_MCP_TOKEN"
SHORTEST_TOKEN = 16


def serve(
    *,
    http: bool = False,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    token: str | None = None,
    project: str | None = None,
    any_project: bool = False,
    allow_host: str | Sequence[str] = (),
    mask: bool = True,
    ready: Callable[[str], None] | None = None,
    target: Target | None = None,
) -> None:
    """Answer MCP clients until stdin closes or, with `http`, until a signal.

    `token` defaults to `GRAPHMODEL_MCP_TOKEN`. `ready` is given the URL once the port is bound;
    port 0 takes a free one. The graph need not exist yet.
    With a `project`, no call gets another's notes, unless `any_project` lets it name one.
    `allow_host` gives the names of a proxy in front. With a `project` and no `target`, the graph
    is the one that `setup` chose.
    """
    if project and not isinstance(project, Here) and target is None:
        target = graph_for(project if os.path.isdir(project) else ".")
    locate(target)  # a wrong target should stop the start, not every later call
    if find_spec("mcp") is None:
        hint = "install it with `pip install 'graphmodel[mcp]'`"
        raise error(Code.SERVE, "the MCP server needs the `mcp` package", None, hint)
    token = _checked(token or os.environ.get(TOKEN_VARIABLE, "")) if http else None
    allowed = [
        _host_name(it) for it in ([allow_host] if isinstance(allow_host, str) else allow_host)
    ]
    from graphmodel.agents.protocol import guarded
    from graphmodel.agents.tools import build_server

    if not project or project == ALL:
        project = None
    elif isinstance(project, Here):
        project = Here(os.path.abspath(project))
    elif is_path(project) or git.is_top(project):
        project = os.path.abspath(os.path.expanduser(project))
    server = build_server(target, mask, token, project, any_project)
    if not http:
        server.run("stdio")
        return
    import uvicorn

    # Stateless, so that a client carries on when the server is replaced.
    bound = f"[{host}]" if ":" in host else host
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=2**20,
        transport_security=guarded(bound, allowed),
    )
    with _listen(host, port) as listener:
        if ready:
            ready(f"http://{bound}:{listener.getsockname()[1]}/mcp")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])


def _host_name(name: str) -> str:
    if not re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?", name, re.ASCII):
        hint = "give it as in a URL, without scheme, path or wildcard: `memory.example.com`"
        raise error(Code.BAD_USAGE, f"`{name}` is not a host name", None, hint)
    return name


def _checked(token: str) -> str:
    if len(token) < SHORTEST_TOKEN or not all("!" <= character <= "~" for character in token):
        message = (
            f"HTTP needs a bearer token in {TOKEN_VARIABLE}: "
            f"{SHORTEST_TOKEN} or more ASCII characters without spaces"
        )
        raise error(Code.SERVE, message, None, f"export {TOKEN_VARIABLE}=$(openssl rand -hex 32)")
    return token


def _listen(host: str, port: int) -> socket.socket:
    if not host or not 0 <= port < 2**16:  # an empty host would mean every interface
        message = f"`{host}:{port}` is not a host and a port"
        raise error(Code.BAD_USAGE, message, None, f"the default is {DEFAULT_HOST}:{DEFAULT_PORT}")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as cause:
        message = f"cannot listen on {host}:{port}: {getattr(cause, 'strerror', None) or cause}"
        raise error(Code.SERVE, message, None, "choose another `--port` or `--host`") from None
