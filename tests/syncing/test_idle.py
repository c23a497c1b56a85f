"""A sync with nothing to do reads no note and takes no lock, and never misses a change for it."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

import graphmodel
from graphmodel.files import disk, stamps
from graphmodel.handoffs import sources
from graphmodel.store import database
from graphmodel.syncing import passes
from graphmodel.syncing.faults import written_by
from tests.faults.disk import holding

TICK = 0.03


@pytest.fixture
def note(folder, monkeypatch):
    monkeypatch.setattr(disk, "TICK_NANOSECONDS", int(TICK * 1e9))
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


def test_nothing_is_read_and_the_warnings_are_repeated(graph, note, work, monkeypatch):
    first = graph.sync(note.parent)
    assert str(note) in work and "lock" in work
    work.clear()
    second = graph.sync(note.parent)
    assert set(work) <= {"lock"} and second.handoffs.unchanged == 2  # which keeps the result
    assert [it.code for it in second.warnings] == [it.code for it in first.warnings] != []
    work.clear()
    monkeypatch.delattr(passes, "write_markdown")
    assert graph.sync(note.parent) == second and work == []


CHANGES = {
    "a new note": "cp docs/a.md docs/new.md",
    "a new folder": "mkdir -p empty/deep && cp docs/a.md empty/deep",
    "a deleted note": "rm docs/a.md",
    "a file that becomes a folder": "rm plain && mkdir plain && cp docs/a.md plain",
    "a link that finds its target": "cp docs/a.md ../outside.md",
    "a new ignore rule": "echo docs > .git/info/exclude && git rm -qr --cached docs",
    "a dropped ignore rule": ": > .gitignore",
    "an ignore file": "echo loose.md > ../ignored && git config core.excludesFile ../ignored",
    "an ignored note that is added": "git add -f build/b.md",
    "a note beside ignored ones": "cp docs/a.md drafts/c.md",
    "a repository inside": "git init -q docs",
    "the model": "echo 'warnings: {H029: error}' >> ../model.yaml",
    "the model's parent": "echo 'extends: memory' > ../parent.yaml",
}
PROJECT = """
echo 'extends: ./parent.yaml' > model.yaml; echo 'extends: wiki' > parent.yaml
git init -q site; cd site; mkdir docs build drafts empty
printf 'build\\n*.draft.md\\n' > .gitignore
for name in docs/a.md build/b.md drafts/x.draft.md plain; do echo "# $name" > $name; done
printf -- '---\\naliases: {a: b}\\n---\\n' > odd.md; ln -s ../outside.md link.md
git add .; git commit -qm Notes; echo '# Loose' > loose.md
"""


@pytest.mark.parametrize("change", CHANGES)
def test_a_kept_result_goes_with_whatever_it_looked_at(change, note, tmp_path, cli, monkeypatch):
    subprocess.run(PROJECT, shell=True, cwd=tmp_path, check=True)
    command = "sync", tmp_path / "site", "--model", tmp_path / "model.yaml", "--strict", "--json"
    command += "--db", tmp_path / "site" / "graph.kgl"
    time.sleep(2 * TICK)
    idle = [cli(*command) for _ in range(2)][-1]
    with monkeypatch.context() as patch:
        patch.delattr(passes, "write_markdown")
        assert cli(*command) == idle and idle.code == 1
    subprocess.run(CHANGES[change], shell=True, cwd=tmp_path / "site", check=True)
    assert cli(*command) != idle


def test_a_record_from_elsewhere_asks_nothing(tmp_path):
    _, record = stamps.recorded(None, lambda: disk.exists(tmp_path / "one"))
    assert stamps.recalled(None, record) == [False]
    assert stamps.recalled(None, record.replace("one", "two")) == []


def test_a_kept_result_names_nothing_that_is_excluded(embedded, note, monkeypatch):
    note.with_name("HANDOFF-003-layoffs.md").write_text(note.read_text())
    time.sleep(2 * TICK)
    embedded.sync(note.parent, exclude="*003*")
    time.sleep(2 * TICK)
    idle = embedded.sync(note.parent)
    monkeypatch.delattr(passes, "write_markdown")
    assert embedded.sync(note.parent) == idle
    assert b"layoffs" not in Path(embedded.target.db).read_bytes()


def test_a_kept_result_holds_no_token_and_no_line_of_a_refused_file(embedded, note):
    remote = "git init -q; git remote add origin https://ann:tokenzq@example.invalid/bakery/shop"
    rewrite = "git config url.https://example.invalid/.insteadOf ex:"
    subprocess.run(f"{remote}; {rewrite}", shell=True, cwd=note.parent.parent, check=True)
    for text in "status: open\n", "status: {layoffs: : soon}\n":
        note.with_suffix(".meta.yaml").write_text(text)
        time.sleep(2 * TICK)
        for _ in range(2):
            written_by(lambda: embedded.sync(note.parent, keep_going=True))
        assert holding(embedded, "tokenzq") == holding(embedded, "layoffs") == set()


def test_a_record_that_no_longer_holds_goes_with_the_names_in_it(embedded, note, monkeypatch):
    (other := note.parent.parent / "layoffs").mkdir()
    for _ in range(2):
        embedded.sync(other.parent)
    assert holding(embedded, "layoffs")
    other.rmdir()
    monkeypatch.setattr(disk, "TICK_NANOSECONDS", 60 * 10**9)  # so that no new record is made
    embedded.sync(other.parent)
    assert not holding(embedded, "layoffs")


def test_a_copy_of_a_store_answers_as_itself(embedded, note, tmp_path):
    for _ in range(2):
        embedded.sync(note.parent)
    copy = shutil.copy(embedded.target.db, tmp_path / "copy.kgl")
    assert graphmodel.sync(note.parent, target=graphmodel.Target(db=copy)).target == str(copy)


def test_a_relative_model_follows_the_current_folder(embedded, note, tmp_path, monkeypatch):
    (models := tmp_path / "models").mkdir()
    (models / "own.yaml").write_text("extends: default\n")
    time.sleep(2 * TICK)
    monkeypatch.chdir(models)
    for _ in range(2):
        embedded.sync(note.parent, model="own.yaml")
    monkeypatch.chdir(moved := models.rename(tmp_path / "moved"))
    assert embedded.sync(note.parent, model="own.yaml").model == str(moved / "own.yaml")


def test_an_index_that_was_dropped_by_hand_is_made_again(neo4j, note, monkeypatch):
    def indexes():
        return {
            it["name"] for it in neo4j.by_hand("SHOW INDEXES") if it["labelsOrTypes"] == ["File"]
        }

    for _ in range(3):
        idle = neo4j.sync(note.parent, model="memory")
    with monkeypatch.context() as patch:
        patch.delattr(passes, "write_markdown")
        assert neo4j.sync(note.parent, model="memory") == idle
    neo4j.by_hand(f"DROP INDEX {min(before := indexes())}")
    graphmodel.search("red", target=neo4j.target)  # which brings the replica up to date
    assert neo4j.sync(note.parent, model="memory") == idle and indexes() == before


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
    monkeypatch.setattr(disk, "stamp", lambda _: (1, 1, soon, soon))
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
