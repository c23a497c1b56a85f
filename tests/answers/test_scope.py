"""One project's notes never reach someone who works in another."""

import json
import os
import shutil
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

import graphmodel
from tests.agents.clients import Agent, call, refusal
from tests.repositories import clone, commit, note, repository, worktree
from tests.support import COMMAND

MATCH = "MATCH (h:HandoffDocument)-->(a:NextAction) WHERE h.namespace = $namespace"
MODEL = {
    "extends": "memory",
    "queries": {
        "by_parameter": {
            "description": "Steps.",
            "params": {"project": {"type": "string"}},
            "cypher": f"{MATCH} AND h.project_id = $project RETURN a.text AS step",
        },
        "by_column": {
            "description": "Steps.",
            "cypher": f"{MATCH} RETURN h.project_id AS project, a.text AS step",
        },
        "of_all": {"description": "Steps.", "cypher": f"{MATCH} RETURN a.text AS step"},
    },
    "briefing": {"every_step": {"title": "Every step", "query": "of_all"}},
}
VERBS = [
    ["search", "Use"],
    ["query", "decisions"],
    ["query", "by_column"],
    ["brief", "-o", "-"],
    ["view", "-o", "-"],
]


@pytest.fixture
def code(embedded, tmp_path):
    """A folder with two clients' repositories, both synced."""
    for name, step in (("shop", "sourdough"), ("mill", "millstone")):
        home = repository(tmp_path / "code" / name, {"HANDOFF.md": step})
        (home / "src").mkdir()
        (home / f"docs/handoffs/{name}-1.md").parent.mkdir(parents=True)
        (home / f"docs/handoffs/{name}-1.md").write_text(
            f"## Constraints\n- Never put {step} in `src/oven.py`.\n"
        )
        commit(home)
    embedded.sync(tmp_path / "code", model=MODEL)
    return tmp_path / "code"


@pytest.mark.parametrize("inside", ["code/shop", "code/shop/src", "fix", "copy/docs"])
def test_a_command_answers_for_the_project_it_is_in(embedded, code, cli, monkeypatch, inside):
    worktree(code / "shop", code.parent / "fix")
    clone(code / "shop", code.parent / "copy")
    monkeypatch.chdir(code.parent / inside)
    for verb in (*VERBS, ["query", "by_parameter"], ["show", "HANDOFF.md"]):
        _, out, err = cli(*verb, *embedded.flags)
        assert "sourdough" in out and "millstone" not in out + err, verb
    for verb in (["query", "of_all"], ["show", "mill-2.md"]):
        status, out, err = cli(*verb, *embedded.flags)
        assert status and "mill-1" not in err and not out
    for verb in (*VERBS, ["query", "of_all"], ["show", "mill-1.md"]):
        assert "millstone" in cli(*verb, "--project", "*", *embedded.flags).out, verb
    for verb in (["query", "project", "mill"], ["query", MODEL["queries"]["of_all"]["cypher"]]):
        assert "millstone" in cli(*verb, *embedded.flags).out
    assert len(graphmodel.query("decisions", target=embedded.target).rows) == 2


@pytest.mark.parametrize("is_repository", [False, True])
def test_the_folder_above_the_projects_asks_all(embedded, code, cli, monkeypatch, is_repository):
    monkeypatch.chdir(repository(code) if is_repository else code)
    for verb in (*VERBS, ["query", "of_all"]):
        out = cli(*verb, *embedded.flags).out
        assert "sourdough" in out and "millstone" in out, verb


def test_a_repository_that_was_never_synced_gets_no_notes(embedded, code, cli, monkeypatch):
    monkeypatch.chdir(repository(code / "new"))
    (code / "new/HANDOFF.md").write_text("## Next steps\n- Sweep.\n")
    for verb in (*VERBS, ["show", "shop-1.md"], ["brief"]):
        status, out, err = cli(*verb, *embedded.flags)
        assert (status, out) == (1, "") and "--project '*'" in err and "mill" not in err


@pytest.mark.parametrize(
    ("folder", "options", "has_both"),
    [("shop", [], False), ("shop", ["--project", "*"], True), ("", [], True)],
)
def test_the_default_briefing_is_of_the_project_it_is_made_in(
    embedded, code, cli, monkeypatch, folder, options, has_both
):
    monkeypatch.setenv("NEO_HANDOFF_FILE_PATH", str(file := code.parent / "briefing.md"))
    monkeypatch.chdir(code / folder)
    assert cli("brief", *options, *embedded.flags).code == 0
    assert "sourdough" in file.read_text() and ("millstone" in file.read_text()) == has_both


@pytest.mark.parametrize("is_synced", [True, False])
def test_a_server_in_a_repository_gives_no_briefing_of_another_graph(embedded, code, is_synced):
    graphmodel.brief(target=embedded.target)
    own = code.parent / "own.kgl"
    if is_synced:
        graphmodel.sync(code / "shop", target=graphmodel.Target(db=own))
    command, *arguments = map(str, [*COMMAND, "serve", "--db", own])
    options = {"cwd": code / "shop", "env": dict(os.environ)}

    async def ask():
        async with Client(StdioServerParameters(command=command, args=arguments, **options)) as it:
            return await (call if is_synced else refusal)(it, "get_sandman_handoff")

    reply = str(anyio.run(ask))
    assert "millstone" not in reply and ("sourdough" in reply) == is_synced


def test_plain_folders_that_state_one_name_answer_together(embedded, tmp_path, cli, monkeypatch):
    for folder, name in (("web", "shop"), ("api", "shop"), ("other", "mill")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "HANDOFF.md").write_text(f"Project: {name}\n## Next\n- {folder}\n")
    embedded.sync(tmp_path)
    monkeypatch.chdir(tmp_path / "web")
    rows = cli("query", "next", "--json", *embedded.flags).json
    assert sorted(row["text"] for row in rows) == ["api", "web"]


def test_a_server_stays_in_its_project(embedded, code):
    agent = Agent(embedded, code / "shop")
    calls = [
        ("brief", {}),
        ("search", {"words": "Use"}),
        ("show", {"source": "HANDOFF.md"}),
        ("check_handoff", {"draft": "## Decisions\n- Use rye\n"}),
        *(("query", {"name": it}) for it in ("next", "ids", "chain", "by_column", "by_parameter")),
    ]
    for tool, arguments in calls:
        for project in (None, "*", "SHOP", str(code / "shop/src")):
            reply = json.dumps(agent(tool, project=project, **arguments))
            assert "mill" not in reply and (
                tool == "check_handoff" or "shop" in reply or "sourdough" in reply
            )
        for project in ("mill", "mil", str(code / "mill")):
            expecting = call if tool == "check_handoff" else refusal
            reply = str(agent(tool, expecting, project=project, **arguments))
            assert "only for shop" in reply and "mill" not in reply
    assert "mill" not in json.dumps(agent("get_sandman_handoff"))
    assert not agent("query", name="project", value="mill")["rows"]
    assert "own project" in agent("query", refusal, name="by_parameter", value="mill")
    for name in ("of_all", "boundary"):
        assert "all projects" in agent("query", refusal, name=name)
    assert "no note" in agent("show", refusal, source=str(code / "mill/HANDOFF.md"))
    assert "mill" not in Agent(embedded, "mil")("brief", refusal)


@pytest.mark.parametrize(
    ("options", "found"), [([], 1), (["--project", "*"], 2), (["--any-project"], 2)]
)
def test_whoever_starts_a_server_may_allow_more(embedded, code, options, found):
    command, *arguments = map(str, [*COMMAND, "serve", *options, *embedded.flags])
    server = StdioServerParameters(command=command, args=arguments, cwd=code / "shop")

    async def ask():
        async with Client(server) as client:
            return await call(client, "query", name="decisions", project="*")

    assert len(anyio.run(ask)["rows"]) == found


def hook(graph, folder, **event):
    event = json.dumps({"session_id": f"{folder} {event}", "cwd": str(folder), **event})
    command = [*COMMAND, "hook", "claude", *graph.flags]
    return subprocess.check_output(command, input=event, text=True)


def test_an_edit_in_another_project_brings_none_of_its_notes(embedded, code):
    def edit(folder, project):
        file = {"file_path": str(project / "src/oven.py")}
        return hook(
            embedded, folder, hook_event_name="PreToolUse", tool_name="Edit", tool_input=file
        )

    assert edit(code / "shop", code / "mill") == ""
    assert "sourdough" in edit(code / "shop", worktree(code / "shop", code.parent / "fix"))
    assert "millstone" in edit(code, code / "mill")


@pytest.mark.parametrize("is_repository", [False, True])
@pytest.mark.parametrize("has_notes", [False, True])
def test_a_session_at_a_used_path_gets_nothing_old(embedded, code, is_repository, has_notes):
    def start():
        return hook(embedded, code / "shop", hook_event_name="SessionStart", source="startup")

    assert "sourdough" in start()
    shutil.rmtree(code / "shop")
    (repository if is_repository else type(code).mkdir)(code / "shop")
    if has_notes:
        note(code / "shop/HANDOFF.md", "rye")
    briefing = start()
    assert "sourdough" not in briefing and ("rye" in briefing) == has_notes
