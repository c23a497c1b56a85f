import json

import pytest

from graphmodel.extraction import patterns
from tests.support import write_handoff


def sync(graph, tmp_path, model="", base="default"):
    (tmp_path / "model.yaml").write_text(f"extends: {base}\n{model}", "utf-8")
    return graph.sync(tmp_path, model=tmp_path / "model.yaml")


EXPRESSIONS = {
    "lower(value)": " acme/west é ",
    "upper(trim(value))": "ACME/WEST É",
    "replace(value, '/', '-')": " Acme-West É ",
    "replace(value, '', '-')": " Acme/West É ",
    "basename('a/b/c.py')": "c.py",
    "basename('a\\b\\')": "b",
    "concat('n', 1, metadata.track)": None,
    "concat('n', 1)": "n1",
    "coalesce(metadata.track, metadata.change, 'none')": "none",
    "int('007')": 7,
    "int('1_0')": None,
    "int('9223372036854775808')": None,
    "int(2.9)": 2,
    "extract(value, '/(\\pL+) (\\pL)', 2)": "É",
    "extract(value, '(?P<w>W\\w+)', 'w')": "West",
    "extract(value, '[0-9]+')": None,
    "if('dev' in metadata.work_context, 1.5, 0.5)": 1.5,
    "'West' in value and not 'x' in value": True,
    "value not in ['a', 'b'] or false": True,
    "metadata.track == null": True,
    "metadata.track < 'z'": False,
    "metadata.date >= '2026-01-01'": True,
    "1 == 1.0": True,
    "1 + 2 * 3 -4 - -1": 4,
    "-(1 + 2) * 1.5": -4.5,
    "-9223372036854775808 - 1": None,
    "4611686018427387904 * 2": None,
    "float('1e308') * 10": None,
    "6 / 4 / 3": 0.5,
    "1 / 0": None,
    "0.0 * -1": 0.0,
    "1 + int('x')": None,
    "float(' -.5e1 ')": -5.0,
    "float(2)": 2.0,
    "coalesce(float('nan'), float('1e999'), float('1,5'), float('1_0'))": None,
    "concat(string(1.5), string(1 < 2), string(date(metadata.date)))": "1.5true2026-01-02",
    "len(value) * 10 + len(metadata.work_context)": 131,
    "split('a,,b', ',')": ["a", "", "b"],
    "split(value, '')": None,
    "at(split(value, '/'), -1)": "West É ",
    "coalesce(at(['a'], 1), at(['a'], -2))": None,
    "regex_replace(value, '(\\w+)/(x)?(\\w+)', '\\3\\2\\\\\\1')": " West\\Acme É ",
    "regex_replace('ab', '(a)', concat('\\', 1))": "\\1b",
    "regex_replace('Éx日', 'x*', '-')": "-É-日-",
    "regex_replace('ab', '$', '!')": "ab!",
    "date('2026-03-01T23:30-05:00')": "2026-03-01",
    "datetime('2026-03-01 23:30:00 -0500')": "2026-03-02T04:30:00+00:00",
    "coalesce(date('2026-02-30'), date('2026-03'), date('20260301'))": None,
    "datetime('2026-03-01 23:30-05:00')": "2026-03-02T04:30:00+00:00",
    "datetime('2026-03-01T10:00:01.123456789')": "2026-03-01T10:00:01.123456+00:00",
    "datetime(date('0001-01-01'))": "0001-01-01T00:00:00+00:00",
    "coalesce(datetime('0001-01-01T00:00+02:00'), datetime('2026-03-01T10:00+24'))": None,
    "datetime('2026-03-01T12:00+02:00') == datetime('2026-03-01T10:00Z')": True,
    "date(metadata.date) < date('2026-01-10')": True,
    "[handoff.filename, 'b']": ["HANDOFF-001.md", "b"],
}


def test_expressions_give_these_values_and_types(graph, tmp_path):
    write_handoff(
        tmp_path / ".handoff",
        1,
        decisions=["x"],
        client="c",
        date="2026-01-02",
        work_context=["dev"],
    )
    texts = (text.replace("value", "' Acme/West É '") for text in EXPRESSIONS)
    props = {f"p{i}": text for i, text in enumerate(texts)}
    sync(graph, tmp_path, f"rules: {{client: {{props: {json.dumps(props, ensure_ascii=False)}}}}}")
    [client] = graph.nodes("Client")
    found = {text: client.get(name) for text, name in zip(EXPRESSIONS, props, strict=True)}
    assert repr(found) == repr(EXPRESSIONS)


def test_the_whole_document_mentions_what_no_record_does(embedded, tmp_path):
    (tmp_path / "HANDOFF.md").write_text("## Files\n\n- a/x.py\n\n## Decisions\n\n- Keep b/y.py\n")
    embedded.sync(tmp_path, model="memory")
    assert embedded.edges("MENTIONS", "type", "path") == [
        ("decision", "b/y.py"),
        (None, "a/x.py"),
        (None, "b/y.py"),
    ]


def test_a_pattern_reads_only_its_sections(embedded, tmp_path):
    (tmp_path / "HANDOFF.md").write_text(
        "## Goal\n\na/x.py\n\n## 📝 FILES changed\n\nb/y.py\n\n"
        "### More\n\nc/z.py\n\n## End\n\nd/w.py\n"
    )
    sync(embedded, tmp_path, "rules: {file_mentions: {sections: [Files Changed]}}", "memory")
    assert embedded.values("File", "path") == ["b/y.py", "c/z.py"]


def test_empty_matches_do_not_count(embedded, tmp_path):
    (tmp_path / "HANDOFF.md").write_text("word " * 3000 + "7")
    sync(embedded, tmp_path, "rules: {url_mentions: {regex: '[0-9]*'}}", "memory")
    assert embedded.values("Url", "url") == ["7"]


def test_a_pasted_log_is_searched_to_its_end(embedded, tmp_path):
    log = "GET https://example.invalid/health from a.py\n" * 10_500
    (tmp_path / "HANDOFF.md").write_text(f"## Next\n- Go\n## Log\n```\n{log}```\nSee b.py\n")
    assert not embedded.sync(tmp_path, model="memory").warnings
    assert embedded.values("File", "path") == ["a.py", "b.py"]


@pytest.mark.parametrize("limit", ["MAX_VALUES", "MAX_MATCHES"])
def test_past_a_limit_a_rule_stops_with_a_warning(embedded, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(patterns, limit, 2)
    (tmp_path / "HANDOFF.md").write_text("## Next\n- Go\n## Log\na.py\nb.py\nc.py\n")
    [warning] = embedded.sync(tmp_path, model="memory").warnings
    assert (warning.to_json()["code"], warning.span.line) == ("H003", 6)
    assert "file_mentions" in warning.message
    assert embedded.values("File", "path") == ["a.py", "b.py"]


def test_equal_text_under_two_types_or_two_projects_gives_two_nodes(embedded, tmp_path):
    for name in "ab":
        write_handoff(
            tmp_path / name / ".handoff",
            1,
            client="x",
            work_context=["x"],
            track="x",
            project_id=name,
        )
    embedded.sync([tmp_path / "a", tmp_path / "b"])
    counts = [len(embedded.nodes(label)) for label in ("Client", "WorkContext", "Track")]
    assert counts == [1, 1, 2]


def test_null_metadata_is_absent_and_an_empty_list_is_kept(graph, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["x"], client=None, work_context=[])
    graph.sync(tmp_path)
    [handoff] = graph.nodes("HandoffDocument")
    assert handoff["work_context"] == []
    assert not {"client", "date", "name", "title", "type"} & handoff.keys()


def test_extension_branch_nodes(graph, tmp_path):
    starts = [
        "---\ngit_branch: one\n---\n# T\n",
        "# T\n\n**Branch:** `two`\n",
        "# T\n\n- Branch: three\n",
    ]
    (tmp_path / ".handoff").mkdir()
    for number, start in enumerate(starts, 1):
        (tmp_path / f".handoff/HANDOFF-00{number}.md").write_text(f"{start}\n## Decisions\n\n- x\n")
    model = """
metadata:
  branch: {aliases: [git_branch]}
nodes:
  branch: {labels: [Branch], identity: key, key: [name]}
relationships:
  ON_BRANCH: {from: [handoff], to: [branch], max_out: 1}
rules:
  branch: {kind: metadata, field: branch, node: branch, props: {name: value}, edge: ON_BRANCH}
"""
    sync(graph, tmp_path, model)
    assert [name for _, name in graph.edges("ON_BRANCH", end="name")] == ["one", "two", "three"]


def test_extension_tickets_that_are_closed_or_mentioned(graph, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["Closes ABC-1; see ABC-2", "Unlike ABC-1"])
    model = r"""
nodes:
  ticket: {labels: [Ticket], identity: key, key: [key]}
relationships:
  REFERS_TO: {from: [decision], to: [ticket]}
rules:
  tickets:
    kind: pattern
    sources: [decision]
    regex: '(?P<verb>(?i:closes|fixes) +)?\b(?P<id>[A-Z]+-[0-9]+)\b'
    group: id
    node: ticket
    props: {key: value}
    edge: REFERS_TO
    edge_props:
      how: if(match.verb != null, 'closes', 'mentions')
"""
    sync(graph, tmp_path, model)
    rows = graph.by_hand("MATCH (d)-[r:REFERS_TO]->(t) RETURN d.text AS d, r.how AS r, t.key AS t")
    assert sorted((row["d"][:6], row["r"], row["t"]) for row in rows) == [
        ("Closes", "closes", "ABC-1"),
        ("Closes", "mentions", "ABC-2"),
        ("Unlike", "mentions", "ABC-1"),
    ]


def test_extension_a_record_type_with_its_own_headings(graph, tmp_path):
    (tmp_path / "HANDOFF.md").write_text("## ⚠️ Known Risks\n\n- Fire\n\n## Rischi\n\n- Acqua\n")
    model = """
headings:
  risk: [Known risks, Rischi]
nodes:
  risk: {labels: [HandoffRecord, Risk], identity: source}
relationships:
  HAS_RECORD: {to: [risk]}
rules:
  risks: {kind: record, record_type: risk, node: risk, edge: HAS_RECORD}
"""
    sync(graph, tmp_path, model)
    found = sorted((r["text"], r["type"], r["source_line_start"]) for r in graph.nodes("Risk"))
    assert found == [("Acqua", "risk", 7), ("Fire", "risk", 3)]


@pytest.mark.parametrize("regex", [r"^(T\d)", r"(T\d)$", r"\A(T\d)", r"(?-m)(T\d)$", r"(T\d)\z"])
def test_an_anchor_means_the_edge_of_each_record(regex, embedded, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["a T1 b", "T2", "c T3 d"])
    rule = f"{{sources: [decision], regex: '{regex}', group: 1, when: null}}"
    sync(embedded, tmp_path, f"rules: {{url_mentions: {rule}}}", "memory")
    assert embedded.values("Url", "url") == ["T2"]


def test_one_match_gives_what_its_own_project_and_record_say(embedded, tmp_path):
    for number, project in enumerate("ab", 1):
        write_handoff(
            tmp_path / ".handoff",
            number,
            decisions=["#1 x.py"],
            failures=["x.py"],
            project_id=project,
        )
    rule = "{sources: [decision, failure], props: {path: record.type}}"
    sync(embedded, tmp_path, f"rules: {{file_mentions: {rule}}}", "memory")
    assert embedded.values("Issue", "project_id") == ["a", "b"]
    assert embedded.values("File", "path") == ["decision", "decision", "failure", "failure"]
