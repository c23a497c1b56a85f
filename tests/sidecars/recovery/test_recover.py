import json
import shutil
import subprocess
from hashlib import sha256

import pytest
import yaml

from graphmodel import GraphModelError, inventory, recover
from tests.support import codes, write_handoff

UUID = "aaaaaaaa-2222-4333-8444-555555555555"


def load(file):
    return json.loads(file.read_text("utf-8"))


def meta(audit, number):
    (file,) = audit.glob(f"candidates/*/HANDOFF-{number:03}.meta.yaml")
    return yaml.safe_load(file.read_text("utf-8"))


def classify(audit, *entries, **more):
    handoffs = [{"collection": "shop/.handoff"} | entry for entry in entries]
    file = audit / "classification.json"
    file.write_text(json.dumps({"schema_version": 1, "handoffs": handoffs} | more))
    return file


def test_inventory_freezes_hashes_and_a_deterministic_identity(old, audit, cli, tree):
    sources = tree(old)
    assert cli("inventory", old.parent, "--json").json["handoffs"] == 3
    assert load(audit / "inventory.json")["handoffs"] == [
        {"collection": "shop/.handoff", "path": str(path), "sha256": sha256(data).hexdigest()}
        for path, data in sorted(sources.items())
    ]
    (mapped,) = load(audit / "manifest.json")["collections"]
    assert (mapped["folder"], mapped["project_id"]) == (str(old), "shop")
    first = tree(audit)
    shutil.rmtree(audit)
    inventory(old)
    assert (tree(audit), tree(old)) == (first, sources)
    assert [p.stat().st_mode & 0o777 for p in (audit, audit / "manifest.json")] == [0o700, 0o600]


def test_an_identity_is_reused_and_a_copy_gets_its_own(old, audit, tmp_path):
    copy = shutil.copytree(old, tmp_path / "z" / "shop" / ".handoff")
    (old / "graph-project-id").write_text(UUID)
    first, second = inventory([copy, old]).collections
    assert (first.project_uuid, second.collection) == (UUID, "shop/.handoff-2")
    assert second.project_uuid != UUID
    (copy / "graph-project-id").write_text(UUID)
    with pytest.raises(GraphModelError) as caught:
        inventory([copy, old])
    assert codes(caught) == ["H008"]


def test_the_manifests_project_id_wins_and_survives_a_new_inventory(old, audit):
    inventory(old)
    manifest = audit / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"shop"', '"bakery"'), "utf-16")
    inventory(old)
    recover()
    assert meta(audit, 1)["project_id"] == "bakery"


def test_a_folder_that_is_not_named_keeps_its_entry_and_is_not_recovered(old, audit, tmp_path):
    other, manifest = tmp_path / "other" / ".handoff", audit / "manifest.json"
    write_handoff(other, 1, decisions=["Stay"])
    inventory([old, other])
    manifest.write_text(manifest.read_text().replace('"other"', '"mill"'))
    assert not inventory(old).warnings and not recover().warnings
    assert not list(audit.rglob("other/**/*.meta.yaml"))
    assert [mapped.project_id for mapped in inventory(other).collections] == ["mill"]


def test_recovered_metadata_states_its_version(old, audit):
    inventory(old)
    recover()
    assert meta(audit, 1)["schema_version"] == 1


def test_a_deleted_current_folder_has_no_usual_place(old, cli, tmp_path, monkeypatch):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    here.rmdir()
    code, _, err = cli("inventory", old)
    assert code == 1 and "current folder" in err and "--out" in err
    assert cli("inventory", old, "--out", tmp_path / "out").code == 0


def test_a_rolling_file_is_not_recovered(old, audit):
    with pytest.raises(GraphModelError, match="export --headers"):
        inventory(shutil.copy(old / "HANDOFF-001.md", old.parent / "HANDOFF.md"))


def test_recover_stages_candidates_and_a_report(old, audit, cli, tree):
    sources = tree(old)
    uuid = inventory(old).collections[0].project_uuid
    labels = {"work_context": ["sales"], "track": "labelled"}
    entries = (labels | {"path": f"HANDOFF-00{number}.md"} for number in (1, 2))
    outcome = cli(
        *("recover", "--manifest", audit / "manifest.json"),
        *("--inventory", audit / "inventory.json", "--out", audit / "candidates"),
        *("--classification", classify(audit, *entries, classified_by="a model")),
    )
    assert (outcome.code, tree(old)) == (0, sources)
    names = "date", "continues", "work_context", "track"
    assert [[meta(audit, number)[name] for name in names] for number in (1, 2, 3)] == [
        ["2025-03-01", None, ["sales"], "labelled"],
        ["2025-03-02T14:30", "HANDOFF-001.md", ["sales"], "ovens"],
        [None, "HANDOFF-001.md", None, None],
    ]
    assert all(meta(audit, number)["identity"] == {"project_uuid": uuid} for number in (1, 2, 3))
    report = load(audit / "candidates" / "recovery-report.json")
    assert [report["null_counts"][name] for name in (*names, "client")] == [1, 1, 1, 1, 3]
    assert len(report["diagnostics"]) == sum(report["null_counts"].values())
    assert [(edge["path"], edge["continues"]) for edge in report["continuations"]] == [
        ("HANDOFF-002.md", "HANDOFF-001.md"),
        ("HANDOFF-003.md", "HANDOFF-001.md"),
    ]
    assert (report["classified_by"], report["drift"], report["held"]) == ("a model", [], [])


def test_a_rerun_gives_the_same_bytes_anywhere_and_after_publishing(
    old, audit, cli, tree, tmp_path
):
    inventory(old)
    recover()
    first = tree(audit / "candidates")
    assert cli("publish").code == 0
    recover(out=tmp_path / "outside")
    assert (len(first), tree(tmp_path / "outside")) == (7, first)


def test_a_classification_may_stand_in_a_code_fence(old, audit):
    inventory(old)
    file = classify(audit, {"path": "HANDOFF-001.md", "track": "labelled"})
    file.write_text(f"```json\n{file.read_text()}\n```\n")
    recover(classification=file)
    assert meta(audit, 1)["track"] == "labelled"


def test_frontmatter_is_never_overridden(tmp_path, audit):
    folder = tmp_path / "shop" / ".handoff"
    write_handoff(folder, 1, decisions=["One."], project_id="shop", track="own")
    write_handoff(folder, 2, decisions=["Two."], project_id="shop", track="own")
    (folder / "graph-project-id").write_text(UUID)
    inventory(folder)
    entry = {"path": "HANDOFF-002.md", "track": "labelled", "work_context": ["sales"]}
    recover(classification=classify(audit, entry))
    assert not list(audit.glob("candidates/*/HANDOFF-001.meta.yaml"))
    metadata = load(audit / "candidates" / UUID / "HANDOFF-002.graph.json")["metadata"]
    assert (metadata["track"], metadata["work_context"]) == ("own", ["sales"])


def test_drift_is_reported_and_has_no_candidate(old, audit):
    inventory(old)
    recover()
    (old / "HANDOFF-002.md").write_text("# Edited\n")
    (old / "HANDOFF-003.md").rename(old / "HANDOFF-004.md")
    result = recover()
    assert [(each.path, each.change) for each in result.drift] == [
        ("HANDOFF-002.md", "changed"),
        ("HANDOFF-003.md", "missing"),
        ("HANDOFF-004.md", "added"),
    ]
    assert len(load(audit / "candidates" / "recovery-report.json")["drift"]) == 3
    assert {file.name[:11] for file in audit.glob("candidates/*/*")} == {"HANDOFF-001"}


def test_a_reference_to_a_missing_handoff_stops_the_run(old, audit, cli):
    (old / "HANDOFF-001.md").unlink()
    inventory(old)
    outcome = cli("recover")
    assert (outcome.code, outcome.err.count("H010")) == (1, 2)
    assert "HANDOFF-002.md:3" in outcome.err and not (audit / "candidates").exists()
    result = cli("recover", "--allow-missing-predecessors", "--json").json
    assert (result["null_counts"]["continues"], meta(audit, 2)["continues"]) == (2, None)


def test_a_cycle_stops_the_run(old, audit, cli):
    (old / "HANDOFF-001.md").write_text("# One\n\nContinua da: HANDOFF-002.md\n")
    inventory(old)
    outcome = cli("recover")
    assert (outcome.code, "H024" in outcome.err) == (1, True)


@pytest.mark.parametrize("verb", ["inventory", "recover"])
def test_a_place_that_git_could_commit_is_refused(old, audit, cli, tmp_path, monkeypatch, verb):
    inventory(old)
    arguments = [old] if verb == "inventory" else ["--manifest", audit / "manifest.json"]
    repository = audit.parents[3]
    (tmp_path / "link").symlink_to(repository)
    for out in ("public/recovery", tmp_path / "link" / "public"):
        outcome = cli(verb, *arguments, "--out", out)
        assert (outcome.code, "H031" in outcome.err) == (1, True)
    assert not (repository / "public").exists()
    monkeypatch.chdir(tmp_path)
    outcome = cli(verb, *arguments)
    assert (outcome.code, "--out" in outcome.err) == (1, True)


def test_a_tracked_file_in_an_ignored_folder_is_refused(old, audit, cli):
    inventory(old)
    recover()
    subprocess.run(["git", "add", "-f", next(audit.glob("candidates/*/*.yaml"))], check=True)
    assert "H031" in cli("recover").err


@pytest.mark.parametrize(
    ("name", "before", "after", "code"),
    [
        ("manifest", '"schema_version": 1', '"schema_version": 2', "H023"),
        ("manifest", '"project_uuid": "', '"project_uuid": "x', "H030"),
        ("manifest", '"folder": "/', '"folder": "/nowhere/', "H001"),
        ("inventory", '"schema_version": 1', '"schema_version": 2', "H023"),
        ("inventory", "HANDOFF-001.md", "../HANDOFF-001.md", "H030"),
        ("inventory", "HANDOFF-001.md", "HANDOFF-002.md", "H030"),
        ("inventory", "shop/.handoff", "other", "H030"),
        ("classification", '"schema_version": 1', '"schema_version": 2', "H023"),
        ("classification", "HANDOFF-001.md", "HANDOFF-009.md", "H030"),
        ("classification", '"track"', '"date"', "H030"),
        ("classification", '"track": "a"', '"work_context": "a"', "H030"),
        ("classification", '"track": "a"', f'"sha256": "{"0" * 64}"', "H030"),
    ],
)
def test_a_bad_input_stages_nothing(old, audit, name, before, after, code):
    inventory(old)
    classification = classify(audit, {"path": "HANDOFF-001.md", "track": "a"})
    file = audit / f"{name}.json"
    file.write_text(file.read_text().replace(before, after))
    with pytest.raises(GraphModelError) as caught:
        recover(classification=classification)
    assert (set(codes(caught)), (audit / "candidates").exists()) == ({code}, False)
