import json
import shutil
import subprocess
from collections import Counter

from graphmodel import status, validate_model
from tests.saves import enqueue, files_under, queue_path, save, sidecars
from tests.support import codes, write_handoff


def test_its_counts_are_those_of_the_snapshot(graph, cli, example):
    graph.sync(example)
    if graph.engine == "neo4j":
        graph.by_hand("CREATE (:Decision {id: 'foreign'})-[:HAS_RECORD]->(:Client {id: 'too'})")
    entries = graph.entries()
    labels = Counter(label for entry in entries for label in entry.get("labels", ()))
    types = Counter(entry["edge"] for entry in entries if "edge" in entry)
    collection = {
        "id": (example / ".handoff/graph-project-id").read_text().strip(),
        "folder": str(example / ".handoff"),
        "handoffs": 8,
        "stale_handoffs": 0,
        "gone": False,
        "documents": 0,
        "set": None,
    }
    assert cli("status", "--json", *graph.flags).json == {
        "target": str(graph.target.db or graph.target.uri),
        "namespace": graph.target.namespace,
        "graph": {
            "model": "default",
            "model_version": validate_model().version,
            "handoffs": 8,
            "stale_handoffs": 0,
            "nodes": labels.pop("HandoffMemory"),
            "relationships": types.total(),
            "labels": labels,
            "relationship_types": types,
            "projects": [
                {
                    "project_id": "bakery-orders",
                    "handoffs": 8,
                    "documents": 0,
                    "collections": [collection],
                    "model": "default",
                    "model_version": validate_model().version,
                }
            ],
            "excluded": [],
            "documents": 0,
        },
        "queue": {"file": str(queue_path(graph)), "pending": []},
        "errors": [],
        "warnings": [],
    }


def test_it_names_stale_and_gone_folders_and_writes_nothing(graph, cli, tmp_path, home):
    old, gone, new = (save(tmp_path / name, 1) for name in ("old", "gone", "new"))
    (model := tmp_path / "model.yaml").write_text("extends: default\n")
    graph.sync(old.parent, model=model)
    graph.sync([gone.parent, new.parent], model="memory")
    model.write_text("extends: memory\n")
    graph.sync(new.parent, model=model, dry_run=True)  # which caches the checked model
    shutil.rmtree(gone.parent)
    enqueue(graph, new)
    before = graph.last_commit(), files_under(home), files_under(tmp_path)
    code, out, err = cli("status", *graph.flags)
    assert (code, err) == (0, "")
    assert f"1  {old.parent}  (1 stale)\n" in out
    assert f"1  {gone.parent}  (gone)\n" in out
    assert f"1  {new.parent}\n" in out
    assert f"1 in {queue_path(graph)}\n    {sidecars(new)[0]}\n" in out
    assert (graph.last_commit(), files_under(home), files_under(tmp_path)) == before


def test_stale_follows_the_model_file_and_survives_a_broken_one(embedded, example, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("extends: default\n")
    embedded.sync(example, model=model)
    assert status(target=embedded.target, model="memory").graph.stale_handoffs == 8
    model.write_text("extends: memory\n")
    assert status(target=embedded.target).graph.stale_handoffs == 8
    model.write_text("nodes: [")
    result = status(target=embedded.target)
    assert (result.graph.stale_handoffs, codes(result), result.errors) == (0, ["M001"], ())


def test_a_deleted_rolling_file_with_history_is_not_gone(embedded, tmp_path):
    file = write_handoff(tmp_path, 1, decisions=["Roll."]).rename(tmp_path / "HANDOFF.md")
    for command in ("init -q", "add HANDOFF.md", "commit -qm one"):
        subprocess.run(["git", "-C", tmp_path, *command.split()], check=True)
    embedded.sync(tmp_path, git_history=True)
    file.unlink()
    assert not status(target=embedded.target).graph.projects[0].collections[0].gone


def test_with_the_server_down_it_still_shows_the_queue(down, cli, tmp_path):
    handoffs = [save(tmp_path, number) for number in range(1, 13)]
    enqueue(down, *handoffs)
    code, out, err = cli("status", *down.flags)
    assert code == 3 and "ServiceUnavailable" in err
    assert "12 in " in out and sidecars(handoffs[0])[0] in out and "and 2 more" in out
    result = json.loads(cli("status", "--json", *down.flags).out)
    assert (result["graph"], result["errors"][0]["code"]) == (None, "G003")
    assert result["queue"]["pending"] == sidecars(*handoffs)


def test_with_a_damaged_queue_it_still_shows_the_graph(embedded, cli, example):
    embedded.sync(example)
    enqueue(embedded).write_text("{")
    code, out, err = cli("status", *embedded.flags)
    assert code == 3 and "G020" in err and "bakery-orders" in out


def test_it_points_to_work_that_waits_for_another_graph(cli, tmp_path, home):
    assert cli("import-saved", save(tmp_path, 1)).code == 0  # no password and no graph yet
    assert cli("sync", tmp_path).code == 0
    code, _, err = cli("status")
    assert code == 0 and "1 handoff(s) wait" in err and "pending-imports.json" in err


def test_it_creates_no_graph(cli, tmp_path, home):
    code, _, err = cli("status", "--db", tmp_path / "new/graph.kgl")
    assert code == 3 and "graphmodel sync" in err
    assert not [*tmp_path.iterdir(), *home.iterdir()]
