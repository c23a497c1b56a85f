"""Warnings are counted, and are remembered until their cause is gone."""

import graphmodel
from tests.editing import entries
from tests.support import codes, write_handoff

SECRET = "sk-" + "a1" * 16


def both(graph, root):
    """The codes of a sync, which must be those of `status`."""
    found = sorted(codes(graph.sync(root)))
    assert sorted(codes(graphmodel.status(target=graph.target))) == found
    return found


def test_each_warning_stays_until_it_is_fixed(graph, tmp_path):
    notes = tmp_path / "shop/.handoff"
    write_handoff(notes, 2, decisions=["x"], continues="HANDOFF-001.md")
    empty = write_handoff(notes, 3)
    write_handoff(notes, 4, decisions=[f"Use {SECRET}"])
    first = graph.sync(notes)
    stamp = graph.last_commit()
    assert set(graph.sync(notes).warnings) == set(first.warnings)
    assert both(graph, notes) == ["H005", "H010", "H012"]
    assert graph.last_commit() == stamp
    write_handoff(notes, 1, decisions=["x"])
    assert both(graph, notes) == ["H005", "H012"]
    empty.unlink()
    write_handoff(notes, 4, decisions=["Use the key"])
    assert both(graph, notes) == []


def test_a_sync_repeats_only_the_warnings_of_its_own_roots(embedded, tmp_path):
    write_handoff(tmp_path / "a/.handoff", 1)
    write_handoff(tmp_path / "b/.handoff", 1, decisions=["x"])
    embedded.sync(tmp_path)
    assert codes(embedded.sync(tmp_path / "b")) == []


def test_a_stored_warning_holds_no_secret(embedded, cli, tmp_path):
    (tmp_path / "HANDOFF.md").write_text(f"---\nkey: {SECRET}: x\n---\n## Decisions\n- x\n")
    write_handoff(tmp_path / ".handoff", 1, decisions=["x"], continues=f"{SECRET}.md")
    embedded.sync(tmp_path)
    stored = str([entry.file.about for entry in entries(embedded)])
    assert "H006" in stored and "H010" in stored and "a1a1" not in stored
    assert "a1a1" not in cli("status", *embedded.flags).err


def test_sync_counts_and_the_detail_is_elsewhere(embedded, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(1, 13):
        write_handoff(tmp_path / "a/.handoff", number)
    write_handoff(tmp_path / "a/handoffs", 1, decisions=["x"])
    write_handoff(tmp_path / "b/.handoff", 1, decisions=["x"])
    for _ in range(2):
        outcome = cli("sync", "a", "b", *embedded.flags)
        assert outcome.err.splitlines() == [
            "warning[H005]: this handoff gave no records (12)",
            "  --> a/.handoff/HANDOFF-001.md and 11 more",
            "`--verbose` or `graphmodel status` shows each, and what to do about it",
        ]
        assert outcome.out.splitlines()[1:3] == [
            "  found          13 in a/.handoff, a/handoffs (a)",
            "  found          1 in b/.handoff (b)",
        ]
    for verb in (["sync", "a", "--verbose"], ["status"]):
        assert cli(*verb, *embedded.flags).err.count("/a/.handoff/HANDOFF-") == 12
    assert len(cli("sync", "a", "--json", *embedded.flags).json["warnings"]) == 12


def test_what_was_skipped_is_remembered_until_it_is_gone(embedded, tmp_path):
    note = write_handoff(tmp_path / "shop/.handoff", 1, decisions=["x"])
    (copy := note.with_name("HANDOFF-001 2.md")).write_text("## Decisions\n- y\n")
    assert both(embedded, tmp_path / "shop") == ["H017"]
    copy.unlink()
    assert (both(embedded, tmp_path / "shop"), embedded.values("Decision", "text")) == ([], ["x"])


def test_an_archived_note_stays(embedded, tmp_path):
    first = write_handoff(tmp_path / ".handoff", 1, decisions=["old"])
    write_handoff(tmp_path / ".handoff", 2, decisions=["new"])
    embedded.sync(tmp_path)
    (tmp_path / ".handoff/archive").mkdir()
    first.rename(tmp_path / ".handoff/archive" / first.name)
    assert (both(embedded, tmp_path), embedded.values("Decision", "text")) == ([], ["new", "old"])
