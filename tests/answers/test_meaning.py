"""The model says what records mean, and may call everything what it likes."""

import json
import re
from itertools import pairwise

import pytest
import yaml

import graphmodel
from graphmodel.files import bundled, yamltree
from graphmodel.files.bundled import MODELS
from tests.samples import RISKS
from tests.support import write_handoff


def answer_requests(root, model, chooses):
    """Answer every AI request, naming the candidates for which `chooses` holds."""
    file = root.parent / "requests.jsonl"
    while True:
        graphmodel.ai_requests([root], out=file, model=model)
        requests = [json.loads(line) for line in file.read_text().splitlines()]
        if not requests:
            return
        answers = [
            {
                "request_id": request["request_id"],
                "model": "a-model",
                "targets": [
                    {"id": candidate["id"], "confidence": 0.9}
                    for candidate in request["data"]["candidates"]
                    if chooses(request["data"]["source"]["text"], candidate["text"])
                ],
            }
            for request in requests
        ]
        responses = "\n".join(map(json.dumps, answers)).encode()
        graphmodel.ai_apply([root], responses=responses, model=model)


def about_storage(source, candidate):
    return "SQL" in source and "SQL" in candidate


def statuses(rows):
    return {row["text"]: row["status"] for row in rows}


def write_model(tmp_path, text):
    (tmp_path / "model.yaml").write_text(text)
    return tmp_path / "model.yaml"


def test_a_new_record_type_needs_only_yaml(graph, folder, tmp_path, ask):
    model = write_model(tmp_path, RISKS)
    first = write_handoff(folder, 1, date="2026-01-01")
    first.write_text(first.read_text() + "\n## Risks\n\n- SQLite may lock.\n- Flour may run out.\n")
    write_handoff(folder, 2, decisions=["Use PostgreSQL."], date="2026-01-02")
    graph.sync([folder], model=model)
    assert set(statuses(ask("risks")).values()) == {"not checked"}

    answer_requests(folder, model, about_storage)
    graph.sync([folder])
    model.unlink()  # the graph holds all that a reader needs
    assert statuses(ask("risks")) == {"Flour may run out.": "live", "SQLite may lock.": "mitigated"}
    assert statuses(ask("live-risks")) == {"Flour may run out.": "live"}
    assert {"name": "risks", "parameters": [], "description": "What may go wrong."} in ask()
    assert statuses(graphmodel.search("lock", target=graph.target).rows) == {
        "SQLite may lock.": "mitigated"
    }
    briefing = graphmodel.brief(out="-", target=graph.target).text
    assert "### Risks to watch\n\n- Flour may run out. (live) [2:9]" in briefing
    assert "Left out: 1 mitigated risk." in briefing and "may lock" not in briefing
    page = page_data(graph)
    assert (page["types"][-1]["title"], page["types"][-1]["colour"]) == ("Risks", "olive")
    closed = [(it["text"], it["status"]) for it in page["records"] if it.get("closed")]
    assert closed == [("SQLite may lock.", "mitigated")]


def test_a_model_amends_a_built_in_type_and_keeps_its_version(embedded, folder, tmp_path):
    model = write_model(
        tmp_path, "extends: default\nrecords: {failure: {newest_only: true, open: broken}}"
    )
    assert graphmodel.validate_model(model).version == graphmodel.validate_model().version
    write_handoff(folder, 1, failures=["The oven broke."])
    write_handoff(folder, 2, failures=["The van broke."], decisions=["Walk."])
    answer_requests(folder, model, about_storage)
    embedded.sync([folder])
    embedded.sync([folder], model=model)
    rows = graphmodel.query("failures", target=embedded.target).rows
    assert statuses(rows) == {"The van broke.": "broken"}
    assert re.search(
        r"failure +red, broken until resolved by an outgoing RESOLVED_BY, newest only",
        graphmodel.explain(model),
    )


def test_a_plan_keeps_what_records_mean(embedded, folder, tmp_path):
    plan = graphmodel.compile_model(write_model(tmp_path, RISKS), engine="embedded")
    write_handoff(folder, 1, decisions=["Walk."])
    embedded.sync([folder], plan=plan)
    assert graphmodel.query("risks", target=embedded.target).rows == ()


@pytest.mark.parametrize(
    ("declared", "status"),
    [("", "not checked"), ("records: {decision: {closed_by: {OUSTS: incoming}}}", "superseded")],
)
def test_another_rule_closes_a_decision_only_if_declared(
    embedded, folder, tmp_path, declared, status
):
    text = """extends: default
relationships: {SUPERSEDES: null, OUSTS: {from: [decision], to: [decision]}}
rules:
  supersedes: null
  ousts: {kind: ai, instruction: Which go, sources: [decision], targets: [decision],
          candidates: earlier, edge: OUSTS}
"""
    model = write_model(tmp_path, text + declared)
    write_handoff(folder, 1, decisions=["Use SQLite."])
    write_handoff(folder, 2, decisions=["Use PostgreSQL."])
    answer_requests(folder, model, about_storage)
    embedded.sync([folder], model=model)
    answer = graphmodel.query("decisions", target=embedded.target)
    assert statuses(answer.rows)["Use SQLite."] == status
    assert any("records.decision.closed_by" in note for note in answer.notes) == (not declared)


def test_the_built_in_meaning_is_valid_in_a_model(tmp_path):
    built_in = yaml.safe_load((MODELS / "meaning.yaml").read_text())
    sections = {key: built_in[key] for key in ("records", "questions", "briefing")}
    model = write_model(tmp_path, json.dumps({"extends": "memory", **sections}))
    assert graphmodel.validate_model(model).warnings == ()


# Renaming

PREFIX = "zz_"
NAMED_BY_KEY = ("nodes", "relationships", "rules", "props", "edge_props", "record_props")
NAMED_BY_VALUE = (
    "labels",
    "key",
    "index",
    "from",
    "to",
    "node",
    "edge",
    "from_rule",
    "status_from",
    "amended_by",
    "sources",
    "targets",
)


def renamed(data, key=None):
    """Every node type, label, relationship, rule and property of a model, with a prefix."""
    if isinstance(data, dict):
        if key == "metadata":  # whose `from` lists places
            return data
        if key in NAMED_BY_KEY:
            return {PREFIX + name: renamed(value) for name, value in data.items()}
        return {name: renamed(value, name) for name, value in data.items() if name != "examples"}
    if isinstance(data, list):
        return [renamed(item, key) for item in data]
    return PREFIX + data if key in NAMED_BY_VALUE else data


def page_data(graph):
    html = graphmodel.view(out="-", target=graph.target).html
    return json.loads(re.search('application/json">(.*?)</script>', html)[1])


def everything_said(graph, root, model):
    answer_requests(root, model, about_storage)
    graph.sync([root], model=model)
    target = graph.target
    first = graphmodel.query("ids", target=target).rows[0]
    values = {
        "about": "orders/money.py",
        "project": first["project"],
        "session": first["sessionId"],
        "handoff": first["handoffId"],
        "client": "Crumb",
        "failures-by-context": "ovens",
    }
    said = {}
    for name in (row["name"] for row in graphmodel.query(target=target).rows):
        since = "2026-03-10" if name == "changes" else None
        answer = graphmodel.query(name, values.get(name), since=since, target=target)
        assert answer.rows or name == "boundary", name
        said[name] = answer.to_json(), answer.notes
    status = graphmodel.status(target=target).to_json()["graph"]
    for part in (status, *status["projects"]):
        del part["model"], part["model_version"]
    forgetting = graphmodel.forget(first["project"], dry_run=True, target=target)
    said |= {
        "search": graphmodel.search("orders", target=target).to_json(),
        "brief": graphmodel.brief(out="-", target=target).text,
        "view": page_data(graph),
        "status": status,
        "forget": sorted(change["name"].replace(PREFIX, "") for change in forgetting.changes),
        "forgotten": graphmodel.forget(first["project"], target=target).handoffs.removed,
    }
    return json.loads(json.dumps(said).replace(PREFIX, ""))


def test_a_model_with_everything_renamed_gives_the_same_answers(graph, example, tmp_path):
    for parent, name in pairwise((None, "graph-model.yaml", "adrs.yaml", "memory.yaml")):
        data = renamed(yamltree.to_data(yamltree.parse((MODELS / name).read_text(), name, [])))
        if parent:
            data["extends"] = parent
        if name == "memory.yaml":
            # Only the relationship of an `ai` rule is recognised under another name.
            for type, entry in bundled.meaning()["records"].items():
                closed_by = {PREFIX + edge: way for edge, way in entry["closed_by"].items()}
                data.setdefault("records", {}).setdefault(type, {})["closed_by"] = closed_by
        (tmp_path / name).write_text(json.dumps(data))
    assert all(rule.startswith(PREFIX) for rule in graphmodel.validate_model(tmp_path / name).rules)
    (example / ".handoff/graph-ai-cache.json").unlink()
    tags = {"client": "Crumb", "work_context": "ovens", "date": "2026-04-01"}
    write_handoff(example / ".handoff", 9, failures=["See #7."], next=["Bake."], **tags)

    usual = everything_said(graph, example, "memory")
    assert {row["status"] for row in usual["decisions"][0]} == {"in force", "superseded"}
    assert "resolved" in {row["status"] for row in usual["failures"][0]}
    assert "Issue 7" in usual["forget"]
    assert everything_said(graph, example, tmp_path / "memory.yaml") == usual
