"""Where the queue lives, who may read it, and what is refused."""

import fcntl
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import graphmodel
from graphmodel import import_saved
from graphmodel.engines.target import resolve
from graphmodel.files import atomic
from graphmodel.files.disk import stamp
from graphmodel.sidecars.queue import acknowledging
from tests.saves import enqueue, files_under, queue_path, queued, save, sidecars


@pytest.fixture
def handoff(tmp_path):
    return save(tmp_path / "project", 1)


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "repository"], check=True)
    return tmp_path / "repository"


def mode(path):
    return path.stat().st_mode & 0o777


def refused(outcome, said):
    assert (outcome.code, outcome.out) == (3, "")  # nothing that reads as a completed save
    assert "error[G020]" in outcome.err and said in outcome.err


def test_new_folders_and_files_are_private_under_any_umask(down, handoff, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "new/state"))
    previous = os.umask(0)
    try:
        import_saved(handoff, target=down.target)
    finally:
        os.umask(previous)
    queue = queue_path(down)
    assert queue.parent == tmp_path / "new/state/handoff-memory"
    assert [mode(folder) for folder in queue.parents[:3]] == [0o700] * 3
    files = {file.name: mode(file) for file in queue.parent.iterdir()}
    assert files == {queue.name: 0o600, f"{queue.name}.lock": 0o600}


def test_a_queue_written_by_hand_becomes_private(down, handoff):
    enqueue(down).chmod(0o644)
    import_saved(handoff, target=down.target)
    assert mode(queue_path(down)) == 0o600


def test_the_variable_names_the_file(down, handoff, tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", "private/queue.json")
    assert import_saved(handoff, target=down.target).queue == str(tmp_path / "private/queue.json")
    assert queued(down) == sidecars(handoff) and not (home / ".local").exists()


@pytest.mark.parametrize("bits", [0o755, 0o750, 0o701, 0o1777])
def test_an_open_folder_is_refused_and_left_as_it_is(down, handoff, cli, bits):
    folder = queue_path(down).parent
    folder.mkdir(parents=True)
    folder.chmod(bits)
    refused(cli("import-saved", handoff, *down.flags), f"chmod 700 {folder}")
    assert mode(folder) == bits & 0o777 and not list(folder.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b'{"version": 1, "pending": ["/a"',
        b'{"version": 1, "pending": ["relative"]}',
        b'{"version": 1, "pending": [1]}',
        b'{"version": 1, "pending": ["/a\\u0000"]}',
        b'{"version": 1, "pending": [], "more": ["/a"]}',
        b'{"version": 1, "pending": ["/a"], "pending": []}',
        b'{"version": 2, "pending": []}',
        b"\xff",
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_malformed_queue_is_named_and_never_replaced(down, handoff, cli, content):
    queue = enqueue(down)
    queue.write_bytes(content)
    refused(cli("import-saved", handoff, *down.flags), str(queue))
    refused(cli("import-pending", *down.flags), str(queue))
    assert queue.read_bytes() == content


@pytest.mark.parametrize("name", ["{}", "{}.lock", ".tmp-prior-{}"])
@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("../other", path)])
def test_only_regular_files_are_used(down, handoff, cli, name, make):
    queue = enqueue(down)
    queue.unlink()
    make(queue.with_name(name.format(queue.name)))
    refused(cli("import-saved", handoff, *down.flags), "not a regular file")
    assert not (queue.parent.parent / "other").exists()


@pytest.mark.parametrize("value", ["file/queue.json", "file/deeper/queue.json", "folder/"])
def test_a_place_that_cannot_hold_a_queue_is_not_an_empty_queue(
    down, handoff, cli, tmp_path, monkeypatch, value
):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", f"{tmp_path}/{value}")
    refused(cli("import-saved", handoff, *down.flags), "HANDOFF_MEMORY_QUEUE_FILE")
    refused(cli("import-pending", *down.flags), "HANDOFF_MEMORY_QUEUE_FILE")


@pytest.mark.parametrize(
    ("ignored", "exposed"),
    [
        ("", "q.json"),
        ("q.json", "q.json.lock"),
        ("q.json*", ".tmp-next-q.json"),
        ("q.json*\n.tmp-next-*", ".tmp-prior-q.json"),
        ("[[]priv?te]/", None),
    ],
)
def test_in_a_git_tree_every_file_must_be_ignored(
    down, handoff, cli, repository, tmp_path, monkeypatch, ignored, exposed
):
    (repository / ".gitignore").write_text(ignored + "\n")
    (repository / "deep").mkdir()
    (tmp_path / "outside").symlink_to(repository / "deep")
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", str(tmp_path / "outside/[private]/q.json"))
    outcome = cli("import-saved", handoff, *down.flags)
    if exposed:
        refused(outcome, f"{repository}/deep/[private]/{exposed}\n")
        assert not list((repository / "deep").iterdir())
    else:
        assert outcome.code == 0 and queued(down) == sidecars(handoff)


def test_a_tracked_queue_is_refused_though_ignored(down, handoff, cli, repository, monkeypatch):
    (repository / ".gitignore").write_text("private/\n")
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", str(repository / "private/q.json"))
    subprocess.run(["git", "-C", repository, "add", "-f", enqueue(down)], check=True)
    refused(cli("import-saved", handoff, *down.flags), "git does not ignore")


def test_where_git_cannot_answer_the_queue_is_refused(down, handoff, cli, repository, monkeypatch):
    (repository / ".gitignore").write_text("private/\n")
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", str(repository / "private/q.json"))
    monkeypatch.setenv("PATH", str(repository))
    refused(cli("import-saved", handoff, *down.flags), "git cannot be run")


def is_locked(queue):
    with open(f"{queue}.lock") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_the_entry_is_on_disk_and_the_lock_held_during_the_transaction(embedded, handoff):
    queue = queue_path(embedded)
    with ThreadPoolExecutor() as pool:
        with atomic.locked(embedded.target.db.with_name("graph.kgl.lock")):
            saving = pool.submit(import_saved, handoff, target=embedded.target)
            while not queued(embedded):
                assert not wait([saving], timeout=0.05).done
            assert not wait([saving], timeout=0.2).done and is_locked(queue)
        assert saving.result().pending == ()
    assert not is_locked(queue)


def test_a_sidecar_saved_again_during_an_import_stays_queued(embedded, handoff, home):
    queue = enqueue(embedded, handoff)

    def run():
        assert is_locked(queue)
        result = graphmodel.import_handoffs(handoff, form="markdown", target=embedded.target)
        save(handoff.parent.parent, 1, decisions=["Saved meanwhile."])
        return result

    acknowledging(resolve(embedded.target), {file: stamp(file) for file in sidecars(handoff)}, run)
    assert queued(embedded) == sidecars(handoff)
    assert len(files_under(home / ".local")) == 2
