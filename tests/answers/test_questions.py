"""Named queries: what is said of a record's standing, its repeats and its source."""

import json
import subprocess
import sys
from datetime import date, timedelta

import pytest
import yaml

import graphmodel
from graphmodel.answers.selection import Selection
from graphmodel.files.bundled import MODELS
from tests.samples import MODEL
from tests.support import ROOT, write_handoff


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_only_judged_records_are_in_force_or_unresolved(graph, example, ask):
    write_handoff(example / ".handoff", 9, failures=["The oven broke."], date="2026-04-01")
    graph.sync([example], model="memory")
    decisions = {row["source"]: row for row in ask("decisions")}
    sqlite = decisions[".handoff/HANDOFF-001.md:20"]
    assert (sqlite["status"], sqlite["by"]) == ("superseded", ".handoff/HANDOFF-004.md:20")
    assert decisions[".handoff/HANDOFF-001.md:21"]["status"] == "in force"
    assert [row["status"] for row in decisions.values()][-3:] == ["superseded"] * 3
    assert len(ask("not-superseded")) == len(decisions) - 3
    assert {row["status"] for row in ask("decisions", "--min-confidence", "1")} == {"in force"}
    statuses = {row["text"][:12]: row["status"] for row in ask("failures")}
    assert (statuses["Float prices"], statuses["Printing the"]) == ("resolved", "unresolved")

    (example / ".handoff/graph-ai-cache.json").unlink()
    graph.sync([example])
    rows = ask("decisions") + ask("failures")
    assert {row["status"] for row in rows} == {"not checked"}
    assert all(row["date"] for row in rows)


def test_repeats_are_one_row_in_the_newest_wording(graph, folder, ask):
    wordings = [
        "Running migrations at start made two instances race and one crash.",
        "Running the migrations at start made two instances race, and one crashed hard.",
        "**Running migrations at start** made two instances race and one crash again!",
    ]
    for number, text in enumerate(wordings, 1):
        write_handoff(folder, number, failures=[text], date=f"2026-01-0{number}")
    write_handoff(folder.parent.with_name("other") / ".handoff", 1, failures=wordings[:1])
    graph.sync([folder, folder.parent.with_name("other")])
    before = graph.snapshot()
    rows = ask("failures")
    assert pick(rows, "project", "count", "first_date", "date") == [
        ("shop", 3, "2026-01-01", "2026-01-03"),
        ("other", 1, None, None),
    ]
    assert "again" in rows[0]["text"] and rows[0]["source"] == ".handoff/HANDOFF-003.md:8"
    assert pick(ask("failures", "--since", "2026-01-03"), "count") == [(3,)]
    assert pick(ask("failures", "--project", "other"), "count") == [(1,)]
    assert graph.snapshot() == before


def test_two_wordings_in_one_handoff_are_two_rows(graph, folder, ask):
    actions = ["Write tests for the parser.", "Write tests for the parser errors."]
    write_handoff(folder, 1, next=actions)
    write_handoff(folder, 2, next=[*actions, "Write tests for the parser!"])
    graph.sync([folder])
    assert pick(ask("next"), "text", "count") == [(actions[0], 2), (actions[1], 2)]


def test_an_old_next_action_is_told_from_a_current_one(graph, folder, cli):
    write_handoff(folder, 1, next=["Delete old.py.", "Finish new.py."])
    write_handoff(folder, 2, next=["Finish new.py."])
    graph.sync([folder])
    for verb in (("query", "about"), ("search",)):
        assert "given up: 1 next action." in cli(*verb, "old.py", *graph.flags).err
        assert "given up" not in cli(*verb, "new.py", *graph.flags).err


@pytest.mark.parametrize("since", ["2026-01-01T00:00+99:99", "2026-01-01T25:00", "03/04/2026", "7"])
def test_since_refuses_what_is_impossible_or_ambiguous(cli, since):
    assert cli("query", "next", "--since", since).code == 2


def test_a_verdict_covers_repeats_until_the_record_comes_back(graph, folder, ask, derive):
    write_handoff(folder, 1, decisions=["Cache pages on disk."], failures=["The build hangs."])
    write_handoff(folder, 2, decisions=["Cache the pages on disk.", "Pin the compiler."])
    write_handoff(folder, 3, decisions=["Cache pages on local disk."], failures=["Build hangs!"])
    graph.sync([folder])
    derive("Cache pages on local disk.", "SUPERSEDES", "Cache the pages on disk.", 0.9)
    derive("The build hangs.", "RESOLVED_BY", "Pin the compiler.", 0.9)
    assert pick(ask("decisions"), "text", "status", "count") == [
        ("Cache pages on local disk.", "not checked", 1),
        ("Pin the compiler.", "not checked", 1),
        ("Cache the pages on disk.", "superseded", 2),
    ]
    assert pick(ask("failures"), "status", "count") == [("not checked", 2)]


def test_a_repeat_is_superseded_with_its_original(graph, folder, ask, derive):
    for number, text in enumerate(["Use SQLite.", "Use SQLite!", "Move to Postgres."], 1):
        write_handoff(folder, number, decisions=[text])
    graph.sync([folder])
    derive("Move to Postgres.", "SUPERSEDES", "Use SQLite.", 0.7)
    rows = ask("decisions", "--min-confidence", "0.7")
    assert pick(rows, "text", "status", "confidence")[1] == ("Use SQLite!", "superseded", 0.7)


def test_next_is_the_newest_handoff_alone(graph, folder, ask, cli, commit):
    write_handoff(folder, 1, next=["Old work.", "Carried work."], date="2026-01-01")
    write_handoff(folder, 2, next=["A side branch."], date="2026-01-02", continues="HANDOFF-001.md")
    write_handoff(folder, 3, next=["Carried work."], date="2026-01-03", continues="HANDOFF-001.md")
    graph.sync([folder])
    assert pick(ask("next"), "text", "date", "first_date", "commits_since") == [
        ("Carried work.", "2026-01-03", "2026-01-01", None)
    ]
    for day in ("2026-01-03", "2026-01-04", "2026-01-05"):
        commit(day)
    assert pick(ask("next"), "commits_since") == [(2,)]
    write_handoff(folder, 3, next=["Rewritten just now."], date="2026-01-05")
    graph.sync([folder])
    assert pick(ask("next"), "commits_since") == [(0,)]

    write_handoff(folder, 4, decisions=["Stop."], date="2026-01-04")  # not committed
    graph.sync([folder])
    outcome = cli("query", "next", "--json", *graph.flags)
    assert outcome.json == []
    assert "HANDOFF-004.md (2026-01-04, 1 commit since), has no next actions" in outcome.err


def test_a_rolling_file_is_answered_by_lineage(graph, folder, ask, commit):
    root = folder.parent
    root.mkdir()

    def revise(decisions, actions):
        lines = ["## Decisions", *(f"- {t}" for t in decisions), "", "## Next Steps"]
        (root / "HANDOFF.md").write_text("\n".join([*lines, *(f"- {t}" for t in actions)]) + "\n")

    revise(["Keep cents.", "Use SQLite."], ["Start."])
    commit("2026-01-01")
    revise(["Keep cents.", "Use SQLite."], ["Go on."])
    second = commit("2026-02-01")
    revise(["Keep cents.", "Move to Postgres."], ["Finish."])
    third = commit("2026-03-01")
    graph.sync([root], git_history=True)
    rows = ask("decisions")
    assert pick(rows, "text", "count", "dropped_in", "source") == [
        ("Keep cents.", 1, None, f"HANDOFF.md@{third}:2"),
        ("Move to Postgres.", 1, None, f"HANDOFF.md@{third}:3"),
        ("Use SQLite.", 1, third, f"HANDOFF.md@{second}:3"),
    ]
    assert rows[0]["first_date"].startswith("2026-01-01")
    assert pick(ask("next"), "text", "commits_since") == [("Finish.", 0)]
    assert pick(ask("changes", "--since", "2026-02-15"), "change", "text") == [
        ("new", "Move to Postgres."),
        ("new", "Finish."),
        ("dropped", "Use SQLite."),
        ("dropped", "Go on."),
    ]


def test_about_matches_path_suffixes_and_lists_handoffs(graph, folder, ask):
    facts = ["See `src/pay/api.py:12`.", "api.py is slow.", "`src/web/api.py` is new."]
    write_handoff(folder, 1, facts=[*facts, "`src/myapi.py` and api.pyc, as in #14 and #140."])
    second = write_handoff(folder, 2, facts=["Crème brûlée: customers pay more."])
    second.write_text(second.read_text() + "\n## Files changed\n\n- src/pay/api.py\n")
    graph.sync([folder], model="memory")

    def about(text):
        return [row["source"].removeprefix(".handoff/HANDOFF-") for row in ask("about", text)]

    assert about("api.py") == ["001.md:5", "001.md:6", "001.md:7", "002.md:9"]
    for path in ("pay/api.py", "./src/pay/api.py", "/srv/shop/src/pay/API.py:3"):
        # The bare name fits `src/web/api.py` too.
        assert about(path) == ["001.md:5", "002.md:9", "001.md:6"]
        assert ask("about", path)[-1]["heading"] == "May mean another api.py"
    assert about("ay/api.py") == ["001.md:6"]
    assert about("src/pay") == ["001.md:5", "002.md:9"]
    assert about("#14") == ["001.md:8"]
    assert about("#1") == about("(.*") == []
    assert about("CREME") == ["002.md:5"]

    plan = ROOT / f"tests/releases/0.1.0/plans/memory.{graph.engine}.json"
    graph.sync([folder], plan=plan)  # which stores no section to quote
    assert about("pay/api.py") == ["001.md:5", "002.md", "001.md", "001.md:6"]


def test_about_gives_warnings_first_and_quotes_other_lines(graph, folder, ask, cli, monkeypatch):
    changed = "\n## Files changed\n\n- `oven.py`: the timer is monotonic now\n- `till.py`: new\n"
    first = write_handoff(folder, 1, failures=["`oven.py` hangs."], next=["Split `oven.py`."])
    first.write_text(f"{first.read_text()}{changed}\n## Constraints\n\n- Never mock `oven.py`.\n")
    second = write_handoff(folder, 2, decisions=["Much is said. " * 60 + "Keep `oven.py`."])
    second.write_text(second.read_text() + changed)
    graph.sync([folder], model="memory")
    rows = ask("about", "oven.py")
    types = ["failure", "constraint", "decision", "handoff", "next_action"]
    assert [row["type"] for row in rows] == types
    assert pick(rows, "text", "source", "count")[3] == (
        "- `oven.py`: the timer is monotonic now",
        ".handoff/HANDOFF-002.md:9",
        2,
    )
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = cli("query", "about", "oven.py", *graph.flags).out
    assert "Keep `" in shown and shown.count("Much is said") < 30


def test_changes_sums_up_before_it_lists(embedded, folder, cli, monkeypatch):
    decisions = [f"Take way {n}{' and go on' * 30}." for n in range(40)]
    write_handoff(folder, 1, decisions=["Old."], date="2026-01-01")
    write_handoff(folder, 2, decisions=decisions, failures=["It \x1b broke."], date="2026-03-01")
    embedded.sync([folder])
    command = "query", "changes", "--since", "2026-02", *embedded.flags
    summary = "shop since 2026-02: 1 handoff. New: 40 decisions, 1 failure."
    piped = cli(*command)
    assert piped.out.count("Take way") == 40 and summary in piped.err
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(*command).out.splitlines()
    assert lines[0] == summary and len(lines) < 24 and max(map(len, lines)) == 80
    assert "  It \\u001b broke." in lines and lines[-1].startswith("34 more")
    assert cli(*command, "--limit", "99").out.count("Take way") == 40


def test_repeats_never_hide_another_case(embedded, folder):
    failure = "The nightly export of the orders times out after the upload"
    for number, where in enumerate([" on staging", " on production", " on staging", ""], 1):
        write_handoff(folder, number, failures=[f"{failure}{where}."])
    embedded.sync([folder])
    rows = graphmodel.query("failures", target=embedded.target).rows
    assert pick(rows, "text", "count") == [(f"{failure}.", 3), (f"{failure} on production.", 1)]


@pytest.mark.parametrize(
    ("since", "days"), [("today", 1), ("Yesterday", 2), ("7d", 8), ("1w", 8), ("2 days ago", 3)]
)
def test_since_counts_days_back(since, days):
    selection = Selection(since=since)
    assert sum(selection.covers(str(date.today() - timedelta(n))) for n in range(20)) == days


@pytest.mark.parametrize(
    "since",
    [
        *("2026-03-20T13:00:00.000Z", "2026-03-20 14:00:00 +0100", "2026-03-20 14:00 CET"),
        *("20 March 2026, 1:00 PM", "Fri, 20 Mar 2026 09:00:00 -0400", "2026/3/20 13:00"),
    ],
)
def test_since_takes_what_frontmatter_takes(since):
    selection = Selection(since=since)
    assert selection.covers("2026-03-20T13:00Z") and not selection.covers("2026-03-20T12:59Z")


def test_a_models_queries_are_listed_and_typed(graph, folder, ask, cli, tmp_path):
    (model := tmp_path / "model.yaml").write_text(MODEL)
    write_handoff(folder, 1, decisions=["Pin 1.10.", "Pin 1.1.", "Call 007."])
    graph.sync([folder], model=model)
    listed = {row["name"]: row["parameters"] for row in ask()}
    assert listed["saying"] == ["[text]", "[times]"] and listed["about"] == ["text"]
    assert ask("saying", "--param", "text=1.10") == [{"text": "Pin 1.10.", "times": 1}]
    assert ask("saying", "007", "--param", "times=3") == [{"text": "Call 007.", "times": 3}]
    assert ask("sizes", "--project", "shop") == [{"handoffs": 1}]
    outcome = cli("query", "saying", "--param", "times=many", *graph.flags)
    assert outcome.code == 1 and "a whole number" in outcome.err


def test_labels_and_properties_are_the_models(graph, folder, ask, cli, tmp_path):
    text = (MODELS / "graph-model.yaml").read_text()
    for old, new in {
        "[HandoffRecord, Decision]": "[Order]",
        "[HandoffRecord, Failure]": "[Order, Limit]",
        "HandoffDocument": "Note",
        "HAS_RECORD": "SAYS",
        "  text: record.text\n": "  body: record.text\n",
        "  type: record.type\n": "",
        "        source_file: handoff.path\n": "",
        "record_type: next_action": "record_type: constraint",
    }.items():
        assert old in text
        text = text.replace(old, new)
    data = yaml.load(text, yaml.BaseLoader)
    for rule in data["rules"].values():
        rule.pop("examples", None)  # they name the old properties
    (model := tmp_path / "model.yaml").write_text(json.dumps(data))
    write_handoff(folder, 1, decisions=["Use SQLite."], failures=["Floats."])
    graph.sync([folder], model=model)
    assert pick(ask("decisions"), "text", "source") == [
        ("Use SQLite.", ".handoff/HANDOFF-001.md:5")
    ]
    assert "no `next_action` records" in cli("query", "next", *graph.flags).err
    assert "- Floats." in cli("brief", "-o", "-", *graph.flags).out


def test_handoffs_of_an_earlier_model_are_warned_of(graph, folder, example, cli):
    write_handoff(folder, 1, decisions=["Use SQLite."])
    second = write_handoff(folder, 2, decisions=["Use WAL."])
    graph.sync([folder, example])
    assert "H022" not in cli("query", "next", *graph.flags).err
    graph.sync([second], model="memory")
    for verb in (["query", "next"], ["search", "x"], ["brief", "-o", "-"], ["view", "-o", "-"]):
        assert "warning[H022]: 1 stored handoff" in cli(*verb, *graph.flags).err


def test_another_namespace_is_not_read(neo4j, folder, cli):
    write_handoff(folder, 1, decisions=["Ours."])
    neo4j.sync([folder])
    write_handoff(folder, 1, decisions=["Theirs."])
    assert cli("sync", folder, *neo4j.flags, "--namespace", "other").code == 0
    assert pick(cli("query", "decisions", "--json", *neo4j.flags).json, "text") == [("Ours.",)]


def test_no_database_library_is_imported_until_it_is_used():
    script = (
        "import json, sys, graphmodel.cli.recall\n"
        "from graphmodel import brief, query, search, serve, view\n"
        "print(json.dumps([*sys.modules]))"
    )
    modules = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert not {"neo4j", "kglite", "mcp", "rich"} & set(modules)
