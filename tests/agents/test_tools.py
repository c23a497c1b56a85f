"""The tools, through the SDK's client."""

import json
from itertools import islice

import pytest

from graphmodel import Target, brief
from tests.agents.clients import Agent, refusal
from tests.repositories import commit, repository
from tests.samples import KEY, sentences
from tests.support import Graph, write_handoff

EARLIER = """# Ovens

## Decisions
- Store the orders in SQLite, because one till writes them.
- Print receipts on thermal paper.

## What didn't work
- The label printer rejects UTF-8 names with `ERR 41`.

## Next Steps
- Calibrate the proofing cabinet.
- Translate the allergen leaflet into Welsh.
- [x] Order flour.

## Open Questions
- Should wholesale customers pay by invoice?
"""
DRAFT = """# Tills

## Decisions
- Store the orders in Postgres, because three tills write them.
- Print receipts on thermal paper.

## Current state
- The label printer works with UTF-8 names after its firmware update.

## Next Steps
- Calibrate the proofing cabinet before Friday.

## Musings
Nothing much.
"""


def test_a_search_gives_eight_excerpts_as_plain_text(embedded, folder):
    async def both(client, tool, **arguments):
        reply = await client.call_tool(tool, arguments)
        return reply.content[0].text, reply.structured_content

    words = sentences(1)
    long = [f"{' '.join(islice(words, 20))} The walrus ate tray {n}." for n in range(12)]
    write_handoff(folder, 1, decisions=long)
    embedded.sync([folder], model="memory")
    agent = Agent(embedded)
    text, page = agent("search", both, words="walrus")
    assert text.count("The walrus ate") == len(page["rows"]) == 8 and len(text) < 4000
    assert text.endswith("at offset 8.") and f"source: {page['rows'][0]['source']}" in text
    assert long[0] in agent("show", source=page["rows"][0]["source"])["text"]
    assert "rows" not in agent("search", both, words="walrus", offset=8)[0]


def test_a_server_answers_for_its_project_from_the_graph_as_it_is(embedded, folder, tmp_path):
    other = tmp_path / "mill" / ".handoff"
    write_handoff(folder, 1, next=["Heat the oven."])
    write_handoff(other, 1, next=["Grind the rye."])
    embedded.sync([folder, other], model="memory")
    here, anywhere = Agent(embedded, folder.parent), Agent(embedded)
    for tool, arguments in ("brief", {}), ("get_sandman_handoff", {}), ("query", {"name": "next"}):
        reply = json.dumps(here(tool, **arguments))
        assert "Heat the oven" in reply and "rye" not in reply
    assert not here("search", words="rye")["rows"]
    assert Agent(embedded, folder.parent, True)("search", words="rye", project="*")["rows"]
    assert "rye" in anywhere("brief")["briefing"] and "oven" in anywhere("brief")["briefing"]
    assert anywhere("get_sandman_handoff")["written"] is False

    write_handoff(folder, 2, next=[f"Sweep the floor with {KEY}"])
    embedded.sync([folder])
    text = here("brief", max_chars=2000)["briefing"]
    assert "Sweep the floor with [masked]" in text and "oven" not in text
    source = here("search", words="sweep")["rows"][0]["source"]
    shown = here("show", source=source)
    assert shown["text"].startswith("## Next") and "with [masked]" in shown["text"]
    assert here("show", source=source, offset=3)["text"] == shown["text"][3:]
    assert "is 2 notes" in anywhere("show", refusal, source="HANDOFF-001.md")
    (private := tmp_path / "private.md").write_text("Not a note.")
    assert "has no note" in here("show", refusal, source=str(private))


def test_answers_say_when_the_notes_on_disk_are_newer(embedded, folder):
    first = write_handoff(folder, 1, next=["Heat the oven."])
    embedded.sync([folder], model="memory")
    agent = Agent(embedded, folder.parent)
    calls = {"brief": {}, "search": {"words": "oven"}, "query": {"name": "next"}}
    calls |= {"show": {"source": first.name}, "check_handoff": {"draft": DRAFT}}

    def are_behind():
        replies = (agent(tool, **arguments) for tool, arguments in calls.items())
        return {"newer than the graph" in "".join(reply["notes"]) for reply in replies}

    assert are_behind() == {False}
    write_handoff(folder, 2, next=["Sweep."])
    assert are_behind() == {True}
    embedded.sync([folder])
    first.write_bytes(first.read_bytes())
    assert are_behind() == {False}
    first.write_text(EARLIER)
    assert are_behind() == {True}


def test_other_documents_beside_a_handoff_are_no_news(embedded, tmp_path):
    (ideas := repository(tmp_path / "shop") / "spec/ideas").mkdir(parents=True)
    for name in "2024-05-01-oven-handoff.md", "2024-05-02-tills.md":
        (ideas / name).write_text(EARLIER)
    embedded.sync([tmp_path / "shop"], model="memory")
    agent = Agent(embedded)
    assert agent("brief")["notes"] == []
    (ideas / "2024-05-03-till-handoff.md").write_text(DRAFT)
    assert "1 handoff changed" in agent("brief")["notes"][0]


def test_the_file_says_when_it_is_behind_or_of_another_graph(embedded, folder, tmp_path):
    def notes():
        return "".join(Agent(embedded)("get_sandman_handoff")["notes"])

    write_handoff(folder, 1, next=["Heat the oven."])
    embedded.sync([folder], model="memory")
    path = brief(target=embedded.target).path
    embedded.sync([folder])
    assert notes() == ""
    write_handoff(folder, 2, next=["Sweep."])
    assert "on disk are newer" in notes() and "has changed" not in notes()
    embedded.sync([folder])
    assert notes().startswith("The graph has changed since")

    other = Graph(Target(db=tmp_path / "other.kgl"))
    other.sync([write_handoff(tmp_path / "mill" / ".handoff", 1, next=["Grind."]).parent])
    brief(target=other.target)
    assert "came from another graph" in notes() and "other.kgl" in notes()
    path.write_text("As an earlier release wrote it.")
    assert "not known which graph" in notes()


def test_empty_arguments_are_left_out_and_unknown_ones_are_named(embedded, folder):
    write_handoff(folder, 1, next=["Heat the oven."])
    embedded.sync([folder], model="memory")
    agent = Agent(embedded)
    empty = {"project": "", "since": " ", "limit": None, "offset": "", "min_confidence": 0}
    assert agent("search", words="oven", type="", **empty) == agent("search", words="oven")
    assert agent("query", name="next", value="", params={}, **empty)["total"] == 1
    reply = agent("search", words="oven", projet="mill")
    assert (
        reply["rows"] and "`projet`, so it was ignored; did you mean `project`" in reply["notes"][0]
    )
    assert "no argument `query`" in agent("search", refusal, query="oven")
    assert "`path` holds a NUL" in agent("check_handoff", refusal, draft=DRAFT, path="a\0.md")


@pytest.fixture
def writer(embedded, folder):
    folder.mkdir(parents=True)
    (folder / "HANDOFF-001.md").write_text(EARLIER)
    embedded.sync([folder], model="memory")
    return Agent(embedded, folder.parent)


def test_a_draft_is_told_what_it_drops_and_the_lines_that_retire(embedded, folder, writer):
    reply = writer("check_handoff", draft=DRAFT)
    assert [path.name for path in folder.iterdir()] == ["HANDOFF-001.md"]
    read = [(it["type"], it["line"]) for it in reply["records"]]
    assert read == [("decision", 4), ("decision", 5), ("next_action", 11)]
    assert reply["text_only"] == ["Musings"]
    assert any("How to check the work" in it for it in reply["problems"])
    assert reply["previous"] == ".handoff/HANDOFF-001.md"
    assert [it["text"][:13] for it in reply["dropped"]] == ["Translate the", "Should wholes"]
    retirable = {it["draft_line"]: it for it in reply["may_retire"]}
    assert {line: it["type"] for line, it in retirable.items()} == {4: "decision", 8: "failure"}

    lines = DRAFT.split("\n")
    for line, row in sorted(retirable.items(), reverse=True):
        lines.insert(line, f"  {row['write']}")
    mended = "\n".join(lines)
    again = writer("check_handoff", draft=mended)
    assert len(again["retires"]) == 2 and not again["may_retire"]
    (folder / "HANDOFF-002.md").write_text(mended)
    embedded.sync([folder])
    text = writer("brief")["briefing"]
    assert "Postgres" in text and "SQLite" not in text and "ERR 41" not in text
    for saved in {}, {"path": ".handoff/HANDOFF-002.md"}:
        assert writer("check_handoff", draft=mended, **saved)["dropped"] == reply["dropped"]


def test_what_a_draft_only_repeats_or_touches_is_not_offered_for_retiring(writer):
    draft = """## Decisions
- Orders are stored in SQLite, as one till writes them. The backup moved to the office.
## What didn't work
- Still, UTF-8 names are rejected by the label printer.
## Notes
```
print receipts on thermal rolls instead
```
"""
    assert writer("check_handoff", draft=draft)["may_retire"] == []


@pytest.mark.parametrize("citation", ['"Bake rye daily"', "docs/handoffs/1.md:2"])
def test_a_draft_retires_what_sync_would(embedded, tmp_path, citation):
    shop = repository(tmp_path / "shop")
    for folder, text in (
        ("docs", "Bake rye daily."),
        ("web/docs", "Bake rye daily in the old oven behind the mill."),
    ):
        (shop / folder / "handoffs").mkdir(parents=True)
        (shop / folder / "handoffs/1.md").write_text(f"## Decisions\n- {text}\n")
    embedded.sync([shop], model="memory")
    draft = f"## Decisions\n- Sell only spelt.\n  Supersedes: {citation}\n"
    retires = Agent(embedded, shop)("check_handoff", draft=draft)["retires"]

    (shop / "docs/handoffs/2.md").write_text(draft)
    embedded.sync([shop])
    rows = Agent(embedded, shop)("query", name="decisions")["rows"]
    retired = [row["text"] for row in rows if row.get("status") == "superseded"]
    assert len(rows) == 3 and [row["text"] for row in retires] == retired == ["Bake rye daily."]


def test_a_draft_is_read_as_it_would_be_saved(writer):
    clean = writer("check_handoff", draft=DRAFT)
    for draft in "\ufeff" + DRAFT, DRAFT.replace("\n", "\r\n"), DRAFT.replace("\n", "\r"):
        assert writer("check_handoff", draft=draft) == clean
    reply = writer("check_handoff", draft=f"## Decisions\n- Use {KEY}\n  Supersedes: none.md:3\n")
    assert "a1B2" not in json.dumps(reply)
    assert "credential" in reply["problems"][0] and "names no record" in reply["problems"][-1]


def test_a_first_draft_and_one_that_replaces_a_rolling_file(embedded, tmp_path):
    shop = repository(tmp_path / "shop")
    agent = Agent(embedded, shop)
    first = agent("check_handoff", draft=EARLIER)
    assert len(first["records"]) == 6 and "no earlier note" in first["notes"][0]
    (shop / "HANDOFF.md").write_text(EARLIER)
    embedded.sync([commit(shop)], model="memory", git_history=True)
    reply = agent("check_handoff", draft=DRAFT, path="HANDOFF.md")
    assert reply["previous"] == "HANDOFF.md" and len(reply["dropped"]) == 2
