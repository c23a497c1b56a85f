"""The hook where agents really run it: in other folders, twice, late, and in each envelope."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

import graphmodel
from graphmodel.agents import syncing
from graphmodel.agents.hook.events import event_in, reply_of
from graphmodel.agents.hosts import HOSTS, PROMPT, TURN_END
from tests.agents.test_hook import ERROR, edit, hook, project, shell, start, synced  # noqa: F401
from tests.support import COMMAND, write_handoff

# ruff: noqa: F811
STEP = "Split `src/orders/store.py`"


def repository(folder, **sections):
    subprocess.run(["git", "init", "-q", folder], check=True)
    if sections:
        write_handoff(folder / ".handoff", 1, **sections)
    return str(folder)


def event(agent, moment, **fields):
    name = next(name for name, (its, _) in HOSTS[agent].events.items() if its == moment)
    return event_in(
        HOSTS[agent], io.BytesIO(json.dumps({"hook_event_name": name, **fields}).encode())
    )


def context(name):
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": "x"}}


@pytest.mark.parametrize(
    ("agent", "to_prompt", "to_go_on"),
    [
        ("claude", context("UserPromptSubmit"), context("Stop")),
        ("codex", context("UserPromptSubmit"), {"decision": "block", "reason": "x"}),
        ("cursor", {"continue": True, "additional_context": "x"}, {"followup_message": "x"}),
        ("gemini", context("BeforeAgent"), {"decision": "deny", "reason": "x"}),
    ],
)
def test_a_prompt_and_a_turns_end_have_their_envelopes(agent, to_prompt, to_go_on):
    prompt = event(agent, PROMPT, prompt="<hook_context>A briefing.</hook_context>\n\nShip it.")
    assert prompt.prompt == "Ship it."
    assert json.loads(reply_of(HOSTS[agent], prompt, "x")) == to_prompt
    assert json.loads(reply_of(HOSTS[agent], event(agent, TURN_END), "x")) == to_go_on


@pytest.mark.parametrize(
    ("agent", "fields"),
    [
        *((agent, {"stop_hook_active": True}) for agent in ("claude", "codex", "gemini")),
        ("claude", {"background_tasks": [{"id": "build"}]}),
        ("cursor", {"status": "completed", "loop_count": 1}),
        ("cursor", {"status": "aborted", "loop_count": 0}),
    ],
)
def test_a_turn_that_was_prolonged_or_is_not_over_has_no_end(agent, fields):
    assert event(agent, TURN_END, **fields) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_event_is_answered_while_stdin_stays_open(encoding, synced):
    data = json.dumps(start(padding="} " * 200_000), indent=1).encode(encoding)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "hook", "claude", "--deadline", "90"], **pipes) as process:
        process.stdin.write(data)
        process.stdin.flush()
        assert STEP.encode() in process.stdout.read()


@pytest.mark.parametrize("place", ["shop/libs/valve", "other", "."])
@pytest.mark.parametrize("is_named", [True, False])
def test_the_project_is_where_the_session_began(place, is_named, hook, project, monkeypatch):
    repository(project / "libs/valve")
    graphmodel.sync(repository(project.parent / "other", next=["Paint the shed."]), model="memory")
    assert STEP in hook("claude", start())
    gone = {"cwd": str(project.parent / place)}
    if is_named:
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
        gone["session_id"] = "whose start was not seen"
    again = hook("claude", start(source="compact") | gone)
    assert STEP in again and "Paint" not in again
    assert "Two workers" in hook("claude", shell("claude", ERROR) | gone)


def test_a_file_in_a_nested_repository_is_known_to_the_project(hook, project, folder):
    repository(project / "libs/valve")
    write_handoff(folder, 2, failures=["Inlining `libs/valve/seal.c` flooded the bay."])
    hook("claude", start())
    assert "flooded" in hook("claude", edit("claude", "libs/valve/seal.c"))


def test_a_worktree_stands_for_the_project(hook, project, monkeypatch):
    tree = project.parent / "fix"
    for words in (["add", "-A"], ["commit", "-qm", "Notes"], ["worktree", "add", "-q", tree]):
        subprocess.run(["git", *words], check=True)
    write_handoff(tree / ".handoff", 2, next=["Mend the till."])
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert "Mend the till." in hook("claude", start(cwd=str(tree)))
    assert "Two workers" in hook("claude", edit("claude", tree / "src/orders/store.py"))


def test_each_root_of_a_workspace_answers(hook, project):
    site, shed = project.parent / "web site", project.parent / "shed"
    failure = "Thinning the paint in `mix.py` ruined the door."
    roots = [repository(site), str(project), repository(shed, failures=[failure])]
    where = {"workspace_roots": roots}
    briefing = hook("cursor", start("cursor") | where)
    assert STEP in briefing and failure in briefing and "no handoff" not in briefing
    assert "ruined the door" in hook("cursor", edit("cursor", str(shed / "mix.py")) | where)
    assert "Two workers" in hook("cursor", shell("cursor", ERROR) | where)


@pytest.mark.parametrize("agent", HOSTS)
def test_the_hooks_of_the_user_and_of_the_project_give_one_briefing(agent, hook):
    graphmodel.setup(agent)
    graphmodel.setup(agent, user=True)
    for source in ("startup", "compact", "compact"):
        assert [STEP in hook(agent, start(agent, source=source)) for _ in "up"] == [True, False]


def test_a_start_that_follows_a_prompt_is_no_copy_of_the_last(hook):
    graphmodel.setup("claude")
    graphmodel.setup("claude", user=True)
    for _ in range(2):  # Claude Code runs equal commands once
        assert STEP in hook("claude", start(source="compact"))
        hook("claude", {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."})


def test_a_session_that_lacks_the_briefing_gets_it(hook, synced):
    assert STEP in hook("gemini", start("gemini"))
    assert STEP in hook("gemini", start("gemini", source="resume"))
    in_the_cloud = shell("cursor", "", code=0, command="ls")
    assert STEP in hook("cursor", in_the_cloud) and hook("cursor", in_the_cloud) == ""


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_subagent_is_told_by_itself(agent, hook):
    hook(agent, start())
    assert "Two workers" in hook(agent, shell(agent, ERROR))
    begins = {"hook_event_name": "SubagentStart", "agent_id": "a1"}
    assert "Two workers" in hook(agent, begins) and hook(agent, begins) == ""
    assert "Two workers" in hook(agent, shell(agent, ERROR) | {"agent_id": "a1"})
    assert hook(agent, shell(agent, ERROR)) == ""


def test_powershell_is_a_shell_and_a_path_may_hold_spaces(hook, project, synced):
    def ran(*words, **more):
        return hook("claude", shell("claude", *words, **more) | {"tool_name": "PowerShell"})

    assert "Two workers" in ran(ERROR)
    write_handoff(project / "my app/.handoff", 1, next=["Ship the basket."])
    ran("", code=0, command="Set-Content -Path 'my app/.handoff/HANDOFF-001.md' -Value $note")
    assert graphmodel.search("basket").rows


def test_geminis_home_is_followed(project, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "elsewhere"))
    graphmodel.setup("gemini", user=True)
    assert sorted(os.listdir(tmp_path / "elsewhere/.gemini")) == ["settings.json", "skills"]
    assert not (Path.home() / ".gemini").exists()


@pytest.mark.parametrize(
    ("fault", "cause", "is_briefed"),
    [
        ("no graph", "HANDOFF-001.md", False),
        ("no model", "m.yaml", True),
        ("first sync", "No space left", False),
        ("later sync", "No space left", True),
    ],
)
def test_a_start_says_why_its_sync_failed(fault, cause, is_briefed, project, cli, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (model := project / "m.yaml").write_text("extends: memory")
    if is_briefed:
        graphmodel.sync(project, model=model)
    if fault == "no model":
        model.write_text("extends: [")
    elif fault.endswith("sync"):
        monkeypatch.setattr(syncing, "write_markdown", fill_the_disk)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(start()).encode())))
    flags = ["--db", ".handoff/HANDOFF-001.md"] * (fault == "no graph")
    said = cli("hook", "claude", "--deadline", 600, *flags).out
    assert cause in said and "no time" not in said and (STEP in said) == is_briefed


@pytest.mark.parametrize("path", ["data/price list.csv", "my data/prices.csv", "data/menü.csv"])
@pytest.mark.parametrize("link", ["({encoded})", "(../{encoded}#L2)", "(<{path}>)"])
def test_a_link_names_its_file_however_it_is_written(path, link, hook, folder, project):
    link = link.format(path=path, encoded=quote(path))
    write_handoff(folder, 2, failures=[f"Sorting [the list]{link} broke the tills."])
    graphmodel.sync(project, model="memory")
    assert "broke the tills" in hook("claude", edit("claude", path))


def test_the_usual_hook_loads_no_parser(synced):
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "claude"]
    data = json.dumps(shell("claude", ERROR))
    done = subprocess.run([*words, "--deadline", "600"], input=data, capture_output=True, text=True)
    assert "Two workers" in done.stdout and "apsw" in done.stderr and "click" not in done.stderr
