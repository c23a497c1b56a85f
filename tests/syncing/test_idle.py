"""A sync with nothing to do reads no note and takes no lock, and never misses a change for it."""

import os
import subprocess
import sys
import time
import uuid

import pytest

import graphmodel
from graphmodel.files import stamps
from graphmodel.handoffs import sources
from graphmodel.store import database

TICK = 0.03


@pytest.fixture
def note(folder, monkeypatch):
    monkeypatch.setattr(stamps, "TICK_NANOSECONDS", int(TICK * 1e9))
    folder.mkdir(parents=True)
    (folder / "HANDOFF-001.md").write_text("# One\n\nNo records here.\n")
    (file := folder / "HANDOFF-002.md").write_text("# Two\n\n## Decisions\n\n- Use red.\n")
    time.sleep(2 * TICK)
    return file


@pytest.fixture
def work(monkeypatch):
    """The notes that are read, and each time that the graph is locked."""
    done, read, lock = [], sources.read_bytes, database.locked
    monkeypatch.setattr(sources, "read_bytes", lambda *it: done.append(it[0]) or read(*it))
    monkeypatch.setattr(database, "locked", lambda *a, **k: done.append("lock") or lock(*a, **k))
    return done


def test_nothing_is_read_or_locked_and_the_warnings_are_repeated(graph, note, work):
    first = graph.sync(note.parent)
    assert str(note) in work and "lock" in work
    work.clear()
    second = graph.sync(note.parent)
    assert work == [] and second.handoffs.unchanged == 2
    assert [it.code for it in second.warnings] == [it.code for it in first.warnings] != []


def test_an_edit_among_many_notes_reads_few_of_them(embedded, note, work):
    notes = [note.with_name(f"HANDOFF-{number}.md") for number in range(100, 340)]
    for each in notes:
        each.write_text(f"## Decisions\n\n- Use {each.stem}.\n")
    time.sleep(2 * TICK)
    embedded.sync(note.parent)
    notes[0].write_text("## Decisions\n\n- Use green.\n")
    notes[1].unlink()
    work.clear()
    counts = embedded.sync(note.parent).handoffs
    assert (counts.changed, counts.unchanged, counts.removed) == (1, 240, 1)
    assert str(notes[0]) in work and len(work) < 30


def test_an_edit_that_keeps_size_and_time_is_noticed(embedded, note):
    embedded.sync(note.parent)
    before = note.stat()
    note.write_text(note.read_text().replace("red", "tan"))
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(2 * TICK)
    assert embedded.sync(note.parent).handoffs.changed == 1


def test_a_second_write_in_the_same_tick_is_noticed(embedded, note, monkeypatch):
    soon = time.time_ns() + 60 * 10**9
    monkeypatch.setattr(stamps, "stamp", lambda _: (1, 1, soon, soon))
    embedded.sync(note.parent)
    note.write_text(note.read_text().replace("red", "tan"))
    assert embedded.sync(note.parent).handoffs.changed == 1


def test_another_writers_commit_is_noticed(graph, note):
    graph.sync(note.parent)
    whole = graph.snapshot()
    graphmodel.forget("shop", target=graph.target)
    assert graph.sync(note.parent).handoffs.changed == 2 and graph.snapshot() == whole


def test_a_new_project_id_in_a_note_renames_its_neighbours_too(embedded, note, monkeypatch):
    embedded.sync(note.parent)
    with monkeypatch.context() as patch:
        patch.delattr("graphmodel.handoffs.previews.read_bytes")
        assert list(embedded.sync(note.parent).projects) == ["shop"]
    note.write_text(f"---\nproject_id: store\n---\n{note.read_text()}")
    time.sleep(2 * TICK)
    result = embedded.sync(note.parent)
    assert (list(result.projects), result.handoffs.changed) == (["store"], 2)


def test_reconcile_reads_every_note(embedded, note, work, cli):
    embedded.sync(note.parent)
    work.clear()
    assert cli("reconcile", "--markdown", note.parent, *embedded.flags).code == 0
    assert str(note) in work


def test_no_text_is_decoded_and_the_history_is_not_searched_again(embedded, note, monkeypatch):
    project = note.parent.parent
    for name in "HANDOFF.md", "handoff-of-the-oven.md":
        (project / name).write_text(note.read_text())
    graphmodel.export(note.parent)  # which writes the identity file
    for words in ["init"], ["add", "."], ["commit", "-m", "Notes"]:
        subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)
    time.sleep(2 * TICK)
    first = embedded.sync(project, git_history=True)
    monkeypatch.delattr("chardet.detect")
    monkeypatch.setattr("graphmodel.git.history.paths_ever", lambda *_: pytest.fail("asked git"))
    assert embedded.sync(project).handoffs.unchanged == first.handoffs.changed == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_an_identity_is_read_as_a_shell_saves_it(encoding, embedded, note):
    identity, id = note.parent / "graph-project-id", str(uuid.uuid4())
    identity.write_text(id)
    embedded.sync(note.parent)
    identity.write_bytes(f"{id.upper()}\r\n".encode(encoding))
    assert embedded.sync(note.parent).handoffs.unchanged == 2


def test_no_parser_and_no_indexer_is_loaded(embedded, note):
    command = [sys.executable, "-X", "importtime", "-m", "graphmodel", "sync", str(note.parent)]
    time.sleep(2)  # a process of its own has the real tick
    first, idle = (
        subprocess.run([*command, *embedded.flags], capture_output=True, text=True).stderr
        for _ in range(2)
    )
    for module in "chardet", "handoffs.document", "extraction.extract", "searching.update":
        assert f"{module}\n" in first and f"{module}\n" not in idle
