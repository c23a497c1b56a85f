"""Free Cypher, and the queries that users of the Neo4j Browser already have, word for word."""

import time

import pytest

from tests.support import write_handoff

NS = "namespace: 'spec-as-source/handoff/v1'"
RECORDS = """
RETURN h.filename AS handoff, r.type AS type, r.text AS text, r.source_file AS source_file, r.source_section AS source_section
ORDER BY handoff, type, source_section, text"""  # noqa: E501
IDS = f"""MATCH (p:HandoffProject {{{NS}}})-[:HAS_SESSION]->(s:HandoffSession)-[:HAS_HANDOFF]->(h:HandoffDocument)
RETURN p.id AS projectId, s.id AS sessionId, h.id AS handoffId, h.filename AS filename
ORDER BY filename"""  # noqa: E501
PROJECT = f"MATCH (p:HandoffProject {{{NS}, id: $projectId}})-[:HAS_SESSION]->(:HandoffSession)-[:HAS_HANDOFF]->(h:HandoffDocument)-[:HAS_RECORD]->(r:HandoffRecord){RECORDS}"  # noqa: E501
SESSION = f"MATCH (s:HandoffSession {{{NS}, id: $sessionId}})-[:HAS_HANDOFF]->(h:HandoffDocument)-[:HAS_RECORD]->(r:HandoffRecord){RECORDS}"  # noqa: E501
HANDOFF = (
    f"MATCH (h:HandoffDocument {{{NS}, id: $handoffId}})-[:HAS_RECORD]->(r:HandoffRecord){RECORDS}"
)
PATH = "MATCH path = (h:HandoffDocument {id: $handoffId})-[:HAS_RECORD]->() RETURN path"
CHAIN = f"""MATCH (h:HandoffDocument {{{NS}, project_id: $projectId}})
OPTIONAL MATCH (h)-[:CONTINUES]->(prev:HandoffDocument)
RETURN h.source_directory AS folder, h.filename AS handoff, prev.filename AS continues, h.date AS date
ORDER BY folder, handoff"""  # noqa: E501
CLIENT = f"""MATCH (c:Client {{{NS}, name: $client}})<-[:FOR_CLIENT]-(h:HandoffDocument)
RETURN h.project_id AS project, h.source_directory AS folder, h.filename AS handoff, h.date AS date
ORDER BY project, folder, handoff"""
CONTEXT = f"""MATCH (w:WorkContext {{{NS}, name: $context}})<-[:IN_CONTEXT]-(h:HandoffDocument)-[:HAS_RECORD]->(f:Failure)
RETURN h.filename AS handoff, f.text AS failure, f.source_file AS source_file, f.source_section AS source_section
ORDER BY handoff, failure"""  # noqa: E501
DERIVED = """// derived relationships at or above $minConfidence
MATCH (a:HandoffMemory)-[r]->(b:HandoffMemory)
WHERE r.derived_by_rule IS NOT NULL AND r.confidence >= $minConfidence
RETURN type(r) AS rel, a.text AS source, b.text AS target, r.confidence AS confidence,
       r.derived_by_model AS model, a.source_file AS sourceFile, b.source_file AS targetFile
ORDER BY confidence DESC"""
IN_FORCE = """MATCH (d:HandoffMemory:Decision)
WHERE NOT EXISTS { MATCH (:Decision)-[r:SUPERSEDES]->(d) WHERE r.confidence >= $minConfidence }
RETURN d.text, d.source_file ORDER BY d.source_file DESC LIMIT 50"""
BOUNDARY = f"""MATCH (n:HandoffMemory {{{NS}}})-[x]-(o)
WHERE NOT (type(x) IN ['HAS_SESSION', 'HAS_HANDOFF', 'HAS_RECORD'] AND coalesce(x.namespace, '') = 'spec-as-source/handoff/v1' AND o:HandoffMemory AND coalesce(o.namespace, '') = 'spec-as-source/handoff/v1')
RETURN n.id, type(x), labels(o)"""  # noqa: E501


@pytest.fixture
def shop(graph, folder, derive):
    common = {"project_id": "shop", "client": "L'Oven"}
    write_handoff(
        folder, 1, decisions=["Use SQLite."], failures=["Floats."], date="2026-01-01",
        work_context=["dev"], **common,
    )  # fmt: skip
    write_handoff(
        folder, 2, decisions=["Use Postgres."], next=["Ship."], date="2026-01-02",
        continues="HANDOFF-001.md", **common,
    )  # fmt: skip
    graph.sync([folder])
    derive("Use Postgres.", "SUPERSEDES", "Use SQLite.", 0.8)


def values(rows):
    return [tuple(row.values()) for row in rows]


def test_browser_queries_give_the_right_rows_and_their_names_give_the_same(shop, ask):
    def both(cypher, name, *params):
        flags = [flag for param in params for flag in ("--param", param)]
        rows = ask(cypher, *flags)
        assert [{key: row[key] for key in rows[0]} for row in ask(name, *flags)] == rows
        return values(rows)

    first, second = both(IDS, "ids")
    assert (first[3], second[3]) == ("HANDOFF-001.md", "HANDOFF-002.md")
    one, two = "HANDOFF-001.md", "HANDOFF-002.md"
    records = [
        (one, "decision", "Use SQLite.", one, "Decisions"),
        (one, "failure", "Floats.", one, "What Didn't Work"),
        (two, "decision", "Use Postgres.", two, "Decisions"),
        (two, "next_action", "Ship.", two, "Next Steps"),
    ]
    assert both(PROJECT, "project", f"projectId={first[0]}") == records
    assert both(SESSION, "session", f"sessionId={second[1]}") == records[2:]
    assert both(HANDOFF, "handoff", f"handoffId={first[2]}") == records[:2]
    for label, count in {"Decision": 2, "DurableFact": 0, "NextAction": 1, "Failure": 1}.items():
        narrowed = PROJECT.replace("r:HandoffRecord", f"r:{label}")
        assert len(ask(narrowed, "--param", f"projectId={first[0]}")) == count
    paths = [row["path"] for row in ask(PATH, "--param", f"handoffId={first[2]}")]
    assert sorted(path["nodes"][1]["props"]["text"] for path in paths) == ["Floats.", "Use SQLite."]
    assert both(CHAIN, "chain", "projectId=shop") == [
        (".handoff", one, None, "2026-01-01"),
        (".handoff", two, one, "2026-01-02"),
    ]
    assert both(CLIENT, "client", "client=L'Oven") == [
        ("shop", ".handoff", one, "2026-01-01"),
        ("shop", ".handoff", two, "2026-01-02"),
    ]
    assert both(CONTEXT, "failures-by-context", "context=dev") == [
        (one, "Floats.", one, "What Didn't Work")
    ]
    assert both(DERIVED, "derived", "minConfidence=0.7") == [
        ("SUPERSEDES", "Use Postgres.", "Use SQLite.", 0.8, "a-model", two, one)
    ]
    assert ask(DERIVED, "--param", "minConfidence=0.9") == []
    assert ask("derived", "--min-confidence", "0.9") == []
    assert ask(IN_FORCE, "--param", "minConfidence=0.7") == [
        {"d.text": "Use Postgres.", "d.source_file": two}
    ]
    assert len(ask(IN_FORCE, "--min-confidence", "0.9")) == 2


def test_browser_queries_run_on_a_graph_without_metadata(graph, folder, ask):
    write_handoff(folder, 1, decisions=["Use SQLite."])
    graph.sync([folder])
    assert ask(CLIENT, "--param", "client=x") == ask(CONTEXT, "--param", "context=x") == []
    assert ask(DERIVED, "--param", "minConfidence=0") == ask(BOUNDARY) == []
    assert len(ask(IN_FORCE, "--param", "minConfidence=0")) == 1


def test_boundary_goes_by_namespace_and_not_by_type(shop, graph, ask):
    ours = {"CONTINUES", "FOR_CLIENT", "IN_CONTEXT", "SUPERSEDES"}
    assert {row["type(x)"] for row in ask(BOUNDARY)} == ours
    assert ask("boundary") == []


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)  # only graphmodel writes a store
def test_boundary_lists_an_edge_that_someone_else_made(shop, graph, ask):
    graph.by_hand("MATCH (f:Failure) CREATE (:Note {id: 'n'})-[:HAS_RECORD]->(f)")
    failure = graph.nodes("Failure")[0]["id"]
    assert values(ask("boundary")) == [(failure, "HAS_RECORD", ["Note"])]


def test_a_written_value_is_json_where_it_can_be_and_else_text(shop, ask):
    cases = {
        "7": 7, "1.10": 1.1, "true": True, "null": None, '["a", "b"]': ["a", "b"], '"7"': "7",
        "007": "007", "NaN": "NaN", "1e999": "1e999", '{"a": 1}': '{"a": 1}', "a=b": "a=b", "": "",
        "') DELETE n //": "') DELETE n //",
    }  # fmt: skip
    for written, value in cases.items():
        assert ask("RETURN $v AS v", "--param", f"v={written}") == [{"v": value}]
    assert ask("RETURN $namespace AS v, '$not' AS w")[0]["v"] == "spec-as-source/handoff/v1"


def test_cypher_cannot_write_read_files_or_call_procedures(shop, graph, cli, tmp_path):
    (tmp_path / "own.csv").write_text("private\n")
    before = graph.snapshot()
    for cypher in (
        "MATCH (n) DETACH DELETE n",
        "CREATE (:Note {id: 1})",
        "MATCH (n:Decision) SET n.text = 'x' RETURN n",
        f"LOAD CSV FROM '{(tmp_path / 'own.csv').as_uri()}' AS row RETURN row",
        f"load /* a */ csv from '{(tmp_path / 'own.csv').as_uri()}' as row return row",
        "CALL dbms.listConfig()",
    ):
        outcome = cli("query", cypher, *graph.flags)
        assert (outcome.code, outcome.out) == (1, ""), cypher
        assert outcome.err.startswith("error[Q002]"), cypher
    assert graph.snapshot() == before


def test_a_slow_query_is_stopped(shop, graph, cli):
    names = "abcdefghi"
    slow = (
        f"MATCH {', '.join(f'({n})' for n in names)} "
        f"WHERE {' + '.join(f'{n}.id' for n in names)} = 'x' RETURN count(*)"
    )
    start = time.monotonic()
    outcome = cli("query", slow, "--timeout", "0.2", *graph.flags)
    assert (outcome.code, outcome.err[:11]) == (3, "error[Q003]")
    assert time.monotonic() - start < 20


def test_mistakes_are_named(shop, graph, cli):
    for args, code, said in (
        (["MATCH (n RETURN n"], 1, "Q001"),
        (["MATCH (n:Nothing) WHERE n.x = $x RETURN n"], 1, "--param x=VALUE"),
        (["RETURN $x", "--param", f"x={2**70}"], 1, "64 bits"),
        (["chian"], 1, "did you mean `chain`"),
        (["client"], 1, "--param client=VALUE"),
        (["client", "--param", "clint=x"], 1, "did you mean `client`"),
        (["ids", "extra"], 2, "no use for `extra`"),
        (["RETURN 1", "--project", "shop"], 2, "does not apply"),
        (["RETURN 1", "--param", "namespace=x"], 2, "--namespace"),
        (["RETURN 1", "--param", "x"], 2, "KEY=VALUE"),
        (["ids", "--project", "shp"], 1, "did you mean `shop`"),
        (["ids", "--since", "2026-02-30"], 2, "not a day of the calendar"),
        (["derived", "--min-confidence", "nan"], 2, "from 0 to 1"),
    ):
        outcome = cli("query", *args, *graph.flags)
        assert (outcome.code, outcome.out) == (code, ""), args
        assert said in outcome.err


def test_without_a_graph_the_names_are_listed_and_a_question_says_to_sync(cli, home):
    assert "boundary" in [row["name"] for row in cli("query", "--json").json]
    outcome = cli("query", "ids")
    assert outcome.code == 3 and "graphmodel sync" in outcome.err
    assert not list(home.iterdir())
