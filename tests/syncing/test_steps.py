"""A sync that has time for one step only: each leaves a true graph, and the last the whole one."""

import datetime
import math
import os
import subprocess

import pytest

import graphmodel
from graphmodel import Target
from graphmodel.agents.syncing import sync_project
from graphmodel.syncing.steps import SyncSteps
from tests.support import Graph

COUNT = 30
DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(days=3 * n) for n in range(COUNT)]
SHUFFLED = ["".join(chr(97 + n * 7 % COUNT // k % 6) for k in (1, 6)) for n in range(COUNT)]


@pytest.fixture
def shop(tmp_path):
    (shop := tmp_path / "shop").mkdir()
    git(shop, "init", "-qb", "main")
    return shop


def git(shop, *words, day=DAYS[0]):
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"{day}T12:00:00Z")
    subprocess.run(["git", *words], cwd=shop, env=os.environ | dates, check=True)


def commit(shop, day):
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Notes", day=day)


def write(path, n, opening=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{opening}\n\n## Decisions\n\n- Rule {n}\n\n## Next Steps\n\n- Step {n}\n")


def current(graph):
    return [row["text"] for row in graphmodel.query("next", target=graph.target).rows]


def one_step(graph, shop):
    steps = SyncSteps(until=0)
    assert sync_project(str(shop), graph.target, steps=steps).errors == ()
    return steps.unread


def catch_up(graph, shop, step=f"Step {COUNT - 1}"):
    """Gives what was unread after each step."""
    unread = []
    while not unread or unread[-1]:
        unread.append(one_step(graph, shop))
        assert current(graph) == [step] and len(unread) < 10
    assert graph.snapshot() == at_once(shop).snapshot()
    return unread


def at_once(shop):
    whole = Graph(Target(db=shop.parent / "whole.kgl"))
    whole.sync(shop, model="memory", git_history=True)
    return whole


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("HANDOFF-{n}", ""),
        ("{day}-{word}", ""),
        ("{word}", "---\ndate: {day}\n---"),
        ("{word}", "# Work\n\n**Date:** {day:%B %d, %Y}"),
        ("{word}", "# Work\n\nDate: {day:%d/%m/%Y}"),
        ("{word}", "# Since the release of {other}\n\nDate: {day}"),
        ("{word}", "# Since {other}\n\n- **Date:** {day}\n- **Due:** {later}"),
        ("{word}", "---\ndate: {other}\nupdated: {day}\n---"),
    ],
)
def test_the_newest_note_comes_first(name, opening, embedded, shop):
    for n, day in enumerate(DAYS):
        other = DAYS[-1 - n].replace(year=2023)
        known = {"n": n, "day": day, "word": SHUFFLED[n], "other": other}
        text = opening.format(**known, later=other.replace(year=2025))
        write(shop / f"handoffs/{name.format(**known)}.md", n, text)
    assert catch_up(embedded, shop)[0] > 0


def test_notes_without_dates_or_numbers_come_as_git_added_them(embedded, shop):
    for n, day in enumerate(DAYS):
        write(shop / f"handoffs/{SHUFFLED[n]}.md", n)
        commit(shop, day)
    assert catch_up(embedded, shop) == [22, 14, 6, 0]


def test_a_history_gives_its_last_revision_first(graph, shop):
    rules = ""
    for n, day in enumerate(DAYS):
        rules = f"{rules * (n % 11 > 0)}- Keep {n}\n"
        write(shop / "HANDOFF.md", n, f"## Constraints\n\n{rules}")
        commit(shop, day)
    assert len(catch_up(graph, shop)) == 4


def test_what_a_skipped_revision_made_private_is_never_stored(embedded, shop):
    for n, day in enumerate(DAYS):
        text = {0: "the vault of Ada", 20: "<private>the vault of Ada</private>"}.get(n, "all")
        write(shop / "HANDOFF.md", n, f"## Constraints\n\n- Lock {text} at night")
        commit(shop, day)
    assert one_step(embedded, shop)
    assert "Lock" in (stored := str(embedded.snapshot())) and "vault" not in stored


def test_a_pull_of_many_notes_goes_in_steps_too(embedded, shop):
    write(shop / "handoffs/HANDOFF-0.md", 0)
    write(shop / "handoffs/HANDOFF-1.md", 1)
    embedded.sync(shop, model="memory")
    (shop / "handoffs/HANDOFF-0.md").unlink()
    for n in range(1, COUNT):
        write(shop / f"handoffs/HANDOFF-{n}.md", n, "# Work")
    assert catch_up(embedded, shop) == [21, 13, 5, 0]


def test_a_collection_with_an_ai_cache_gets_its_answers_last(embedded, shop):
    for n in range(COUNT):
        write(shop / f"handoffs/HANDOFF-{n}.md", n)
    example = os.path.join(os.path.dirname(graphmodel.__path__[0]), "examples/bakery-orders")
    with open(f"{example}/.handoff/graph-ai-cache.json", "rb") as cache:
        (shop / "handoffs/graph-ai-cache.json").write_bytes(cache.read())
    assert len(catch_up(embedded, shop)) == 4


def test_with_time_the_steps_grow_and_a_bad_note_stops_none(embedded, shop):
    for n in range(100):
        write(shop / f"handoffs/HANDOFF-{n}.md", n)
    (shop / "handoffs/HANDOFF-97.md").write_bytes(b"a\0\0\0b")
    totals = []
    result = sync_project(
        str(shop),
        embedded.target,
        steps=SyncSteps(math.inf),
        progress=lambda what, done, _: what == "reading" and not done and totals.append(_),
    )
    assert totals == [1, 1, 2, 3]  # parts of 20 files: 8 with the bad one, then 8, 32 and 59
    assert result.errors[0].span.file.endswith("HANDOFF-97.md")
    assert len(embedded.nodes("Decision")) == 99
