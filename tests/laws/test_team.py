"""Law 3 across machines: whoever syncs when, the graph ends as that of the newest commit."""

import itertools
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graphmodel
from tests.faults.forked import KILLED, Forked
from tests.machines import Team
from tests.repositories import commit, git, note
from tests.support import examples

FILES = ["HANDOFF.md", "docs/handoffs/2026-05-01.md", "docs/handoffs/2026-05-02.md", "AGENTS.md"]
IDENTITIES = ["docs/handoffs/graph-project-id", ".handoff/HANDOFF.md.state/graph-project-id"]
WHO = st.integers(0, 2)
# Someone changes a file and pushes it, perhaps from a branch that they synced and then edited
# again. Then anyone syncs, and may be killed at some step.
MERGES = st.sampled_from([None, None, "--no-ff", "--squash"])
KILLS = st.sampled_from([None, None, *range(1, 7)])
ROUNDS = st.tuples(WHO, st.sampled_from(FILES), st.booleans(), MERGES, WHO, KILLS)


@pytest.mark.hypothesis
@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
@settings(max_examples=examples(15), suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rounds=st.lists(ROUNDS, min_size=3, max_size=5), last=st.permutations(range(3)))
def test_the_order_of_the_machines_does_not_matter(
    graph, tmp_path_factory, monkeypatch, rounds, last
):
    graph.clear()
    team, texts = Team(graph, tmp_path_factory.mktemp("team"), monkeypatch), itertools.count()
    newest = team.join("ann")
    for file in IDENTITIES:
        (newest.top / file).parent.mkdir(parents=True)
        (newest.top / file).write_text(f"{uuid4()}\n")
    for file in (*FILES[:2], "docs/handoffs/2026-04-01.md"):
        note(newest.top / file, next(texts))
    machines = [newest.push(), team.join("bob"), team.join("cy")]

    for author, file, deletes, merge, syncer, fatal_step in rounds:
        newest = machines[author].pull()
        if merge:
            git(newest.top, "checkout", "-qB", "side")
            commit(newest.top, {file: next(texts)})
            newest.sync(prune=True)
        if deletes and (newest.top / file).exists():
            (newest.top / file).unlink()
        else:
            note(newest.top / file, next(texts))
        if merge:
            git(commit(newest.top), "checkout", "-q", "main")
            git(commit(newest.top), "merge", merge, "side")
        newest.push()
        machine = machines[syncer].at_work()
        if fatal_step:
            command = "sync", machine.top, "--model=memory", "--prune", "--batch=1", *graph.flags
            assert Forked(*command, fatal_step=fatal_step).finish().code in (0, KILLED)
        else:
            machine.sync(prune=True)
    for each in last:  # all but one may be behind
        machines[each].sync(prune=True)

    fresh = graphmodel.Target(db=":memory:")
    graphmodel.rebuild(newest.top, form="markdown", model="memory", target=fresh)
    assert graph.snapshot() == graphmodel.snapshot(target=fresh)
