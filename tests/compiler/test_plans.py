import json
import os
from pathlib import Path

import jsonschema
import pytest

import graphmodel
from graphmodel.compiler import irjson
from graphmodel.compiler.plan import restore_plan
from graphmodel.files import schemas
from tests.support import EXAMPLE, ROOT

GOLDEN = Path(__file__).with_name("golden")


@pytest.mark.parametrize("engine", ["neo4j", "embedded"])
@pytest.mark.parametrize("model", ["default", "memory"])
def test_golden_plan(model, engine, cli):
    """After a deliberate change, raise `GENERATOR` if statements differ, and `make generated`."""
    golden, plan = (
        GOLDEN / f"{model}.{engine}.json",
        cli("compile", "--model", model, "--engine", engine),
    )
    if os.environ.get("REGENERATE"):
        golden.write_bytes(plan.out.encode())
    assert plan.out.encode() == golden.read_bytes()


def test_the_ir_infers_property_types_and_what_is_shared():
    model = graphmodel.compile_model("memory").model
    types = {p.name: str(p.type) for p in model.node("handoff").properties}
    assert (types["filename"], types["date"], types["work_context"]) == (
        "string",
        "string?",
        "list?",
    )
    assert [str(p.type) for p in model.node("issue").properties] == ["int", "string"]
    assert [n.id for n in model.nodes if n.shared and not n.key] == ["project", "section"]
    assert [r.id for r in model.relationships if r.shared] == ["CHILD_OF"]
    assert irjson.decode(irjson.encode(model)) == model
    with pytest.raises(AttributeError):
        model.rules[0].id = "other"


def test_the_version_follows_what_shapes_the_graph(tmp_path):
    def version(text):
        (tmp_path / "m.yaml").write_text(f"extends: default\n{text}")
        return graphmodel.validate_model(tmp_path / "m.yaml").version

    assert version("") == version("description: Mine\nqueries: {one: {cypher: RETURN 1}}")
    changes = [
        "",
        "headings: {decision: [Calls]}",
        "rules: {client: {props: {name: lower(value)}}}",
    ]
    assert len(set(map(version, changes))) == 3


def test_a_plan_gives_the_graph_that_its_model_gives(graph, cli, tmp_path):
    plan = tmp_path / "plan.json"
    assert cli("compile", "--model", "memory", "--engine", graph.engine, "-o", plan).code == 0
    assert cli("sync", EXAMPLE, "--plan", plan, *graph.flags, "--json").json["nodes"]["created"]
    before = graph.snapshot()
    assert graph.sync(EXAMPLE).handoffs.changed == 0
    graphmodel.rebuild(EXAMPLE, form="markdown", model="memory", target=graph.target)
    assert graph.snapshot() == before


def resealed(plan):
    plan["ir_sha256"] = irjson.digest(plan["ir"])


DAMAGE = {
    "statement": (lambda p: p["statements"][0].update(cypher="MATCH (n) DETACH DELETE n"), "M040"),
    "statement dropped": (lambda p: p["statements"].pop(), "M040"),
    "ir": (lambda p: p["ir"]["nodes"][0].update(labels=["Other"]), "M040"),
    "label": (lambda p: (p["ir"]["nodes"][0].update(labels=["A`B"]), resealed(p)), "M040"),
    "no rules": (lambda p: (p["ir"].update(rules=[]), resealed(p)), "M040"),
    "ir shape": (lambda p: (p["ir"].update(nodes=[7]), resealed(p)), "M040"),
    "ir key": (lambda p: (p["ir"]["nodes"][0].update(colour="red"), resealed(p)), "M040"),
    "ir kind": (lambda p: (p["ir"]["rules"][1].update(kind="other"), resealed(p)), "M040"),
    "ir type": (
        lambda p: (p["ir"]["nodes"][0]["properties"][0].update(type=["int"]), resealed(p)),
        "M040",
    ),
    "version": (lambda p: p.update(model_version="0"), "M040"),
    "not a plan": (lambda p: p.clear(), "M040"),
    "other engine": (lambda p: p.update(json.loads(graphmodel.compile_model().to_json())), "M041"),
    "newer": (lambda p: p.update(format_version=99), "H023"),
}


@pytest.mark.parametrize("kind", [*DAMAGE, "truncated"])
def test_a_damaged_plan_is_refused(kind, embedded, cli, tmp_path):
    plan = json.loads(graphmodel.compile_model(engine="embedded").to_json())
    damage, code = DAMAGE.get(kind, (len, "M040"))
    damage(plan)
    (tmp_path / "plan.json").write_text(json.dumps(plan)[: 900 if kind == "truncated" else None])
    outcome = cli("sync", EXAMPLE, "--plan", tmp_path / "plan.json", *embedded.flags)
    assert (outcome.code, outcome.err[:11]) == (1, f"error[{code}]")
    assert "plan.json" in outcome.err
    assert embedded.snapshot() == ""


def test_a_plan_of_another_release_is_recompiled_and_its_statements_never_run(
    embedded, cli, tmp_path
):
    plan = json.loads((GOLDEN / "default.embedded.json").read_text("utf-8"))
    plan.update(generator=0, statements=[{"name": "lock", "cypher": "not Cypher"}])
    (tmp_path / "plan.json").write_text(json.dumps(plan), "utf-16")
    outcome = cli("sync", EXAMPLE, "--plan", tmp_path / "plan.json", *embedded.flags)
    assert outcome.code == 0
    assert "note[M042]" in outcome.err
    assert len(embedded.nodes("HandoffDocument")) == 8


def operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from operators(child)


def test_no_neo4j_statement_scans_outside_rebuild_and_reconcile(neo4j):
    neo4j.sync(EXAMPLE, model="memory")
    neo4j.by_hand("CALL db.awaitIndexes()")
    samples = {"string": "x", "map": {}, "bool": True, "list of string": ["x"]}
    scanning = set()
    with neo4j.driver() as driver:
        for statement in graphmodel.compile_model("memory").statements:
            if statement.stage != "schema":
                values = {
                    name: samples.get(str(type), [["x", []]]) for name, type in statement.parameters
                }
                used = operators(
                    driver.execute_query(f"EXPLAIN {statement.cypher}", values).summary.plan
                )
                if any(
                    "LabelScan" in name or "AllNodes" in name or "AllRel" in name for name in used
                ):
                    scanning.add((statement.stage, statement.name))
    assert {stage for stage, _ in scanning} == {"rebuild"}, scanning


def test_a_plan_with_documents_and_sections_is_read_back_whole():
    plan = graphmodel.compile_model(ROOT / "tests/validator/documents.yaml")
    assert restore_plan(json.loads(plan.to_json()), "plan.json", None, []) == plan


def test_every_plan_fits_the_schema_and_an_incomplete_one_does_not():
    jsonschema.Draft202012Validator.check_schema(schemas.schema("plan"))
    files = [*ROOT.glob("tests/compiler/golden/*"), *ROOT.glob("tests/releases/*/plans/*.json")]
    plans = [json.loads(file.read_bytes()) for file in files]
    assert {plan["format_version"] for plan in plans} == {1, 2, 3}
    assert [fault.message for plan in plans for fault in schemas.faults("plan", plan)] == []
    del plans[0]["statements"][0]["cypher"]
    assert [fault.key for fault in schemas.faults("plan", plans[0])] == ["cypher"]
