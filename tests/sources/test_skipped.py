"""What is not ours is not read, and nothing that may be ours is skipped in silence."""

import os
import subprocess

import pytest

from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.sources.discovery import discover
from graphmodel.sources.skipped import MAX_ENTRIES

READ = """plugins/auth/HANDOFF.md packages/build/HANDOFF.md apps/examples/docs/handoffs/a.md
    docs/agent-handoff.md .handoff/archive/HANDOFF-001.md .handoff/archive/2025/HANDOFF-001.md
    handoffs/.archive/a.md docs/handoffs-archive/a.md"""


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


@pytest.mark.parametrize(
    ("note", "named"),
    [
        ("_template/handoff.md", "_template"),
        ("handoffs/_template/handoff.md", "handoffs/_template"),
        ("packages/template/HANDOFF.md", "packages/template"),
        ("{{cookiecutter.name}}/HANDOFF.md", "{{cookiecutter.name}}"),
        ("examples/demo/docs/handoffs/a.md", "examples"),
        ("src/commands/HANDOFF.md", "src/commands"),
        (".tool/runs/1/HANDOFF.md", ".tool/runs"),
        (".handoff/drafts/a.md", ".handoff/drafts"),
        (".handoff 2/HANDOFF-001.md", ".handoff 2"),
        ("handoffs/_draft.md", "handoffs/_draft.md"),
        ("handoffs/2026-03-01.txt", "handoffs/2026-03-01.txt"),
    ],
)
def test_it_is_named(search, note, named):
    assert search(note) == ([], [named])


def test_what_is_plainly_no_note_is_not_named(search):
    others = """handoffs/README.md handoffs/_template.md handoffs/YYYY-MM-DD-topic.md
        HANDOFF.template.md HANDOFF.example.md .claude/commands/handoff.md skills/handoff/SKILL.md
        plugins/a/agents/handoff.md node_modules/a/HANDOFF.md tests/README.md"""
    assert search(*others.split()) == ([], [])


def test_a_tracked_note_is_named_in_a_folder_of_any_size(search, write, tmp_path):
    for number in range(MAX_ENTRIES + 1):
        write(f"shop/vendor/{number}.c", "")
    write("shop/vendor/deep/HANDOFF.md")
    git(tmp_path / "shop", "init")
    git(tmp_path / "shop", "add", "vendor/deep")
    assert search() == ([], ["vendor"])


def test_a_link_is_named_unless_its_notes_are_read_anyway(search, write, tmp_path):
    write("elsewhere/handoffs/a.md")
    write("shop/api/HANDOFF.md")
    for name, target in {"docs": "../elsewhere", "alias": "api", "loop": "loop"}.items():
        (tmp_path / "shop" / name).symlink_to(target)
    assert search() == (["api/HANDOFF.md"], ["docs"])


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
    assert search(*ours, *theirs) == (ours, theirs)
    assert search(root=".") == (ours, theirs)
    assert search(root="shop/tmp/copy") == (["tmp/copy/HANDOFF.md"], [])
    assert search(root="shop/stuff")[1] == []


def test_a_described_file_beside_a_series_is_named_unless_it_is_a_root(search, tmp_path):
    notes = ["docs/handoffs/a.md", "web/session-handoff-notes.md"]
    assert search("docs/agent-handoff.md", *notes) == (notes, ["docs/agent-handoff.md"])
    roots = [tmp_path / "shop", tmp_path / "shop/docs/agent-handoff.md"]
    assert discover(roots, Previews(load_conventions())).warnings == ()
