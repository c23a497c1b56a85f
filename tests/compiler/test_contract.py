"""A plan is enough for a program that has none of our code."""

import json
import os
import subprocess
import sys

import jsonschema
import pytest

import graphmodel
from graphmodel.engines import server
from graphmodel.files import schemas
from tests.awkward import answers, awkward_project, edit
from tests.compiler.test_plans import operators
from tests.support import EXAMPLE, ROOT

IMPORTER = ROOT / "examples/importer/import_facts.py"
# It runs the importer where importing graphmodel fails.
ALONE = "import runpy, sys; sys.modules['graphmodel'] = None; runpy.run_path(sys.argv.pop(1))"


def contract(model):
    return json.loads(graphmodel.compile_model(model, contract=True).to_json())


def test_every_plan_fits_the_schema_and_an_incomplete_one_does_not():
    jsonschema.Draft202012Validator.check_schema(schemas.schema("plan"))
    files = [*ROOT.glob("tests/compiler/golden/*"), *ROOT.glob("tests/releases/*/plans/*.json")]
    plans = [json.loads(file.read_bytes()) for file in files]
    plans.append(newest := contract("memory"))
    assert {plan["format_version"] for plan in plans} == {1, 2, 3}
    assert [fault.message for plan in plans for fault in schemas.faults("plan", plan)] == []
    del newest["statements"][0]["shapes"]
    assert [fault.key for fault in schemas.faults("plan", newest)] == ["shapes"]


def test_the_contract_only_adds_and_its_steps_follow_the_stages():
    plain, full = json.loads(graphmodel.compile_model("memory").to_json()), contract("memory")
    for old, new in zip(plain.pop("statements"), full["statements"], strict=False):
        assert old.items() < new.items() and new["shapes"].keys() == old["parameters"].keys()
    assert plain.items() < full.items()
    named = {statement["name"]: statement for statement in full["statements"]}
    steps = [named[step["statement"]] for step in full["contract"]["import"]]
    stages = [full["contract"]["stages"].index(step["stage"]) for step in steps]
    assert stages == sorted(stages) and len(named) == len(full["statements"])
    assert all(step["idempotent"] for step in steps)
    assert not named["create_nodes:decision"]["idempotent"]


def test_a_sync_takes_a_contract_and_sends_what_its_shapes_say(neo4j, tmp_path, monkeypatch):
    project, model = awkward_project(tmp_path)
    plan, file, seen = contract(model), tmp_path / "plan.json", set()
    file.write_text(json.dumps(plan))
    statements = {statement["cypher"]: statement for statement in plan["statements"]}
    write = server._Neo4jTransaction.write

    def checked(batches):
        for cypher, parameters in batches:
            seen.add(statements[cypher]["stage"])
            for name, shape in statements[cypher]["shapes"].items():
                value = json.loads(json.dumps(parameters[name], default=str))
                jsonschema.Draft202012Validator(shape).validate(value)
            yield cypher, parameters

    monkeypatch.setattr(
        server._Neo4jTransaction, "write", lambda it, rows: write(it, checked(rows))
    )
    neo4j.sync(project, plan=file)
    edit(project)
    neo4j.sync(project, plan=file)
    assert seen == {"delete", "node", "edge"}
    plan["contract"]["import"].pop()
    file.write_text(json.dumps(plan))
    with pytest.raises(graphmodel.GraphModelError, match="`contract` is not what"):
        neo4j.sync(project, plan=file)


def run_importer(graph, project, model):
    plan = project.with_name("plan.json")
    plan.write_text(json.dumps(contract(model)))
    facts = [each.file for each in graphmodel.extract(project, model=model, headers=True).files]
    command = [sys.executable, "-c", ALONE, IMPORTER, plan, *reversed(facts)]
    subprocess.run(command, env=os.environ | {"NEO4J_URI": graph.target.uri}, check=True)


def test_the_example_importer_builds_our_graph_and_sync_adopts_it(neo4j, embedded, tmp_path):
    project, model = awkward_project(tmp_path)
    embedded.sync(project, model=model)
    stored = []
    for _ in range(2):
        run_importer(neo4j, project, model)
        assert neo4j.snapshot() == embedded.snapshot()
        stored.append(neo4j.by_hand("MATCH (n) RETURN n ORDER BY n.id"))
    assert stored[0] == stored[1] and len(neo4j.edges("SEES")) == 4
    assert answers(neo4j.target) == answers(embedded.target)
    assert graphmodel.status(target=neo4j.target).graph.handoffs == 10

    adopted = neo4j.sync(project)
    assert adopted.nodes == adopted.relationships == type(adopted.nodes)(0, 0, 0)


def test_a_sync_follows_what_changed_after_an_import(neo4j, embedded, tmp_path):
    project, model = awkward_project(tmp_path)
    (project / ".handoff/graph-ai-cache.json").unlink()
    run_importer(neo4j, project, model)
    write = project / ".handoff/HANDOFF-009.md"
    write.write_text("## Decisions\n- No tags now\n")
    neo4j.sync(write)
    assert len(neo4j.nodes("Order")) == 5  # the tenth handoff still claims them
    edit(project)
    neo4j.sync(project)
    embedded.sync(project, model=model)
    assert neo4j.snapshot() == embedded.snapshot()


def test_no_import_statement_scans(neo4j):
    neo4j.sync(EXAMPLE, model="memory")
    neo4j.by_hand("CALL db.awaitIndexes()")
    values = {"namespace": "x", "ir": "x", "rows": []}
    with neo4j.driver() as driver:
        for statement in contract("memory")["statements"]:
            if statement["name"].startswith(("merge_", "adopt_")):
                plan = driver.execute_query(f"EXPLAIN {statement['cypher']}", values).summary.plan
                assert not [name for name in operators(plan) if "Scan" in name], statement["name"]
