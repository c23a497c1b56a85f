"""What `setup` wrote, run in real shells: by its author, and by colleagues who cloned it."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import graphmodel
from graphmodel.agents import graphs
from tests.support import write_handoff

STEP = "Move the basket to the new schema."
SHELLS = {"sh": ["-c"], "dash": ["-c"], "bash": ["-c"], "pwsh": ["-NoProfile", "-Command"]}
OURS = shutil.which("graphmodel", path=sysconfig.get_path("scripts"))


@pytest.fixture
def project(folder, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home") / "Ann O'Neil"
    monkeypatch.setenv("HOME", str(home))
    write_handoff(folder, 1, next=[STEP])
    subprocess.run(["git", "init", "-q", folder.parent], check=True)
    target = graphmodel.Target(db=tmp_path_factory.mktemp("graph") / "my $graph.kgl")
    graphmodel.setup("gemini", folder=folder.parent, target=target)
    return folder.parent


@pytest.fixture
def start(project, program):
    """Runs the hook for a session's start, with none of our variables."""
    settings = json.loads((project / ".gemini/settings.json").read_text())
    line = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    def start(shell, home=os.environ["HOME"], path=os.defpath, folder=project):
        done = subprocess.run(
            [program(shell), *SHELLS[shell], line],
            input=json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)}),
            env={"HOME": str(home), "PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1"},
            cwd=folder,
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout, done.stderr

    return start


def has_default_graph():
    return any(Path.home().rglob("graph.kgl"))


@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_works_off_the_path_and_is_silent_without_graphmodel(shell, start, tmp_path_factory):
    code, out, err = start(shell)
    assert (code, err) == (0, "") and STEP in str(json.loads(out)) and not has_default_graph()

    colleague = tmp_path_factory.mktemp("colleague")
    assert start(shell, colleague) == (0, "", "")
    (colleague / "graphmodel").symlink_to(OURS)
    assert STEP in start(shell, colleague, f"{colleague}:{os.defpath}")[1]

    launcher = Path.home() / graphs.FOLDER / "graphmodel"
    launcher.write_text(launcher.read_text().replace(OURS, "/deleted/graphmodel"))
    assert start(shell) == (0, "", "")


def test_another_worktree_uses_the_projects_graph(project, start, tmp_path_factory):
    other = tmp_path_factory.mktemp("worktree")
    for words in (["add", "-A"], ["commit", "-qm", "Notes"], ["worktree", "add", "-q", other]):
        subprocess.run(["git", *words], cwd=project, check=True)
    assert STEP in start("sh", folder=other)[1] and not has_default_graph()


def test_the_server_starts_off_the_path_on_the_projects_graph(project):
    entry = json.loads((project / ".gemini/settings.json").read_text())["mcpServers"]["graphmodel"]
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    search = {"name": "search", "arguments": {"words": "basket"}}
    with subprocess.Popen(
        [entry["command"], *entry["args"]],
        env={"HOME": os.environ["HOME"], "PATH": os.defpath},
        cwd=project,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", search)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = server.stdout.readline()
    assert STEP in reply
