"""`remember` and `retire`."""

import json
import subprocess

import pytest

import graphmodel
from graphmodel import GraphModelError, remember, retire
from tests.agents.clients import Agent, refusal
from tests.repositories import commit, repository
from tests.samples import KEY
from tests.support import write_handoff

TEXTS = {
    "failure": "`make dough` hangs on a cold oven.",
    "constraint": "Never freeze the croissants.",
    "decision": "Store the orders in SQLite.",
    "fact": "The mill delivers on Tuesdays.",
}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    (top := repository(tmp_path / "shop")).joinpath("src").mkdir()
    (top / "src/oven.py").write_text("")
    commit(top)
    monkeypatch.chdir(top / "src")
    return top


def briefing():
    return graphmodel.brief(out="-", project=".").text


def files(top):
    return sorted(top.glob(".handoff/remembered/*"))


@pytest.mark.parametrize("type", TEXTS)
def test_a_record_holds_from_remember_to_retire_and_again(shop, type):
    text = TEXTS[type]
    for turn in 1, 3:
        made = remember(type, text)
        assert made.is_synced and remember(type, text).path is None and len(files(shop)) == turn
        assert text in briefing()
        assert graphmodel.search(text).rows[0]["short_id"] == made.short_id
        assert retire(made.short_id, "It is over.\n```").is_synced
        assert retire(made.short_id).path is None
        assert text not in briefing()
        assert graphmodel.search(text).rows[0]["status"] in ("resolved", "superseded")


def test_the_newest_handoff_still_leads_and_its_records_can_be_retired(shop):
    write_handoff(shop / ".handoff", 1, next=["Heat the oven."], decisions=["Sell rye."])
    graphmodel.sync([shop])  # with `default`, which has no sets
    assert remember("decision", "The handoff is by the till.").is_synced
    retire(graphmodel.search("rye").rows[0]["short_id"])
    text = briefing()
    assert "Heat the oven." in text and "by the till" in text and "Sell rye" not in text
    assert [row["text"] for row in graphmodel.query("next").rows] == ["Heat the oven."]
    assert not graphmodel.sync([shop]).warnings


def test_any_markdown_is_one_record_without_its_credential(shop):
    text = f"# Oven\r\n\r\n## Next steps\n- one\n- two\n```\ntoken={KEY}\n```\n\udcff"
    made = remember("failure", text)
    retire(remember("fact", TEXTS["fact"]).short_id, f"The key {KEY} leaked.")
    assert not any(KEY in it.read_text() for it in files(shop))
    (row,) = graphmodel.query("failures").rows
    assert row["short_id"] == made.short_id and "two" in row["text"]
    assert not graphmodel.query("next").rows


def test_one_text_of_two_types_is_retired_as_both(shop):
    remember("decision", "Sell rye.")
    retire(remember("constraint", "Sell rye.").short_id)
    assert "Sell rye" not in briefing()


def test_branches_that_remember_the_same_merge_cleanly(shop, tmp_path):
    other = tmp_path / "other"
    subprocess.run(["git", "worktree", "add", "-q", other], check=True)
    for top in shop, other:
        assert remember("fact", TEXTS["fact"], folder=top / "src").is_synced
        commit(top)
    assert files(shop)[0].name != files(other)[0].name


def test_a_machine_that_only_reads_writes_the_file_and_says_so(shop):
    graphmodel.setup("claude", folder=shop, read_only=True)
    made = remember("fact", TEXTS["fact"])
    assert not made.is_synced and "only reads" in made.message
    assert remember("fact", TEXTS["fact"]).path is None
    assert retire(made.short_id).path and not retire(made.short_id).path
    graphmodel.sync([shop], model="memory")
    assert graphmodel.search("mill").rows[0]["status"] == "superseded"


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        (remember, ("failur", "It broke."), "did you mean `failure`"),
        (remember, ("fact", " \n"), "not be read as a record"),
        (remember, ("fact", "<!-- aside -->"), "not be read as a record"),
        (retire, ("r-00000000",), "no record of this project"),
        (retire, ("*",), "no record of this project"),
    ],
)
def test_bad_input_writes_nothing(shop, verb, arguments, message):
    with pytest.raises(GraphModelError, match=message):
        verb(*arguments)
    assert not (shop / ".handoff").exists()


def test_a_note_is_kept_when_the_graph_cannot_be_opened(shop, tmp_path):
    (db := tmp_path / "broken.kgl").write_text("This is no graph.")
    made = remember("fact", TEXTS["fact"], target=graphmodel.Target(db=db))
    assert made.path.exists() and not made.is_synced and "sync failed" in made.message
    with pytest.raises(GraphModelError, match=r"broken\.kgl"):
        retire("r-00000000", target=graphmodel.Target(db=db))


def test_only_a_server_in_a_project_writes(shop, embedded):
    agent = Agent(embedded, shop)
    id = agent("remember", type="decision", text=TEXTS["decision"])["short_id"]
    assert "SQLite" in agent("brief")["briefing"]
    draft = "## Decisions\n- We moved from SQLite to Postgres.\n"
    assert id in json.dumps(agent("check_handoff", draft=draft)["may_retire"])
    agent("retire", id=id)
    assert "SQLite" not in agent("brief")["briefing"]
    assert "remember" in Agent(embedded)("remember", refusal, type="fact", text="It rains.")


@pytest.mark.parametrize(
    ("earlier", "said", "is_reversed"),
    [
        ("Use SQLite for storage because it needs no server.", "Use Postgres for storage.", True),
        ("Use SQLite, as it needs no server.", "Switched to Postgres instead of SQLite.", True),
        ("The database is SQLite.", "The database is Postgres, since three tills write.", True),
        ("Cache the prices.", "Do not cache the prices.", True),
        ("Use SQLite for storage.", "Use SQLite for storage, in WAL mode.", False),
        ("Use SQLite for storage.", "Use pytest for tests.", False),
        ("Use SQLite instead of files.", "Use SQLite instead of files.", False),
        ("Use SQLite for storage.", "The backup of SQLite now runs at night.", False),
    ],
)
def test_a_draft_is_told_of_a_plain_reversal(shop, embedded, earlier, said, is_reversed):
    write_handoff(shop / ".handoff", 1, decisions=[earlier, "Print receipts on thermal paper."])
    embedded.sync([shop], model="memory")
    reply = Agent(embedded, shop)("check_handoff", draft=f"## Decisions\n- {said}\n")
    assert [row["text"] for row in reply["may_retire"]] == [earlier] * is_reversed
