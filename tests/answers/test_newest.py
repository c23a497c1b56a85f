import os
import re
import subprocess

import pytest

from graphmodel import brief, query, read, search
from tests.support import codes


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/docs/handoffs").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def note(shop):
    def note(path, step, **header):
        lines = "".join(f"{key}: {value}\n" for key, value in header.items())
        file = shop / "docs/handoffs" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# Handoff\n\n{lines}\n## Next Steps\n\n- {step}\n")

    return note


@pytest.fixture
def git(shop):
    def git(*commands, at="2024-01-01T12:00"):
        dates = {f"GIT_{role}_DATE": f"{at}:00Z" for role in ("AUTHOR", "COMMITTER")}
        for command in commands or ("init -b main", "add .", "commit -m note"):
            run = ["git", *command.split()]
            subprocess.run(run, cwd=shop, env=os.environ | dates, check=True, capture_output=True)

    return git


@pytest.fixture
def steps(embedded, shop):
    """Syncs, and gives the next actions and the notes that follow the first."""

    def steps():
        embedded.sync([shop])
        answer = query("next", target=embedded.target)
        doubts = [note for note in answer.notes if not note.startswith("shop: ")]
        return [row["text"] for row in answer.rows], " ".join(doubts)

    return steps


def test_a_time_in_the_header_settles_a_day(note, steps):
    note("2024-05-15-a.md", "late", Date="2024-05-15", Time="5:00 PM")
    note("2024-05-15-b.md", "early", Date="2024-05-15", Timestamp="2024-05-15T09:00")
    assert steps() == (["late"], "")


def test_neighbours_settle_a_day_first_date(note, steps, embedded):
    note("a.md", "april", Date="01/04/2024")
    note("25-02-2024.md", "february")
    note("05-03-2024.md", "march")
    assert steps() == (["april"], "")
    assert search("march", target=embedded.target).rows[0]["date"] == "2024-03-05"


def test_a_tie_is_a_guess_until_commits_settle_it(note, steps, git, embedded):
    note("2024-05-15-webhooks.md", "morning")
    git(at="2024-05-15T09:00")
    note("2024-05-15-billing.md", "evening")
    assert steps() == (["evening"], "")
    git(at="2024-05-15T18:00")
    assert steps() == (["evening"], "")
    git("checkout --orphan squashed", "commit -m all", at="2024-05-16T09:00")
    found, doubts = steps()
    assert found == ["morning"]
    assert "guess" in doubts and "15-billing.md" in doubts
    assert "guess: 2024-05-15-billing.md" in brief(out="-", target=embedded.target).text


def test_an_undated_handoff_goes_by_the_commit_that_added_it(note, steps, git):
    note("../plan.md", "january")
    git(at="2024-01-05T10:00")
    note("2024-03-01.md", "march")
    git(at="2024-03-01T10:00")
    git("mv docs/plan.md docs/handoffs", "commit -m move", at="2024-04-01T10:00")
    assert steps() == (["march"], "")
    note("billing.md", "august")
    git(at="2024-08-01T10:00")
    assert steps() == (["august"], "")


def test_a_date_in_the_future_hides_nothing(note, steps):
    note("2024-05-15.md", "real")
    note("2094-05-01.md", "mistyped")
    found, doubts = steps()
    assert found == ["real"]
    assert "future: handoffs/2094-05-01.md" in doubts
    note("2024-05-16.md", "named well", Date="2094-05-16")
    assert steps()[0] == ["named well"]


@pytest.mark.parametrize("key", ["Branch", "Track"])
def test_parallel_lanes_each_have_a_newest(graph, shop, note, key):
    note("2024-05-19.md", "sketch the form", **{key: "auth"})
    note("2024-05-20.md", "finish the form", **{key: "auth"})
    note("2024-05-21.md", "restyle the cart", **{key: "ui"})
    graph.sync([shop])
    answer = query("next", target=graph.target)
    assert [row["text"] for row in answer.rows] == ["restyle the cart", "finish the form"]
    assert f"the newest handoff of {key.lower()} auth" in answer.notes[1]
    text = brief(out="-", target=graph.target).text
    assert re.search(f"{key.lower()} `?auth.*finish the form", text) and "sketch" not in text


def test_a_branch_for_each_task_brings_back_no_steps(note, steps):
    for day in range(10, 22, 2):
        note(f"2024-05-{day}.md", f"task {day}", Branch=f"task-{day}")
    found, doubts = steps()
    assert found == ["task 20"]
    assert "branch task-18" in doubts and "and 2 more" in doubts


def test_a_continued_branch_is_finished(note, steps):
    note("2024-05-20.md", "old", Branch="auth")
    note("2024-05-21.md", "new", Branch="ui", Previous="2024-05-20.md")
    assert steps() == (["new"], "")


def test_git_tells_a_merged_branch_from_an_open_one(note, steps, git):
    git("init -b main", "commit --allow-empty -m start", "branch slow", "switch -c auth")
    note("2024-05-19.md", "merged", Branch="`auth` (pushed)")
    git("add .", "commit -m auth", "switch slow", "commit --allow-empty -m slow", "switch main")
    git("merge --no-ff auth -m merge")
    note("2024-05-01.md", "open", Branch="slow")
    note("2024-05-20.md", "trunk", Branch="main")
    assert steps() == (["trunk", "open"], "")
    git("branch -d auth")
    found, doubts = steps()
    assert found == ["trunk", "open"] and "branch auth" in doubts


def test_search_follows_a_merge_with_no_write_and_without_the_graph(
    note, steps, git, embedded, monkeypatch
):
    git("init -b main", "commit --allow-empty -m start", "switch -c auth")
    note("2024-05-19.md", "Rotate the keys", Branch="auth")
    git("add .", "commit -m auth", "switch -c billing")
    note("2024-05-20.md", "Send the invoices", Branch="main")
    assert steps()[0] == ["Send the invoices", "Rotate the keys"]
    assert search("rotate", target=embedded.target).notes == ()
    git("switch main", "merge --no-ff auth -m merge")
    monkeypatch.delattr("kglite.load")
    assert "perhaps done" in search("rotate", target=embedded.target).notes[0]


def test_another_topics_folder_is_named(note, steps):
    note("ENG-1/2024-05-20_10-00.md", "form")
    note("ENG-2/2024-05-20_10-05.md", "cart")
    found, doubts = steps()
    assert found == ["cart"] and "folder ENG-1" in doubts


@pytest.mark.parametrize("in_git", [True, False])
def test_archived_handoffs_give_steps_only_while_no_others_do(note, steps, git, embedded, in_git):
    note("../archive/handoffs/2024-06-01.md", "shelved")
    if in_git:
        git()
    assert steps() == (["shelved"], "")
    note("2024-03-09.md", "live")
    note("2024-07-01.md", "given up", Status="Archived")
    assert steps() == (["live"], "")
    assert search("shelved", target=embedded.target).rows


@pytest.mark.parametrize(
    "name", ["../../HANDOFF.prev.md", "../../HANDOFF-backup.md", "previous/a.md", "old-notes/a.md"]
)
def test_a_note_that_was_put_aside_gives_no_steps(note, steps, name):
    note("../../HANDOFF.md", "live")
    note(name, "put aside")
    assert steps() == (["live"], "")


def test_a_forgotten_collection_is_called_out_of_date(note, steps):
    note("../../HANDOFF.md", "old", Date="2024-01-01")
    note("2024-08-01.md", "new")
    assert "HANDOFF.md may be out of date" in steps()[1]


def test_an_archived_predecessor_is_not_missing(note, shop, git, embedded):
    git("init")
    note("../archive/handoffs/q1/a1.md", "a")
    note("../archive/handoffs/q1/b1.md", "b", Previous="docs/handoffs/a1.md")
    note("c1.md", "c", Previous="b1.md")
    assert codes(embedded.sync([shop])) == []
    chain = query("chain", target=embedded.target).rows
    assert {row["handoff"]: row["continues"] for row in chain}["b1.md"] == "a1.md"
    note("d1.md", "d", Previous="lost.md")
    assert codes(embedded.sync([shop])) == ["H010"]


OLD, NEW = "Next Steps\n- old\n", "Next Steps\n- new\n"
BOTH = ["old", "new"]


@pytest.mark.parametrize(
    "text",
    [
        f"# Handoff\n## Session 2024-05-20\n### {NEW}## Session 2024-03-01\n### {OLD}",
        f"# Handoff\n## Session 2024-03-01\n### {OLD}## Session 2024-05-20\n### {NEW}",
        f"## 2024-03-01\n## {OLD}## 2024-05-20: billing\n## {NEW}",
        f"# Handoff\nDate: 2024-03-01\n## {OLD}# Handoff\nDate: 2024-05-20\n## {NEW}",
        f"## Session 1\nDate: 2024-03-01\n### {OLD}## Session 2\n**Date:** May 20, 2024\n### {NEW}",
        "## Next Steps (2024-05-20)\n- new\n## Next Steps (2024-03-01)\n- old\n",
        f"# Handoff\nDate: 2024-03-01\n## {OLD}## Update 2024-05-20\n### {NEW}",
        f"# Handoff\nDate: 2024-05-20\n## {NEW}## Previous session (2024-03-01)\n### {OLD}",
        f"# Handoff\nCreated: 2024-01-01\nLast updated: 2024-05-20\n## {NEW}"
        f"## Log\n### 2024-03-01\n#### {OLD}",
    ],
)
def test_only_the_newest_part_of_a_file_gives_steps(shop, steps, embedded, text):
    (shop / "HANDOFF.md").write_text(text)
    assert steps() == (["new"], "")
    assert read(shop / "HANDOFF.md").metadata["date"] == "2024-05-20"
    assert query("next", target=embedded.target).rows[0]["date"] == "2024-05-20"
    old = search("old", target=embedded.target)
    assert old.rows[0]["date"] == "2024-03-01" and "perhaps done" in old.notes[0]


@pytest.mark.parametrize(
    ("text", "expected", "doubt"),
    [
        (f"## May 4\n### {NEW}## April 28\n### {OLD}", ["new"], ""),
        (f"## Session 28 April\n### {OLD}## Session 4 May\n### {NEW}", ["new"], ""),
        (f"## 4月28日\n### {OLD}## 5月4日\n### {NEW}", ["new"], ""),
        (f"## Dec 30\n### {OLD}## Jan 2\n### {NEW}", ["old", "new"], "Which part"),
        (f"## Set 1\n### {OLD}## Set 2\n### {NEW}", ["old", "new"], ""),
        (f"## 05/04/2024\n### {OLD}## 05/06/2024\n### {NEW}", ["new"], ""),
        (f"## 05/04/2024\n### {NEW}## 04/28/2024\n### {OLD}", ["new"], ""),
        (f"## 04/05/2024\n### {OLD}## 05/04/2024\n### {NEW}", ["old", "new"], "Which part"),
        (f"# H\n## {NEW}## Archive\n### {OLD}", ["new"], ""),
        (f"# H\n## Older notes\n### {OLD}## {NEW}", ["new"], ""),
        (f"# H\n## {NEW}## Archive export\n### {OLD}", ["old", "new"], ""),
        (f"# H\n## Day 1\n### {OLD}## Day 2\n### {NEW}", ["new"], ""),
        (f"## Day 10: billing\n## {NEW}## Day 9\n## {OLD}", ["new"], ""),
        (f"# Handoff, round 1\n## {OLD}# Handoff, round 2\n## {NEW}", ["new"], ""),
        (f"## First session\n### {OLD}## Second session\n### {NEW}", ["new"], ""),
        (f"## 第二天\n### {NEW}## 第一天\n### {OLD}", ["new"], ""),
        (f"## Day 1 (2024-03-01)\n### {OLD}## Day 2\n### {NEW}", ["new"], ""),
        (f"## Week 1, day 5\n### {OLD}## Week 2, day 1\n### {NEW}", ["new"], ""),
        (f"# Week 1\n## {OLD}# Week 2\n## Day 1\n### {OLD}## Day 2\n### {NEW}", ["new"], ""),
        (
            "## Day 1\n**Next step:** old\n## Day 2\n**Next step:** new\n",
            ["**Next step:** new"],
            "",
        ),
        ("## Day 1\n### TODO\n- old\n## Day 2\n### Done\n- a\n### TODO\n- new\n", ["new"], ""),
        ("## Day 1\n### Done\n- a\n### TODO\n- old\n## Day 2\n### TODO\n- new\n", BOTH, "Which"),
        (f"## Day 1\n### {OLD}## Day 2\nAll shipped.\n", [], "Only earlier parts"),
        (f"## Day 1\nWork.\n## Day 2\nWork.\n## {NEW}", ["new"], ""),
        (f"## Session 1\n### {OLD}## Current session\n### {NEW}", ["new"], ""),
        (f"## Latest\n### {NEW}## Previous\n### {OLD}", ["new"], ""),
        (f"# Handoff\n## {OLD}# Handoff\n## {NEW}", BOTH, "Which part"),
        (f"# H\n## {NEW}<details><summary>Previous handoff</summary>\n\n## {OLD}", ["new"], ""),
        (f"## Day 1\n### {OLD}## Day 2\n### {NEW}## 30 day trial\nEnds soon.\n", ["new"], ""),
        (f"## 1일차\n### {OLD}## 2일차\n### {NEW}", ["new"], ""),
        (f"# H\n## {OLD}## Next Steps (latest)\n- new\n", ["new"], ""),
        (f"# H\n## {OLD}## Next Steps (updated)\n- new\n", BOTH, "Which part"),
        (f"# H\n## {OLD}## Update\n### {NEW}", BOTH, "Which part"),
        (f"# Auth\n## {OLD}# Billing\n## {NEW}", BOTH, "Which part"),
        (f"## Session 1\n### {OLD}## Session 2\n### {NEW}## Latest update\nCI ok.\n", ["new"], ""),
        (f"# Shop\n## {OLD}# Shop\n## {NEW}", BOTH, "Which part"),
        (f"# Handoff: auth\n## {OLD}# Handoff: billing\n## {NEW}", BOTH, "Which part"),
        (f"# Handoff 2024-03-01\n## {OLD}# Handoff\n## {NEW}", BOTH, "Which part"),
        (f"# H\n## Done\n- a\n## {OLD}\n---\n## Done\n- b\n## {NEW}", BOTH, "Which part"),
        (f"## Friday\n### {OLD}## Monday\n### {NEW}", BOTH, "Which part"),
        (f"## Day 4\n### {OLD}## Day 5\nWork.\n## Day 1\n### {NEW}", BOTH, "Which part"),
        ("## Week 1\n### TODO\n- old\n## Week 2\n### TODO\n- new\n", BOTH, "Which part"),
        (f"# H\n## State\n## Roadmap\n### Week 1\n#### {OLD}### Week 2\n#### {NEW}", BOTH, ""),
        (
            "## Next Steps\n### Day 1\n- old\n### Day 2\n- new\n",
            ["Day 1\n- old", "Day 2\n- new"],
            "",
        ),
        (f"## Frontend\n### {OLD}## Backend\n### {NEW}", BOTH, ""),
        (f"## Session 10\n### {NEW}## Session 9\n### {OLD}", ["new"], ""),
        (f"## 2024-05-20 17:00\n### {NEW}## 2024-05-20 09:00\n### {OLD}", ["new"], ""),
        (f"## 2024-03-01\n### {OLD}## 2024-05-20\n### {OLD}## 2024-05-20\n### {NEW}", ["new"], ""),
        (f"## 2024-05-20\n### {OLD}## 2024-05-20\n### {NEW}", ["old", "new"], "Which part"),
        (f"## 2024-03-01\n### {OLD}## 2024-05-20\nAll shipped.\n", [], "Only earlier parts"),
        (f"# H\n## {NEW}## Log\n### 2024-05-20\nWork.\n### 2024-03-01\nWork.\n", ["new"], ""),
        (f"# H\n## 2024-03-01\nWork.\n## 2024-05-20\nWork.\n## {NEW}", ["new"], ""),
        (f"# H\n## 2024-05-20\nWork.\n## 2024-03-01\nWork.\n## {NEW}", ["new"], ""),
        ("## TODO by 2024-06-01\n- old\n## TODO by 2024-07-01\n- new\n", ["old", "new"], ""),
        (f"Date: 2024-05-20\n## {OLD}## TODO for 2024-05-21\n- new\n", ["old", "new"], ""),
    ],
)
def test_parts_that_dates_alone_do_not_settle(shop, steps, text, expected, doubt):
    (shop / "HANDOFF.md").write_text(text)
    found, doubts = steps()
    assert sorted(found) == sorted(expected)
    assert doubts.startswith(doubt) if doubt else not doubts


@pytest.mark.parametrize(
    ("name", "text", "date"),
    [
        ("HANDOFF.md", "Created: 2024-01-01\n## A\nB.\n\n*Updated: 2024-03-20*", "2024-03-20"),
        ("HANDOFF.md", "---\ndate: 2024-01-01\nlast_updated: 2024-03-20\n---\n", "2024-03-20"),
        ("HANDOFF-002.md", "Created: 2024-01-01\nLast updated: 2024-03-20", "2024-01-01"),
        ("2024-02-06.md", "# H\n## A\n## B\n**Updated:**\n- `a.md` (2024-01-01)", "2024-02-06"),
        ("2024-04-03.md", "Date: 03/04/2024", "2024-04-03"),
        ("handoff-25-03-2024.md", "# H", "2024-03-25"),
        ("handoff-15-mar-2024.md", "# H", "2024-03-15"),
    ],
)  # fmt: skip
def test_a_good_date_gives_no_warning(tmp_path, name, text, date):
    (tmp_path / name).write_text(text)
    reading = read(tmp_path / name)
    assert (reading.metadata["date"], reading.warnings) == (date, ())


@pytest.mark.parametrize("path", ["HANDOFF.md", "docs/handoffs/2024/2024-05-15-é.md"])
def test_a_note_that_is_gone_from_its_project_is_doubted(embedded, shop, git, path):
    (file := shop / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("# Handoff\n\nDate: 2024-05-15\n\n## Next Steps\n\n- Ship it.\n")
    (shop / "README.md").write_text("A shop.\n")
    git()
    embedded.sync([shop])

    def doubts():
        return [it for it in query("next", target=embedded.target).notes if "out of date" in it]

    assert doubts() == []
    git(f"rm {path}", "commit -m done")
    assert doubts() == [f"{path} may be out of date: the file is gone."]
    shop.rename(shop.with_name("elsewhere"))  # as for a reader on another machine
    assert doubts() == []


@pytest.mark.parametrize(
    ("header", "doubt"),
    [
        ("Date: 2024-05-10", "HANDOFF.md may be out of date: HANDOFF-2.md (2024-05-15) is later."),
        ("Date: 2024-05-20", "HANDOFF-2.md may be out of date: HANDOFF.md (2024-05-20) is later."),
        ("", "That HANDOFF-2.md is the newest is a guess: HANDOFF.md (undated) may be newer."),
        ("Date: 2024-05-10\nTrack: billing", ""),
    ],
)
def test_a_rolling_file_is_weighed_against_the_notes_beside_it(shop, git, steps, header, doubt):
    (shop / "HANDOFF.md").write_text(f"# Handoff\n\n{header}\n\n## Next Steps\n\n- one\n")
    (shop / "HANDOFF-2.md").write_text("# Handoff\n\nDate: 2024-05-15\n\n## Next Steps\n\n- two\n")
    git()
    found, said = steps()
    assert (sorted(found), said) == (["one", "two"], doubt)


def test_the_commit_that_deletes_a_rolling_file_counts_as_a_later_one(embedded, shop, git):
    (shop / "HANDOFF.md").write_text("# Handoff\n\n## Next Steps\n\n- Ship it.\n")
    (shop / "README.md").write_text("A shop.\n")
    git()
    git("rm HANDOFF.md", "commit -m done")
    embedded.sync([shop], git_history=True)
    text = brief(project=str(shop), out="-", target=embedded.target).text
    assert "the file is gone" in text and "1 commit" in text
