"""A note retires an earlier record by citing it, with no language model."""

import pytest

import graphmodel
from graphmodel.answers.memory import recall
from graphmodel.answers.repeats import lessons
from graphmodel.answers.selection import Selection
from graphmodel.answers.standing import retiring_line
from tests.ai_verbs.judging import judge
from tests.repositories import commit, repository
from tests.support import codes, write_handoff

OLD = "Store orders in **SQLite**, beside the app."
NEW = "Move to Postgres."


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def notes(shop):
    return shop / "docs/handoffs"


def rows(graph, name):
    return graphmodel.query(name, target=graph.target).rows


def standings(graph, name="decisions"):
    return {row["text"][:12]: row["status"] for row in rows(graph, name)}


@pytest.mark.parametrize(
    "line",
    [
        "\n  Supersedes: {source}",
        "\n  - **Supersedes:** `HANDOFF-001.md:5`",
        "\n  - supersedes: [handoffs/HANDOFF-001.md:5](HANDOFF-001.md)",
        " Supersedes: {short_id}",
        '\n  Supersedes: "store orders in SQLite"',
        "\n\n  *Supersedes*: “Store orders in SQLite, beside\n  the app.”",
    ],
)
def test_each_form_of_citation(shop, notes, embedded, line):
    write_handoff(notes, 1, decisions=[OLD, "Store photos on disk."])
    embedded.sync([shop], model="memory")
    write_handoff(notes, 2, decisions=[NEW + line.format(**rows(embedded, "decisions")[0])])
    assert codes(embedded.sync([shop])) == []
    *kept, old = rows(embedded, "decisions")
    assert (old["text"], old["status"], old["confidence"]) == (OLD, "superseded", None)
    assert old["by"] == "docs/handoffs/HANDOFF-002.md:5"
    assert [row["status"] for row in kept] == ["not checked"] * 2


def test_a_verdict_covers_a_repeat_that_alone_is_found(shop, notes, embedded):
    write_handoff(notes, 1, decisions=[OLD])
    write_handoff(notes, 2, decisions=[repeat := f"{OLD[:-1]}, in `store.py`."])
    write_handoff(notes, 3, decisions=[new := "Store orders in Postgres."])
    judge(shop, {(new, OLD): 0.9}, model="memory")
    embedded.sync([shop], model="memory")
    for least, status in ((None, "superseded"), (0.95, "in force")):
        options = {"target": embedded.target, "min_confidence": least}
        for answer in (
            graphmodel.query("decisions", **options),
            graphmodel.query("about", "store.py", **options),
            graphmodel.search("store.py", **options),
        ):
            assert [row["status"] for row in answer.rows if row["text"] == repeat] == [status]


def test_the_edge_is_stated_and_closes_the_record_in_every_answer(shop, notes, graph, ask, cli):
    write_handoff(notes, 1, decisions=[OLD], failures=["The mailer times out."])
    write_handoff(notes, 2, decisions=["Store orders in SQLite, beside the app, for now."])
    lines = '\n  Supersedes: HANDOFF-001.md:5\n  Resolves: "The mailer times"'
    write_handoff(notes, 3, decisions=[NEW + lines])
    assert codes(graph.sync([shop], model="memory")) == []
    edges = ask(
        "MATCH (:HandoffRecord)-[r:SUPERSEDES|RESOLVED_BY]->(:Decision) "
        "WHERE r.namespace = $namespace "
        "RETURN r.stated AS stated, r.source_line AS line, r.confidence AS confidence ORDER BY line"
    )
    assert edges == [{"stated": True, "line": n, "confidence": None} for n in (6, 7)]
    assert ask("derived") == []
    assert standings(graph, "failures") == {"The mailer t": "resolved"}
    assert [row["text"][:17] for row in ask("not-superseded")] == [NEW]
    # Only the restatement has these words.
    [found] = graphmodel.search("SQLite now", type="decision", target=graph.target).rows
    assert found["status"] == "superseded"
    assert "beside the app" not in cli("brief", "-o", "-", *graph.flags).out

    (notes / "HANDOFF-003.md").unlink()
    graph.sync([shop])
    assert standings(graph) == {"Store orders": "not checked"}


def test_done_under_an_item_that_is_no_record(shop, notes, graph):
    (shop / "TODO.md").write_text("- [ ] Paint the front door.\n- [ ] Sweep.\n- [ ] Call Ana.\n")
    write_handoff(notes, 1, next=["Write the tests."], date="2026-01-01")
    with write_handoff(notes, 2, next=["Ship."], date="2026-01-02").open("a") as file:
        file.write('\n## Completed\n\n- Chores\n  Done: TODO.md:2, "Paint the front"\n')
    assert codes(graph.sync([shop], model="memory")) == []
    assert [row["text"] for row in rows(graph, "next")] == ["Ship.", "Call Ana."]
    [found] = graphmodel.search("sweep", type="next_action", target=graph.target).rows
    assert (found["status"], found["by"]) == ("done", "docs/handoffs/HANDOFF-002.md:13")


def test_repeats_are_one_target_and_a_later_one_reopens_it(shop, notes, embedded):
    for number in (1, 2):
        write_handoff(notes, number, decisions=[OLD])
    write_handoff(notes, 3, decisions=[f'{NEW}\n  Supersedes: "Store orders"'])
    write_handoff(notes, 4, decisions=["Store orders for a year."])
    assert codes(embedded.sync([shop], model="memory")) == []
    assert [(r["status"], r["count"]) for r in rows(embedded, "decisions")][-1] == ("superseded", 2)
    write_handoff(notes, 5, decisions=[OLD])
    embedded.sync([shop])
    assert {row["status"] for row in rows(embedded, "decisions")} == {"not checked"}


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("HANDOFF-001.md:4", "H026"),
        ("elsewhere/HANDOFF-001.md:5", "H026"),
        ("r-00000000", "H026"),
        ('"Store orders in MySQL"', "H026"),
        ('"Store orders in"', "H027"),
    ],
)
def test_a_missing_or_ambiguous_target_is_a_located_warning(shop, notes, embedded, target, code):
    write_handoff(notes, 1, decisions=[OLD, "Store orders in one table."])
    file = write_handoff(notes, 2, decisions=[f"{NEW}\n  Supersedes: {target}"])
    [warning] = embedded.sync([shop], model="memory").warnings
    assert (warning.code.id, warning.span.file, warning.span.line) == (code, str(file), 6)
    assert set(standings(embedded).values()) == {"not checked"}


def test_prose_neither_warns_nor_closes(shop, notes, embedded):
    write_handoff(notes, 1, next=["Ship the parser."])
    prose = [
        "Done: shipped the parser",
        "Done: 3fa2c1d9, src/parser.py:12",
        'Not done: "Ship the parser"',
        "Supersedes: None",
        "Supersedes: [HANDOFF-001.md](./HANDOFF-001.md)",
        "Write `Done: HANDOFF-001.md:5` to close it.",
        "Like so:\n  ```\n  Done: HANDOFF-001.md:5\n  ```",
    ]
    write_handoff(notes, 2, facts=prose)
    assert codes(embedded.sync([shop], model="memory")) == []
    [found] = graphmodel.search("ship", type="next_action", target=embedded.target).rows
    assert found["status"] is None


def test_a_whole_path_wins_over_a_longer_one(shop, notes, embedded):
    (shop / "api").mkdir()
    (shop / "AGENTS.md").write_text("## Decisions\n\n- Use tabs.\n")
    (shop / "api/AGENTS.md").write_text("## Decisions\n\n- Use REST.\n")
    write_handoff(notes, 1, decisions=["Indent by spaces.\n  Supersedes: AGENTS.md:3"])
    assert codes(embedded.sync([shop], model="memory")) == []
    assert [text for text, it in standings(embedded).items() if it == "superseded"] == ["Use tabs."]


def test_a_revision_is_cited_as_answers_print_it(shop, embedded):
    (shop / "HANDOFF.md").write_text(f"## Decisions\n\n- {OLD}\n")
    commit(shop)
    embedded.sync([shop], model="memory", git_history=True)
    [old] = rows(embedded, "decisions")
    assert "@" in old["source"]
    (shop / "HANDOFF.md").write_text(f"## Decisions\n\n- {NEW}\n  Supersedes: {old['source']}\n")
    assert codes(embedded.sync([shop], git_history=True)) == []
    assert standings(embedded)["Store orders"] == "superseded"


def test_the_suggested_line_retires_a_record_of_each_type(shop, notes, embedded):
    headings = ["Decisions", "Key facts", "Next steps", "Failures", "Constraints", "Open questions"]
    notes.mkdir(parents=True)
    (notes / "HANDOFF-001.md").write_text("".join(f"## {h}\n\n- Item {h}.\n\n" for h in headings))

    def suggested(memory):
        return [
            (retiring_line(memory.meaning.types[type], each.newest), each.closed)
            for type in memory.record_types
            for each in lessons(memory, memory.records(type))
        ]

    embedded.sync([shop], model="default")
    assert set(recall(embedded.target, Selection(), False, suggested)) == {(None, False)}
    embedded.sync([shop], model="memory")
    lines = [line for line, _ in recall(embedded.target, Selection(), False, suggested)]
    assert len(lines) == len(headings)
    (notes / "HANDOFF-002.md").write_text("## Completed\n\n- Chores\n  " + "\n  ".join(lines))
    embedded.sync([shop])
    assert recall(embedded.target, Selection(), False, suggested) == [(it, True) for it in lines]
