"""The agents themselves, after `setup`, with no network and a stand-in for the model."""

import json
import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import graphmodel
from tests.agents.standin import FIRST_TOKENS, PORT
from tests.support import COMMAND, ROOT, lacking, write_handoff

NEXT = "Move the basket to the new schema."
RULE = "Never cache prices in `store.py`."
FAILURE = "The seed script gave `ledger.csv: No such file or directory` until the export had run."
NOTE = f"## Next Steps\n- {NEXT}\n\n## Constraints\n- {RULE}\n\n## What Didn't Work\n- {FAILURE}\n"
SAVED = "## Next Steps\n- Ship the vouchers.\n\n## Zebra crossings\nStripes.\n"

pytestmark = pytest.mark.real_agents


def claude_steps():
    return [
        ("Write", {"file_path": os.path.abspath("store.py"), "content": "pass"}),
        ("Bash", {"command": "cp ledger.csv seed.csv"}),
        ("Write", {"file_path": os.path.abspath(".handoff/HANDOFF-002.md"), "content": SAVED}),
        ("mcp__graphmodel__search", {"words": "vouchers"}),
    ]


def codex_steps():
    def add(file, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return "apply_patch", f"*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch"

    return [
        add("store.py", "pass"),
        ("exec_command", {"cmd": "cp ledger.csv seed.csv"}),
        add(".handoff/HANDOFF-002.md", SAVED),
        ("tool_search", {"query": "graphmodel handoff memory"}),
        ("mcp__graphmodel.search", {"words": "vouchers"}),
    ]


def gemini_steps():
    return [
        ("write_file", {"file_path": "store.py", "content": "pass"}),
        ("run_shell_command", {"command": "cp ledger.csv seed.csv"}),
        ("write_file", {"file_path": ".handoff/HANDOFF-002.md", "content": SAVED}),
        ("mcp_graphmodel_search", {"words": "vouchers"}),
    ]


SESSIONS = {
    "claude": (["--allowedTools", "Write,Bash,Agent,mcp__graphmodel", "-p"], claude_steps),
    # A person trusts the hooks in `/hooks`. The flag is Codex's way for a script to do so.
    "codex": (["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write"], codex_steps),
    "gemini": (["--approval-mode", "yolo", "-p"], gemini_steps),
}
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
}


@pytest.fixture
def run(folder, home, tmp_path, program, monkeypatch):
    """Runs a command in the project, as a user who has chosen a model and trusts the folder."""
    isolated = [program("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*isolated, program("ip"), "link", "set", "lo", "up"]).returncode:
        lacking("no network namespace can be made")
    project, url = folder.parent, f"http://127.0.0.1:{PORT}"
    subprocess.run(["git", "init", "-q", project], check=True)
    monkeypatch.chdir(project)
    settings = {
        ".codex/config.toml": "model = 'gpt-5.5'\nmodel_provider = 'standin'\n"
        f"[model_providers.standin]\nname = 'standin'\nbase_url = '{url}'\n"
        f"[projects.'{project}']\ntrust_level = 'trusted'\n",
        ".gemini/settings.json": json.dumps(
            {
                "model": {"name": "gemini-2.5-flash"},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
            }
        ),
        ".gemini/trustedFolders.json": json.dumps({str(project): "TRUST_FOLDER"}),
    }
    for name, text in settings.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)

    def run(agent, command, steps):
        folders = [os.path.dirname(program(it)) for it in (agent, "node", "git")]
        environment = {"HOME": str(home), "PATH": ":".join([*folders, "/usr/bin", "/bin"])}
        if agent == "claude":
            environment |= {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": url}
            environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        if agent == "gemini":
            environment |= {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url}
        job = {"command": command, "environment": environment, "steps": steps}
        (tmp_path / "job.json").write_text(json.dumps(job))
        standin = [sys.executable, Path(__file__).with_name("standin.py"), tmp_path / "job.json"]
        subprocess.run([*isolated, *standin], cwd=project, stdin=subprocess.DEVNULL, check=True)
        return json.loads((tmp_path / "requests.json").read_text())

    return run


def said_in(request):
    return request.get("input") or request.get("messages") or request["contents"]


def added_in(requests):
    """What each request after the first adds to the conversation."""
    return [json.dumps(said_in(b)[len(said_in(a)) :]) for a, b in pairwise(requests)]


@pytest.mark.parametrize("agent", SESSIONS)
def test_the_model_is_sent_the_memory_at_each_moment(agent, run, folder):
    folder.mkdir()
    (folder / "HANDOFF-001.md").write_text(NOTE)
    graphmodel.setup(agent, folder=folder.parent)
    flags, steps = SESSIONS[agent]
    requests = run(agent, [agent, *flags, "Go on."], [*steps(), "Done."])

    first = json.dumps(requests[0])
    assert NEXT in first and "graphmodel-handoff" in first
    edited, failed, saved, *looked_up, searched = added_in(requests)
    # Codex sends a server's tools only when the model looks for them.
    tools = looked_up[-1] if looked_up else first
    assert all(name in tools for name in ("get_sandman_handoff", "check_handoff"))
    assert "HANDOFF-001.md:5 (constraint)" in edited and RULE in edited
    assert "have seen this error" in failed and FAILURE in failed
    assert "no record came from" in saved
    assert "Ship the vouchers." in searched


@pytest.mark.parametrize("agent", SESSIONS)
def test_a_prompt_and_a_command_are_warned_of_and_a_note_is_asked_for_once(agent, run, folder):
    of_task = "Never regenerate the saffron invoice fixtures, as their rounding is wanted."
    of_tool = "Never use `ln -s` for the ledger, as the backup skips links."
    folder.mkdir()
    (folder / "HANDOFF-001.md").write_text(f"## Constraints\n- {of_task}\n- {of_tool}\n")
    graphmodel.setup(agent)
    tool, key = SHELLS[agent]
    commands = "ln ledger.csv seed.csv", "ln -s ledger.csv seed.csv"
    steps = [*((tool, {key: it}) for it in commands), "Done."]
    prompt = "Regenerate the saffron invoice fixtures."
    requests = run(agent, [agent, *SESSIONS[agent][0], prompt], steps)

    assert "warn about this task" in json.dumps(said_in(requests[0]))
    failed, worked, asked = added_in(requests)
    assert of_tool in failed + worked
    assert "graphmodel remember" in asked and all(it in asked for it in commands)


def test_codex_is_briefed_again_after_it_compacts(run, folder):
    write_handoff(folder, 1, next=[NEXT])
    graphmodel.setup("codex", folder=folder.parent)
    limit = f"model_auto_compact_token_limit={FIRST_TOKENS - 1}"
    steps = [("exec_command", {"cmd": "true"}), "So far, nothing.", "Done."]
    *_, last = run("codex", ["codex", *SESSIONS["codex"][0], "-c", limit, "Go on."], steps)
    said = json.dumps(last["input"])
    assert "So far, nothing." in said and said.count(NEXT) == 1
    assert "function_call" not in said  # the old context is gone


def test_claude_code_is_briefed_again_after_it_compacts(run, folder):
    write_handoff(folder, 1, next=[NEXT])
    graphmodel.setup("claude")
    run("claude", ["claude", "-p", "Go on."], ["All is well."])
    run("claude", ["claude", "--continue", "-p", "/compact"], ["So far, nothing."])
    (request,) = run("claude", ["claude", "--continue", "-p", "Go on."], ["Done."])
    said = json.dumps(said_in(request))
    assert "So far, nothing." in said and said.count(NEXT) == 1


def test_claude_code_keeps_its_project_in_a_nested_repository_and_in_a_subagent(run, folder):
    folder.mkdir()
    (folder / "HANDOFF-001.md").write_text(NOTE)
    subprocess.run(["git", "init", "-q", "vendor"], check=True)
    graphmodel.setup("claude")
    task = {"description": "Look", "prompt": "Count the files.", "run_in_background": False}
    steps = [
        ("Bash", {"command": "cd vendor"}),
        ("Bash", {"command": "cp ledger.csv seed.csv"}),
        ("Agent", task),
        "Done.",
    ]
    requests = run("claude", ["claude", *SESSIONS["claude"][0], "Go on."], steps)
    assert FAILURE in added_in(requests)[1]
    of_subagent = json.dumps(said_in(requests[3]))
    assert RULE in of_subagent and "Count the files." in of_subagent and "Go on." not in of_subagent


@pytest.mark.parametrize("agent", SESSIONS)
def test_one_briefing_under_both_settings_and_after_resuming(agent, run, folder):
    write_handoff(folder, 1, next=[NEXT])
    graphmodel.setup(agent)
    graphmodel.setup(agent, user=True)
    flags = SESSIONS[agent][0]
    resuming = {
        "claude": ["--continue", *flags],
        "codex": [*flags, "resume", "--last"],
        "gemini": ["--resume", "latest", *flags],
    }
    for words, turns in ((flags, 0), (resuming[agent], 1)):
        (request,) = run(agent, [agent, *words, "Go on."], ["All is well."])
        said = json.dumps(said_in(request))
        assert (said.count("All is well."), said.count(NEXT)) == (turns, 1)


@pytest.mark.parametrize("agent", SESSIONS)
def test_the_manuals_command_for_ai_run_works(agent, run, folder):
    for number in (1, 2):
        write_handoff(folder, number, decisions=[f"Keep {number} copies of the ledger."])
    line = re.search(rf"--command '{agent} .*", (ROOT / "docs/ai.md").read_text("utf-8"))[0]
    (request,) = run(agent, [*COMMAND, "ai-run", ".", *shlex.split(line)], ['{"targets": []}'])
    assert "Keep 2 copies" in json.dumps(request)
    assert not re.search("exec_command|run_shell_command|Bash", json.dumps(request.get("tools")))
    assert graphmodel.ai_requests(folder, out=folder / "open.jsonl").cached == 1
