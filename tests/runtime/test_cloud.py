"""The `cloud` profile. No Docker engine is used: its commands run as processes, with a folder
for each mount, and Compose itself checks the file.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import anyio
import yaml

from tests.agents.clients import TOKEN, call, http_client, started, url_of
from tests.support import ROOT, write_handoff

COMPOSE = ROOT / "runtime" / "compose.yaml"
CLOUD = ROOT / "runtime" / "cloud.yaml"
SERVICES = yaml.safe_load(CLOUD.read_text())["services"]


@contextmanager
def container(name, variables, volumes, home):
    """The service's command and environment, in a new and empty home and working folder."""

    def resolved(text):
        text = re.sub(r"\$\{(\w+):-([^}]*)\}", lambda m: variables.get(m[1]) or m[2], text)
        return text.replace("$$", "$")

    mounts = {}
    for mount in SERVICES[name]["volumes"]:
        if isinstance(mount, str):
            source, target = mount.split(":")[:2]
            mounts[target] = volumes / source
            mounts[target].mkdir(parents=True, exist_ok=True)
        else:
            mounts[mount["target"]] = resolved(mount["source"])

    def mounted(text):
        return re.sub(r"(?<![\w/])/\w+", lambda path: str(mounts[path[0]]), resolved(text))

    home.mkdir()
    # The container's own interface is loopback here, and its port any that is free.
    local = {"0.0.0.0": "127.0.0.1", "8765": "0"}
    command = [local.get(word) or mounted(word) for word in SERVICES[name]["command"]]
    environment = {key: mounted(value) for key, value in SERVICES[name]["environment"].items()}
    environment |= {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    with started(command, environment, home) as process:
        yield process
    assert not list(home.iterdir()), "whatever is written here is lost with the container"


def briefing_at(url, holding):
    async def wait():
        async with http_client(url) as client:
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline:
                reply = await call(client, "get_sandman_handoff")
                if holding in reply.get("briefing", ""):
                    return reply["briefing"], await call(client, "search", words="migrations")
                await anyio.sleep(0.1)
            raise AssertionError(reply)

    return anyio.run(wait)


def test_the_briefing_outlives_its_containers(example, tmp_path_factory):
    variables = {
        "HANDOFF_PROJECTS": str(example.parent),
        "HANDOFF_INTERVAL": "0.5",
        "GRAPHMODEL_MCP_TOKEN": TOKEN,
    }
    host = tmp_path_factory.mktemp("host")
    handoffs = set(example.parent.rglob("*"))

    def run(name, generation):
        return container(name, variables, host / "volumes", host / f"{name}-{generation}")

    with run("writer", 1), run("mcp", 1) as server:
        url = url_of(server)
        briefing_at(url, "Print the baking list")
        added = write_handoff(example / ".handoff", 9, next=["Buy a new oven."], date="2026-04-01")
        before = briefing_at(url, "Buy a new oven.")
    assert before[1]["total"] == 1 and set(example.parent.rglob("*")) == handoffs | {added}

    with run("mcp", 2) as server:
        url = url_of(server)
        assert briefing_at(url, "") == before  # from the volume alone: no writer has run
        with run("writer", 2) as writer:
            assert any(line.startswith("wrote ") for line in writer.stderr)
            assert briefing_at(url, "") == before


def test_an_image_without_git_says_what_is_lost(example, embedded, cli, monkeypatch, tmp_path):
    subprocess.run(["git", "init", "-q", example], check=True)
    embedded.sync(example)
    asked = ["brief", "-o", "-"], ["query", "next"]
    for is_missing in (False, True):
        for verb in asked:
            code, out, err = cli(*verb, *embedded.flags)
            assert code == 0 and ("git is not installed" in out + err) == is_missing
        monkeypatch.setenv("PATH", str(tmp_path))


def test_the_cloud_needs_no_password_and_is_also_a_profile(program, tmp_path):
    def config(file, *flags, **variables):
        command = [program("docker-compose"), "-f", file, *flags, "config", "--format", "json"]
        environment = {"HOME": str(tmp_path), "HANDOFF_PROJECTS": str(tmp_path), **variables}
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, "")
        return json.loads(run.stdout)["services"]

    services = config(CLOUD)
    profile = config(COMPOSE, "--profile", "cloud", NEO4J_PASSWORD="a-test-password")
    assert all(profile[name] == it | {"profiles": ["cloud"]} for name, it in services.items())
    writer, mcp = (
        {m["target"]: (m["source"], m.get("read_only", False)) for m in services[name]["volumes"]}
        for name in ("writer", "mcp")
    )
    assert writer == {
        "/projects": (str(tmp_path), True),
        "/data": ("handoff-memory-briefing", False),
    }
    assert mcp == {"/data": ("handoff-memory-briefing", True)}
    assert [port["host_ip"] for port in services["mcp"]["ports"]] == ["127.0.0.1"]
    build = services["mcp"]["build"]
    dockerfile = Path(build["context"], build["dockerfile"]).read_text()
    assert re.findall(r"^USER (.+)", dockerfile, re.MULTILINE) == ["10001"]
    assert re.search(r"apt-get install .* git\b", dockerfile.rpartition("\nFROM ")[2])
    allowed = (ROOT / ".dockerignore").read_text().split()
    for sources in re.findall(r"^COPY (\w.*) \S+$", dockerfile, re.MULTILINE):
        assert all((ROOT / name).exists() and f"!{name}" in allowed for name in sources.split())
