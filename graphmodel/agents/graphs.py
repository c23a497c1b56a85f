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


def file() -> str:
    return os.path.join(os.path.expanduser("~"), FOLDER, "projects.json")


def graph_for(folder: str) -> Target:
    try:
        with open(file(), encoding="utf-8-sig") as opened:
            projects = json.load(opened)
    except FileNotFoundError:
        return Target()
    except ValueError as cause:
        hint = "delete it, and run `setup` again in each project"
        raise error(Code.BAD_SETTINGS, f"invalid JSON: {cause}", Span(file()), hint) from None
    if not any(project.get("graph") for project in projects.values()):
        return Target()
    folder = os.path.realpath(folder)
    at_home = os.path.normpath(git.in_main_worktree(folder))
    found = _nearest(projects, folder) or _nearest(projects, at_home)
    return Target(**projects.get(found or ALL_PROJECTS, {}).get("graph", {}))


def _nearest(projects: dict[str, Any], folder: str) -> str | None:
    above = (it for it in projects if os.path.join(folder, "").startswith(os.path.join(it, "")))
    return max(above, key=len, default=None)
