import json
import os
import socket
import sys

import anyio
import httpx2
from mcp import Client, StdioServerParameters

from graphmodel import brief
from graphmodel.agents.tools import MAX_REPLY
from tests.agents.clients import TOKEN, call, http_client, refusal, started, url_of
from tests.samples import KEY, MODEL, sentences
from tests.support import COMMAND, write_handoff

TOOLS = {"brief", "get_sandman_handoff", "search", "query", "show", "check_handoff"}
# A server that believes itself on every interface, while the test stays on loopback.
EVERYWHERE = """
import sys, graphmodel.agents.serve as it
listen = it._listen
it._listen = lambda host, port: listen("127.0.0.1", port)
it.serve(http=True, host="0.0.0.0", port=0, ready=lambda url: print(
    "serving MCP at", url.replace("0.0.0.0", "127.0.0.1"), file=sys.stderr, flush=True))
"""


def status_for(url, **headers):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers |= {"Accept": "application/json", "Authorization": f"Bearer {TOKEN}"}
    with httpx2.Client(trust_env=False, verify=False) as http:
        return http.post(url, json=ping, headers=headers).status_code


def test_stdio_follows_the_graph_from_before_its_first_sync(graph, folder, tmp_path):
    (model := tmp_path / "model.yaml").write_text(MODEL)
    arguments = [*COMMAND[1:], "serve", *graph.flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))

    async def converse():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == TOOLS | {"remember", "retire"}
            assert {tool.name for tool in tools if tool.annotations.read_only_hint} == TOOLS
            absent = await call(client, "get_sandman_handoff")
            assert not absent["written"] and "not written yet" in absent["message"]
            assert "graphmodel sync" in await refusal(client, "search", words="oven")

            write_handoff(folder, 1, decisions=[f"Heat the oven with {KEY}"], next=["Bake."])
            graph.sync([folder], model=model)
            written = brief(target=graph.target, mask=False)
            os.utime(written.path, (0, written.path.stat().st_mtime - 3600))
            replies = [
                await call(client, "get_sandman_handoff"),
                await call(client, "search", words="oven"),
                await call(client, "query", name="about", value="oven"),
                await call(client, "query", name="saying", params={"text": "Heat"}),
            ]
            assert all("oven with [masked]" in json.dumps(reply) for reply in replies)
            assert "a1B2" not in json.dumps(replies)
            assert 3600 <= replies[0]["age_seconds"] < 3700
            assert replies[1]["rows"][0]["source"] == ".handoff/HANDOFF-001.md:5"
            assert "saying" in [row["name"] for row in (await call(client, "query"))["rows"]]
            assert "only named" in await refusal(client, "query", name="MATCH (n) RETURN n")
            assert "did you mean `next`" in await refusal(client, "query", name="nxt")

            text = sentences(1)
            long = [" ".join(next(text) for _ in range(60)) for _ in range(40)]
            write_handoff(folder, 2, next=long)
            graph.sync([folder])
            offset, sources = 0, []
            while offset is not None:
                page = await call(client, "query", name="next", limit=1000, offset=offset)
                assert len(json.dumps(page)) <= MAX_REPLY + 1000 and page["total"] == 40
                sources += [row["source"] for row in page["rows"]]
                offset = page["next_offset"]
            assert sources == [f".handoff/HANDOFF-002.md:{line}" for line in range(5, 45)]
            brief(target=graph.target, max_chars=10**6)
            cut = await call(client, "get_sandman_handoff")
            assert cut["truncated"] and len(cut["briefing"]) == MAX_REPLY

    anyio.run(converse)


def test_http_is_on_loopback_and_needs_the_token(embedded, example, tmp_path):
    embedded.sync([example], model="memory")
    command = [*COMMAND, "serve", "--http", "--port", "0", *embedded.flags]
    command += ["--allow-host", "memory.example.com"]
    with started(command, os.environ | {"GRAPHMODEL_MCP_TOKEN": TOKEN}, tmp_path) as process:
        url = url_of(process)

        async def converse():
            async with http_client(url) as client:
                return await call(client, "query", name="next")

        assert anyio.run(converse)["total"] == 4
        probe = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        probe["params"] = {"name": "get_sandman_handoff", "arguments": {}}
        with httpx2.Client(trust_env=False, headers={"Accept": "application/json"}) as http:
            for given, status in ((None, 401), (TOKEN[:-1], 401), (TOKEN, 200)):
                headers = {"Authorization": f"Bearer {given}"} if given else {}
                reply = http.post(url, json=probe, headers=headers)
                assert reply.status_code == status
        assert reply.json()["result"]["structuredContent"]["written"] is False
        proxy = {"Host": "memory.example.com"}
        assert status_for(url, **proxy, Origin="https://memory.example.com") == 200
        assert status_for(url, **proxy, Origin="https://other.example.com") == 403
        assert status_for(url, Host="other.example.com") == 421


def test_origin_is_checked_off_loopback_too(tmp_path):
    environment = os.environ | {"GRAPHMODEL_MCP_TOKEN": TOKEN}
    with started([sys.executable, "-c", EVERYWHERE], environment, tmp_path) as process:
        url = url_of(process)
        assert status_for(url, Host="mcp:8765") == 200
        assert status_for(url, Origin="http://localhost:6274") == 200
        for origin in ("http://other.example.com", "null", "http://localhost.example.com"):
            assert status_for(url, Host="other.example.com", Origin=origin) == 403


def test_it_does_not_start_without_a_token_or_its_port(cli, monkeypatch):
    for token in ("", "short"):
        monkeypatch.setenv("GRAPHMODEL_MCP_TOKEN", token)
        outcome = cli("serve", "--http", "--port", "0")
        assert outcome.code == 3 and "GRAPHMODEL_MCP_TOKEN" in outcome.err
    monkeypatch.setenv("GRAPHMODEL_MCP_TOKEN", TOKEN)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--http", "--port", taken.getsockname()[1])
    assert outcome.code == 3 and "another `--port`" in outcome.err
    assert cli("serve", "--port", "1").code == cli("serve", "--http", "--port", "70000").code == 2
    outcome = cli("serve", "--http", "--allow-host", "https://memory.example.com/")
    assert outcome.code == 2 and "is not a host name" in outcome.err
