import json
import shutil
import subprocess
import sys

import jsonschema
import pytest

from graphmodel import GraphModelError, export, extract, validate
from graphmodel.files.bundled import SCHEMAS
from tests.support import ROOT, codes, write_handoff

STRANGER = "aaaaaaaa-2222-4333-8444-555555555555"


def refusal(paths, **options):
    with pytest.raises(GraphModelError) as caught:
        validate(paths, **options)
    assert caught.value.exit_code == 1
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("schema", sorted(SCHEMAS.glob("*-v*.schema.json")), ids=lambda s: s.name)
def test_each_published_schema_is_a_schema(schema):
    jsonschema.Draft202012Validator.check_schema(json.loads(schema.read_text()))


def test_the_output_ends_with_a_digest_of_the_content_alone(exported, tmp_path, cli):
    valid = validate(exported)
    assert (valid.files, valid.projects, valid.handoffs, valid.records) == (3, 1, 3, 4)
    assert cli("validate", exported).out.endswith(f"{valid.digest}\n")
    copy = shutil.copytree(exported, tmp_path / "copy")
    again = validate([*sorted(copy.glob("*.json"), reverse=True), exported])
    assert (again.files, again.handoffs, again.digest) == (6, 3, valid.digest)
    write_handoff(exported, 1, decisions=["Use Postgres."])
    export(exported)
    assert validate(exported).digest != valid.digest


@pytest.mark.parametrize("form", ["graph", "facts"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_way_a_file_was_saved_does_not_matter(folder, form, encoding):
    write_handoff(folder, 4, decisions=["Perché 決定 🎯"])
    export(folder)
    extract(folder)
    digest = validate(folder, facts=form == "facts").digest
    for file in folder.glob(f"*.{form}.json"):
        file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert validate(folder, facts=form == "facts").digest == digest


def test_a_folder_gives_only_its_direct_series(exported, tmp_path):
    (exported / "old").mkdir()
    for name in ("old/HANDOFF-009.graph.json", "notes.graph.json", "HANDOFF-001.facts.json"):
        (exported / name).write_text("not JSON")
    valid = validate(exported)
    assert (valid.files, codes(valid)) == (3, ["H004"])
    empty = refusal(exported.parent)
    assert (empty.code.id, str(exported) in empty.hint) == ("H004", True)
    assert refusal(tmp_path / "nowhere").code.id == "H001"
    assert "export" in refusal(exported / "HANDOFF-001.md").hint


def test_validate_needs_no_driver(exported):
    script = (
        "import sys; sys.modules['neo4j'] = sys.modules['kglite'] = None;"
        "from graphmodel.cli import main; sys.exit(main(['validate', sys.argv[1]]))"
    )
    assert subprocess.run([sys.executable, "-c", script, exported], cwd=ROOT).returncode == 0


@pytest.mark.parametrize(
    ("path", "value", "code", "said"),
    [
        ("schema_version", 4, "H023", "version 4"),
        ("schema_version", "2", "H020", "schema_version"),
        ("schema_version", True, "H020", "schema_version"),
        ("schema_version", 1, "H020", "no key"),
        ("records", ..., "H020", "`records` is missing"),
        ("recrods", [], "H020", "no key `recrods`"),
        ("project.id", "shop", "H020", "not a UUID"),
        ("project.id", STRANGER, "H021", "handoff's id"),
        ("project.project_id", "", "H020", "shorter"),
        ("session.id", STRANGER, "H021", "session's id"),
        ("handoff.id", STRANGER, "H021", "handoff's id"),
        ("handoff.filename", "HANDOFF-009.md", "H021", "file name"),
        ("handoff.source_file", "HANDOFF-009.md", "H021", "HANDOFF-009.graph.json"),
        ("handoff.source_file", "../HANDOFF-002.md", "H020", "inside the handoff folder"),
        ("handoff.source_file", "/HANDOFF-002.md", "H020", "inside the handoff folder"),
        ("handoff.source_directory", "/shop", "H020", "relative"),
        ("metadata.date", "yesterday", "H020", "ISO 8601"),
        ("metadata.client", 7, "H020", "string"),
        ("metadata.work_context", ["a", None], "H020", "string"),
        ("metadata.project_id", "another", "H021", "two projects"),
        ("metadata.size", 2**64, "H020", "64 bits"),
        ("records.0.text", "\ud800", "H020", "surrogate"),
        ("records.0.id", "11111111-2222-4333-8444-555555555555", "H021", "is used"),
        ("records", lambda records: records * 2, "H021", "twice here"),
        ("records.0.provenance.source_file", "HANDOFF-001.md", "H021", "cites HANDOFF-001.md"),
        ("records.0.provenance.source_line_end", 1, "H021", "ends before"),
        ("records.0.provenance.source_line_start", 1e300, "H020", "maximum"),
    ],
)
def test_a_bad_sidecar_is_named_with_its_cause(exported, edit, path, value, code, said):
    edit(file := exported / "HANDOFF-002.graph.json", path, value)
    fault = refusal(exported)
    assert (fault.code.id, fault.span.file) == (code, str(file))
    assert said in fault.message and fault.hint


@pytest.mark.parametrize(
    "text",
    ["", "[]", "null", '{"schema_version": 1,', '{"schema_version": 1, "schema_version": 1}'],
)
def test_every_bad_file_is_reported_in_one_run(exported, cli, text):
    for number in (1, 3):
        (exported / f"HANDOFF-00{number}.graph.json").write_text(text)
    outcome = cli("validate", exported, "--json")
    assert outcome.code == 1
    assert [fault["code"] for fault in json.loads(outcome.out)["diagnostics"]] == ["H020", "H020"]


def test_files_may_not_contradict_each_other(exported, tmp_path, edit):
    copy = shutil.copytree(exported, tmp_path / "copy")
    edit(copy / "HANDOFF-001.graph.json", "records.0.text", "Use Postgres.")
    assert "two different definitions" in refusal([exported, copy]).message
    extract(exported)
    assert "both forms" in refusal([exported, exported / "HANDOFF-001.facts.json"]).message
    taken = json.loads((copy / "HANDOFF-001.graph.json").read_text())["records"][0]["id"]
    edit(copy / "HANDOFF-002.graph.json", "records.0.id", taken)
    assert "HANDOFF-001.graph.json" in refusal(copy).message
    (exported / "HANDOFF-003.graph.json").rename(exported / "HANDOFF-004.graph.json")
    assert "must be HANDOFF-003.graph.json" in refusal(exported).message


def test_a_record_may_not_take_the_id_of_a_keyed_node(exported, edit):
    extract(exported)
    nodes = json.loads((exported / "HANDOFF-002.facts.json").read_text())["nodes"]
    edit(exported / "HANDOFF-001.graph.json", "records.0.id", nodes[-1]["id"])
    assert (nodes[-1]["type"], refusal(exported).code.id) == ("client", "H021")


def test_a_field_that_the_model_declares_must_have_its_type(exported, edit, tmp_path):
    edit(exported / "HANDOFF-002.graph.json", "metadata.branch", 7)
    assert validate(exported).handoffs == 3
    assert refusal(exported, model="memory").span.key_path == "metadata.branch"


@pytest.mark.parametrize(
    ("path", "value", "code", "said"),
    [
        ("schema_version", 3, "H023", "version 3"),
        ("model_version", "0" * 16, "H022", "another model version"),
        ("handoff.id", STRANGER, "H021", "handoff's id"),
        ("nodes.2.type", "client", "H020", "no rule `failures` that makes `client`"),
        ("nodes.2.type", "X) DETACH DELETE n", "H020", "not a name"),
        ("nodes.2.props._ledger", "[]", "H020", "no property `_ledger`"),
        ("nodes.2.props.namespace", "other", "H020", "no property `namespace`"),
        ("nodes.2.props.source_line_end", "9", "H020", "of type int"),
        ("nodes.2.props.text", ..., "H020", "`text` is missing"),
        ("nodes.2.props.text", "Edited.", "H020", "text_sha256"),
        ("nodes.0.props.work_context", [1], "H020", "string"),
        ("nodes.4.props.name", "Other", "H020", "the key of this client"),
        ("nodes.3.id", STRANGER, "H020", "not a node of this file"),
        ("nodes", lambda nodes: nodes + nodes[2:3], "H020", "appears twice"),
        ("records", [], "H020", "not listed"),
        ("edges", lambda edges: edges * 2, "H020", "appears twice"),
        ("edges.2", ..., "H020", "no edge leads to the failure"),
        ("edges.2.to", STRANGER, "H020", "not a node of this file"),
        ("edges.2", lambda e: e | {"to": e["from"]}, "H020", "cannot lead to a handoff"),
        ("edges.2.props.derived_by_rule", "supersedes", "H020", "no property"),
        ("references.0.type", "HAS_RECORD", "H020", "no rule"),
        ("references.0.candidates", ["HANDOFF-003.md"], "H024", "cycle"),
    ],
)
def test_facts_hold_only_what_the_model_can_make(folder, edit, path, value, code, said):
    extract(folder)
    edit(folder / "HANDOFF-002.facts.json", path, value)
    fault = refusal(folder, facts=True)
    assert (fault.code.id, said in fault.message) == (code, True), fault


def test_facts_without_their_frame_are_refused(folder, edit):
    extract(folder)
    for key in ("nodes", "edges"):
        edit(folder / "HANDOFF-002.facts.json", key, [])
    assert "project, session and handoff" in refusal(folder, facts=True).message


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("derived.0.props.confidence", 1.5, "between 0.5 and 1"),
        ("derived.0.props.confidence", 0.1, "between 0.5 and 1"),
        ("derived.0.props.derived_by_model", ..., "is missing"),
        ("derived.0.props.derived_by_version", 9, "provenance"),
        ("derived.0.from", STRANGER, "not a node of this file"),
        ("derived.0", lambda edge: edge | {"to": edge["from"]}, "no record of this project"),
        ("derived.0.to", "3b9d6c52-7e41-4f0a-9c63-5a2e8d1f7b04", "no record of this project"),
    ],
)
def test_derived_edges_must_fit_their_rule(example, edit, path, value, said):
    extract(example)
    files = sorted(example.glob(".handoff/*.facts.json"))
    edit(next(file for file in files if json.loads(file.read_text())["derived"]), path, value)
    assert said in refusal(example / ".handoff", facts=True).message
