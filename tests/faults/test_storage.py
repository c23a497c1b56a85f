"""A full disk, a failed fsync and a damaged file."""

import errno
import itertools
import os
import random
import resource
import sqlite3
import stat
from contextlib import closing, contextmanager

import pytest

import graphmodel
from graphmodel import import_pending
from graphmodel.store import database, pages
from tests.editing import entries
from tests.faults.disk import OLDER, flip, stored_files
from tests.saves import enqueue, files_under, finish, queued, save, sidecars, start
from tests.support import write_handoff


def with_room_for(size, *args):
    """The kernel refuses to let a file grow past `size` bytes, as on a full disk."""
    limit = resource.RLIMIT_FSIZE, (size, size)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return finish(start(*args, env=environment, preexec_fn=lambda: resource.setrlimit(*limit)))


@contextmanager
def failing(**calls):
    """Each named `os` call fails where its test holds. A sound disk cannot be made to do that."""

    def unreliable(real, fails):
        numbers = itertools.count(1)

        def call(*args):
            if fails(next(numbers), *args):
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return real(*args)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name, fails in calls.items():
            patch.setattr(os, name, unreliable(getattr(os, name), fails))
        yield


def is_folder(_, descriptor):
    return stat.S_ISDIR(os.fstat(descriptor).st_mode)


@pytest.mark.parametrize("room", [0, 4096, 65536])
def test_a_full_disk_keeps_the_embedded_graph(embedded, change, room):
    change.undo(embedded)
    before = stored_files(embedded)
    code, out, err = with_room_for(room, "import", change.new, *embedded.flags)
    assert (code, out) == (3, "")
    assert "error[H040]" in err and str(embedded.target.db) in err and "free space" in err
    assert stored_files(embedded) == before
    assert with_room_for(room, "snapshot", *embedded.flags).out == change.before


def test_a_disk_that_fills_after_the_commit_loses_nothing(embedded, change, folder):
    """The log has room for the change, and the file has none to take it in."""
    graphmodel.rebuild(change.new, target=embedded.target)
    for name in ("mill", "farm"):
        write_handoff(folder.parent.parent / name / ".handoff", 1, facts=["Rye. " * 20_000])
    embedded.sync(folder.parent.parent)
    room = embedded.target.db.stat().st_size
    write_handoff(folder, 1, decisions=[f"Bake loaf {n}." for n in range(20)])
    assert with_room_for(room + 100, "sync", folder, *embedded.flags).code == 0
    assert os.path.getsize(f"{embedded.target.db}-wal")
    assert "Bake loaf 7." in with_room_for(0, "search", "loaf 7", *embedded.flags).out
    assert "Bake loaf 7." in embedded.values("Decision", "text")


def test_a_full_disk_leaves_an_older_file_as_it_was_and_readable(embedded):
    OLDER.restore_graph("memory", embedded)
    released = embedded.target.db.read_bytes()
    code, _, err = with_room_for(4096, "forget", "shop", *embedded.flags)
    assert code == 3 and "error[H040]" in err
    shown = with_room_for(4096, "snapshot", *embedded.flags).out
    assert embedded.target.db.read_bytes() == released and shown == embedded.snapshot()


@pytest.mark.parametrize("spare", [-1, 1], ids=["for the copy", "for the new queue"])
def test_a_full_disk_keeps_the_queue_and_reports_no_save(down, tmp_path, spare):
    queue = enqueue(down, save(tmp_path, 1))
    before = queue.read_bytes()
    code, out, err = with_room_for(
        len(before) + spare, "import-saved", save(tmp_path, 2), *down.flags
    )
    assert (code, out) == (3, "") and "error[G020]" in err
    assert files_under(queue.parent) == {str(queue): before, f"{queue}.lock": b""}


def test_a_full_disk_under_the_graph_leaves_the_save_pending(embedded, change):
    handoff = change.new / "HANDOFF-030.md"
    code, out, err = with_room_for(4096, "import-saved", handoff, *embedded.flags)
    assert code == 0 and "da importare" in out and "warning[H040]" in err
    assert import_pending(target=embedded.target).pending == ()
    assert embedded.snapshot() == change.after


def test_a_failed_fsync_of_a_new_file_leaves_none(embedded, change, cli):
    with failing(fsync=lambda *_: True):
        code, _, err = cli("import", change.new, *embedded.flags)
    assert code == 3 and "error[H040]" in err
    assert os.listdir(embedded.target.db.parent) == ["graph.kgl.lock"]


def test_a_failed_fsync_after_the_rename_is_an_unknown_outcome(embedded, change, cli):
    with failing(fsync=is_folder):
        code, _, err = cli("import", change.new, *embedded.flags)
    assert code == 3 and "error[G005]" in err and embedded.snapshot() == change.after
    assert cli("import", change.new, *embedded.flags).code == 0


@pytest.mark.parametrize("backlog", [True, False])
def test_whichever_fsync_fails_the_queue_keeps_its_bytes(down, cli, tmp_path, backlog):
    queue, handoff = enqueue(down, save(tmp_path, 1)), save(tmp_path, 2)
    if not backlog:
        queue.unlink()
    before = files_under(queue.parent) | {f"{queue}.lock": b""}
    for nth in itertools.count(1):
        with failing(fsync=lambda number, _, nth=nth: number == nth):
            code, out, err = cli("import-saved", handoff, *down.flags)
        if code == 0:
            break
        assert (code, out) == (3, "") and "error[G020]" in err
        assert files_under(queue.parent) == before
    assert nth - 1 == 3 + backlog  # the copy, the folder, the new file, the folder


def test_a_folder_that_cannot_be_synchronised_fails_before_replacement(down, cli, tmp_path):
    queue, handoff = enqueue(down, save(tmp_path, 1)), save(tmp_path, 2)
    before, seen = queue.read_bytes(), set()
    with failing(fsync=lambda *call: seen.add(queue.read_bytes()) or is_folder(*call)):
        assert cli("import-saved", handoff, *down.flags).code == 3
    assert seen == {before} == {queue.read_bytes()}


def test_when_restoring_fails_too_a_private_copy_remains(embedded, cli, tmp_path):
    earlier = save(tmp_path, 1)
    queue = enqueue(embedded, earlier)
    before = queue.read_bytes()

    def acknowledged(*_):
        return queued(embedded) == []

    with failing(fsync=acknowledged, replace=acknowledged):
        code, _, err = cli("import-pending", *embedded.flags)
    (copy,) = queue.parent.glob(".tmp-prior-*")
    assert code == 3 and str(copy) in err
    assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (before, 0o600)
    assert list(import_pending(target=embedded.target).imported) == sidecars(earlier)
    assert not copy.exists()


@pytest.mark.parametrize(("verb", "exit_code"), [("import-saved", 3), ("import", 0)])
def test_a_commit_that_cannot_be_acknowledged_is_told_as_such(
    graph, cli, tmp_path, verb, exit_code
):
    handoff = save(tmp_path, 1)
    enqueue(graph, handoff)
    with failing(fsync=lambda *_: queued(graph) == []):
        code, _, err = cli(verb, handoff if exit_code else handoff.parent, *graph.flags)
    assert code == exit_code and "1 handoff(s) were committed" in err and "stay pending" in err
    committed = graph.snapshot()
    assert committed and queued(graph) == sidecars(handoff)
    assert import_pending(target=graph.target).written.handoffs.unchanged == 1
    assert (graph.snapshot(), queued(graph)) == (committed, [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:64] + bytes(len(data) - 64),
        lambda data: b"# Somebody's notes\n",
    ],
    ids=["empty", "half", "one byte short", "zeroed", "not a graph"],
)
def test_a_damaged_embedded_file_is_named_and_never_replaced(embedded, change, cli, damage):
    change.undo(embedded)
    file = embedded.target.db
    file.write_bytes(damaged := damage(file.read_bytes()))
    verbs = [[verb, change.new] for verb in ("sync", "import", "reconcile", "rebuild")]
    for verb in (*verbs, ["snapshot"], ["status"], ["forget", "faults"]):
        code, _, err = cli(*verb, *embedded.flags)
        assert code == 3 and "error[G007]" in err and str(file) in err and "move it away" in err
    assert file.read_bytes() == damaged
    file.rename(file.with_name("damaged.kgl"))
    change.undo(embedded)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (f"PRAGMA user_version = {database.FORMAT_VERSION + 1}", "newer release"),
        ("PRAGMA application_id = 0", "not one of graphmodel's"),
        ("UPDATE model SET source = 'another'", "damaged"),
    ],
)
def test_a_newer_foreign_or_edited_database_is_left_as_it_is(embedded, change, cli, edit, cause):
    change.undo(embedded)
    with closing(sqlite3.connect(embedded.target.db)) as db, db:
        db.execute(edit)
    before = files_under(embedded.target.db.parent)
    for verb in (["sync", change.new], ["rebuild", change.new], ["search", "old"], ["status"]):
        code, _, err = cli(*verb, *embedded.flags)
        assert code == 3 and "error[G007]" in err and cause in err
    assert files_under(embedded.target.db.parent) == before


def test_a_backup_that_sqlite_made_opens(embedded, change, tmp_path):
    change.undo(embedded)
    with closing(sqlite3.connect(embedded.target.db)) as db:
        db.execute("VACUUM INTO ?", (str(tmp_path / "vacuumed"),))
        with closing(sqlite3.connect(tmp_path / "copied")) as copy:
            db.backup(copy)
    for name in ("vacuumed", "copied"):
        target = graphmodel.Target(db=tmp_path / name)
        assert graphmodel.snapshot(target=target) == change.before
        graphmodel.import_handoffs(change.new, target=target)
        assert graphmodel.snapshot(target=target) == change.after


def test_a_restored_backup_does_not_get_another_history_s_cypher_graph(embedded, folder):
    write_handoff(folder, 1, decisions=["Bake."])
    embedded.sync(folder)
    backup = embedded.target.db.read_bytes()
    for text in ("Knead.", "Proof."):
        embedded.target.db.write_bytes(backup)
        write_handoff(folder, 2, decisions=[text])
        embedded.sync(folder)
        assert embedded.values("Decision", "text") == ["Bake.", text]


def test_a_damaged_cypher_graph_is_made_again(embedded, example):
    embedded.sync(example)
    sound, places = embedded.snapshot(), random.Random(0)
    (file,) = embedded.target.db.parent.glob("*.cypher/*.kgl")
    data = file.read_bytes()
    flipped = [flip(data, place, places) for place in places.sample(range(len(data)), 40)]
    for damaged in (b"", data[:-1], b"notes", *flipped):
        file.write_bytes(damaged)
        assert embedded.snapshot() == sound


@pytest.mark.parametrize("fault", ["damaged", "another namespace"])
def test_a_refused_file_gets_no_lock_beside_it(embedded, change, cli, tmp_path, fault):
    change.undo(embedded)
    data = b"notes" if fault == "damaged" else embedded.target.db.read_bytes()
    (file := tmp_path / "refused.kgl").write_bytes(data)
    verbs = [[verb, change.new] for verb in ("sync", "import", "reconcile", "rebuild")]
    for verb in (*verbs, ["forget", "faults"], ["search", "decision"], ["snapshot"]):
        assert cli(*verb, "--db", file, "--namespace", "other").code == 3
    assert os.listdir(tmp_path) == [file.name]


def test_a_flipped_bit_never_gives_another_answer(embedded, example):
    def answers():
        return graphmodel.search("slot", target=embedded.target), entries(embedded)

    embedded.sync(example)
    file, sound, places = embedded.target.db, answers(), random.Random(0)
    data, refused = file.read_bytes(), 0
    for place in (*range(pages.HEADER), *places.sample(range(len(data)), 150)):
        file.write_bytes(flip(data, place, places))
        try:
            assert answers() == sound, place
        except graphmodel.GraphModelError as cause:
            assert cause.diagnostics[0].code.id == "G007", place
            refused += 1
    assert refused


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_what_is_not_a_file_is_not_a_graph(embedded, change, make):
    make(embedded.target.db)
    for verb in (["snapshot"], ["import", change.new]):
        code, _, err = finish(start(*verb, *embedded.flags))
        assert code == 3 and "error[G001]" in err
    assert list(embedded.target.db.parent.iterdir()) == [embedded.target.db]


def test_a_graph_that_cannot_be_reached_is_not_taken_for_an_empty_one(embedded, change, cli):
    embedded.target.db.symlink_to(embedded.target.db)
    for verb in (["status"], ["import", change.new], ["import", change.new, "--dry-run"]):
        code, _, err = cli(*verb, *embedded.flags)
        assert code == 3 and "cannot be read" in err and "move it away" not in err


def test_any_path_in_utf_8_holds_a_graph_and_another_is_refused(change, cli, tmp_path):
    odd = tmp_path / "é ?mode=ro#%41" / "graph"
    for edition in (change.old, change.new):
        assert cli("import", edition, "--db", odd).code == 0
    assert cli("snapshot", "--db", odd).out == change.after
    code, _, err = finish(start("import", change.new, "--db", tmp_path / "\udcff"))
    assert code == 3 and "error[G001]" in err and "UTF-8" in err
