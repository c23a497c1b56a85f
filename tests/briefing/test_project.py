"""The briefing of one project, read as its next agent would."""

import pytest

import graphmodel
from graphmodel.briefing.brief import briefing_of
from tests.briefing.test_briefing import sections
from tests.repositories import commit, git, repository, worktree
from tests.samples import KEY, sentences


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


def note(shop, day, body, header=""):
    put(shop / f"docs/handoffs/2024-05-{day:02}.md", f"# Day {day}\n\n{header}\n\n{body}\n")


@pytest.fixture
def briefed(embedded, shop):
    def briefed(size=9000, folder=shop, instructions=None, **options):
        embedded.sync([shop], model="memory", **options)
        text = briefing_of(folder, size, embedded.target, instructions)
        assert len(text) <= size
        return text

    return briefed


def work(shop, monkeypatch, day, subject, *files):
    for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(variable, f"2024-05-{day:02}T12:00:00Z")
    for name in files:
        put(shop / name, f"{name} {day} {subject}\n")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", subject)


def steps_of_each_verb(shop, embedded, text, words):
    """Those of `words` whose steps stand, by the briefing, `next`, `search` and `about`."""
    asked = {"project": str(shop), "target": embedded.target}
    listed = " ".join(row["text"] for row in graphmodel.query("next", **asked).rows)

    def stand(answer):
        return answer.rows and not any("perhaps done" in it for it in answer.notes)

    return [
        [it for it in words if it in sections(text).get("Next actions", "")],
        [it for it in words if it in listed],
        [it for it in words if stand(graphmodel.search(it, type="next_action", **asked))],
        [it for it in words if stand(graphmodel.query("about", params={"text": it}, **asked))],
    ]


def test_git_says_what_has_happened_since(shop, briefed, embedded, monkeypatch):
    work(shop, monkeypatch, 1, "Open the shop", "src/oven.py", "src/till.py", "STATUS.md")
    head = git(shop, "rev-parse", "--short", "HEAD")
    git(shop, "switch", "-qc", "ovens")
    state = "## Status\nThe door is new. The hinge is uncommitted.\n"
    steps = "## Next Steps\n- Add tax lines.\n- Oil the hinge in `oven.py`.\n- Commit the lamp."
    note(shop, 2, state + steps, f"Branch: ovens\nHEAD: `{head}`")
    work(shop, monkeypatch, 2, "Hand over")
    text, words = briefed(), ["tax", "Oil", "lamp"]
    assert "`ovens`, which is not merged into the trunk.\nNothing has been committed" in text
    assert steps_of_each_verb(shop, embedded, text, words) == [words] * 4

    work(shop, monkeypatch, 10, "feat: print tax lines on receipts", "src/till.py", "STATUS.md")
    work(shop, monkeypatch, 12, "Mend a <b>typo", "src/oven.py")
    git(shop, "tag", "v2")
    git(shop, "switch", "-qC", "main")
    put(shop / "src/refund.py", "half done")
    put(shop / "src/till.py", "changed")
    text = briefed()
    assert "on `ovens`, which is merged into `main`." in text
    assert "Since then: 3 commits over 2 days, and 1 tag up to `v2`." in text
    assert "Newer than the note: `STATUS.md`.\nUncommitted: `src/till.py`, `src/refund.py`." in text
    assert "- 2024-05-12: Mend a \\<b>typo\n- 2024-05-10: feat: print tax lines on receipts" in text
    assert "The door is new. …" in text and "(since changed: `oven.py`)" in text
    assert steps_of_each_verb(shop, embedded, text, words) == [["Oil"]] * 4


def test_gits_lines_name_no_excluded_file(shop, briefed, monkeypatch):
    note(shop, 1, "## Next Steps\n- Sweep.")
    work(shop, monkeypatch, 1, "Hand over")
    git(shop, "switch", "-qc", "quiet")
    work(shop, monkeypatch, 2, "Think", "docs/handoffs/layoffs-draft.md")
    git(shop, "switch", "-q", "main")
    work(shop, monkeypatch, 3, "Plan", "STATUS.md")
    put(shop / "sale-draft.md", "# Sale")
    put(shop / "till.py", "")
    names = "layoffs", "STATUS", "sale-draft"
    assert all(it in briefed() for it in names)
    text = briefed(exclude=["*-draft.md", "STATUS.md"])
    assert "Uncommitted: `till.py`." in text and not any(it in text for it in names)


def test_a_note_that_is_far_behind_gives_only_its_lessons(shop, briefed, embedded, monkeypatch):
    note(shop, 1, NEWEST + "## What did not work\n- Coal smokes the rye.")
    work(shop, monkeypatch, 1, "Hand over")
    for day in range(2, 30):
        work(shop, monkeypatch, day, f"Bake the loaf of day {day}", "loaf.txt")
    text = briefed()
    assert "far behind, so its state and steps are left out: [1] `docs/handoffs/2024-05-01" in text
    assert "Coal smokes" in text and "Buy it from the mill" in text and "make oven" in text
    assert "The oven runs" not in text and "Who pays" not in text
    assert steps_of_each_verb(shop, embedded, text, ["8010"]) == [[]] * 4
    sample = sections(text)["Commits since (13 of 28)"]
    assert "day 29" in sample and "day 4\n" in sample


def test_work_in_another_package_does_not_age_a_note(shop, briefed, monkeypatch):
    put(shop / "till/.handoff/HANDOFF-001.md", "# Till\n\n## Next Steps\n- Add tax lines.\n")
    work(shop, monkeypatch, 1, "Hand over")
    for day in range(2, 20, 3):
        work(shop, monkeypatch, day, f"Bake the loaf of day {day}", "oven/loaf.txt")
    work(shop, monkeypatch, 21, "Widen the drawer", "till/drawer.py")
    text = briefed()
    assert "Add tax lines." in text and "Since then: 1 commit." in text and "loaf" not in text


def test_a_step_by_hand_ends_with_its_tag_or_once_work_moves_on(
    shop, briefed, embedded, monkeypatch
):
    steps = (
        "Publish 1.2.0 for bakers",
        "Release v1.3.0 for millers",
        "Deploy the till",
        "Sign-in form",
    )
    question = "## Open questions\n- Merge order of the rye branches?\n"
    note(shop, 1, question + "## Next Steps\n" + "".join(f"- {it}.\n" for it in steps))
    work(shop, monkeypatch, 1, "Hand over")
    words = ["bakers", "millers", "till", "form"]
    assert steps_of_each_verb(shop, embedded, briefed(), words) == [words] * 4
    git(shop, "tag", "v1.2.0")
    assert steps_of_each_verb(shop, embedded, briefed(), words) == [words[1:]] * 4
    work(shop, monkeypatch, 2, "Bake a loaf", "loaf.txt")
    git(shop, "tag", "-am", "Flour", "shop-1.3.0")
    assert steps_of_each_verb(shop, embedded, briefed(), words) == [words[2:]] * 4
    for subject in "wip", "fix: stuff", "auto-save: 1 files @ 12:17", "Bake a bun":
        work(shop, monkeypatch, 3, subject, "loaf.txt")
    text = briefed()
    assert steps_of_each_verb(shop, embedded, text, words) == [["form"]] * 4
    assert "Merge order" in text and sections(text)["Commits since"].count("\n- ") == 2
    assert not any(it in text for it in ("wip", "stuff", "auto-save"))


def test_later_work_leaves_a_notes_lasting_prose_and_commands(shop, briefed, monkeypatch):
    made = "## Status\nThe oven is warm.\n### Completed this session\n- Hung the new oven door.\n"
    rest = (
        "## Layout\n- `src/door.py` — opens the door of the oven\n- The shop has two front rooms.\n"
        "- Never prop the door open.\n- `make oven` lights it.\n"
        "## Recent work completed\n### Walls\n- Painted all the walls of the shop.\n"
        "## Aside\n- `make oven` lights it.\n- Read this document before all the others.\n"
    )
    note(shop, 1, f"{made}{rest}## Next Steps\n- Sweep.")
    work(shop, monkeypatch, 1, "Hand over")
    said = ["Hung", "two front", "is warm", "Never prop", "make oven"]
    for commits, first in (0, 0), (1, 1), (4, 2):
        for number in range(commits):
            work(shop, monkeypatch, 2, f"Bake loaf {number} of {commits}", "loaf.txt")
        text = briefed()
        assert [it for it in said if it in text] == said[first:]
        assert text.count("make oven") == 1
        assert not any(it in text for it in ("door.py", "Painted", "this document", "Day 1"))


def test_lessons_of_earlier_versions_come_after_the_notes_own_latest_first(shop, briefed):
    words = sentences(1)
    versions = [[next(words) for _ in range(10)] for _ in range(5)]
    for lessons in versions:
        put(shop / "HANDOFF.md", "## What did not work\n" + "".join(f"- {it}\n" for it in lessons))
        commit(shop)
    text = briefed(sum(map(len, versions[-1])) * 2 + 900)
    shown = [sum(it[:40] in text for it in lessons) for lessons in versions]
    assert shown[0] == 0 and shown[3] > shown[1] and shown[4] == 10
    assert text.index(versions[4][-1][:40]) < text.index("(from an earlier version)")


def test_a_deleted_note_gives_no_state(shop, briefed, monkeypatch):
    put(shop / "HANDOFF.md", NEWEST)
    work(shop, monkeypatch, 1, "Hand over")
    (shop / "HANDOFF.md").unlink()
    for day in range(2, 6):
        work(shop, monkeypatch, day, f"Daily prices 2024-05-0{day}", "prices.txt")
    text = briefed(git_history=True)
    assert "the file is gone" in text and "The oven runs" not in text
    assert text.count("Daily prices") == 1 and "Daily prices 2024-05-05" in text


def test_the_latest_account_by_gits_time_leads(shop, briefed, monkeypatch):
    note(shop, 5, "## Status\nThe oven is cold.\n## Next Steps\n- Sweep.")
    work(shop, monkeypatch, 5, "Morning")
    for name, state in ("HANDOFF.md", "warm"), (".planning/STATE.md", "hot"):
        put(shop / name, f"# Shop\nUpdated: 2024-05-05\n## Current state\nThe oven is {state}.\n")
        work(shop, monkeypatch, 5, "Later")
        text = briefed()
        assert f"Quoted first: [1] `{name}`" in text and text.count("The oven is") == 1


def test_a_record_follows_its_files(shop, briefed, embedded, monkeypatch):
    rules = "`src/oven.py` twice", "`src/old.py` at all", "`old.py` beside `till.py`"
    note(shop, 1, "## Constraints\n" + "".join(f"- Never import {it}.\n" for it in rules))
    work(shop, monkeypatch, 1, "Open the shop", "src/oven.py", "src/old.py", "src/till.py")
    for day, names in enumerate([("oven", "stove"), ("stove", "kiln")], 2):
        git(shop, "mv", *(f"src/{name}.py" for name in names))
        (file := shop / f"src/{names[1]}.py").write_text(file.read_text() + "\n" * (day - 2))
        work(shop, monkeypatch, day, "Rename")
    (shop / "src/old.py").unlink()
    work(shop, monkeypatch, 4, "Tidy")
    text = briefed()
    assert "twice. (since renamed to `src/kiln.py`)" in text and "beside `till.py`" in text
    assert "at all" not in text and "1 orphaned record" in text
    asked = {"params": {"text": "src/kiln.py"}, "project": str(shop), "target": embedded.target}
    assert "twice" in graphmodel.query("about", **asked).rows[0]["text"]


def test_a_note_on_an_unmerged_branch_is_named(shop, briefed, monkeypatch):
    note(shop, 1, "## Next Steps\n- Sweep.")
    work(shop, monkeypatch, 1, "Hand over")
    git(shop, "switch", "-qc", "coal")
    note(shop, 2, "## What did not work\n- Coal smokes.")
    work(shop, monkeypatch, 2, "Try coal")
    git(shop, "switch", "-q", "main")
    assert "`coal` in `docs/handoffs/2024-05-02.md`" in briefed()
    git(shop, "merge", "--squash", "coal")
    work(shop, monkeypatch, 3, "Coal")
    assert "unmerged branches" not in briefed()


def test_a_repository_without_notes_gets_gits_lines(shop, briefed, embedded, monkeypatch):
    asked = {"project": str(shop), "target": embedded.target}
    assert ".handoff/HANDOFF-001.md" in graphmodel.brief(out="-", **asked).text  # nor a commit
    work(shop, monkeypatch, 1, "Light the oven", "oven.py", "ROADMAP.md")
    put(shop / "till.py", "")
    text = graphmodel.brief(out="-", **asked).text
    assert "Plans: `ROADMAP.md`.\nUncommitted: `till.py`." in text and ": Light the oven" in text
    assert "no handoff here yet" in graphmodel.search("till", **asked).notes[0]

    put(shop / "TODO.md", "# Todo\n- [ ] Buy more rye flour.\n")
    text = briefed()
    assert all(it in text for it in ("no handoff here yet", "Light the oven", "Buy more rye"))


def test_notes_that_were_never_synced_are_an_error(shop, embedded):
    note(shop, 1, "## Next Steps\n- Sweep.")
    with pytest.raises(graphmodel.GraphModelError, match="no graph"):
        briefing_of(shop, 9000, embedded.target)


def test_one_note_gives_no_more_than_itself(shop, briefed):
    words = sentences(1)
    note(shop, 1, "## Decisions\n" + "".join(f"- {next(words)}\n" for _ in range(50)))
    lines_from_git = 150
    size = len((shop / "docs/handoffs/2024-05-01.md").read_text())
    assert size - 200 < len(briefed()) <= size + lines_from_git


def test_it_quotes_this_branch_or_the_nearest_and_names_the_others(shop, briefed, tmp_path):
    put(shop / ".gitignore", "docs\n")
    commit(shop)
    for day, branch in enumerate(("main", "ovens", "tills"), 1):
        note(shop, day, f"## Next Steps\n- Finish {branch}.", f"Branch: {branch}")
        git(shop, "switch", "-qC", branch, "main")
        commit(shop / ".", {f"{branch}.txt": branch})
    git(shop, "switch", "-q", "ovens")
    text = briefed()
    assert sections(text)["Next actions"].count("Finish") == text.count("- Finish ovens.") == 1
    assert "branch `tills` in `docs/handoffs/2024-05-03.md` (2024-05-03, next: Finish tills" in text
    other = worktree(shop, tmp_path / "fans", "-b", "fans", "--")
    assert "- Finish ovens." in briefed(folder=other)
    git(shop, "switch", "-q", "main")
    assert "- Finish main." in briefed()


NEWEST = """\
## Current state

The oven runs, and its door is new.

## Verification

```sh
make oven
make test
```

Not tested:

- The night timer.

## Key decisions

### Flour

- Buy it from the mill by the river.

| Decision | Rejected |
|---|---|
| Gas | Wood |

## Open questions

- Who pays for the lamp?

## Next Steps

- Restart the test oven on port 8010.

## Files changed

- `src/door.py`
"""


def test_the_newest_note_is_quoted_with_its_subjects_and_code(shop, briefed):
    note(shop, 1, "## Status\nThe oven is cold.\n## Open questions\n- Is the door wide?")
    note(shop, 2, NEWEST, "Date: 2024-05-02\nStatus: half baked")
    text = briefed()
    found = sections(text)
    assert found["Current state"].splitlines()[2:] == [
        "- Status: half baked [1:4]",
        "- The oven runs, and its door is new. [1:8]",
    ]
    checks = found["How to check the work"]
    assert "  make oven\n  make test\n  ```" in checks and "Not tested: The night timer." in checks
    assert "Flour: Buy it" in text and "Decision | Rejected: Gas | Wood" in text
    assert "Who pays" in text and not any(it in text for it in ("door wide", "cold", "door.py"))

    note(shop, 3, "## Next Steps\n- Paint the door.")
    text = briefed()
    borrowed = sections(text)["How to check the work, from an earlier note"]
    assert "make oven" in borrowed and "night timer" not in borrowed
    assert "Who pays" not in text and "The oven runs" not in text


def test_two_cases_of_the_newest_note_are_both_quoted(shop, briefed):
    failure = "- The deploy of the till failed on {} because the migration timed out."
    cases = [failure.format(place) for place in ("staging", "production")]
    note(shop, 1, "\n".join(["## Failed approaches", *cases]))
    assert all(case in briefed() for case in cases)


def test_what_still_holds_is_chosen_from_the_whole_series(shop, briefed):
    filler = sentences(1)
    wordings = "Never touch the live till database.", "The live till database: never touch it!"
    for day in range(1, 21):
        facts = [next(filler) for _ in range(8)]
        facts += ["Never restart anything on port 8010."] * (day == 19)
        facts += ["Do not push the ten commits of this session yet."] * (day == 19)
        facts += ["Always stage paths by name."] * (day > 15)
        aside = f"## Other notes\n\n{wordings[day % 2]}\n" * (day in (3, 8, 12, 15))
        note(shop, day, "## Gotchas\n" + "".join(f"- {it}\n" for it in facts) + aside)
    note(shop, 21, NEWEST)
    text = briefed(1500)
    assert text.lower().count("live till database") == 1 and "stage paths by name" in text
    assert "Never restart" not in text and "ten commits" not in text

    put(shop / "CLAUDE.md", "# Rules\n\nAlways stage paths by name, and sweep up.\n")
    put(shop / "AGENTS.md", "# Rules\n\n- Never leave the door open.\n")
    assert "stage paths" in briefed() and "stage paths" in briefed(instructions=["AGENTS.md"])
    assert "stage paths" not in briefed(instructions=["CLAUDE.md"])
    put(shop / "AGENTS.md", "@CLAUDE.md\n\nTouch the live till database.\n")
    text = briefed(instructions=["AGENTS.md"])
    assert "stage paths" not in briefed() + text and "live till database" in text


def test_what_was_deleted_or_retired_stays_out(shop, briefed):
    put(shop / "HANDOFF.md", "## Gotchas\n- Never bake rye.\n## Notes\nNever bake spelt.\n")
    commit(shop)
    put(shop / "HANDOFF.md", "## Gotchas\n- Never bake oats.\n## Next Steps\n- Sweep.\n")
    commit(shop)
    text = briefed(git_history=True)
    assert "[1] `HANDOFF.md`" in text and "oats" in text and "2 deleted lines" in text
    assert "rye" not in text and "spelt" not in text

    (shop / "HANDOFF.md").unlink()
    commit(shop)
    note(shop, 1, "## Constraints\n- Never heat the oven above 200 degrees.")
    note(shop, 2, "## Aside\nWe must not heat the oven above 200 degrees.")
    note(shop, 3, "## Constraints\n- Heat it fully. Supersedes: docs/handoffs/2024-05-01.md:6")
    text = briefed(git_history=True)
    assert "[1] `docs/handoffs/2024-05-03.md`" in text and "oats" not in text
    assert "200 degrees" not in text and "1 superseded constraint" in text


def test_only_the_newest_part_of_a_growing_file_is_its_state(shop, briefed):
    part = (
        "## Session 2024-05-0{0}\n### Status\nOven {0} is warm.\n### Next Steps\n- Fill oven {0}.\n"
    )
    put(shop / "HANDOFF.md", "# Log\n" + part.format(1) + part.format(2))
    text = briefed()
    assert "Oven 2 is warm" in text and "Fill oven 2" in text and "ven 1" not in text


def test_what_only_sounds_like_a_rule_is_none(shop, briefed):
    lookalikes = (
        "## Setup\n- No additional variables required.\n- No watcher intentionally left running.\n"
        "- `main` is 16 ahead of its remote and must not be pushed.\n\n"
        "## Rounding\nOptions:\n\n- Use banker's rounding for every total.\n\n"
        "## Critical Files\n| File | Why |\n|---|---|\n| `till.py` | Must be read first of all |\n"
    )
    rules = (
        "## Aside\nStill in force:\n\n- Keep both price lists in step by hand.\n- No nuts in rye.\n"
    )
    note(shop, 1, lookalikes + rules)
    note(shop, 2, "## Next Steps\n- Sweep.")
    found = sections(briefed())["Constraints"]
    assert "both price lists" in found and "No nuts" in found
    assert not any(it in found for it in ("variables", "watcher", "ahead", "banker", "till.py"))


def test_a_rule_of_the_newest_note_is_not_said_again_by_an_older_one(shop, briefed):
    for day in range(1, 6):
        note(shop, day, "## Constraints\n- **Never stage the ledger files with a wildcard.**")
    rule = "The ovens are shared, and the ledger files are never staged with a wildcard by anyone."
    note(shop, 6, f"## Constraints\n- Mind the others who work in this bakery. {rule}")
    text = briefed()
    assert text.count("wildcard") == 1 and rule in text


def test_no_entry_is_an_empty_lead_or_cut_while_there_is_room(shop, briefed):
    body = (
        "# Handoff\n\n## Next Steps\n- Restart the till server from another terminal.\n\n"
        "## Aim\nThe thing that every change must protect:\n\n> Each loaf is weighed twice.\n\n"
        "Others weigh it once at most.\n\n## Going on\n"
        "```\n# check\nmake lint test\n"
        "# restart the till server from another terminal\nmake up\n```\n"
    )
    put(shop / "HANDOFF.md", body)
    text = briefed()
    assert "every change must protect: Each loaf is weighed twice. [1:9]" in text
    assert "protect: Others" not in text and "- Handoff [" not in text
    assert "make up" in text and "…" not in text.partition("## shop")[2]


def test_a_proposed_decision_comes_after_those_in_force(shop, briefed):
    words = sentences(1)
    for number in range(1, 13):
        status = "Accepted" if number < 7 else "Proposed"
        adr = f"# Choice {number}\n\nStatus: {status}\nDate: 2024-04-{number:02}\n\n## Decision\n\n"
        put(shop / f"docs/adr/{number:04}-choice.md", adr + next(words))
    note(shop, 1, "## Next Steps\n- Sweep.")
    text = briefed(1100)
    assert "(in force)" in text and "(proposed)" not in text
    assert "(proposed)" in briefed()


def test_gits_lines_are_masked_and_run_no_filter(shop, briefed, monkeypatch, tmp_path):
    put(shop / ".gitattributes", "*.py filter=oven\n")
    note(shop, 1, "## Next Steps\n- Sweep.")
    work(shop, monkeypatch, 1, "Hand over")
    work(shop, monkeypatch, 2, f"Call the mill with {KEY}", "till.py")
    git(shop, "config", "filter.oven.clean", f"touch '{tmp_path}/ran'; cat")
    git(shop, "config", "filter.oven.required", "true")
    put(shop / "till.py", (shop / "till.py").read_text().upper())
    text = briefed()
    assert "Uncommitted: `till.py`" in text and "mill with [masked]" in text
    assert not (tmp_path / "ran").exists()
