import json
import os
import shutil
import subprocess
from hashlib import sha256

import pytest

from graphmodel import GraphModelError, collect, export, extract, validate
from tests.support import COMMAND, ROOT, codes, write_handoff

UUID = "aaaaaaaa-2222-4333-8444-555555555555"


def load(folder, number, form="graph"):
    return json.loads((folder / f"HANDOFF-{number:03}.{form}.json").read_text("utf-8"))


def test_a_v1_sidecar_and_its_ids_are_fixed(exported):
    sidecar = load(exported, 1)
    assert sorted(sidecar) == [
        *("handoff", "project", "records", "schema_version", "session", "vocabulary")
    ]
    assert sidecar["project"] == {"id": "11111111-2222-4333-8444-555555555555"}
    assert sidecar["handoff"]["id"] == "a799e353-c96d-5f54-a9be-2f0e1c392070"
    assert sidecar["records"][0] == {
        "id": "a1b0634b-5af3-57e0-84c8-711ad207b896",
        "type": "decision",
        "text": "Use SQLite.",
        "provenance": {
            "source_file": "HANDOFF-001.md",
            "source_section": "Decisions",
            "source_line_start": 5,
            "source_line_end": 5,
        },
    }


def test_frontmatter_a_meta_file_or_headers_make_it_v2(folder):
    assert [file.schema_version for file in export(folder).files] == [1, 2, 2]
    assert export(folder, headers=True).files[0].schema_version == 2
    (folder / "HANDOFF-001.meta.yaml").write_text("track: old\n")
    (folder / "HANDOFF-002.meta.yaml").write_text("client: Other\ntrack: filled\n")
    export(folder)
    assert load(folder, 1)["handoff"]["metadata_origin"] == "meta_yaml"
    metadata = load(folder, 2)["metadata"]
    assert [metadata[name] for name in ("client", "track", "date")] == [
        *("Lizia's Cake", "filled", None)
    ]


def test_header_lines_are_read_only_on_request(folder):
    (folder / "HANDOFF-004.md").write_text(
        "---\ntrack: a\n---\n# H\n\n> Data: 2026-01-02\n\n## Decisions\n\n- One.\n"
    )
    export(folder)
    assert load(folder, 4)["metadata"]["date"] is None
    export(folder, headers=True)
    assert load(folder, 4)["metadata"]["date"] == "2026-01-02"


def test_export_writes_only_its_own_sidecar_and_only_when_it_changes(folder, tree, cli):
    before = tree(folder)
    assert "wrote " in cli("export", folder / "HANDOFF-002.md").out
    after, sidecar = tree(folder), folder / "HANDOFF-002.graph.json"
    assert after == before | {sidecar: sidecar.read_bytes()}
    inode = sidecar.stat().st_ino
    assert not cli("export", folder / "HANDOFF-002.md", "--json").json["files"][0]["changed"]
    assert (tree(folder), sidecar.stat().st_ino) == (after, inode)


def test_an_edit_renames_no_other_record(exported):
    before = [record["id"] for record in load(exported, 1)["records"]]
    write_handoff(exported, 1, decisions=["New.", "Use SQLite.", "Keep `src/db.py` small."])
    export(exported)
    assert [record["id"] for record in load(exported, 1)["records"]][1:] == before


def test_a_lost_identity_is_replaced_with_a_warning_that_names_it(exported):
    old = load(exported, 1)
    (exported / "graph-project-id").unlink()
    result = export(exported)
    assert result.created_identities == (str(exported / "graph-project-id"),)
    assert old["project"]["id"] in result.warnings[0].message
    new = load(exported, 1)
    assert new["project"]["id"] == (exported / "graph-project-id").read_text().strip()
    assert new["handoff"]["id"] != old["handoff"]["id"]


@pytest.mark.parametrize("verb", [export, extract])
def test_an_envelope_serves_as_the_identity(folder, verb):
    (folder / "graph-project-id").unlink()
    (folder / "HANDOFF-001.meta.yaml").write_text(f"identity:\n  project_uuid: {UUID}\n")
    (written,) = verb(folder / "HANDOFF-003.md").files
    assert not (folder / "graph-project-id").exists()
    with open(written.file) as file:
        assert json.load(file)["project"]["id"] == UUID


def test_concurrent_exporters_agree_on_one_identity(folder):
    (folder / "graph-project-id").unlink()
    runs = [subprocess.Popen([*COMMAND, "export", md], cwd=ROOT) for md in folder.glob("*.md")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert validate(folder).projects == 1


@pytest.mark.parametrize(
    ("repository", "place", "expected"),
    [(True, ".handoff", ".handoff"), (True, "sub/.handoff", "sub/.handoff"), (True, ".", "."),
     (False, "sub/notes", "notes")],
)  # fmt: skip
def test_source_directory_is_never_absolute(tmp_path, repository, place, expected):
    if repository:
        (tmp_path / ".git").mkdir()
    export(write_handoff(tmp_path / place, 1, decisions=["One."], track="t"))
    assert load(tmp_path / place, 1)["handoff"]["source_directory"] == expected
    assert str(tmp_path) not in (tmp_path / place / "HANDOFF-001.graph.json").read_text()


def test_a_sidecar_is_no_more_readable_than_its_handoff(folder):
    (folder / "HANDOFF-001.md").chmod(0o600)
    export(folder)
    assert (folder / "HANDOFF-001.graph.json").stat().st_mode & 0o777 == 0o600


def test_a_link_in_the_sidecars_place_is_not_written_through(folder):
    source = (folder / "HANDOFF-001.md").read_bytes()
    (folder / "HANDOFF-001.graph.json").symlink_to("HANDOFF-001.md")
    export(folder)
    assert (folder / "HANDOFF-001.md").read_bytes() == source
    assert validate(folder).handoffs == 3


def test_two_handoffs_may_not_share_a_sidecar(folder):
    other = shutil.copy(folder / "HANDOFF-001.md", folder / "HANDOFF-001.markdown")
    with pytest.raises(GraphModelError) as caught:
        export([folder, other])
    assert codes(caught) == ["H021"]
    assert not list(folder.glob("*.json")) + list(folder.glob(".tmp*"))


@pytest.mark.parametrize("verb", ["export", "extract", "collect", "inventory"])
@pytest.mark.parametrize(
    ("path", "code"),
    [("nowhere", "H001"), ("..", "H004"), (".handoff/graph-project-id", "H004")],
)
def test_a_wrong_path_is_named(folder, cli, verb, path, code):
    out = ["--out", folder.parent / "out"] * (verb == "inventory")
    outcome = cli(verb, folder.parent / path, *out)
    assert (outcome.code, code in outcome.err, path in outcome.err) == (1, True, True)


def test_collect_lists_the_series_of_each_root_once_and_writes_nothing(folder, tmp_path, cli, tree):
    other = write_handoff(tmp_path / "other" / ".handoff", 7, decisions=["One."])
    write_handoff(folder / "archive", 9, decisions=["Old."])
    write_handoff(folder.parent / "docs" / "handoffs", 9, decisions=["Elsewhere."])
    (folder / "notes.md").write_text("## Decisions\n\n- Not of the series.\n")
    before = tree(tmp_path)
    lines = cli("collect", folder.parent, folder, other.parent).out.splitlines()
    files = [*sorted(folder.glob("HANDOFF-*.md")), other]
    assert lines == [f"{sha256(file.read_bytes()).hexdigest()}  {file}" for file in files]
    assert collect(other).handoffs[0].project_uuid is None
    assert tree(tmp_path) == before


def test_facts_point_into_the_markdown_and_nothing_else_changes(exported, tree, cli):
    before = tree(exported)
    version = cli("extract", exported.parent, "--json").json["model_version"]
    assert before.items() <= tree(exported).items()
    facts = load(exported, 1, "facts")
    assert (
        facts["model_version"] == version == cli("validate-model", "--json").json["model_version"]
    )
    lines = (exported / "HANDOFF-001.md").read_text().split("\n")
    assert len(facts["records"]) == 2
    for record in facts["records"]:
        (line,) = lines[record["source_line_start"] - 1 : record["source_line_end"]]
        assert record["text_sha256"] == sha256(line.removeprefix("- ").encode()).hexdigest()


def test_extract_creates_an_identity_only_when_told_to(folder, cli, tree):
    (folder / "graph-project-id").unlink()
    before = tree(folder)
    outcome = cli("extract", folder)
    assert (outcome.code, "--create-identity" in outcome.err, tree(folder)) == (1, True, before)
    assert cli("extract", folder, "--create-identity").code == 0
    identity = (folder / "graph-project-id").read_text().strip()
    assert load(folder, 3, "facts")["project"]["id"] == identity


@pytest.mark.parametrize(
    ("text", "code"),
    [("---\ndate: [1, 2]\n---\n", "H006"), ("---\ncontinues: HANDOFF-002.md\n---\n", "H024")],
)
def test_one_bad_handoff_in_any_root_stops_all_of_extract(folder, tmp_path, tree, text, code):
    (folder / "graph-project-id").unlink()
    other = tmp_path / "other" / ".handoff"
    write_handoff(other, 2, decisions=["One."], continues="HANDOFF-001.md")
    (other / "HANDOFF-001.md").write_text(text)
    before = tree(tmp_path)
    with pytest.raises(GraphModelError) as caught:
        extract([folder, other], create_identity=True)
    assert (codes(caught), tree(tmp_path)) == ([code], before)


def test_one_place_that_cannot_be_written_stops_all_of_extract(folder, cli, tree):
    (folder / "HANDOFF-003.facts.json").mkdir()
    before = tree(folder)
    outcome = cli("extract", folder)
    assert (outcome.code, "HANDOFF-003.facts.json" in outcome.err) == (3, True)
    assert tree(folder) == before


def test_facts_of_one_named_handoff_have_the_same_derived_edges(example):
    folder = example / ".handoff"
    extract(example)
    whole = {file: file.read_bytes() for file in folder.glob("*.facts.json")}
    file = next(file for file in whole if json.loads(whole[file])["derived"])
    for each in whole:
        os.unlink(each)
    extract(str(file).replace(".facts.json", ".md"))
    assert {each: each.read_bytes() for each in folder.glob("*.facts.json")} == {file: whole[file]}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("schema_version: 2\n", "H023"),
        ("schema_version: 2\nidentity:\n  project_uuid: of another form\n", "H023"),
        ("schema_version: 0\n", "H006"),
        ("schema_version: [1]\n", "H006"),
    ],
)
def test_a_meta_yaml_of_an_unknown_version_is_refused(folder, embedded, cli, tree, text, code):
    (meta := folder / "HANDOFF-001.meta.yaml").write_text(text)
    before = tree(folder)
    for verb in (["export"], ["extract", "--create-identity"], ["sync", *embedded.flags]):
        outcome = cli(*verb, folder)
        assert outcome.code == 1 and f"error[{code}]" in outcome.err and f"{meta}:1" in outcome.err
    assert tree(folder) == before


@pytest.mark.parametrize("form", ["graph", "facts"])
def test_a_lost_identity_is_noticed_when_only_a_new_handoff_is_named(folder, form):
    export(folder) if form == "graph" else extract(folder, create_identity=True)
    (folder / "graph-project-id").unlink()
    write_handoff(folder, 9, decisions=["New"])
    (lost,) = export(folder / "HANDOFF-009.md").warnings
    assert lost.code.id == "H008" and load(folder, 1, form)["project"]["id"] in lost.message


def test_two_identities_in_one_folder_are_reported(exported, embedded, cli):
    assert validate(exported).warnings == ()
    (exported / "graph-project-id").unlink()
    write_handoff(exported, 9, decisions=["New"])
    export(exported / "HANDOFF-009.md")
    for verb in (["validate"], ["import", *embedded.flags]):
        code, _, err = cli(*verb, exported)
        assert code == 0 and "warning[H008]" in err and "HANDOFF-009.graph.json" in err


def test_collect_takes_the_model_flag_of_extract(folder, cli):
    assert cli("collect", folder, "--model", "memory") == cli("collect", folder)


def test_a_deleted_current_folder_does_not_fail_an_export(folder, cli, tmp_path, monkeypatch):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    here.rmdir()
    assert [cli(verb, folder).code for verb in ("collect", "export", "extract")] == [0] * 3
