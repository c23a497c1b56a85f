"""A failure, constraint or decision of a rolling file outlives a rewrite."""

import pytest

import graphmodel
from tests.rolling import Rolling

POOL, DAMPER, GAS = "A thread pool deadlocks the reader.", "Polling drains the cell.", "Gas sooted."
TOKEN = "Deploying with password: hunter2hunter2X9 was refused."


def note(step, *failures):
    lines = ["## Next steps", f"- {step}", "## What did not work" if failures else ""]
    return "\n".join([*lines, *(f"- {text}" for text in failures)]) + "\n"


STORIES = {
    "rewritten": ([note("Cones", POOL), note("Log"), note("Kiln", GAS)], {POOL, GAS}),
    "replaced by another": ([note("Cones", POOL), note("Log", GAS)], {POOL, GAS}),
    "deleted from its section": ([note("Cones", POOL, GAS), note("Log", GAS)], {GAS}),
    "deleted, and nothing written": ([note("Cones", POOL), note("Cones")], set()),
    "reworded": (
        [note("Cones", POOL), note("Log", "A thread pool always deadlocks the reader.")],
        {"A thread pool always deadlocks the reader."},
    ),
    "back, then deleted": (
        [note("A", POOL), note("B"), note("C"), note("D", POOL, GAS), note("E", GAS)],
        {GAS},
    ),
    "made private": ([note("A", POOL), note("B"), note(f"<private>{POOL}</private> C")], set()),
    "a credential": ([note("A", POOL, TOKEN), note("B")], {POOL}),
    "the file deleted": ([note("A", POOL), note("B"), note("C"), None, note("D", GAS)], {GAS}),
}


def holding(rows):
    return {row["text"] for row in rows if row["type"] == "failure" and not row["dropped_in"]}


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("story", STORIES)
def test_what_holds(embedded, tmp_path, story, history):
    kiln, (versions, expected) = Rolling(tmp_path / "kiln"), STORIES[story]
    for text in versions:
        kiln.file.write_text(text) if text else kiln.file.unlink()
        for _ in range(2):  # the working copy, and then its commit
            embedded.sync(kiln.root, model="memory", git_history=history, prune=True)
            kiln.commit()
    fresh = graphmodel.Target(db=tmp_path / "fresh.db")
    graphmodel.sync(kiln.root, model="memory", git_history=history, target=fresh)
    for target in embedded.target, fresh:
        assert holding(graphmodel.query("failures", target=target).rows) == expected
        found = graphmodel.search("deadlocks", target=target).rows
        assert holding(found) == {text for text in expected if "deadlocks" in text}


@pytest.mark.parametrize("history", [False, True])
def test_a_version_that_git_never_had_leaves_its_lessons_but_no_credential(
    embedded, tmp_path, history
):
    kiln = Rolling(tmp_path / "kiln")
    for text in note("A", POOL, TOKEN), note("B", DAMPER), note("C"), note("D"), note("E"):
        kiln.file.write_text(text)
        if text in (note("C"), note("D")):
            kiln.commit()
        embedded.sync(kiln.root, model="memory", git_history=history)
    assert holding(graphmodel.query("failures", target=embedded.target).rows) == {POOL, DAMPER}
    assert "hunter2" not in str(embedded.snapshot())
