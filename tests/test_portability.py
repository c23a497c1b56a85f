"""Other systems, as far as Linux can stand in for them. `make wheels` checks the rest."""

import json
import os
import subprocess
import sys
import unicodedata
from contextlib import suppress

import pytest

from graphmodel.files import slashed
from tests.support import ROOT, write_handoff

EVERYDAY = [
    "validate-model memory",
    "setup claude",
    "hook claude",
    "sync . --git-history",
    "status",
    "query failures",
    "search webhook",
    "show HANDOFF-003.md:23",
    "brief -o briefing.md",
    "brief -o briefing.md",
    "view -o graph.html",
    "read .handoff/HANDOFF-003.md",
    "ai-requests . --out requests.jsonl",
    "export .",
    "import .handoff",
    "reconcile .handoff",
    "dump . --format csv -o tables",
    "setup claude --remove",
    "forget .",
]


def test_the_everyday_verbs_need_nothing_that_windows_lacks(example):
    for step in (["init"], ["add", "."], ["commit", "-m", "Add the notes"]):
        subprocess.run(["git", *step], cwd=example, check=True, capture_output=True)
    commands = json.dumps([line.split() for line in EVERYDAY])
    done = subprocess.run(
        [sys.executable, "-m", "tests.windows", commands],
        input=json.dumps({"hook_event_name": "SessionStart"}),
        cwd=example,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "additionalContext" in done.stdout and "Windows" not in done.stderr


@pytest.fixture
def folding(monkeypatch):
    """As on macOS: a name is found whatever its case and the form of its accents."""

    def folded(name):
        return unicodedata.normalize("NFD", name).casefold()

    def as_on_disk(path):
        folder, name = os.path.split(path)
        if not name:
            return path
        with suppress(OSError):
            names = os.listdir(folder := as_on_disk(folder))
            name = next((it for it in names if folded(it) == folded(name)), name)
        return os.path.join(folder, name)

    def through(real):
        return lambda path, *more, **options: real(as_on_disk(path), *more, **options)

    for name in ("access", "stat", "lstat"):
        monkeypatch.setattr(os, name, through(getattr(os, name)))


@pytest.mark.parametrize(
    ("on_disk", "typed"), [("Shop", "sHOP"), ("Cafe\u0301", "caf\u00e9"), ("\u00e9", "e\u0301")]
)
def test_where_the_disk_folds_names_each_spelling_gives_the_same_ids(
    folding, on_disk, typed, tmp_path, embedded
):
    write_handoff(tmp_path / on_disk / ".handoff", 1, next=["Ship it."])
    embedded.sync(tmp_path / on_disk)
    before = embedded.snapshot()
    assert slashed.realpath(tmp_path / typed / ".HANDOFF") == f"{tmp_path}/{on_disk}/.handoff"
    embedded.sync(tmp_path / typed)
    assert embedded.snapshot() == before


def test_where_it_does_not_two_spellings_are_two_projects(tmp_path, embedded):
    for name in ("Shop", "shop"):
        write_handoff(tmp_path / name / ".handoff", 1, next=[f"Open {name}."])
        assert slashed.realpath(tmp_path / name) == f"{tmp_path}/{name}"
        assert embedded.sync(tmp_path / name).handoffs.removed == 0
    assert embedded.values("HandoffRecord", "text") == ["Open Shop.", "Open shop."]
