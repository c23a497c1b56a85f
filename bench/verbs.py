"""Every verb on one project, through the command, the Python API, MCP and the hooks."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from bench import corpus, report
from bench.timing import COMMAND, ENVIRONMENT, medians, new_home, run, settle

WAYS = "command", "Python", "MCP"
GIT = "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"
NOTE = ".handoff/HANDOFF-001.md"
ERROR = "TimeoutError: the ledger replica lagged behind its primary"
CYPHER = "MATCH (d:Decision) RETURN count(d)"
NO_TARGETS = """echo '{"targets": []}'"""

Seconds = dict[str, float]


def script(project: Path, ask: Callable[..., str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each title with its arguments. They run in this order, in the project's folder."""

    def plain(*commands: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        return ((f"`{words[0]}`", (*words,)) for words in map(str.split, commands))

    yield "`sync`, the first", ("sync", ".", "--model", "memory")
    yield "`sync`, nothing changed", ("sync", ".")
    yield from plain("status", "search encoding", f"show {NOTE}", "brief -o -", "query next")
    yield "`query`, the first Cypher", ("query", CYPHER)
    yield "`query`, Cypher again", ("query", CYPHER)
    yield from plain("view -o -", "snapshot", "feed", "dump . --format cypher", "setup claude")
    yield from plain("remember decision Round the totals once, in the kiln.")
    yield from plain(f"retire {_remembered(ask)}", f"read {NOTE}", "explain", "compile")
    yield from plain("validate-model memory", "test --model wiki", "ai-requests . -o ../asked")
    yield "`ai-run`, 4 requests", ("ai-run", ".", "--command", NO_TARGETS, "--limit", "4")
    requests = map(json.loads, (project / "../asked").read_text().splitlines())
    answers = ({"request_id": it["request_id"], "model": "none", "targets": []} for it in requests)
    (project / "../answers").write_text("".join(f"{json.dumps(it)}\n" for it in answers))
    yield from plain("ai-apply . --responses ../answers", "collect .", "inventory . --out ../plan")
    staging = "--manifest ../plan/manifest.json"
    yield from plain(f"recover {staging} --out ../new", f"publish {staging} --candidates ../new")
    yield from plain("export .handoff", "validate .handoff", "extract .handoff")
    yield from plain("import .handoff", "reconcile .handoff", "rebuild .handoff")
    yield from plain(f"import-saved {NOTE}", "import-pending", "forget .")


def rows(folder: Path, sizes: tuple[int, int]) -> Iterator[report.Row]:
    """A table of wall times, with its head."""
    columns = [it for size in sizes for it in _measure(folder, size)]
    yield "verb", *(f"{way}, {size:,} notes" for size in sizes for way in WAYS)
    for title in dict.fromkeys(title for column in columns for title in column):
        yield title, *(report.shown(it[title]) if title in it else "" for it in columns)


def _measure(folder: Path, size: int) -> tuple[Seconds, Seconds, Seconds]:
    first, second, third = (_project(folder / f"{way}-{size}", size) for way in WAYS)
    settle()
    new_home(folder)
    commands = script(first, lambda *words: run(COMMAND, *words, cwd=first).output)
    by_command = {title: run(COMMAND, *words, cwd=first).seconds for title, words in commands}
    new_home(folder)
    inside = run(sys.executable, "-m", "bench.inside", "verbs", second)
    new_home(folder)
    run(COMMAND, "setup", "claude", cwd=third)
    return by_command | _hooks(third), json.loads(inside.output), asyncio.run(_tools(third))


def _project(folder: Path, size: int) -> Path:
    [project] = corpus.generate(folder, size, per_project=size)
    with open(project / NOTE, "a") as note:
        note.write(f"\n## What Didn't Work\n\n- Reading at once in `src/main.py` gave `{ERROR}`.\n")
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Add the notes"]):
        run(*GIT, *arguments, cwd=project)
    return project


def _remembered(ask: Callable[..., str]) -> str:
    return str(json.loads(ask("search", "kiln", "--json"))[0]["short_id"])


def _hooks(project: Path) -> Seconds:
    sessions = count()

    def hook(name: str, expected: str, **fields: Any) -> float:
        event = {"hook_event_name": name, "session_id": next(sessions), "cwd": str(project)}
        done = run(COMMAND, "hook", "claude", cwd=project, input=json.dumps(event | fields))
        assert expected in done.output, name  # one that says nothing must not pass for quick
        return done.seconds

    def after_a_commit() -> float:
        run(*GIT, "commit", "--allow-empty", "-m", "Go on", cwd=project)
        return start()

    start = partial(hook, "SessionStart", "HANDOFF-")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/main.py"}}
    make = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    measures: dict[str, Callable[[], float]] = {
        "start after a commit": after_a_commit,
        "start, nothing changed": start,
        "first edit of a file": partial(hook, "PreToolUse", "src/main.py", **edit),
        "failed command": partial(hook, "PostToolUseFailure", ERROR, error=ERROR, **make),
        "command that worked": partial(hook, "PostToolUse", "", tool_response={}, **make),
    }
    return {f"`hook`, {name}": it for name, it in medians(measures, budget=1).items()}


async def _tools(project: Path) -> Seconds:
    """Each tool's first call, to one server over stdio."""
    from mcp import Client, StdioServerParameters

    calls: dict[str, dict[str, str]] = {
        "search": {"words": "encoding"},
        "show": {"source": NOTE},
        "brief": {},
        "query": {"name": "next"},
        "get_sandman_handoff": {},
        "check_handoff": {"draft": (project / NOTE).read_text()},
        "remember": {"type": "decision", "text": "Round the totals once, in the kiln."},
        "retire": {},
    }
    server = StdioServerParameters(
        command=str(COMMAND), args=["serve"], cwd=project, env=ENVIRONMENT
    )
    started = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        seconds = {"`serve`, until it answers": time.perf_counter() - started}
        for tool, arguments in calls.items():
            if tool == "retire":
                arguments["id"] = _remembered(lambda *it: run(COMMAND, *it, cwd=project).output)
            started = time.perf_counter()
            reply = await client.call_tool(tool, arguments)
            seconds[f"`{tool}`"] = time.perf_counter() - started
            assert not reply.is_error, reply
    return seconds
