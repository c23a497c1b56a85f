"""Generated models and handoffs, and the graph that a naive union of their facts predicts."""

import json
import shutil
import tempfile
from copy import deepcopy
from datetime import datetime, timezone
from pathlib import Path

import yaml
from hypothesis import strategies as st

import graphmodel
from tests.support import NAMESPACE, ROOT, write_handoff

DEFAULT = yaml.safe_load((ROOT / "models/graph-model.yaml").read_text("utf-8"))
PROJECTS = {
    "a": "00000000-0000-4000-8000-00000000000a",
    "b": "00000000-0000-4000-8000-00000000000b",
}
NUMBERS = st.integers(1, 4)

# Few values, so that handoffs collide on them; hostile ones, since data is never Cypher.
HOSTILE = ["x'}) DETACH DELETE n //", '["x"]', "$namespace", '\\u0060 ` " é 日本']
NAMES = st.sampled_from(["x", "X", "y", "T-3", *HOSTILE])
TEXTS = st.lists(
    st.sampled_from(["T-1", "T-2!", "closes T-1", "a/b.py", "`T-3`", *HOSTILE]),
    min_size=1,
    max_size=2,
)
RECORDS = st.lists(TEXTS.map(lambda words: "Note " + " ".join(words)), max_size=2)
# Keywords and names that an engine gives a meaning to are fair identifiers.
LABELS = st.sampled_from(["Tag", "Order", "MATCH", "null", "Tag_2"])
PROPERTIES = st.sampled_from(
    ["extra", "type", "title", "label", "node_type", "updated_at", "limit", "row", "end"]
)
PATTERN_INPUTS = [
    {"skip": ["code_spans", "code_blocks", "frontmatter"]},
    {"text": "metadata.work_context"},
    {"edge_props": {"at": "match.line"}},
    {"text": "extract_all(handoff.text, 'T-[0-9]!?')"},
]
HEADINGS = [
    {"unit": "section"},
    {"unit": "document"},
    {"unit": "item", "done": "keep"},
    {"keywords": ["Decisions"]},
]
COMPUTED = [
    "date(metadata.date)",
    "datetime(metadata.date)",
    "6 / (len(metadata.work_context) - 1)",
    "split(regex_replace(metadata.change, '(x)', ' \\1'), ' ')",
    "at(metadata.work_context, -1)",
    "string(float(len(metadata.change)) * 2 + 1)",
]


@st.composite
def handoffs(draw):
    session = draw(st.integers(0, 3))
    fields = {
        "date": st.sampled_from(["2026-01-01", "2026-01-02", "2026-01-02T01:00+02:00"]),
        "project_id": st.sampled_from(["one", "two"]),
        "client": NAMES,
        "work_context": st.lists(NAMES, max_size=2),
        "track": NAMES,
        "change": NAMES,
        "after": NUMBERS,
    }
    content = {name: draw(values) for name, values in fields.items() if draw(st.booleans())}
    if session:  # a parent is always lower, so that no set of handoffs makes a cycle
        content |= {
            "agent_session": f"s{session}",
            "parent_session": f"s{draw(st.integers(0, session - 1))}",
        }
    return {"project_id": "one", **content, "decisions": draw(RECORDS), "failures": draw(RECORDS)}


def write(root, project, number, content):
    content = dict(content)
    if (after := content.pop("after", number)) < number:
        content["continues"] = f"HANDOFF-{after:03}.md"
    path = write_handoff(root / project / ".handoff", number, **content)
    (path.parent / "graph-project-id").write_text(PROJECTS[project])
    return path


@st.composite
def models(draw):
    """Any two differ as an edit may: in types, labels, keys, properties, edges and conditions."""
    nodes, relationships, rules = {}, {}, {}

    def maybe():
        return draw(st.booleans())

    def extras(*more):
        expressions = ["metadata.change", "handoff.filename", "metadata.work_context", "1.5", *more]
        expressions += COMPUTED
        return draw(st.dictionaries(PROPERTIES, st.sampled_from(expressions), max_size=2))

    def mode():
        return draw(st.sampled_from(["enrich", "replace"]))

    key = draw(st.sampled_from(["name", "slug"]))
    nodes["client"] = {
        "labels": [draw(st.sampled_from(["Client", "Customer"]))],
        "key": [key],
        "index": [key] if maybe() else [],
        "write": mode(),
    }
    rules["client"] = {
        "props": {
            "name": "value",
            key: draw(st.sampled_from(["value", "lower(value)"])),
            **extras(),
        }
    }
    if maybe():
        nodes["decision"] = {"labels": ["HandoffRecord", "Choice"], "write": mode()}
        rules["decisions"] = {
            "props": extras("record.line_start", "record.headings", "handoff.title", "cell('A')"),
            "edge_props": (maybe() and {"at": "record.line_start"}) or {},
        }
    if maybe():
        nodes["project"] = {"labels": ["HandoffProject", "Repo"], "write": mode()}
    if maybe():
        rules["failures"] = {"when": "'T-1' in record.text"}
    if maybe():
        nodes["track"] = relationships["ON_TRACK"] = rules["track"] = None
    if maybe():
        rules["parent_session"] = {"edge_props": {"why": "metadata.change"}}
    if maybe():
        relationships["CONTINUES"] = None
        relationships["FOLLOWS"] = {"from": ["handoff"], "to": ["handoff"], "acyclic": True}
        rules["continues"] = {"edge": "FOLLOWS", "edge_props": {"named": "value"}}
    if maybe():
        type, edge = (
            draw(st.sampled_from(["tag", "ticket"])),
            draw(st.sampled_from(["TAGS", "DELETE"])),
        )
        sources = draw(
            st.lists(st.sampled_from(["decision", "failure", "handoff"]), min_size=1, unique=True)
        )
        nodes[type] = {
            "labels": [draw(LABELS)],
            "identity": "key",
            "key": ["number"],
            "write": mode(),
        }
        relationships[edge] = {"from": sources, "to": [type]}
        rules["tags"] = {
            "kind": "pattern",
            "sources": sources,
            "regex": "(?P<verb>closes )?T-([0-9])(!)?",
            "group": 2,
            "when": "int(value) != null",
            "node": type,
            "props": {"number": "int(value)", **extras("match.3", "match.3 != null")},
            "edge": edge,
            "edge_props": {"verb": "match.verb"} if maybe() else {},
        }
        if maybe():
            relationships["ABOUT"] = {"from": ["work_context"], "to": [type]}
            rules["about"] = {
                "kind": "metadata",
                "field": "track",
                "from_rule": "work_context",
                "node": type,
                "props": {"number": "if(value == 'x', 1, 3)"},
                "edge": "ABOUT",
            }
        if maybe():
            shared_out = [{"innermost": True}] if "handoff" in sources else []
            rules["tags"] |= draw(st.sampled_from(PATTERN_INPUTS + shared_out))
        if maybe():
            nodes["parity"] = {"labels": ["Parity"], "identity": "key", "key": ["name"]}
            relationships["IS"] = {"from": [type], "to": ["parity"]}
            rules["parities"] = {
                "kind": "pattern",
                "from_rule": "tags",
                "text": "string(from.number)",
                "regex": "[13]",
                "node": "parity",
                "props": {"name": "'odd'"},
                "edge": "IS",
                "edge_props": {"digit": "value"} if maybe() else {},
            }
    if maybe():
        nodes["part"] = {"labels": ["Part"], "identity": "source", "write": mode()}
        relationships["HAS_PART"] = {"from": ["handoff"], "to": ["part"], "containment": maybe()}
        section = {
            "node": "part",
            "props": {"text": "section.text", **extras("section.headings", "section.line_end")},
            "edge": "HAS_PART",
            "edge_props": {"at": "section.line_start"} if maybe() else {},
            "when": draw(st.sampled_from(["true", "section.role != null"])),
        }
        rules["document"] = {"section": section}
    for rule in rules.values():
        is_own = rule and "kind" in rule  # and not a change to an inherited one
        if is_own and maybe():
            ends, rule["direction"] = relationships[rule["edge"]], "incoming"
            ends["from"], ends["to"] = ends["to"], ends["from"]
    headings = {"failure": draw(st.sampled_from(HEADINGS))} if maybe() else {}
    return {
        "extends": "default",
        "headings": headings,
        "nodes": nodes,
        "relationships": relationships,
        "rules": rules,
    }


def write_model(path, model):
    path.write_text(json.dumps(model), "utf-8")
    return path


def node_type(model, type):
    return DEFAULT["nodes"].get(type, {}) | model["nodes"].get(type, {})


def without_text(model):
    """The model as it works on a sidecar, which has records and metadata but no other text."""
    model = deepcopy(model)
    rules = model["rules"]
    if "document" in rules:
        rules["document"]["section"]["when"] = "false"
    if (tags := rules.get("tags")) and tags.get("text") != "metadata.work_context":
        tags.pop("innermost", None)
        records = [type for type in tags["sources"] if type != "handoff"]
        if records and "text" not in tags:
            tags["sources"] = records
        else:
            tags["when"] += " and false"
    return model


def facts_of(model, files):
    """Each handoff's facts file, by its project's id and its name. No graph has a part in it."""
    with tempfile.TemporaryDirectory() as root:
        for file in files:
            (folder := Path(root, *file.parts[-3:-1])).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
            shutil.copy(file.with_name("graph-project-id"), folder)
        made = graphmodel.extract(sorted(Path(root).glob("*/.handoff")), model=model, headers=True)
        found = [json.loads(Path(each.file).read_text("utf-8")) for each in made.files]
    return {(it["project"]["id"], it["handoff"]["source_file"]): it for it in found}


def predict(models, handoffs):
    """The snapshot's entries, from the `facts_of` every handoff and each project's model."""

    def rank(key):
        date = datetime.fromisoformat(handoffs[key]["handoff"]["date"] or "0001-01-02")
        return date if date.tzinfo else date.replace(tzinfo=timezone.utc), key[::-1]

    nodes, edges = {}, {}
    for project, name in sorted(handoffs, key=rank):
        facts, model = handoffs[project, name], models[project]
        for node in facts["nodes"]:
            id, labels = node["id"], ["HandoffMemory", *node_type(model, node["type"])["labels"]]
            entry = {"node": id, "labels": [], "props": {"id": id, "namespace": NAMESPACE}}
            entry = nodes.setdefault(id, entry)
            entry["labels"] = sorted({*entry["labels"], *labels})
            entry["props"].update(node["props"])
        found = list(facts["edges"])
        for link in facts["references"]:
            named = (handoffs.get((project, path)) for path in link["candidates"])
            if to := next(filter(None, named), None):
                found.append(link | {"from": facts["handoff"]["id"], "to": to["handoff"]["id"]})
        for edge in found:
            type, source, target = key = edge["type"], edge["from"], edge["to"]
            entry = {"edge": type, "from": source, "to": target, "props": {"namespace": NAMESPACE}}
            edges.setdefault(key, entry)["props"].update(edge["props"])
    return [nodes[id] for id in sorted(nodes)] + [edges[key] for key in sorted(edges)]
