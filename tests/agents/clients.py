"""The SDK's own client, over the real transports."""

import os
import re
import signal
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from graphmodel.agents.tools import build_server

TOKEN = "a-token-for-these-tests"


@asynccontextmanager
async def http_client(url):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


class Agent:
    """Calls a server in this process, which lives as long as this does."""

    def __init__(self, graph, project=None, any_project=False):
        self._server = build_server(graph.target, True, None, project and str(project), any_project)

    def __call__(self, tool, expecting=call, **arguments):
        async def converse():
            async with Client(self._server) as client:
                return await expecting(client, tool, **arguments)

        return anyio.run(converse)


@contextmanager
def started(command, environment, folder):
    """A process with its children, ended on the way out as a container's are."""
    with subprocess.Popen(
        command,
        env=environment,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def url_of(process):
    line = process.stderr.readline()
    found = re.fullmatch(r"serving MCP at (http://127\.0\.0\.1:\d+/mcp)\n", line)
    assert found, line
    return found[1]
