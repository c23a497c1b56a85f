"""One problem does not stop the rest."""

import json
import os

import pytest

import graphmodel
from graphmodel.syncing.faults import written_by
from graphmodel.syncing.watch import watch
from tests.repositories import git
from tests.support import codes, write_handoff

FAULTS = {
    "a NUL": ("HANDOFF-002.md", b"# x\0"),
    "too large": ("HANDOFF-002.md", b"x" * 5_000_000),
    "its metadata": ("HANDOFF-002.meta.yaml", b"identity: {project_uuid: nonsense}\n"),
}
SHARED_FAULTS = {
    "the identity": ("graph-project-id", b"<<<<<<< HEAD"),
    "the AI cache": ("graph-ai-cache.json", b"{"),
}


@pytest.fixture
def roots(embedded, tmp_path):
    """Two synced projects. Since then each has had its first note edited and its third deleted."""
    for name in "ab":
        for number in (1, 2, 3):
            write_handoff(tmp_path / name / ".handoff", number, decisions=[f"{name}{number}"])
    embedded.sync([tmp_path / "a", tmp_path / "b"])
    for name in "ab":
        write_handoff(tmp_path / name / ".handoff", 1, decisions=[f"{name}1 edited"])
        (tmp_path / name / ".handoff/HANDOFF-003.md").unlink()
    return [tmp_path / "a", tmp_path / "b"]


def decisions(graph):
    return graph.values("Decision", "text")


def test_a_deletion_counts_though_the_only_note_beside_it_is_bad(embedded, roots):
    (roots[1] / ".handoff/HANDOFF-001.md").unlink()
    (roots[1] / ".handoff/HANDOFF-002.md").write_bytes(b"# x\0")
    assert written_by(lambda: embedded.sync(roots, keep_going=True)).errors
    assert decisions(embedded) == ["a1 edited", "a2", "b2"]


@pytest.mark.parametrize("fault", FAULTS | SHARED_FAULTS)
def test_a_root_with_a_bad_file_stays_and_the_others_are_synced(embedded, roots, fault):
    name, content = (FAULTS | SHARED_FAULTS)[fault]
    (roots[1] / ".handoff" / name).write_bytes(content)
    with pytest.raises(graphmodel.GraphModelError, match=name) as caught:
        embedded.sync(roots, prune=True)
    assert (caught.value.exit_code, caught.value.result.handoffs.changed) == (1, 1)
    assert decisions(embedded) == ["a1 edited", "a2", "b1", "b2", "b3"]


@pytest.mark.parametrize("fault", FAULTS)
def test_keep_going_skips_just_the_file(embedded, cli, roots, fault):
    name, content = FAULTS[fault]
    (roots[1] / ".handoff" / name).write_bytes(content)
    outcome = cli("sync", *roots, "--keep-going", "--json", *embedded.flags)
    assert outcome.code == 1
    assert json.loads(outcome.out)["errors"][0]["file"].endswith(name)
    assert decisions(embedded) == ["a1 edited", "a2", "b1 edited", "b2"]


@pytest.mark.parametrize("fault", SHARED_FAULTS)
def test_keep_going_skips_a_collection_whose_shared_file_is_bad(embedded, cli, roots, fault):
    name, content = SHARED_FAULTS[fault]
    (roots[1] / ".handoff" / name).write_bytes(content)
    (roots[1] / "HANDOFF.md").write_text("## Decisions\n\n- rolling\n")
    outcome = cli("sync", *roots, "--keep-going", "--prune", *embedded.flags)
    assert outcome.code == 1
    assert decisions(embedded) == ["a1 edited", "a2", "b1", "b2", "b3", "rolling"]


@pytest.mark.parametrize(
    "name",
    [
        ".handoff/caf\udce9.md",
        "docs/handoffs/caf\udce9/2024-01-01.md",
        "caf\udce9/HANDOFF.md",
        "caf\udce9/handoffs/2024-01-01.md",
        "docs/adr/0001-caf\udce9.md",
    ],
)
def test_keep_going_skips_just_a_name_that_is_not_utf8(embedded, cli, roots, name):
    try:
        (roots[1] / name).parent.mkdir(parents=True, exist_ok=True)
        (roots[1] / name).write_text("## Decisions\n\n- odd\n")
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    (roots[1] / ".handoff/HANDOFF-008.md").write_text("## Decisions\n\n- fresh\n")
    flags = ("--model", "memory", *embedded.flags)
    outcome = cli("sync", *roots, *flags)
    assert "left as it was" in outcome.err and "was skipped" not in outcome.err
    assert "fresh" not in decisions(embedded)
    outcome = cli("sync", *roots, "--keep-going", *flags)
    assert outcome.code == 1 and "caf\\xe9" in outcome.err
    assert "left as it was" not in outcome.err and "was skipped" in outcome.err
    assert "fresh" in decisions(embedded) and "odd" not in decisions(embedded)


def test_a_skipped_rolling_file_is_not_called_gone(embedded, cli, roots):
    (file := roots[0] / "HANDOFF.md").write_text("## Decisions\n\n- rolling\n")
    embedded.sync(roots)
    file.write_bytes(b"x" * 5_000_000)
    outcome = cli("sync", roots[0], "--keep-going", *embedded.flags)
    assert (outcome.code, "H003" in outcome.err, "G011" in outcome.err) == (1, True, False)
    assert "rolling" in decisions(embedded)


def test_a_missing_root_and_a_broken_constraint_cost_only_their_roots(embedded, roots, tmp_path):
    write_handoff(roots[1] / ".handoff", 1, agent_session="x", parent_session="y")
    write_handoff(roots[1] / ".handoff", 2, agent_session="y", parent_session="x")
    with pytest.raises(graphmodel.GraphModelError) as caught:
        embedded.sync([tmp_path / "nowhere", *roots])
    assert codes(caught) == ["H001", "H024", "H018", "H018"]
    assert decisions(embedded) == ["a1 edited", "a2", "b1", "b2", "b3"]


def test_a_fault_behind_a_link_is_that_of_the_root_with_the_link(embedded, roots, tmp_path):
    write_handoff(tmp_path / "elsewhere", 1).write_bytes(b"# x\0")
    (roots[1] / "handoffs").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(graphmodel.GraphModelError, match="elsewhere"):
        embedded.sync(roots)
    assert decisions(embedded) == ["a1 edited", "a2", "b1", "b2", "b3"]


def test_a_folder_that_cannot_be_listed_loses_nothing(embedded, tmp_path, monkeypatch):
    for folder in ("shop/handoffs", "shop/handoffs/topic", "shop/.handoff"):
        write_handoff(tmp_path / folder, 1, decisions=[folder])
    embedded.sync(tmp_path / "shop")
    before, scandir = decisions(embedded), os.scandir

    def guarded(path):
        if str(path).endswith("/topic"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    result = written_by(lambda: embedded.sync(tmp_path / "shop", keep_going=True))
    assert (result.handoffs.unchanged, decisions(embedded)) == (2, before)


@pytest.mark.parametrize("verb", ["import_handoffs", "reconcile", "rebuild"])
def test_the_other_verbs_are_all_or_nothing(embedded, roots, verb):
    (roots[1] / ".handoff/HANDOFF-002.md").write_bytes(b"# x\0")
    before = embedded.last_commit()
    with pytest.raises(graphmodel.GraphModelError):
        getattr(graphmodel, verb)(roots, form="markdown", target=embedded.target)
    assert embedded.last_commit() == before


def test_status_tells_of_a_root_that_is_behind_until_it_is_fixed(embedded, roots):
    (roots[1] / ".handoff/HANDOFF-002.md").write_bytes(b"# x\0")
    written_by(lambda: embedded.sync(roots))
    assert sorted(codes(graphmodel.status(target=embedded.target))) == ["H002", "H018"]
    write_handoff(roots[1] / ".handoff", 2, decisions=["b2"])
    embedded.sync(roots[1])
    assert codes(graphmodel.status(target=embedded.target)) == []


def test_watch_outlives_a_missing_root_and_a_bad_identity(embedded, roots, tmp_path):
    def run():
        return written_by(lambda: embedded.sync(roots, keep_going=True))

    results = watch(run, list(map(str, roots)), None, None, 0.01)
    assert next(results).errors == ()
    roots[1].rename(tmp_path / "away")
    (roots[0] / "handoffs").mkdir()
    write_handoff(roots[0] / "handoffs", 1, decisions=["never"])
    (roots[0] / "handoffs/graph-project-id").write_text("nonsense")
    assert [d.code.id for d in next(results).errors][:2] == ["H001", "H008"]
    write_handoff(roots[0] / ".handoff", 2, decisions=["a2 edited"])
    assert next(results).handoffs.changed == 1
    (tmp_path / "away").rename(roots[1])
    assert next(results).handoffs.unchanged == 4


def test_a_history_is_kept_when_its_file_is_bad_and_goes_when_it_is_excluded(embedded, roots):
    (file := roots[0] / "HANDOFF.md").write_text("## Decisions\n\n- first\n")
    git(roots[0], "init")
    git(roots[0], "add", ".")
    git(roots[0], "commit", "-m", "notes")
    file.write_text("## Decisions\n\n- second\n")
    embedded.sync(roots[0], git_history=True)
    before = embedded.snapshot()
    file.write_bytes(b"# x\0")
    assert written_by(lambda: embedded.sync(roots[0], keep_going=True)).errors
    assert embedded.snapshot() == before
    assert embedded.sync(roots[0], exclude="HANDOFF.md").handoffs.removed == 2
