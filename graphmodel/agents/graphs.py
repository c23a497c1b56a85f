"""Which graph `setup` chose for each project.

An agent's settings may be committed, so they name no graph. The hooks and the server ask here.
"""

import json
import os
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import Code, Span, error
from graphmodel.engines.target import Target

# Under the home folder whatever `XDG_DATA_HOME` says, since agents drop variables.
FOLDER = ".local/share/handoff-memory/agents"
ALL_PROJECTS = "*"
REMEMBERED = ".handoff/remembered"  # in a project: the notes of `remember` and `retire`
READ_ONLY, NO_ASK = "read_only", "no_ask"
NOTHING_YET = Code.NO_GRAPH, Code.UNKNOWN_PROJECT  # how a graph says that it lacks a project


def file() -> str:
    return os.path.join(os.path.expanduser("~"), FOLDER, "projects.json")


def graph_for(folder: str) -> Target:
    return Target(**_chosen_for(folder).get("graph", {}))


def only_reads(folder: str) -> bool:
    """Whether something else, such as a team's CI, keeps this project's graph current."""
    return bool(_chosen_for(folder).get(READ_ONLY))


def asks(folder: str) -> bool:
    """Whether the hook may ask for a note at the end of a turn."""
    return not _chosen_for(folder).get(NO_ASK)


def _chosen_for(folder: str) -> dict[str, Any]:
    try:
        with open(file(), encoding="utf-8-sig") as opened:
            projects = json.load(opened)
    except FileNotFoundError:
        return {}
    except ValueError as cause:
        hint = "delete it, and run `setup` again in each project"
        raise error(Code.BAD_SETTINGS, f"invalid JSON: {cause}", Span(file()), hint) from None
    if not any(it.get("graph") or it.keys() & {READ_ONLY, NO_ASK} for it in projects.values()):
        return {}
    folder = os.path.realpath(folder)
    at_home = os.path.normpath(git.in_main_worktree(folder))
    found = _nearest(projects, folder) or _nearest(projects, at_home)
    return dict(projects.get(found or ALL_PROJECTS, {}))


def _nearest(projects: dict[str, Any], folder: str) -> str | None:
    above = (it for it in projects if os.path.join(folder, "").startswith(os.path.join(it, "")))
    return max(above, key=len, default=None)
