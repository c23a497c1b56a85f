"""What is a note, and what only looks like one."""

import os
import subprocess

import pytest

from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.sources.discovery import discover

READ = """plugins/auth/HANDOFF.md packages/build/HANDOFF.md apps/examples/docs/handoffs/a.md
    docs/agent-handoff.md .handoff/archive/HANDOFF-001.md .handoff/archive/2025/HANDOFF-001.md
    handoffs/.archive/a.md docs/handoffs-archive/a.md .archive/handoffs/a.md
    docs/09-handoff/archive/2025-11/2025-11-03-queue.md .handoff-archive/q1/session-12.md"""


@pytest.fixture
def search(write, tmp_path):
    """Writes the notes into `shop`. Gives those that are read, and the places that are named."""

    def run(*notes, root="shop"):
        for note in notes:
            write(f"shop/{note}")
        found = discover([tmp_path / root], Previews(load_conventions()))
        read = (f"{c.directory}/{name}" for c in found.collections for name in c.files)
        named = (warning.span.file for warning in found.warnings)
        return tuple(
            sorted(os.path.relpath(path, tmp_path / "shop") for path in paths)
            for paths in (read, named)
        )

    return run


def git(folder, *args):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True)


@pytest.mark.parametrize(
    "ending",
    [
        ".sync-conflict-20260515-101010-ABCDEFG",
        " (Ana's conflicted copy 2026-05-15)",
        " (conflicted copy 2026-05-15 101010)",
        " (In Konflikt stehende Kopie von Ana 2026-05-15)",
        "_conflict-20260515-101010",
        " 2",
        " (1)",
        " copy",
        " - Copy (2)",
        "-DESKTOP-4F7K2QX",
        "-LAPTOP-ABCDEFG-2",
        "-Anas-MacBook-Pro",
        "_BACKUP_4711",
        "_REMOTE_4711",
        ".md.LOCAL.4711",
        ".bak",
    ],
)
def test_a_conflict_copy_is_named_and_not_read(search, ending):
    notes = ["HANDOFF.md", "docs/handoffs/2026-05-15.md", "handoff-7.md"]
    copies = sorted(note.replace(".md", f"{ending}.md") for note in notes)
    assert search(*notes, *copies) == (notes, copies)


def test_notes_that_only_resemble_copies_and_templates_are_read(search):
    names = """2026-05-15 2026-05-15-2 2026-05-15-desktop-app 2026-05-15-GRPC 2026-05-16-copy
        2026-05-17-merge-conflict-fix 2026-05-18-email-template 2026-05-19-search-index"""
    names = [
        *names.split(),
        "Session",
        "Session 1",
        "Session 2",
        "Sprint 2",
        "2026-05-20 (conflict resolution)",
    ]
    notes = sorted(f"handoffs/{name}.md" for name in names)
    assert search(*notes) == (notes, [])


@pytest.mark.parametrize(
    "note",
    READ.split(),
)
def test_it_is_read(search, note):
    assert search(note) == ([note], [])


def test_an_archive_is_part_of_its_series(write, tmp_path):
    write("shop/.handoff/HANDOFF-002.md")
    file = write("shop/.handoff/archive/HANDOFF-001.md")
    for root in (tmp_path / "shop", file.parent, file):
        (collection,) = discover([root], Previews(load_conventions())).collections
        assert collection.folder == str(tmp_path / "shop/.handoff")
        assert "archive/HANDOFF-001.md" in collection.files


STEPS = "\n## Next steps\n- Ship it.\n"
TALK = "\nA handoff moves a chat to a person. The handoff keeps its history.\n"


@pytest.mark.parametrize(
    ("path", "text", "is_note"),
    [
        ("docs/handoff-7.md", "No records.", True),
        ("docs/2026-03-01-till-handoff.md", f"# The till{STEPS}", True),
        ("docs/2026-03-01-till-handoff.md", "# The till\nNo records.", False),
        ("docs/2026-03-01-chat-handoff.md", f"# Chat handoff{TALK}{STEPS}", False),
        ("docs/handoff-v2-design.md", f"# Handoff design{TALK}{STEPS}", False),
        ("docs/2026-03-01-chat-handoff.md", f"# Handoff: chat{TALK}{STEPS}", True),
        (".notes-archive/2026/monday.md", f"# Session handoff — Monday{STEPS}", True),
        (".notes-archive/2026/monday.md", f"# A plan{STEPS}", False),
        ("specs/chat-handoff/tasks.md", f"# Tasks{STEPS}", False),
    ],
)
def test_a_loose_file_is_a_note_by_what_it_is(search, write, path, text, is_note):
    write(f"shop/{path}", text)
    assert search()[0] == ([path] if is_note else [])


def test_what_is_plainly_no_note_is_not_read(search):
    others = """handoffs/README.md handoffs/_template.md handoffs/YYYY-MM-DD-topic.md
        HANDOFF.template.md HANDOFF.example.md .claude/commands/handoff.md skills/handoff/SKILL.md
        plugins/a/agents/handoff.md node_modules/a/HANDOFF.md tests/README.md
        _template/handoff.md handoffs/_template/handoff.md {{cookiecutter.name}}/HANDOFF.md
        examples/demo/docs/handoffs/a.md .handoff/drafts/a.md"""
    assert search(*others.split()) == ([], [])


def test_a_repository_may_have_any_name(search, tmp_path):
    git(tmp_path / "shop/skills", "init")
    assert search("skills/HANDOFF.md") == (["skills/HANDOFF.md"], [])


def test_an_ignored_folder_is_ours_unless_it_holds_another_project(search, write, tmp_path):
    git(tmp_path / "shop", "init")
    write("shop/.gitignore", "tmp/\nstuff/\napi/\nnotes/\n.planning/\ndocs/handoffs/\n")
    git(tmp_path / "shop/api", "init")
    git(tmp_path / "shop/tmp/clone", "init")
    ours = """.planning/phases/a/.continue-here.md api/HANDOFF.md docs/handoffs/a.md
        notes/auth/HANDOFF.md stuff/HANDOFF.md temp/kept/HANDOFF.md tmp/handoffs/a.md"""
    theirs = """docs/tmp/b/HANDOFF.md stuff/b/HANDOFF.md tmp/HANDOFF.md tmp/clone/HANDOFF.md
        tmp/copy/HANDOFF.md"""
    ours, theirs = ours.split(), theirs.split()
    assert search(*ours, *theirs) == (ours, list(map(os.path.dirname, theirs)))
    assert search(root=".")[0] == ours
    assert search(root="shop/tmp/copy") == (["tmp/copy/HANDOFF.md"], [])
    assert search(root="shop/stuff")[1] == []


def test_an_undated_file_beside_a_series_is_an_overview(search):
    assert search("docs/agent-handoff.md", "docs/handoffs/a.md") == (["docs/handoffs/a.md"], [])
