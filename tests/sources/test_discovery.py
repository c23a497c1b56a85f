import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmodel import GraphModelError
from graphmodel.diagnostics import Code
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.previews import NEWEST_ASKED, OLDEST_ASKED, SKIMMED, Previews
from graphmodel.handoffs.sources import list_sources, read_file
from graphmodel.sources.discovery import create_identity, discover

ONE, OTHER = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"

HANDOFFS = """
    HANDOFF.md .claude/HANDOFF.md docs/HANDOVER.md .ralph/agent/handoff.md .handoff/HANDOFF.md
    .handoff/HANDOFF-001.md .handoffs/issue-6.md .claude/handoffs/2026-03-01-a.md api/.handoff/a.md
    docs/handoffs/2026-03-01-caffè.md docs/handovers/LATEST.md docs/handoff-2026-03-01.md
    thoughts/shared/handoffs/topic/2026-03-01_10-00-00_a.md .planning/phases/01/.continue-here.md
    src/till/HANDOFF.md apps/web/.planning/milestones/v1/phases/01/a/.continue-here.md
    thoughts/shared/handoffs/build/2026-03-02_a.md .notes/HANDOFF.md .tool/handoffs/a.md
    .handoff/archive/HANDOFF-000.md
"""
OTHERS = """
    README.md docs/design.md .handoff/README.md .handoff/HISTORY.md .handoff/CLAUDE.md
    .handoff/state/HANDOFF-000.md docs/handoffs/TEMPLATE.md docs/handoffs/a.txt
    node_modules/a/HANDOFF.md .git/HANDOFF.md .venv/HANDOFF.md env/HANDOFF.md env/pyvenv.cfg
    .claude/commands/handoff.md .claude/agents/handoff.md .claude/skills/handoff/a.md
    .claude/worktrees/a/HANDOFF.md .handoff/sandman_handoff.md sandman_handoff.md
    src/handoffs/__init__.py src/handoffs/design.md .history/HANDOFF_20260301.md
    .tool/runs/1/HANDOFF.md docs/handoffs/examples/2026-03-01-a.md
"""


def collections(*roots):
    return discover(roots, Previews(load_conventions())).collections


def digests(root):
    return [s.digest for c in collections(root) for s in list_sources(c, load_conventions())]


def test_every_place_is_found_and_nothing_else(write, read_all, tmp_path):
    wanted = [write(f"my shop/{path}") for path in HANDOFFS.split()]
    for path in OTHERS.split():
        write(f"my shop/{path}")
    write("my shop/.claude/handoffs/LATEST.md", "See 2026-03-01-a.md\n")
    write("my shop/docs/handoffs/LATEST.md")
    write("my shop/docs/handoff-design.md", "# How handoffs work\n")
    for name in ("HANDOVER.md", ".handoff/brief.md", ".handoff/HANDOFF-002.md"):
        write(f"my shop/{name}", "<!-- graphmodel briefing -->\n## Decisions\n- Old\n")
    (tmp_path / "my shop/.handoffs/newest.md").symlink_to("issue-6.md")
    before = sorted(tmp_path.rglob("*"))
    handoffs = read_all(tmp_path / "my shop")
    assert sorted(h.file for h in handoffs) == sorted(map(str, wanted))
    assert {h.project_id for h in handoffs} == {"my shop"}
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("path", HANDOFFS.split())
def test_the_form_of_the_root_changes_nothing(write, read_all, tmp_path, path):
    file = write(f"shop/{path}")
    write("shop/.git/HEAD")
    (tmp_path / "link").symlink_to("shop")
    (handoff,) = read_all(tmp_path / "shop")
    for roots in ([file], [file.parent], [tmp_path / "link"], [file, tmp_path, file.parent]):
        assert read_all(*roots) == [handoff]
        assert digests(roots[0]) == digests(tmp_path / "shop")
    assert read_file(file, load_conventions()) == handoff


def test_projects_kept_in_a_folder_called_handoffs_stay_apart(write, read_all, tmp_path):
    write("handoffs/shop/.claude/handoffs/a.md")
    write("handoffs/mill/.handoff/HANDOFF-001.md")
    for roots in ([tmp_path / "handoffs"], sorted((tmp_path / "handoffs").iterdir())):
        assert [h.project_id for h in read_all(*roots)] == ["mill", "shop"]


def test_a_named_folder_of_any_name_and_empty_roots(write, tmp_path):
    write("notes/monday.md")
    write("notes/tuesday.md", "No records.\n")
    write("blog/post.md", "# Hello\n")
    write("code/.git/HEAD")
    write("code/ROADMAP.md")
    write("a.zip")
    write("README.md")
    found = discover(sorted(tmp_path.iterdir()), Previews(load_conventions()))
    assert [(c.files, c.whole) for c in found.collections] == [(("monday.md", "tuesday.md"), True)]
    assert [os.path.basename(root) for root in found.empty_roots] == [
        "README.md",
        "a.zip",
        "blog",
        "code",
    ]


def test_what_is_missing_is_an_error_and_never_an_absence(write, read_all, tmp_path):
    with pytest.raises(GraphModelError, match=r"nowhere.*no such file"):
        collections(tmp_path / "nowhere")
    write("shop/.handoff/HANDOFF-001.md")
    (tmp_path / "shop/.handoff/HANDOFF-002.md").symlink_to("gone.md")
    with pytest.raises(GraphModelError, match=r"HANDOFF-002.*H001"):
        read_all(tmp_path / "shop")


def test_an_unreadable_folder_is_an_error_where_handoffs_live(write, tmp_path, monkeypatch):
    write("shop/.handoff/HANDOFF-001.md")
    write("shop/data/x")
    scandir = os.scandir

    def refuse(name):
        def guarded(path):
            if path.endswith(name):
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", guarded)

    refuse("/data")
    assert (
        discover([tmp_path / "shop"], Previews(load_conventions())).warnings[0].code
        is Code.UNREADABLE
    )
    refuse("/.handoff")
    with pytest.raises(GraphModelError, match="Permission denied"):
        collections(tmp_path / "shop")


def test_the_faults_of_all_files_come_together(write, read_all, tmp_path):
    write("shop/.handoff/1.md", b"a\0\0\0b")
    write("shop/.handoff/2.md", "é".encode() + b"\xff")
    with pytest.raises(GraphModelError) as refusal:
        read_all(tmp_path / "shop")
    assert [d.span.file[-4:] for d in refusal.value.diagnostics] == ["1.md", "2.md"]


def test_a_name_that_is_not_text_is_refused(write, tmp_path):
    write("shop/.handoff/caf\udce9.md")
    with pytest.raises(GraphModelError, match=r"caf\\xe9.md.*rename"):
        collections(tmp_path / "shop")


def test_one_named_file_does_not_cost_its_folder(write, read_all, monkeypatch):
    files = [write(f"shop/.handoff/HANDOFF-{n:03}.md") for n in range(700)]
    opened, open_file = set(), os.open
    monkeypatch.setattr(os, "open", lambda path, *a: opened.add(path) or open_file(path, *a))
    assert not collections(files[100])[0].whole
    assert len(read_all(files[100])) == 1
    assert len(opened) == 1 + NEWEST_ASKED + OLDEST_ASKED + SKIMMED


@pytest.mark.parametrize(
    "stated",
    [b"---\nproject_id: till\n---\n", "> Data: 2026-03-01 | **Progetto**: till\n".encode("utf-16")],
)
def test_a_project_id_in_the_middle_of_a_long_series_counts(write, read_all, stated):
    files = [write(f"shop/.handoff/{n}.md", "- Project: /srv/shop\n") for n in range(150)]
    files[60].write_bytes(stated)
    assert [h.project_id for h in read_all(files[-1])] == ["till"]


def test_a_hidden_folder_that_is_named_is_searched_in_full(write, read_all, tmp_path):
    write(".dotfiles/vim/HANDOFF.md")
    write(".claude/agents/handoff.md")
    assert read_all(tmp_path) == []
    assert len(read_all(tmp_path / ".dotfiles", tmp_path / ".claude")) == 1


@pytest.mark.parametrize(
    ("path", "state"),
    [(".handoff/a.md", ".handoff"), ("HANDOFF.md", ".handoff/HANDOFF.md"), ("handoff-1.md", "")],
)
def test_an_identity_is_created_once_and_survives_a_move(write, tmp_path, path, state):
    write(f"shop/{path}")
    (derived,) = collections(tmp_path / "shop")
    with ThreadPoolExecutor(4) as pool:
        (id,) = {created.id for created in pool.map(create_identity, [derived] * 4)}
    assert (tmp_path / "shop" / state / "graph-project-id").read_text() == f"{id}\n"
    (moved,) = collections((tmp_path / "shop").rename(tmp_path / "mill"))
    assert (derived.identity, moved.identity, moved.id) == ("derived", "file", id)


def test_two_rolling_files_can_share_a_name(write, tmp_path):
    write("shop/HANDOFF.md")
    write("shop/.handoff/HANDOFF.md")
    created = [create_identity(c).id for c in collections(tmp_path / "shop")]
    assert [c.id for c in collections(tmp_path / "shop")] == created
    assert len(set(created)) == 2


def test_an_envelope_speaks_for_the_folder_and_must_agree(write, read_all, tmp_path):
    write("shop/.handoff/HANDOFF-001.md")
    write("shop/.handoff/HANDOFF-001.meta.yaml", f"identity: {{project_uuid: {ONE}}}\n")
    (collection,) = collections(write("shop/.handoff/HANDOFF-002.md"))
    assert (collection.id, create_identity(collection).identity) == (ONE, "envelope")
    write("shop/.handoff/graph-project-id", OTHER)
    with pytest.raises(GraphModelError, match=r"HANDOFF-001.meta.yaml.*H008"):
        read_all(tmp_path / "shop")
    write("shop/.handoff/graph-project-id", "<<<<<<< HEAD")
    with pytest.raises(GraphModelError, match=r"graph-project-id.*not a UUID"):
        collections(tmp_path / "shop")


def test_of_two_clones_the_first_wins(write, tmp_path):
    write("b/.handoff/a.md")
    write("b/.handoff/graph-project-id", ONE)
    shutil.copytree(tmp_path / "b", tmp_path / "a")
    found = discover([tmp_path / "b", tmp_path / "a"], Previews(load_conventions()))
    assert [c.folder for c in found.collections] == [str(tmp_path / "b/.handoff")]
    assert [w.code for w in found.warnings] == [Code.SAME_IDENTITY]


def test_collections_share_the_newest_stated_project_id(write, read_all):
    write("shop/.git/HEAD")
    old = write("shop/.handoff/HANDOFF-009.md", "Progetto: old\n")
    write("shop/.handoff/HANDOFF-010.md", "Progetto: till\n")
    silent = write("shop/api/docs/handoffs/a.md")
    assert [(h.project_id, h.source_directory) for h in read_all(silent, old)] == [
        ("till", "api/docs/handoffs"),
        ("old", ".handoff"),
    ]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("api/.handoff/a.md", "Changed\n"),
        ("api/.handoff/a.meta.yaml", ""),
        ("api/.handoff/graph-project-id", ONE),
        ("api/.git/HEAD", ""),
        ("HANDOFF.md", "Project: till\n"),
    ],
)
def test_the_digest_covers_all_that_a_handoff_depends_on(write, path, content):
    write("shop/.git/HEAD")
    file = write("shop/api/.handoff/a.md")
    before = digests(file)
    write("shop/api/.handoff/b.md")
    assert digests(file) == before
    write(f"shop/{path}", content)
    assert digests(file) != before
