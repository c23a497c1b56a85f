"""What rules read of Markdown's structure."""

import pytest
import yaml

import graphmodel
from graphmodel.handoffs.document import read_document
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import conventions_of
from tests.support import ROOT, codes

RISKS = """
extends: default
headings: {risk: %s}
nodes: {risk: {labels: [Risk], identity: source}}
relationships: {HAS_RECORD: {to: [risk]}}
rules:
  risks:
    kind: record
    record_type: risk
    node: risk
    edge: HAS_RECORD
    props: {owner: cell('owner'), done: record.done, under: record.headings, note: handoff.title}
"""
NOTE = """\
# The **oven**

## Risks
Worst first.

| What | **Owner** |
|---|---|
| Fire \\| smoke | Ann |
| Flood | |

### Small
- [x] Dust
- [ ] Noise

## Burglary risks at night
- Theft
"""


def write(folder, model, note=NOTE):
    (folder / "model.yaml").write_text(model)
    (folder / "HANDOFF-001.md").write_text(note)
    return folder / "model.yaml"


def risks(graph, *names):
    nodes = sorted(graph.nodes("Risk"), key=lambda node: node["source_line_start"])
    return [tuple(node.get(name) for name in names) for node in nodes]


@pytest.mark.parametrize(
    ("entry", "texts"),
    [
        ("{names: [Risks], unit: row}", ["Fire | smoke | Ann", "Flood"]),
        ("{names: [Risks], unit: item}", ["Noise"]),
        ("{names: [Risks], unit: item, done: keep}", ["Dust", "Noise"]),
        ("{keywords: [Risks], unit: item}", ["Noise", "Theft"]),
        ("[Risks, {unit: item}]", ["Noise"]),
        (
            "{names: [Risks], unit: section}",
            [
                "Worst first.\nWhat | **Owner**\nFire | smoke | Ann\nFlood\n"
                "### Small\n- [x] Dust\n- [ ] Noise"
            ],
        ),
    ],
)
def test_an_entry_says_which_headings_count_and_what_a_record_is(tmp_path, entry, texts):
    read = graphmodel.read(tmp_path / "HANDOFF-001.md", model=write(tmp_path, RISKS % entry))
    assert [record.text for record in read.records if record.type == "risk"] == texts


def test_cells_headings_and_ticks_are_the_same_from_markdown_sidecars_and_facts(graph, tmp_path):
    model = write(tmp_path, RISKS % "{names: [Risks], done: keep}")
    [sidecar] = graphmodel.export(tmp_path, model=model, headers=True).files
    [facts] = graphmodel.extract(tmp_path, model=model, headers=True).files
    assert sidecar.schema_version == 3
    graph.sync(tmp_path, model=model)
    assert risks(graph, "owner", "done", "under", "note") == [
        ("Ann", False, ["The oven", "Risks"], "The oven"),
        (None, False, ["The oven", "Risks"], "The oven"),
        (None, True, ["The oven", "Risks", "Small"], "The oven"),
        (None, False, ["The oven", "Risks", "Small"], "The oven"),
    ]
    synced = graph.entries()
    for written in (sidecar, facts):
        graph.clear()
        graphmodel.import_handoffs(written.file, target=graph.target, model=model)
        assert graph.entries() == synced


def test_a_sidecar_without_the_structure_that_a_model_reads_is_a_warning(embedded, tmp_path):
    model = write(tmp_path, "extends: default\nrecord_props: {under: record.headings}\n")
    [sidecar] = graphmodel.export(tmp_path).files
    assert sidecar.schema_version == 1
    result = graphmodel.import_handoffs(sidecar.file, target=embedded.target, model=model)
    assert "H025" in codes(result)


def test_a_set_with_its_own_vocabulary_has_only_the_headings_of_the_model():
    model = load_model(ROOT / "tests/validator/documents.yaml", [])
    note = b"## Context\n**Decision:** wait\n## Decision\nUse gas.\n\nIt is hot.\n## Next\n- [ ] Go"

    def records(set):
        document = read_document(note, None, "a.md", conventions_of(model, set), headers=True)
        return [entry.text for entry in document.entries]

    assert records("adrs") == ["Use gas.\nIt is hot."]
    assert records(None) == ["**Decision:** wait", "Use gas.", "It is hot.", "Go"]


TAGGED = """\
---
change: T-1
---
T-2 and `T-3`

```
T-4
```
## Decisions T-5
- Keep
  `T-6`

  T-7
"""


def tags(graph, folder, more=None, **keys):
    rule = {"kind": "pattern", "sources": ["handoff"], "regex": "T-([0-9])", "group": 1}
    rule |= {"node": "tag", "props": {"name": "value"}, "edge": "TAGS", **keys}
    model = {
        "extends": "default",
        "nodes": {"tag": {"labels": ["Tag"], "identity": "key", "key": ["name"]}},
        "relationships": {"TAGS": {"from": ["handoff", "decision", "tag"], "to": ["tag"]}},
        "rules": {**(more or {}), "tags": rule},
    }
    graph.sync(folder, model=write(folder, yaml.safe_dump(model), TAGGED))
    return "".join(graph.values("Tag", "name"))


@pytest.mark.parametrize(
    ("keys", "found"),
    [
        ({}, "1234567"),
        ({"skip": ["frontmatter"]}, "234567"),
        ({"skip": ["code_blocks"]}, "123567"),
        ({"skip": ["code_spans"], "sections": ["Decisions T-5"]}, "57"),
        ({"skip": ["code_spans"], "sources": ["decision"]}, "7"),
        ({"text": "record.headings", "sources": ["decision"]}, "5"),
        ({"text": "metadata.change"}, "1"),
        ({"text": "metadata.client"}, ""),
    ],
)
def test_a_pattern_reads_what_it_is_told_to(embedded, tmp_path, keys, found):
    assert tags(embedded, tmp_path, **keys) == found


def test_a_match_knows_its_line_unless_a_group_has_that_name(embedded, tmp_path):
    props = {"name": "value", "at": "match.line"}
    tags(embedded, tmp_path, props=props, skip=["frontmatter", "code_blocks"])
    lines = {tag["name"]: tag["at"] for tag in embedded.nodes("Tag")}
    assert lines == {"2": 4, "3": 4, "5": 9, "6": 11, "7": 13}
    embedded.clear()
    tags(embedded, tmp_path, props=props, regex="T-(?P<line>2)")
    assert embedded.values("Tag", "at") == ["2"]


def test_a_pattern_can_start_at_the_nodes_of_a_later_rule(graph, tmp_path):
    rule = {"kind": "pattern", "from_rule": "tags", "text": "from.name", "regex": "[12]"}
    rule |= {"node": "tag", "props": {"name": "'low'"}, "edge": "TAGS"}
    tags(graph, tmp_path, {"a_low": rule})
    assert [e for e in graph.edges("TAGS", "name", "name") if e[0]] == [("1", "low"), ("2", "low")]
