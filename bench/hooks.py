"""What each hook costs, in bare starts of Python."""

from __future__ import annotations

import itertools
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import corpus
from bench.timing import COMMAND, interleaved

BARE = "bare Python start"
TARGETS = {"first edit of a file": 8, "session start, nothing changed": 15}
GIT = "git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"
ERROR = "TimeoutError: the ledger replica lagged behind its primary"


def cpu_seconds(*command: object, input: str = "", expected: str = "", **options: Any) -> float:
    """With the processes that it starts. A hook that says nothing must not pass for a quick one."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = list(map(str, command))
    done = subprocess.run(words, input=input, capture_output=True, text=True, check=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if expected not in done.stdout:
        raise RuntimeError(f"{words} did not say `{expected}`:\n{done.stdout}{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare(folder: Path, handoffs: int) -> Path:
    """Sync all projects, and set up the first, which is a git repository."""
    project, *others = corpus.generate(folder / "projects", handoffs)
    with open(project / ".handoff" / "HANDOFF-001.md", "a") as note:
        note.write(f"\n## What Didn't Work\n\n- Reading at once gave `{ERROR}`.\n")
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Add the notes"]):
        cpu_seconds(*GIT, *arguments, cwd=project)
    cpu_seconds(COMMAND, "sync", project, *others, "--model", "memory")
    cpu_seconds(COMMAND, "setup", "claude", cwd=project)
    time.sleep(2)  # until then, `sync` trusts no file's stamp
    return project


def measures(project: Path) -> dict[str, Callable[[], float]]:
    sessions = itertools.count()

    def hook(name: str, expected: str, **fields: Any) -> Callable[[], float]:
        def once() -> float:
            event = {"hook_event_name": name, "session_id": next(sessions), "cwd": str(project)}
            command = COMMAND, "hook", "claude", "--deadline", 600
            return cpu_seconds(*command, input=json.dumps(event | fields), expected=expected)

        once()
        return once

    def after_a_commit() -> float:
        cpu_seconds(*GIT, "commit", "--allow-empty", "-m", "Go on", cwd=project)
        return start()

    start = hook("SessionStart", "HANDOFF-")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/main.py"}}
    command = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    return {
        BARE: lambda: cpu_seconds(sys.executable, "-c", "pass"),
        "session start, nothing changed": start,
        "session start after a commit": after_a_commit,
        "first edit of a file": hook("PreToolUse", "src/main.py", **edit),
        "failed command": hook("PostToolUseFailure", ERROR, error=ERROR, **command),
        "command that worked": hook("PostToolUse", "", tool_response={"stdout": "ok"}, **command),
    }


def measure(folder: Path, handoffs: int = 1000, rounds: int = 15) -> dict[str, float]:
    """Median CPU seconds. It moves this process's home into `folder`."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "NEO4J_", "GRAPHMODEL_"))]:
        del os.environ[name]
    os.environ["HOME"] = str(folder / "home")
    return interleaved(rounds, measures(prepare(folder, handoffs)))


def table(figures: dict[str, float]) -> str:
    rows = (
        f"| {name} | {seconds * 1000:.0f} ms | {seconds / figures[BARE]:.1f}× | "
        f"{f'{TARGETS[name]}×' if name in TARGETS else ''} |"
        for name, seconds in figures.items()
    )
    return "\n".join(["| hook | CPU | bare starts | target |", "|---|---|---|---|", *rows])
