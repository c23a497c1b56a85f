"""A plan that a release wrote builds what it built, and still passes `compile --check`."""

import json

import pytest

import graphmodel
from tests.releases.stored import each_release, lost
from tests.support import codes

every_engine = pytest.mark.parametrize("engine", ["embedded", "neo4j"])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "plan.json"


def of_another_generator(plan):
    """The plan as a release with other statements would have written it."""
    statements = [each | {"cypher": f"{each['cypher']}\n"} for each in plan["statements"][1:]]
    return plan | {"generator": 1000, "statements": statements}


@pytest.mark.parametrize("model", ["default", "memory", "custom"])
def test_a_saved_plan_builds_what_it_built(release, model, graph, tmp_path):
    shop = release.restore_projects(tmp_path)[-1]
    graph.sync([shop], plan=release.folder / f"plans/{model}.{graph.engine}.json")
    released = release.entries(model)
    ours = {(shop / ".handoff/graph-project-id").read_text().strip()}
    for _ in range(4):  # from the project to its sessions, handoffs, records and their mentions
        ours |= {entry["to"] for entry in released if entry.get("from") in ours}
    expected = [entry for entry in released if entry.get("node", entry.get("from")) in ours]
    assert len(expected) > 40
    assert lost(expected, graph.entries()) == []


@each_release("plans/contract.neo4j.json")
@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
def test_a_plan_with_its_contract_builds_the_same(release, graph, tmp_path):
    shop = release.restore_projects(tmp_path)[-1]
    graph.sync([shop], plan=release.folder / "plans/contract.neo4j.json")
    assert lost(release.entries("importer"), graph.entries()) == []


@every_engine
@pytest.mark.parametrize("model", ["default", "custom"])
def test_a_saved_plan_passes_the_check_with_a_note_if_it_differs(release, model, engine):
    source = release.folder / "model.yaml" if model == "custom" else model
    name = f"plans/{model}.{engine}.json"
    saved, today = release.json(name), graphmodel.compile_model(source, engine=engine)
    assert today.model_version == saved["model_version"]
    checked = graphmodel.check_plan(release.folder / name, model=source)
    assert (checked.current, checked.engine, checked.difference) == (True, engine, "")
    assert codes(checked) == ([] if json.loads(today.to_json()) == saved else ["M042"])


@every_engine
def test_other_statements_of_another_generator_are_a_note(release, engine, file, cli):
    file.write_text(json.dumps(of_another_generator(release.json(f"plans/default.{engine}.json"))))
    code, out, err = cli("compile", "--check", file)
    assert code == 0 and "is current" in out and "note[M042]" in err


def test_another_model_fails_and_the_difference_is_only_the_models(release, file, cli):
    saved, model = release.json("plans/default.neo4j.json"), release.folder / "model.yaml"
    file.write_text(json.dumps(saved))
    expected = graphmodel.check_plan(file, model=model).difference
    file.write_text(json.dumps(of_another_generator(saved)))
    assert graphmodel.check_plan(file, model=model).difference == expected
    code, out, err = cli("compile", "--model", model, "--check", file)
    assert code == 1 and "+ node ticket" in out and "error[M043]" in err


@pytest.mark.parametrize("written_by", [dict, of_another_generator])
@pytest.mark.parametrize(
    ("engine", "flag"),
    [("embedded", "--engine=neo4j"), ("neo4j", "--engine=embedded")],
)
def test_a_plan_of_another_kind_fails(release, written_by, engine, flag, file, cli):
    file.write_text(json.dumps(written_by(release.json(f"plans/default.{engine}.json"))))
    code, _, err = cli("compile", "--check", file, flag)
    assert code == 1 and "error[M043]" in err


@pytest.mark.parametrize("written_by", [dict, of_another_generator])
@pytest.mark.parametrize("key", ["ir", "ir_sha256", "model_version", "format_version"])
def test_a_plan_that_was_edited_fails(release, written_by, key, file, cli):
    plan = written_by(release.json("plans/default.neo4j.json"))
    plan[key] = plan[key] | {"description": "Edited."} if key == "ir" else "edited"
    file.write_text(json.dumps(plan))
    code, out, err = cli("compile", "--check", file)
    assert code == 1 and "dited" in out and "error[M043]" in err


def test_an_edited_statement_of_this_generator_fails(file, cli):
    today = json.loads(graphmodel.compile_model().to_json())
    plan = of_another_generator(today) | {"generator": today["generator"]}
    file.write_text(json.dumps(plan))
    code, out, _ = cli("compile", "--check", file)
    assert code == 1 and out.startswith("the plan is damaged")
