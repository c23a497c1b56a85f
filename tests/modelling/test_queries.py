import json
import subprocess
import sys

import pytest

import graphmodel

# A query, and for each warning the text that it marks and some of its words.
FAULTY = {
    "MATCH ((( RETURN": [("(", "cannot read this query")],
    "MATCH (n:Decison) RETURN n.txet": [("Decison", "`Decision`?"), ("txet", "`text`?")],
    "MATCH (n:Decision {path: 'a'}) RETURN n {.sha}": [("path", "no decision"), ("sha", "`sha`")],
    "MATCH (n) WHERE n:Fiel RETURN n": [("Fiel", "`File`?")],
    "MATCH (n:File:Url) RETURN n": [(":File:Url", "all the labels")],
    "MATCH ()-[r:MENTION]->() RETURN r": [("MENTION", "`MENTIONS`?")],
    "MATCH ()-[r:CONTINUES]->() RETURN r.confidence": [("confidence", "no CONTINUES has")],
    "MATCH (:File)-[:MENTIONS]->(:Decision) RETURN 1": [("-[:MENTIONS]->", "this direction")],
    "MATCH (f:File) WITH f RETURN f.text": [("text", "no file has")],
    "MATCH (n:File) WITH n AS m RETURN m.pth": [("pth", "`path`?")],
    "MATCH (n:File) WITH DISTINCT n AS m WITH 1 AS a, m AS o RETURN o.url": [("url", "no file")],
    "MATCH (n:File) WITH n AS m MATCH (m)<--(r) RETURN m.text": [("text", "no file has")],
    "MATCH ()-[r:CONTINUES]->() WITH r AS e RETURN e.text": [("text", "no CONTINUES has")],
    "MATCH (n:File) RETURN n.url AS a UNION MATCH (n:Url) RETURN n.url AS a": [("url", "no file")],
    "MATCH (h:HandoffDocument) WHERE h.day > '2026' RETURN h": [("h.day", "is a date")],
    "MATCH (i:Issue) WHERE i.number = '7' RETURN i": [("i.number", "with a string")],
    "RETURN $namespce": [("$namespce", "`$namespace`?")],
    "MATCH (n:File) RETURN m": [("m", "`m` is not defined")],
    "MATCH (n:File) DELETE n": [(None, "would write")],
}
SOUND = [
    "PROFILE RETURN 1;",
    "MATCH (n:Decision) WHERE n.text = '(m:Nothing) n.txet $x' RETURN n.id // (o:None)",
    "MATCH (d:Decision) WHERE NOT EXISTS { MATCH ()-[r:SUPERSEDES]->(d) WHERE r.confidence > 0 } "
    "RETURN d.checked_by",
    "MATCH (n:File) WITH count(n) AS files MATCH (n:Url) RETURN n.url, files",
    "MATCH (f:File) WITH {size: 1} AS f RETURN f.size",
    "MATCH (f:File)<-[:MENTIONS]-(r) RETURN r.text, [f IN [{a: 1}] | f.a]",
    "MATCH (a:File), (b:Url) WITH a AS b, b AS a RETURN a.url, b.path",
    "MATCH (a:File), (b:Url) WITH coalesce(a, b) AS c RETURN c.url, c.path",
    "MATCH (a:File) WITH a AS b WITH {size: 1} AS b WITH b AS c RETURN c.size",
    "MATCH (a:File) WITH a AS b WITH count(b) AS n MATCH (b) RETURN b.url, n",
    "MATCH (n:File|Url) RETURN n.path, n.url",
    "MATCH (p:HandoffProject) RETURN p.put_there_by_hand",
    "MATCH (h:HandoffDocument) WHERE h.day >= date('2026-03-01') AND h.date <> '' RETURN h",
    "MATCH p = (:HandoffProject)-[:HAS_SESSION|HAS_HANDOFF*2]->(h) RETURN h.filename, length(p)",
    "MATCH (`a b`:`File`) RETURN `a b`.path LIMIT $most",
]


def check(folder, text):
    (folder / "m.yaml").write_text(f"extends: memory\nqueries:\n  q: {text}\n", "utf-8")
    return graphmodel.validate_model(folder / "m.yaml").warnings


def marked(span):
    return span.excerpt[span.column - 1 :][: span.length]


def test_each_fault_is_a_warning_at_its_place(tmp_path):
    queries = "".join(f"\n  q{i}: {{cypher: {json.dumps(q)}}}" for i, q in enumerate(FAULTY))
    found = check(tmp_path, "{cypher: RETURN 1}" + queries)
    for i, (query, wanted) in enumerate(FAULTY.items()):
        own = [each for each in found if each.span.key_path == f"queries.q{i}.cypher"]
        assert [marked(each.span) for each in own] == [w or json.dumps(query) for w, _ in wanted]
        for each, (_, words) in zip(own, wanted, strict=True):
            assert words in f"{each.message} {each.hint}"
            assert (each.code.id, each.severity) == ("M050", "warning")


def test_sound_queries_give_no_warning(tmp_path):
    entries = (json.dumps({"cypher": q, "params": {"most": {"type": "int"}}}) for q in SOUND)
    queries = "".join(f"\n  q{i}: {entry}" for i, entry in enumerate(entries))
    assert check(tmp_path, "{cypher: RETURN 1}" + queries) == ()


@pytest.mark.parametrize(
    "written",
    [
        "|\n      MATCH (n:File)\n\n      RETURN n.pth",
        ">-  # remark\n      MATCH (n:File)\n\n      RETURN n.pth",
        "'MATCH (n:File {path: ''pth''})\n\n\n      RETURN n.pth'",
        '"MATCH (n:File)\\n\n\n\n      RETURN n.pth"',
        "MATCH\n      (n:File)\n\n      RETURN n.pth",
    ],
)
def test_a_fault_is_located_however_the_text_is_written(written, tmp_path):
    [found] = check(tmp_path, f"\n    cypher: {written}")
    assert (found.span.line, marked(found.span)) == (7, "pth")


def test_a_query_may_opt_out(tmp_path):
    assert check(tmp_path, "{cypher: 'MATCH (n:Mine) RETURN n', check: false}") == ()


def test_the_model_still_loads_unless_strict(tmp_path, cli):
    check(tmp_path, "{cypher: MATCH ((( RETURN}")
    assert cli("validate-model", tmp_path / "m.yaml", "--json").json["valid"]
    code, out, err = cli("validate-model", tmp_path / "m.yaml", "--strict", "--json")
    assert (code, json.loads(out)["valid"], err[:11]) == (1, False, "error[M050]")


def test_a_model_without_queries_loads_no_engine():
    script = (
        "import sys, graphmodel as g; g.validate_model('memory'); print('kglite' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
