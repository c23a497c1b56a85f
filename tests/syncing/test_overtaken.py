"""Files are read before the lock is taken, so another writer can commit in between."""

import graphmodel
from graphmodel.syncing import chain
from tests.support import write_handoff


def overtake(monkeypatch, other_writer):
    """Run `other_writer` once, right after the next sync has parsed its files."""
    read = chain.read_listed

    def then(*args):
        monkeypatch.setattr(chain, "read_listed", read)
        supplied = read(*args)
        other_writer()
        return supplied

    monkeypatch.setattr(chain, "read_listed", then)


def test_an_older_reading_never_overwrites_a_newer_one(graph, folder, monkeypatch):
    write_handoff(folder, 1, decisions=["Older."])

    def edit_and_sync():
        write_handoff(folder, 1, decisions=["Newer."])
        graph.sync(folder)

    overtake(monkeypatch, edit_and_sync)
    assert graph.sync(folder).handoffs.unchanged == 1
    assert graph.values("Decision", "text") == ["Newer."]


def test_a_model_that_was_chosen_meanwhile_is_followed(graph, tmp_path, monkeypatch):
    ours = write_handoff(tmp_path / "a", 1, decisions=["Edit `src/a.py`."]).parent
    other = write_handoff(tmp_path / "b", 1, decisions=["Edit `src/b.py`."]).parent
    overtake(monkeypatch, lambda: graph.sync(other, model="memory"))
    assert graph.sync(ours).model == "memory"
    assert graph.values("File", "path") == ["src/a.py", "src/b.py"]
    assert graphmodel.status(target=graph.target).graph.stale_handoffs == 0


def test_another_projects_write_costs_no_second_reading(graph, tmp_path, monkeypatch):
    ours = write_handoff(tmp_path / "a", 1, decisions=["As read."])
    other = write_handoff(tmp_path / "b", 1, decisions=["Theirs."])

    def sync_other():
        graph.sync(other.parent)
        write_handoff(ours.parent, 1, decisions=["Only a second reading finds this."])

    overtake(monkeypatch, sync_other)
    graph.sync(ours.parent)
    assert graph.values("Decision", "text") == ["As read.", "Theirs."]
