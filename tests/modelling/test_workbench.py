"""`explain --handoff`, `explain --corpus` and `test`."""

import json

import pytest

import graphmodel
from graphmodel.modelling.load import load_model
from graphmodel.modelling.workbench.corpus import read_corpus
from tests.repositories import repository
from tests.support import EXAMPLE, codes

NOTE = """\
---
date: 2026-03-02
client: Corner Bakery
---
# Orders

Owner: ana

## Verification

3,164 passed in 4.5s
12 passed in 2s
12 passed in 3s, and 7 passed in soon

```
LOG-1
```

## Decisions

- Keep T-1, as REQ-1 and REQ-9 ask.

## Requirements

- REQ-1: be quick
"""
MODEL = {
    "extends": "default",
    "headings": {"requirement": ["Requirements"]},
    "nodes": {
        "thing": {"labels": ["Thing"], "identity": "key", "key": ["name"]},
        "requirement": {
            "labels": ["HandoffRecord", "Requirement"],
            "identity": "source",
            "known_as": ["extract(record.text, '^REQ-[0-9]+')"],
        },
    },
    "relationships": {
        "HAS_RECORD": {"to": ["requirement"]},
        "NAMES": {
            "from": ["handoff", "decision", "requirement", "client"],
            "to": ["thing", "requirement"],
        },
    },
}
RUNS = {
    "regex": r"(?P<p>[\d,]+) passed in (?P<s>[\d.]+|\w+)",
    "when": "value != '' and int(match.p) != null",
    "props": {"name": "match.p", "seconds": "float(match.s)"},
}
LINKS = {"sources": ["decision", "requirement"], "regex": r"REQ-\d", "to": ["requirement"]}


def model(**rule):
    """With the pattern rule `it`."""
    usual = {"kind": "pattern", "edge": "NAMES", "sources": ["handoff"], "regex": "x"}
    made = {"node": "thing", "props": {"name": "value"}}
    it = usual | ({} if "to" in rule else made) | rule
    if "from_rule" in rule:
        del it["sources"]
    rules = {
        "requirements": {
            "kind": "record",
            "record_type": "requirement",
            "node": "requirement",
            "edge": "HAS_RECORD",
        },
        "things": usual | made | {"regex": "never said"},
    }
    return MODEL | {"rules": rules | {"it": it}}


@pytest.fixture
def note(folder):
    folder.mkdir(parents=True)
    (folder / "HANDOFF-001.md").write_text(NOTE, "utf-8")
    return folder / "HANDOFF-001.md"


@pytest.fixture
def saved(tmp_path):
    def save(data, name="m.yaml"):
        (tmp_path / name).write_text(json.dumps(data, indent=1), "utf-8")
        return tmp_path / name

    return save


WHY_NOT = [
    (RUNS, 11, "when", ["fails int(match.p) != null", 'match.p = "3,164"', "int(match.p) = null"]),
    ({"sections": ["Verificaton"]}, 12, "sections", ["did you mean `Verification`?"]),
    ({"regex": r"^Owner: (\w+)$"}, 7, "regex", ["with `(?m)` in front"]),
    ({"regex": "owner"}, 7, "regex", ["with `(?i)` in front"]),
    ({"regex": r"Owner: (\d+)"}, 7, "regex", ['matches "Owner: "', 'fails at "ana"']),
    ({"regex": r"2s\n(12)", "group": 1}, 12, "regex", ["counts for another line"]),
    ({"regex": "- Keep", "sources": ["decision"]}, 21, "regex", ["without its marker"]),
    ({"regex": "LOG-1", "skip": ["code_blocks"]}, 16, "skip", ["code_blocks"]),
    ({"regex": "Owner|(x)", "group": 1}, 7, "group", ["group 1 is empty"]),
    ({"sources": ["decision"]}, 12, "record", ["in no record", "Verification"]),
    ({"sources": ["decision"]}, 25, "record", ["record of requirement, not decision"]),
    ({"sources": ["decision"], "text": "cell('A')"}, 21, "text", ["cell('A') = null"]),
    ({"from_rule": "client", "text": "from.name"}, 7, "from_rule", ["client makes no node"]),
    (LINKS, 21, "link", ["`REQ-9`, but no requirement"]),
    (LINKS | {"missing": "ignore"}, 21, "link", ["`REQ-9`"]),
    (LINKS, 25, "ref", ["only its own node"]),
    (RUNS, 13, "lost", ["seconds: 3.0 lost to 2.0 on (Thing 12)"]),
    (RUNS, 13, "null", ['match.s = "soon"', "float(match.s) = null"]),
]


@pytest.mark.parametrize(("rule", "line", "stage", "words"), WHY_NOT)
def test_why_not_names_the_stage_and_its_values(note, rule, line, stage, words):
    traced = graphmodel.trace(note, model=model(**rule), rule="it", line=line)
    assert stage in [outcome.stage for outcome in traced.outcomes]
    assert [word for word in words if word not in traced.text_form()] == []


def test_every_rule_has_something_to_say_of_every_line(note):
    rules = graphmodel.validate_model("memory").rules
    for line in (1, 3, 5, 6, 16, 21, 25):
        outcomes = graphmodel.trace(note, model="memory", line=line).outcomes
        assert tuple(dict.fromkeys(each.rule for each in outcomes)) == rules
    [client] = graphmodel.trace(note, rule="client", line=7).outcomes
    assert (client.stage, client.message) == ("field", "`client` has its value from line 3")


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_a_line_is_the_same_however_the_file_is_saved(note, newline, encoding):
    clean = graphmodel.trace(note, rule="decisions", line=21).outcomes
    note.write_bytes(NOTE.replace("\n", newline).encode(encoding))
    assert graphmodel.trace(note, rule="decisions", line=21).outcomes == clean


def test_a_link_is_followed_into_the_rest_of_the_project(tmp_path, cli):
    docs = repository(tmp_path / "shop") / "docs"
    docs.mkdir()
    (docs / "adr-1-a.md").write_text("# A\n\nRequires: ADR-2, ADR-3\n")
    (docs / "adr-2-b.md").write_text("# B\n")
    flags = "--model", "memory", "--handoff", docs / "adr-1-a.md", "--line", 3, "--json"
    made, dangling = cli("explain", "adr_requires", *flags).json["outcomes"]
    assert made["message"] == "edge (Adr docs/adr-1-a.md)-[:REQUIRES]->(Adr docs/adr-2-b.md)"
    assert (dangling["stage"], dangling["lines"]) == ("link", [3, 3])


def test_a_credential_is_shown_nowhere(note, saved, cli):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    note.write_text(f"## Decisions\n\n- Use {secret}\n")
    for rule in ({}, {"when": "len(value) < 3"}, {"regex": "Use x"}):
        flags = "explain", "it", "--model", saved(model(**{"regex": r"ghp_\w+"} | rule))
        for more in (["--handoff", note, "--line", 3], ["--corpus", note, "--against", "default"]):
            code, out, _ = cli(*flags, *more, "--json")
            assert (code, secret[8:24] in out) == (0, False)


@pytest.mark.parametrize(
    "flags",
    [
        ["--line", 1],
        ["--json"],
        ["--corpus", EXAMPLE, "--exit-code"],
        ["--corpus", EXAMPLE, "--handoff", EXAMPLE],
        ["--handoff", EXAMPLE / ".handoff/HANDOFF-001.md", "--line", 999],
    ],
)
def test_options_that_do_not_fit_are_refused(cli, flags):
    assert cli("explain", *flags)[:2] == (2, "")


def test_the_corpus_is_the_graph_that_sync_writes(example, embedded):
    (example / "docs").mkdir()
    (example / "docs/adr-1-a.md").write_text("# A\n\nRequires: ADR-2\nSupersedes: ADR-2\n")
    (example / "docs/adr-2-b.md").write_text("# B\n\nRequires: ADR-7\n")
    embedded.sync(example, model="memory")
    stored = {
        entry.get("node") or (entry["edge"], entry["from"], entry["to"]): {
            name: str(value)
            for name, value in entry["props"].items()
            if name not in ("id", "namespace")
        }
        for entry in embedded.entries()
    }
    items = read_corpus(load_model("memory", []), [str(example)], []).items
    assert {"REQUIRES", "SUPERSEDES", "CONTINUES", "RESOLVED_BY"} < {i.type for i in items.values()}
    assert {key: {n: str(v) for n, v in i.props.items()} for key, i in items.items()} == stored


def test_coverage_counts_each_stage(note, saved, cli):
    note.with_name("HANDOFF-002.md").write_text("Date: 2026-03-03\n\n7 passed in 1s\n")
    flags = "explain", "it", "--model", saved(model(**RUNS)), "--corpus", note.parent
    [it] = cli(*flags, "--json").json["rules"]
    assert [it[name] for name in ("texts", "hits", "nodes", "edges", "dead")] == [2, 5, 2, 3, None]
    assert {
        name: [(each["text"], each["count"], each["line"]) for each in it[name]["commonest"]]
        for name in ("values", "dropped", "lost", "null")
    } == {
        "values": [("12", 2, 12), ("7", 2, 13)],
        "dropped": [("3,164 passed in 4.5", 1, 11)],
        "lost": [("seconds: 3.0 lost to 2.0", 1, 13)],
        "null": [("seconds", 1, 13)],
    }
    assert "it 2 5 1 1 2 3" in " ".join(cli(*flags).out.split())


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"sections": ["Verificaton"]}, "did you mean `Verification`?"),
        ({"regex": r"^Owner: (\w+)$"}, "`(?m)`"),
        ({"regex": "Owner", "when": "value == 'x'"}, "`Owner` fails value == 'x'"),
        (LINKS | {"regex": "REQ-9"}, "no requirement of this project"),
    ],
)
def test_a_dead_rule_is_named_with_its_reason(note, saved, cli, rule, words):
    out = cli("explain", "it", "--model", saved(model(**rule)), "--corpus", note).out
    assert words in out.partition("Dead")[2]


def test_a_dead_part_of_a_live_rule_is_named(note):
    rule = model(regex="passed", sections=["Verification", "Decisons"])
    [it] = graphmodel.coverage(note, model=rule, rule="it").rules
    assert it.notes == ("no heading is `Decisons`; did you mean `Decisions`?",)


def test_a_file_with_a_fault_is_left_out_with_a_warning(note):
    note.with_name("HANDOFF-002.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    found = graphmodel.coverage(note.parent)
    assert (found.handoffs, codes(found)) == (1, ["H002"])


def test_against_gives_the_effect_by_rule_and_gates(note, saved, cli):
    old = saved(model(**RUNS), "old.yaml")
    new = RUNS | {"regex": r"(?P<p>[\d,]{2,}) passed in (?P<s>\d)", "when": "true"}
    new["props"] = {"name": "match.p", "seconds": "int(match.s)"}
    flags = "explain", "--corpus", note, "--against", old, "--model"
    [it] = cli(*flags, saved(model(**new)), "--json").json["changes"]
    assert (it["rule"], it["nodes"]) == ("it", {"added": 1, "removed": 1, "changed": 1})
    code, out, _ = cli(*flags, saved(model(**new)), "--exit-code")
    assert code == 1
    for line in ("it: nodes +1 -1 ~1, edges +1 -1", "+ (Thing 3,164)", "seconds 2.0 -> 2\n"):
        assert line in out
    same_graph = model(**RUNS | {"when": "int(match.p) != null"})
    assert cli(*flags, saved(same_graph), "--exit-code")[:2] == (
        0,
        "No change in the graph of 1 handoff.\n",
    )


@pytest.mark.parametrize("name", ["default", "memory"])
def test_the_bundled_models_show_every_rule(name, cli):
    tested = cli("test", "--model", name, "--json").json
    assert (tested["failures"], tested["untested"]) == ([], [])


def test_examples_change_neither_version_nor_plan():
    more = {"examples": [{"text": "x", "gives": []}], "expect": {"min_matches": 1}}
    plans = (graphmodel.compile_model(each).to_json() for each in (model(), model(**more)))
    assert len(set(plans)) == 1


def details(rule, *examples):
    tested = graphmodel.test_model(model(**rule, examples=list(examples)))
    return [list(failure.details) for failure in tested.failures]


def test_a_failure_is_a_difference_with_its_reason():
    assert details(
        RUNS,
        {"text": "3,164 passed in 1s", "gives": [{"name": "3,164"}]},
        {"text": "1 passed in 4.5s", "gives": [{"name": 1, "seconds": 4}]},
        {"markdown": "## A\n2 passed in 1s", "gives": []},
        {"text": "1 passed in 1s, 1 passed in 1s", "gives": [{}, {}]},
        {"text": "1 passed in 1s, 2 passed in 1s", "gives": [{"seconds": 1}, {"name": 1}]},
        {"text": "1 passed in soon", "gives": [{"seconds": None}]},
    ) == [
        [
            '- {name: "3,164"}',
            "when: `3,164 passed in 1` fails int(match.p) != null",
            '  match.p = "3,164"',
            "  int(match.p) = null",
        ],
        ["- {name: 1, seconds: 4}", "+ {name: 1, seconds: 4.5}"],
        ["+ {name: 2}"],
        ["- {}"],
    ]


@pytest.mark.parametrize(
    "rule",
    [
        {"sections": ["Elsewhere"]},
        {"sources": ["decision"], "text": "cell('A')"},
        {"from_rule": "client", "text": "from.name"},
    ],
)
def test_text_is_what_the_regex_reads(rule):
    examples = ({"text": text, "gives": [{"name": "x"}]} for text in "xy")
    assert [lines[0] for lines in details(rule, *examples)] == ["- {name: x}"]


def test_a_failure_is_located_in_the_model(tmp_path, cli):
    (file := tmp_path / "m.yaml").write_text(
        "extends: default\nrules:\n  client:\n    examples:\n"
        "      - {text: a, gives: [{name: b}]}\n"
    )
    code, out, _ = cli("test", "--model", file)
    assert code == 1
    assert f"{file}:5:19 (rules.client.examples[0].gives)" in out
    assert "  - {name: b}\n  + {name: a}\n" in out


def test_inherited_examples_guard_an_extension_until_their_rule_is_amended():
    broken = {"extends": "memory", "patterns": {"numbered_thing": ["issue"]}}
    assert [each.rule for each in graphmodel.test_model(broken).failures] == ["issue_mentions"]
    amended = graphmodel.test_model(
        broken | {"rules": {"issue_mentions": {"when": "true", "props": {"number": "1"}}}}
    )
    assert (amended.passed, amended.untested) == (True, ("issue_mentions",))


@pytest.mark.parametrize(
    ("rule", "name", "just_met", "first_detail"),
    [
        (RUNS, "min_matches", 3, "HANDOFF-001.md:12: 12 passed"),
        (RUNS, "max_matches", 3, "HANDOFF-001.md:12: 12 passed"),
        (RUNS, "max_per_document", 3, "HANDOFF-001.md: 3 match(es)"),
        (RUNS, "min_per_document", 0, "HANDOFF-002.md: it matches nothing"),
        ({"sections": ["Verificaton"]}, "min_matches", 0, "no heading is `Verificaton`"),
        (LINKS, "max_unresolved", 1, "HANDOFF-001.md:21: NAMES names `REQ-9`"),
    ],
)
def test_each_expectation_holds_up_to_its_limit(note, rule, name, just_met, first_detail):
    note.with_name("HANDOFF-002.md").write_text("Nothing.")
    beyond = just_met + (1 if name.startswith("min") else -1)
    met, broken = (
        graphmodel.test_model(model(**rule, expect={name: limit}), note.parent)
        for limit in (just_met, beyond)
    )
    assert (met.passed, met.expectations) == (True, 1)
    [failure] = broken.failures
    assert failure.diagnostic.span.key_path == f"rules.it.expect.{name}"
    assert first_detail in failure.details[0]


def test_an_expectation_does_not_pass_silently_without_notes(tmp_path):
    expecting = model(expect={"min_matches": 1})
    assert codes(graphmodel.test_model(expecting)) == ["M061"]
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.test_model(expecting, tmp_path)
    assert codes(caught) == ["H004"]
