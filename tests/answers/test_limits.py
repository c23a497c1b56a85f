"""What a question may cost: one project's reads, `--timeout` and `--limit`."""

import inspect
import re
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from graphmodel.answers import repeats
from graphmodel.engines import freequery
from graphmodel.store.reads import Reads
from tests.support import COMMAND, write_handoff

QUESTIONS = (
    ["next"],
    ["decisions"],
    ["failures"],
    ["about", "api.py"],
    ["changes", "--since", "2026-01"],
    ["chain"],
    ["derived"],
)


def write_project(folder, name, count):
    for number in range(1, count + 1):
        write_handoff(
            folder,
            number,
            decisions=[f"Take way {number} of {name} in `api.py`."],
            failures=[f"Try {number} of `api.py` broke."],
            next=[f"Step {number}."],
            date=f"2026-01-{number:02}",
            **({"continues": f"HANDOFF-{number - 1:03}.md"} if number > 1 else {}),
        )


def test_a_question_about_one_project_reads_no_other(graph, folder, ask, derive, monkeypatch):
    fetched = []

    def counting(read):
        def run(*args, **options):
            rows = list(read(*args, **options))
            fetched.append(len(rows))
            return iter(rows)

        return run

    def answers():
        fetched.clear()
        return [ask(*question, "--project", "shop") for question in QUESTIONS], sum(fetched)

    def add(folder, name, count):
        write_project(folder, name, count)
        graph.sync([folder], model="memory")
        first, second = (f"Take way {n} of {name} in `api.py`." for n in (1, 2))
        derive(second, "SUPERSEDES", first, 0.9)

    for name, read in vars(Reads).items():
        if inspect.isgeneratorfunction(read):
            monkeypatch.setattr(Reads, name, counting(read))
    add(folder, "shop", 2)
    alone = answers()
    assert alone[0] == [ask(*question) for question in QUESTIONS] and all(alone[0]) and alone[1]
    add(folder.parent.with_name("other") / ".handoff", "other", 5)
    assert answers() == alone


def test_a_folder_with_two_projects_is_ordered_whole(graph, folder, ask):
    write_handoff(folder, 1, decisions=["One."], project_id="Till")
    write_handoff(folder, 2, decisions=["Two."], project_id="oven")
    write_handoff(folder, 3, decisions=["Three."], project_id="till")
    graph.sync([folder])
    everything = ask("decisions")
    for name in ("till", "oven"):
        assert ask("decisions", "--project", name.upper()) == [
            row for row in everything if row["project"] == name
        ]


def test_the_timeout_stops_a_built_in_question(graph, folder, cli, monkeypatch):
    write_handoff(folder, 1, decisions=[f"Decision {n}." for n in range(200)])
    graph.sync([folder])
    outcome = cli("query", "decisions", "--timeout", "0.000001", *graph.flags)
    assert (outcome.code, outcome.err[:11]) == (3, "error[Q003]")

    wording_of, seen = repeats.wording_of, []

    def slowly(text):
        time.sleep(0.05)
        seen.append(text)
        return wording_of(text)

    monkeypatch.setattr(repeats, "wording_of", slowly)
    outcome = cli("query", "decisions", "--timeout", "0.5", *graph.flags)
    assert (outcome.code, outcome.out) == (3, "") and len(seen) <= 10


def test_a_limit_cuts_a_forgotten_join_short(graph, folder, cli):
    write_handoff(folder, 1, decisions=[f"Decision {n}." for n in range(60)])
    graph.sync([folder])
    join = f"MATCH {', '.join(f'({n}:Decision)' for n in 'abcde')} RETURN a, e;"
    outcome = cli("query", join, "--limit", "5", "--json", *graph.flags)
    assert len(outcome.json) == 5 and "first 5 of 1,005 or more rows" in outcome.err
    few = "MATCH (d:Decision) RETURN d.text AS text ORDER BY text DESC // the last"
    outcome = cli("query", few, "--limit", "1", "--json", *graph.flags)
    assert outcome.json == [{"text": "Decision 9."}] and "first 1 of 60 rows" in outcome.err
    # Much work for one row is no forgotten join.
    heavy = "MATCH (a:Decision), (b:Decision), (c:Decision) WHERE a <> b RETURN count(*) AS n"
    assert cli("query", heavy, "--limit", "1", "--json", *graph.flags).json == [{"n": 60 * 59 * 60}]


def test_a_join_that_the_embedded_engine_builds_whole_is_stopped(embedded, folder, cli):
    write_handoff(folder, 1, decisions=[f"Decision {n}: {'long ' * 2000}" for n in range(60)])
    embedded.sync([folder])
    join = "MATCH (a:Decision) MATCH (b:Decision) MATCH (c:Decision) RETURN DISTINCT a, b, c"
    outcome = cli("query", join, "--limit", "5", *embedded.flags)
    assert outcome.code == 3 and "more than 500 MB" in outcome.err
    late = join.replace("DISTINCT a, b, c", "1 / (count(*) - 60 * 60 * 60)")
    assert cli("query", late, "--limit", "5", *embedded.flags).err.startswith("error[Q001]")


@pytest.mark.parametrize(
    ("count", "words", "returned"),
    [(60, 1, "a.text, b.text, c.text, d.text"), (25, 2000, "a, b, c")],
)
def test_a_forgotten_join_stays_under_a_gigabyte(graph, folder, count, words, returned):
    write_handoff(folder, 1, decisions=[f"Decision {n}: {'long ' * words}" for n in range(count)])
    graph.sync([folder])
    nodes = ", ".join(f"({name}:Decision)" for name in re.findall(r"\b\w\b", returned))
    command, peak = [*COMMAND, "query", f"MATCH {nodes} RETURN {returned}", *graph.flags], 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None and peak < 2**30:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
        if peak >= 2**30:
            process.kill()
        said = process.stderr.read().decode()
    assert 0 < peak < 2**30
    assert "check that its patterns are joined" in said


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (n) RETURN n limit 9",
        "RETURN 1 AS n UNION RETURN 2 AS n",
        "MATCH (n) CALL (n) { RETURN 1 AS one } FINISH",
        "CALL db.labels()",
        "MATCH (n {text: 'RETURN'}) FINISH",
    ],
)
def test_no_limit_is_added_where_it_would_change_the_query(cypher):
    assert freequery.with_limit(cypher, 5) == cypher
