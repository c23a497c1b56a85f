import pytest

from graphmodel import ai_apply, ai_requests
from tests.ai_verbs.judging import answer, asked, checked, jsonl, judge, model_with, requests
from tests.support import codes

LINKS = {("Postgres", "SQLite"): 0.9, ("SQLite", "Postgres"): 0.9, ("Locks", "Postgres"): 0.9}


@pytest.fixture
def revise(git):
    def revise(*decisions, failures=()):
        sections = {"Decisions": decisions, "What Didn't Work": failures}
        lines = [
            line for h, it in sections.items() for line in (f"## {h}", *(f"- {t}" for t in it))
        ]
        (git.project / "HANDOFF.md").write_text("\n".join(lines))
        return f"HANDOFF.md@{git.commit()}"

    return revise


@pytest.fixture
def revisions(revise):
    return [
        revise("SQLite", failures=["Locks"]),
        revise("SQLite", "Cents", failures=["Locks"]),
        revise("Postgres", "Cents"),
        revise("Cents", "Postgres"),
    ]


def test_a_lineage_is_asked_about_once_and_each_of_its_records_is_marked(git, revisions, graph):
    found = requests(git.project, git_history=True)
    assert len(found) == 3
    assert asked(git.project, git_history=True) == {
        "Cents": ["SQLite"],
        "Postgres": ["Cents", "SQLite"],
        "Locks": ["Cents", "Postgres", "SQLite"],
    }
    judge(git.project, LINKS, git_history=True)
    assert graph.sync(git.project, git_history=True).warnings == ()
    first, second, third, _ = revisions
    assert set(graph.edges("SUPERSEDES")) == {(third, first), (third, second)}
    assert set(graph.edges("RESOLVED_BY")) == {(first, third), (second, third)}
    assert all("checked_by" in props for props in graph.nodes("HandoffRecord"))


def test_committing_or_carrying_records_forward_asks_nothing(git, revisions, revise):
    (git.project / "HANDOFF.md").write_text("## Decisions\n- Postgres\n- Vans\n")
    judge(git.project, git_history=True)
    git.commit()
    revise("Vans")
    assert requests(git.project, git_history=True) == []


def test_a_decision_that_returns_is_a_new_source(git, revise, embedded):
    first, second, third = revise("SQLite"), revise("Postgres"), revise("SQLite")
    assert judge(git.project, LINKS, git_history=True).warnings == ()
    embedded.sync(git.project, git_history=True)
    assert set(embedded.edges("SUPERSEDES")) == {(second, first), (third, second)}


def test_max_out_leaves_one_edge_to_a_lineage_and_no_warning(git, revisions, tmp_path):
    model = model_with(tmp_path / "model.yaml", "earlier", relationship="max_out: 1")
    options = {"model": model, "git_history": True}
    result = judge(git.project, LINKS, only=lambda it: it["rule"] == "relates", **options)
    assert (result.edges, result.warnings) == (1, ())


def test_the_flag_is_needed_once(git, revisions, revise):
    assert "--git-history" in ai_requests(git.project).warnings[0].hint
    assert ai_requests(git.project, git_history=False).warnings == ()
    answers = [answer(request, LINKS) for request in requests(git.project, git_history=True)]
    result = ai_apply(git.project, responses=jsonl(answers))
    assert (result.added, result.unanswered, result.edges) == (3, 0, 4)
    revise("Vans")
    (git.project / "HANDOFF.md").unlink()
    assert sorted(asked(git.project)) == ["Locks", "Vans"]


@pytest.mark.parametrize("history", [True, False])
def test_sync_says_so_when_the_answers_were_given_the_other_way(
    git, revisions, revise, embedded, history
):
    revise("Cents", failures=["Rounding"])
    revise("Vans", "Cents", failures=["Late"])
    revise("Vans", failures=["Late"])
    revise("Vans", "Maps", failures=["Late"])
    revise("Maps", failures=["Late"])
    judge(git.project, git_history=not history)
    result = embedded.sync(git.project, git_history=history)
    assert codes(result) == ["A006"]
    assert "--git-history" in result.warnings[0].hint
    assert checked(embedded)["Late"] is None
