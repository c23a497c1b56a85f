"""Ordinary Cypher gives Neo4j's answer on the embedded engine, or is refused with a way round."""

import json
import re
from pathlib import Path

import pytest

import graphmodel
from tests.support import write_handoff

MODEL = """
extends: memory
documents:
  pages: {include: ['wiki/*.md'], vocabulary: own}
metadata:
  type: {}
  title: {}
  label: {}
  owner: {}
  seen: {}
  tags: {list: true}
  opened: {type: date}
  pages: {type: int}
  score: {type: float}
  draft: {type: bool}
nodes:
  page: {labels: [Page], identity: source}
  tag: {labels: [Tag], identity: key, key: [name]}
relationships:
  HAS_DOCUMENT: {to: [page]}
  TAGGED: {from: [page], to: [tag]}
rules:
  document:
    sets:
      pages:
        node: page
        edge: HAS_DOCUMENT
        props:
          name: handoff.stem
          type: metadata.type
          title: metadata.title
          label: metadata.label
          owner: metadata.owner
          tags: metadata.tags
          opened: metadata.opened
          seen: datetime(metadata.seen)
          pages: metadata.pages
          score: metadata.score
          draft: metadata.draft
          updated_at: metadata.seen
  tags:
    kind: metadata
    field: tags
    node: tag
    edge: TAGGED
    props: {name: value}
    edge_props: {type: "if(value == 'bread', 'main', null)", label: metadata.label}
"""
PAGES = {
    "ovens": """type: guide, title: Ovens, label: hot, owner: ana, tags: [bread, heat], pages: 12,
        score: 2.5, opened: 2026-03-01, seen: '2026-03-01T10:30:00Z', draft: false""",
    "flour": """type: guide, title: Écrémé flour, owner: '["ana"]', tags: [bread], pages: 7,
        score: -2.5, opened: 2026-01-15, seen: '2026-01-15T08:00:00+02:00', draft: true""",
    "prices": "type: note, owner: bo, tags: [money], pages: 3, score: 1.25, opened: 2026-01-31",
    "rota": "title: rota, pages: 20, score: 0.35, opened: '2026-03-31T23:30:00-05:00'",
    "empty": "",
}


def write_wiki(root):
    (root / "wiki").mkdir(parents=True)
    for name, fields in PAGES.items():
        lines = re.sub(r",\s+(?=\w+: )", "\n", fields)
        header = f"---\n{lines}\n---\n" if lines else ""
        (root / "wiki" / f"{name}.md").write_text(f"{header}# On {name}\n", "utf-8")
    (root / "model.yaml").write_text(MODEL, "utf-8")
    return root / "model.yaml"


def queries():
    lines = Path(__file__).with_name("queries.cypher").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("//")]


def answer(graph, cypher):
    """As JSON, which tells 1 from 1.0 and from true. Floats are added up in no fixed order."""
    found = graphmodel.query(cypher, target=graph.target)
    rounded = json.loads(json.dumps(found.rows), parse_float=lambda it: round(float(it), 10))
    rows = list(map(json.dumps, rounded))
    is_ordered = re.search(r"ORDER BY (?!.*\b(RETURN|AS)\b)", cypher)
    return list(found.columns), rows if is_ordered else sorted(rows)


@pytest.fixture
def wiki(graph, tmp_path):
    graph.sync([tmp_path], model=write_wiki(tmp_path))
    return tmp_path


def values(graph, cypher, **params):
    rows = graphmodel.query(cypher, params=params, target=graph.target).rows
    return [tuple(row.values()) for row in rows]


def test_each_query_has_the_same_answer_or_is_listed_as_refused(embedded, neo4j, example):
    model = write_wiki(example)
    for graph in (embedded, neo4j):
        graph.sync([example], model=model)
    assert embedded.snapshot() == neo4j.snapshot()
    expected, found = {}, {}
    for line in queries():
        cypher, _, way_round = line.partition(" // refused: ")
        wanted = answer(neo4j, cypher)
        expected[cypher] = way_round or wanted
        try:
            found[cypher] = answer(embedded, cypher)
        except graphmodel.GraphModelError as cause:
            hint = cause.diagnostics[0].hint
            found[cypher] = way_round if way_round and way_round in hint else str(cause)
    assert len(expected) > 300
    assert {it: (found[it], expected[it]) for it in found if found[it] != expected[it]} == {}


def test_a_property_may_have_any_name_and_follows_its_note(graph, wiki):
    cypher = """MATCH (p:Page {name: $title.name})-[r]->(:Tag {name: 'bread'})
        RETURN p.title, p.type, p.label, r.type, r.label"""
    assert values(graph, cypher, title={"name": "ovens"}) == [
        ("Ovens", "guide", "hot", "main", "hot")
    ]
    (wiki / "wiki" / "ovens.md").write_text("---\ntype: HandoffMemory\ntags: [bread]\n---\n# O\n")
    graph.sync([wiki])
    assert values(graph, cypher, title={"name": "ovens"}) == [
        (None, "HandoffMemory", None, "main", None)
    ]
    assert graph.values("Page", "type") == ["HandoffMemory", "guide", "note"]


def test_graphml_keeps_properties_that_are_named_as_its_own_keys(tmp_path, cli):
    model, out = write_wiki(tmp_path), tmp_path / "graph.graphml"
    assert cli("dump", tmp_path, "--model", model, "--format", "graphml", "-o", out).code == 0
    data = set(re.findall(r'<data key="(\w+\.\w+)\.string">(\w+)<', out.read_text("utf-8")))
    assert data >= {("node.label", "Page"), ("node._label", "hot")}
    assert data >= {("edge.type", "TAGGED"), ("edge._type", "main")}


def test_a_date_field_is_a_day_and_its_text_can_be_read(graph, tmp_path):
    model = write_wiki(tmp_path)
    whole = "seen: datetime(metadata.opened)\n          node_type: string(metadata.opened)"
    model.write_text(MODEL.replace("seen: datetime(metadata.seen)", whole), "utf-8")
    (tmp_path / "wiki" / "empty.md").write_text("---\nopened: 2026-04\n---\n# Later\n")
    write_handoff(tmp_path / ".handoff", 1, date="2026-04", deadline="2026-05-01")
    graph.sync([tmp_path], model=model)
    late = """MATCH (p:Page) WHERE p.opened > date('2026-03-01')
        RETURN p.opened, p.seen, p.node_type ORDER BY p.opened"""
    assert values(graph, late) == [
        ("2026-03-31", "2026-04-01T04:30:00+00:00", "2026-03-31T23:30:00-05:00"),
        ("2026-04-01", "2026-04-01T00:00:00+00:00", "2026-04"),
    ]
    guide = """MATCH (h:HandoffDocument)
        RETURN h.date, h.deadline > '2026', h.deadline > date('2026')"""
    assert values(graph, guide) == [("2026-04", True, None)]


def test_a_path_without_a_bound_is_followed_to_its_end(graph, folder):
    write_handoff(folder, 1)
    for number in range(2, 15):
        write_handoff(folder, number, continues=f"HANDOFF-{number - 1:03}.md")
    graph.sync([folder])
    ends = "({filename: 'HANDOFF-014.md'})-[:CONTINUES*]->({filename: 'HANDOFF-001.md'})"
    assert values(graph, f"MATCH path = {ends} RETURN length(path)") == [(13,)]
    assert values(graph, f"MATCH path = shortestPath({ends}) RETURN length(path)") == [(13,)]


@pytest.mark.parametrize(
    ("cypher", "said"),
    [
        ("MATCH (n)\nRETURN m.text", "`m` is not defined (line 2, column 8)"),
        ("MATCH (n RETURN n", "expected `)`, but found `RETURN`"),
        ("MATCH (n)", "expected a clause"),
        ("RETURN 'open", "expected an expression"),
        ("MATCH (n) WHERE count(n) > 1 RETURN n", "belongs among the columns"),
        ("MATCH (n) RETURN tolowr(n.text)", "did you mean `tolower`"),
        ("RETURN 1 AS a UNION RETURN 1 AS b", "the same columns"),
        ("RETURN 1 AS a, 2 AS a", "two columns"),
        (f"RETURN {'(' * 2000}1{')' * 2000}", "nested too deeply"),
    ],
    ids=range(9),
)
def test_the_embedded_engine_names_a_mistake_as_it_was_typed(embedded, folder, cli, cypher, said):
    write_handoff(folder, 1, decisions=["Use SQLite."])
    embedded.sync([folder])
    outcome = cli("query", cypher, *embedded.flags)
    assert (outcome.code, outcome.err[:11]) == (1, "error[Q001]") and said in outcome.err
