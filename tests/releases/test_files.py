"""The files that a release wrote still load: sidecars, facts, AI files, settings, the queue."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import kglite
import pytest

import graphmodel
from tests.releases import record
from tests.releases.stored import PLACE, Release, covers, each_release, lost


def altered(folder):
    sums = dict(line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines())
    today = {
        path.relative_to(folder).as_posix(): sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "SHA256SUMS"
    }
    return sorted({name for name, _ in sums.items() ^ today.items()})


def relocate(file, place):
    """Make the absolute paths in a file point into `place`."""
    file.write_bytes(file.read_bytes().replace(bytes(PLACE), bytes(place)))


def request_ids(cli, roots, file, *options):
    assert cli("ai-requests", *roots, "--git-history", "--out", file, *options).code == 0
    return {json.loads(line)["request_id"] for line in file.read_text("utf-8").splitlines()}


def test_nothing_was_edited(release):
    assert altered(release.folder) == []


def test_an_edit_is_noticed(first, tmp_path):
    copy = Path(shutil.copytree(first.folder, tmp_path / "copy"))
    (copy / "model.yaml").write_text("extends: default\n")
    (copy / "queue/name.txt").unlink()
    assert altered(copy) == ["model.yaml", "queue/name.txt"]


def test_a_release_is_never_recorded_twice(first, monkeypatch):
    monkeypatch.setattr(graphmodel, "__version__", str(first))
    with pytest.raises(SystemExit, match="never written again"):
        record.main()


def test_no_file_names_a_folder_of_the_machine_that_wrote_it(release):
    files = [file for file in release.folder.rglob("*") if file.is_file()]
    folders = re.compile(rb"(?<![\w.])/(?:tmp|home|root|work|Users|var)/")
    assert [file for file in files if folders.search(file.read_bytes())] == []


def test_the_embedded_graphs_name_no_other_folder(release):
    for file in release.folder.glob("graphs/*/graph.kgl"):
        rows = kglite.load(str(file)).cypher("MATCH (n) RETURN properties(n) AS p").to_list()
        paths = [v for row in rows for v in row["p"].values() if str(v).startswith("/")]
        assert paths and all(Path(path).is_relative_to(PLACE) for path in paths)


@pytest.mark.parametrize(
    ("release", "form"),
    [(each, form.name) for each in Release.all() for form in sorted(each.folder.glob("files/*"))],
    ids=str,
)
def test_sidecars_and_facts_import_and_take_a_sync(release, form, graph, cli, tmp_path):
    (folder,) = release.copy(f"files/{form}", tmp_path).glob("*/.handoff")
    options = ["--facts"] if form.startswith("facts") else []
    model = "default"
    if form == "sidecars-v3":
        options += ["--model", model := release.folder / "structure.yaml"]
    if form.startswith("facts-"):  # facts belong to one version of a model, which its plan keeps
        options += ["--plan", release.folder / f"plans/memory.{graph.engine}.json"]
        model = "memory"
    else:
        assert cli("validate", folder, *options).code == 0
    assert cli("import", folder, *options, *graph.flags).code == 0
    assert lost(release.json_lines(f"files/{form}/snapshot.jsonl"), graph.entries()) == []

    graph.sync([folder], model=model)
    fresh = graphmodel.Target(db=tmp_path / "fresh.kgl")
    graphmodel.sync([folder], model=model, target=fresh)
    assert graph.snapshot() == graphmodel.snapshot(target=fresh)


@pytest.mark.parametrize("model", ["default", "memory"])
def test_no_ai_answer_is_asked_for_again(release, model, cli, tmp_path):
    roots = release.restore_projects(tmp_path)
    assert request_ids(cli, roots, tmp_path / "open.jsonl", "--model", model) == set()


def test_a_changed_request_is_noticed(first, cli, tmp_path):
    roots = first.restore_projects(tmp_path)
    (model := tmp_path / "model.yaml").write_text(
        "extends: default\nversion: 1\nrules:\n  supersedes:\n    version: 99\n"
    )
    assert request_ids(cli, roots, tmp_path / "open.jsonl", "--model", model)


def test_ai_requests_are_the_same_and_take_the_old_responses(release, cli, tmp_path):
    roots = release.restore_projects(tmp_path)
    caches = {path: json.loads(path.read_text()) for path in tmp_path.rglob("graph-ai-cache.json")}
    assert len(caches) == len(roots)
    for path in caches:
        path.unlink()
    request_ids(cli, roots, file := tmp_path / "requests.jsonl")
    today = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    released = release.json_lines("ai/requests.jsonl")
    assert lost([request | {"reply": None} for request in released], today) == []
    assert cli("ai-apply", *roots, "--responses", release.folder / "ai/responses.jsonl").code == 0
    for path, cache in caches.items():
        assert lost(cache["answers"], json.loads(path.read_text())["answers"]) == []


@each_release("settings")
@pytest.mark.parametrize("command", ["bare", "full-path", "module-and-server"])
@pytest.mark.parametrize("scope", ["project", "user"])
def test_setup_knows_the_settings_that_it_wrote(release, command, scope, home, tmp_path):
    for agent in release.json(f"settings/{command}.json")[scope]:
        files = release.restore_settings(
            command, scope, agent, home if scope == "user" else tmp_path
        )
        graphmodel.setup(agent, folder=tmp_path, user=scope == "user", remove=True)
        assert files and [file for file in files if file.exists()] == []


def test_a_waiting_queue_is_imported(release, graph, cli, tmp_path, monkeypatch):
    release.copy("files/sidecars-v2", tmp_path)
    (folder := release.copy("queue", tmp_path)).chmod(0o700)
    relocate(queue := folder / "pending.json", tmp_path)
    monkeypatch.setenv("HANDOFF_MEMORY_QUEUE_FILE", str(queue))
    assert cli("import-pending", *graph.flags).code == 0
    assert lost(release.json_lines("files/sidecars-v2/snapshot.jsonl"), graph.entries()) == []
    assert cli("status", "--json", *graph.flags).json["queue"]["pending"] == []


def test_a_graph_still_finds_its_queue(release, cli, home):
    status = json.loads(cli("status", "--db", PLACE / "absent.kgl", "--json").out)
    expected = home / ".local/state/handoff-memory" / release.text("queue/name.txt")
    assert status["queue"]["file"] == str(expected)


def test_staged_candidates_are_published(release, in_place, tmp_path):
    recovery, audit = release.copy("recovery", tmp_path / PLACE.name), PLACE / "recovery/audit"
    in_place(["publish", "--manifest", audit / "manifest.json", "--candidates", audit / "staged"])
    published = release.folder / "files/recovered/garden/.handoff"
    for file in published.iterdir():
        assert (recovery / "garden/.handoff" / file.name).read_bytes() == file.read_bytes()


def test_a_manifest_inventory_and_classification_recover_the_same(release, cli, tmp_path):
    recovery = release.copy("recovery", tmp_path)
    relocate(recovery / "audit/manifest.json", tmp_path)
    audit, labels = recovery / "audit", recovery / "classification.json"
    options = "--manifest", audit / "manifest.json", "--classification", labels
    assert cli("recover", *options, "--out", audit / "again").code == 0
    sidecars = sorted((audit / "staged").rglob("*.graph.json"))
    assert sidecars
    for file in sidecars:
        today = audit / "again" / file.relative_to(audit / "staged")
        assert covers(json.loads(today.read_bytes()), json.loads(file.read_bytes()))
