import json
import os
import shutil
from pathlib import Path

import pytest

import graphmodel
from graphmodel import GraphModelError, export, extract
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.sources.discovery import discover
from tests import editing
from tests.support import codes, write_handoff

FORMS = {"sidecars": (export, ".graph.json"), "facts": (extract, ".facts.json")}
both_forms = pytest.mark.parametrize("form", FORMS)

MENTIONS = """
extends: default
metadata:
  hours: {type: float}
nodes:
  file: {labels: [File], identity: key, key: [path]}
  effort: {labels: [Effort], identity: key, key: [hours]}
relationships:
  MENTIONS: {from: [decision, durable_fact, next_action, failure], to: [file]}
  TOOK: {from: [handoff], to: [effort]}
rules:
  file_mentions:
    kind: pattern
    sources: [decision, durable_fact, next_action, failure]
    regex: '`([A-Za-z0-9_.-]+(?:/[A-Za-z0-9_.-]+)+)`'
    group: 1
    node: file
    props: {path: value}
    edge: MENTIONS
  effort: {kind: metadata, field: hours, node: effort, props: {hours: value}, edge: TOOK}
"""


def run(verb, paths, graph, **options):
    function = graphmodel.import_handoffs if verb == "import" else getattr(graphmodel, verb)
    return function(paths, target=graph.target, **options)


def filenames(graph):
    return graph.values("HandoffDocument", "filename")


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.yaml").write_text(MENTIONS)
    return tmp_path / "model.yaml"


def test_every_form_gives_the_same_graph(example, graph, model):
    folder = example / ".handoff"
    (folder / "graph-ai-cache.json").unlink()
    (folder / "HANDOFF-009.md").write_text(
        "# Nine\n\n> Data: 2026-04-01 | Continua da: HANDOFF-008.md | Hours: 2\n\n## Decisions\n\n"
        "- Twice in `a/b.py`.\n- Twice in `a/b.py`.\n- Marks:\n  ```\n  \u0303 \t\u0307\n  ```\n",
        "utf-8",
    )
    graph.sync(example, model=model)
    synced = graph.snapshot()
    assert graph.values("Effort", "hours") == [2.0]
    for form, (write, _) in FORMS.items():
        write(example, model=model, headers=True)
        graph.clear()
        assert codes(run("import", folder, graph, form=form, model=model)) == []
        assert graph.snapshot() == synced
        assert graph.sync(example).handoffs.removed == 0


@pytest.mark.parametrize("model", ["default", "memory"])
def test_every_form_gives_the_same_graph_of_real_handoffs(
    public_handoffs, tmp_path, embedded, model
):
    roots = list(shutil.copytree(public_handoffs, tmp_path / "all").glob("*/"))
    for folder, _, _ in os.walk(tmp_path):
        os.chmod(folder, 0o700)
    found = discover(roots, Previews(load_conventions())).collections
    files = {f"{each.directory}/{name}" for each in found for name in each.files}
    export(sorted(files))
    # Only `sync` accepts a missing predecessor.
    while lacking := {
        w.span.file
        for w in embedded.sync(sorted(files), model=model, dry_run=True).warnings
        if w.code.id == "H010"
    }:
        files -= lacking
    assert len(files) >= 20
    embedded.sync(sorted(files), model=model)
    synced = embedded.snapshot()
    for write in (extract, export) if model == "default" else (extract,):
        embedded.clear()
        run(
            "import",
            [f.file for f in write(sorted(files), model=model, headers=True).files],
            embedded,
            model=model,
        )
        assert embedded.snapshot() == synced


@both_forms
def test_import_makes_the_supplied_current_and_leaves_the_rest(folder, graph, form, tree):
    write, suffix = FORMS[form]
    write(folder)
    sources = tree(folder)
    run("import", folder, graph, form=form)
    commit = graph.last_commit()
    assert run("import", folder, graph, form=form).handoffs.unchanged == 3
    assert (graph.last_commit(), tree(folder)) == (commit, sources)
    write(write_handoff(folder, 1, decisions=["Use SQLite."]))
    result = run("import", folder / f"HANDOFF-001{suffix}", graph, form=form)
    assert (result.nodes.deleted, result.handoffs.changed) == (1, 1)
    assert graph.values("HandoffRecord", "text") == ["Locks.", "Ship.", "Use SQLite."]
    assert len(graph.edges("CONTINUES")) == 2


def test_ids_and_pointers_are_copied_even_without_the_markdown(exported, graph, edit, cli):
    id = "aaaaaaaa-2222-4333-8444-555555555555"
    edit(exported / "HANDOFF-001.graph.json", "records.0.id", id)
    for file in (*exported.glob("*.md"), exported / "graph-project-id"):
        file.unlink()
    assert cli("import", exported, *graph.flags).code == 0
    (record,) = (entry["props"] for entry in graph.entries() if entry.get("node") == id)
    assert (record["source_file"], record["source_section"]) == ("HANDOFF-001.md", "Decisions")
    first, second, third = sorted(graph.nodes("HandoffDocument"), key=lambda h: h["filename"])
    assert "metadata_origin" not in first and "work_context" not in second
    assert third["work_context"] == []
    assert graph.values("HandoffProject", "project_id") == ["shop"]


def test_copies_in_two_folders_stay_independent(exported, tmp_path, graph):
    copy = tmp_path / "elsewhere" / "shop" / ".handoff"
    shutil.copytree(exported, copy, ignore=shutil.ignore_patterns("*.json", "graph-project-id"))
    export(copy)
    run("import", [exported, copy], graph)
    assert (len(filenames(graph)), len(graph.edges("CONTINUES"))) == (6, 4)
    assert graph.values("HandoffProject", "project_id") == ["shop", "shop"]
    assert graph.values("Client", "name") == ["Lizia's Cake"]


@pytest.mark.parametrize("verb", ["import", "reconcile", "rebuild"])
def test_one_bad_file_rejects_the_batch_before_anything_is_opened(
    exported, embedded, cli, edit, verb
):
    edit(exported / "HANDOFF-003.graph.json", "records", ...)
    assert cli(verb, exported, *embedded.flags).code == 1
    assert not list(Path(embedded.target.db).parent.iterdir())
    assert cli(verb, exported).code == 1  # not 3, although no password is set


def test_sound_input_without_a_password_is_a_configuration_failure(exported, cli):
    outcome = cli("import", exported)
    assert (outcome.code, "G002" in outcome.err) == (3, True)


def test_a_cycle_is_refused_before_anything_is_opened(folder, embedded, cli):
    export(write_handoff(folder, 1, decisions=["One."], continues="HANDOFF-003.md").parent)
    outcome = cli("import", folder, *embedded.flags)
    assert (outcome.code, "H024" in outcome.err) == (1, True)
    assert not list(Path(embedded.target.db).parent.iterdir())


@both_forms
def test_a_predecessor_must_be_supplied_or_stored(folder, graph, form, cli):
    write, suffix = FORMS[form]
    write(folder)
    first, second = (folder / f"HANDOFF-00{number}{suffix}" for number in (1, 2))
    outcome = cli("import", second, *graph.flags)
    assert (outcome.code, "G010" in outcome.err, graph.snapshot()) == (3, True, "")
    run("import", first, graph)
    run("import", second, graph)
    assert graph.edges("CONTINUES") == [("HANDOFF-002.md", "HANDOFF-001.md")]
    before = graph.snapshot()
    outcome = cli("rebuild", second, *graph.flags)
    assert (outcome.code, "H010" in outcome.err, graph.snapshot()) == (1, True, before)
    assert cli("rebuild", second).code == 1


def test_a_conflicting_stored_identity_rolls_everything_back(exported, graph, edit):
    first = exported / "HANDOFF-001.graph.json"
    run("import", first, graph)
    before = graph.snapshot()
    taken = json.loads(first.read_text())["records"][0]["id"]
    edit(exported / "HANDOFF-003.graph.json", "records.0.id", taken)
    with pytest.raises(GraphModelError) as caught:
        run("import", sorted(exported.glob("*.json"))[1:], graph)
    assert (codes(caught), caught.value.exit_code, graph.snapshot()) == (["G010"], 3, before)


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
@pytest.mark.parametrize("verb", ["import", "reconcile", "rebuild"])
def test_a_foreign_relationship_at_an_obsolete_record_aborts(exported, graph, cli, verb):
    run("import", exported, graph)
    graph.by_hand("MATCH (f:HandoffMemory {text: 'Use SQLite.'}) CREATE (:Note)-[:ABOUT]->(f)")
    before = graph.snapshot()
    export(write_handoff(exported, 1, decisions=["Use Postgres."]))
    outcome = cli(verb, exported, *graph.flags)
    assert (outcome.code, "G009" in outcome.err, graph.snapshot()) == (3, True, before)


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
@both_forms
def test_what_was_changed_by_hand_comes_back(folder, graph, form):
    FORMS[form][0](folder)
    run("import", folder, graph, form=form)
    before = graph.snapshot()
    graph.by_hand("MATCH (n:HandoffMemory {text: 'Locks.'}) DETACH DELETE n")
    graph.by_hand("MATCH ()-[r:CONTINUES]->() DELETE r")
    run("import", folder, graph, form=form)
    assert graph.snapshot() == before
    graph.by_hand("MATCH (n:HandoffMemory {text: 'Ship.'}) SET n.text = 'Wait.'")
    run("reconcile", folder, graph, form=form)
    assert graph.snapshot() == before


@both_forms
def test_reconcile_removes_only_what_is_gone_from_a_named_folder(folder, tmp_path, graph, form):
    write, suffix = FORMS[form]
    other = write_handoff(tmp_path / "other" / ".handoff", 7, decisions=["Theirs."])
    export(other)
    write([folder, other])
    run("import", [folder, other.parent], graph, form=form)
    last = folder / f"HANDOFF-003{suffix}"
    last.write_text("{")
    with pytest.raises(GraphModelError):
        run("reconcile", folder, graph, form=form)
    last.unlink()
    last.symlink_to("unmounted")
    with pytest.raises(GraphModelError):
        run("reconcile", folder, graph, form=form)
    last.unlink()
    run("import", folder, graph, form=form)
    run("reconcile", list(folder.glob(f"*{suffix}")), graph, form=form)
    assert len(filenames(graph)) == 4
    result = run("reconcile", folder, graph, form=form)
    assert (result.handoffs.removed, codes(result)) == (1, ["H025"])
    reconciled = graph.snapshot()
    run("rebuild", [folder, other.parent], graph, form=form)
    assert graph.snapshot() == reconciled
    run("rebuild", other.parent, graph, form=form)
    assert filenames(graph) == ["HANDOFF-007.md"]


def test_reconcile_keeps_a_handoff_that_a_folder_cannot_supply(exported, embedded):
    (notes := exported / "notes.md").write_text("## Decisions\n\n- Aside.\n")
    embedded.sync(exported)
    assert run("reconcile", exported, embedded).handoffs.removed == 0
    notes.unlink()
    assert run("reconcile", exported, embedded).handoffs.removed == 1


@pytest.mark.parametrize("name", ["HANDOFF.md", "docs/handoffs/sprint 1/2026-01-02-é.md", "n.txt"])
def test_any_named_file_is_stored_as_sync_would_store_it(tmp_path, embedded, name):
    file = tmp_path / "shop" / name
    file.parent.mkdir(parents=True)
    file.write_text("## Decisions\n\n- One.\n")
    run("import", export(file, headers=True).files[0].file, embedded)
    assert filenames(embedded) == [file.name]
    if file.suffix == ".md":
        before = embedded.snapshot(), [it.file.folder for it in editing.entries(embedded)]
        embedded.sync(tmp_path / "shop")
        after = embedded.snapshot(), [it.file.folder for it in editing.entries(embedded)]
        assert after == before


def test_import_replaces_what_sync_stored_before_there_was_an_identity(folder, graph):
    (folder / "graph-project-id").unlink()
    graph.sync(folder)
    export(folder)
    run("import", folder, graph)
    assert (len(filenames(graph)), len(graph.nodes("HandoffProject"))) == (3, 1)


def test_sidecars_leave_derived_edges_alone_and_facts_reconcile_them(example, graph):
    folder = example / ".handoff"
    export(example)
    extract(example)
    run("import", folder, graph, form="facts")
    derived = graph.snapshot()
    assert graph.edges("SUPERSEDES")
    run("import", folder, graph)
    assert graph.snapshot() == derived
    (folder / "graph-ai-cache.json").unlink()
    extract(example)
    run("import", folder, graph, form="facts")
    assert graph.edges("SUPERSEDES") == graph.edges("RESOLVED_BY") == []


def test_a_derived_edge_may_not_end_at_a_stored_node_of_another_type(example, graph, edit):
    extract(example)
    run("import", example / ".handoff", graph, form="facts")
    files = sorted(example.glob(".handoff/*.facts.json"))
    file = next(file for file in files[1:] if json.loads(file.read_text())["derived"])
    edit(file, "derived.0.to", json.loads(files[0].read_text())["handoff"]["id"])
    with pytest.raises(GraphModelError) as caught:
        run("import", file, graph)
    assert codes(caught) == ["H020"]


def test_facts_of_another_model_version_are_refused(folder, graph, model, cli):
    extract(folder, model=model)
    for flags in ([], ["--model", "memory"]):
        outcome = cli("import", "--facts", folder, *graph.flags, *flags)
        assert (outcome.code, "H022" in outcome.err, graph.snapshot()) == (1, True, "")
    assert cli("import", "--facts", folder, *graph.flags, "--model", model).code == 0
    assert cli("import", "--facts", folder, *graph.flags).code == 0  # the graph remembers it
    extract(folder)
    assert "H022" in cli("import", "--facts", folder, *graph.flags).err


def test_facts_from_when_a_date_field_was_text_are_imported(folder, embedded, model):
    dated = """
extends: default
metadata: {opened: {type: date}}
nodes: {day: {labels: [Day], identity: key, key: [name]}}
relationships: {OPENED: {from: [handoff], to: [day]}}
rules:
  document: {handoff: {props: {opened: metadata.opened}}}
  days: {kind: metadata, field: opened, node: day, edge: OPENED, props: {name: value}}
"""
    write_handoff(folder, 1, opened="2026-03")
    model.write_text(dated.replace("{type: date}", "{}"))
    extract(folder, model=model)
    for file in folder.glob("*.facts.json"):  # with the version that 0.2.0 gave `dated`
        facts = json.loads(file.read_text()) | {"model_version": "84aa5a0fe9fb7657"}
        file.write_text(json.dumps(facts))
    model.write_text(dated)
    run("import", folder, embedded, form="facts", model=model)
    assert embedded.values("Day", "name") == ["2026-03"]
    extract(folder, model=model)
    run("import", folder, embedded, form="facts")
    assert embedded.values("Day", "name") == ["2026-03-01"]


def test_a_new_rule_needs_no_new_export(exported, graph, model):
    model.write_text(
        "\n".join(
            line
            for line in MENTIONS.split("\n")
            if not any(map(line.count, ("hours", "TOOK", "metadata")))
        )
    )
    run("import", exported, graph)
    assert codes(run("import", exported, graph, model=model)) == []
    assert graph.edges("MENTIONS", "text", "path") == [("Keep `src/db.py` small.", "src/db.py")]


def test_import_says_when_sidecars_hold_less_than_the_model_reads(exported, embedded):
    whole_text, vocabulary = run("import", exported, embedded, model="memory").warnings
    assert {whole_text.code.id, vocabulary.code.id} == {"H025"}
    assert "file_mentions" in whole_text.message and "--model" in vocabulary.hint
    export(exported, model="memory")
    assert run("import", exported, embedded).warnings == (whole_text,)


def test_importing_one_sidecar_opens_no_other_file(exported, embedded):
    for file in exported.iterdir():
        if file.name != "HANDOFF-001.graph.json":
            file.write_bytes(b"\xff\0\0")
    assert run("import", exported / "HANDOFF-001.graph.json", embedded).handoffs.changed == 1


@both_forms
def test_batches_and_dry_runs_work_on_files(folder, embedded, form):
    FORMS[form][0](folder)
    planned = run("import", folder, embedded, form=form, dry_run=True)
    assert embedded.snapshot() == ""
    assert (
        run("import", folder, embedded, form=form, batch=1).nodes.created == planned.nodes.created
    )


def test_numbers_that_a_json_tool_rewrote_keep_their_type(folder, embedded, model, edit):
    write_handoff(folder, 4, decisions=["One."], hours=2.0)
    export(folder, model=model)
    run("import", folder, embedded, model=model)
    before = embedded.snapshot()
    edit(folder / "HANDOFF-004.graph.json", "metadata.hours", 2)
    edit(folder / "HANDOFF-004.graph.json", "schema_version", 2.0)
    edit(folder / "HANDOFF-004.graph.json", "records.0.provenance.source_line_end", float)
    run("import", folder, embedded)
    assert embedded.snapshot() == before
    extract(folder, model=model)
    edit(folder / "HANDOFF-004.facts.json", "nodes.2.props.source_line_end", float)
    edit(folder / "HANDOFF-004.facts.json", "nodes.4.props.hours", int)
    run("import", folder, embedded, form="facts")
    assert embedded.snapshot() == before


def test_any_text_in_a_sidecar_stays_text(exported, graph, edit):
    text = "'}) DETACH DELETE n // \\u0060 \0 \x1b[2J $rows"
    edit(exported / "HANDOFF-002.graph.json", "records.0.text", text)
    run("import", exported, graph)
    assert graph.values("Failure", "text") == [text]


def test_an_unknown_form_is_a_usage_error(exported, embedded):
    with pytest.raises(GraphModelError) as caught:
        run("import", exported, embedded, form="sidecar")
    assert codes(caught) == ["U001"]
