import json

import pytest

from graphmodel import export
from tests.support import write_handoff


@pytest.fixture
def folder(tmp_path):
    """A v1 handoff, then a chain of two v2 handoffs, with an identity and no derived file."""
    folder = tmp_path / "shop" / ".handoff"
    write_handoff(folder, 1, decisions=["Use SQLite.", "Keep `src/db.py` small."])
    write_handoff(folder, 2, failures=["Locks."], continues="HANDOFF-001.md", client="Lizia's Cake")
    write_handoff(folder, 3, next=["Ship."], continues="HANDOFF-002.md", work_context=[])
    (folder / "graph-project-id").write_text("11111111-2222-4333-8444-555555555555\n")
    return folder


@pytest.fixture
def exported(folder):
    export(folder)
    return folder


@pytest.fixture
def edit():
    """Set the value at a dotted path of a JSON file; `...` deletes it, a function changes it."""

    def run(file, path, value):
        holder = document = json.loads(file.read_text("utf-8"))
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        for step in steps:
            holder = holder[step]
        if value is ...:
            del holder[last]
        else:
            holder[last] = value(holder[last]) if callable(value) else value
        file.write_text(json.dumps(document), "utf-8")

    return run


@pytest.fixture
def tree():
    """Every file under a folder, with its bytes."""
    return lambda root: {p: p.read_bytes() for p in root.rglob("*") if p.is_file()}
