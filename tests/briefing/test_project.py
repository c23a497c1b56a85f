"""The briefing of one project, read as its next agent would."""

import pytest

from graphmodel.briefing.brief import briefing_of
from tests.briefing.test_briefing import sections
from tests.repositories import commit, git, repository, worktree
from tests.samples import sentences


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


def test_it_says_how_far_the_work_has_moved_on(shop, briefed, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-05-01T12:00:00Z")
    for name in ("src/oven.py", "src/till.py", "src/old.py", "README.md"):
        put(shop / name, name)
    note(shop, 1, "## Gotchas\n- Never import `src/old.py` twice.")
    head = git(commit(shop), "rev-parse", "--short", "HEAD")
    git(shop, "switch", "-qc", "ovens")
    steps = "## Next Steps\n- Fix `oven.py`.\n- Fix `src/till.py`."
    note(shop, 2, steps, f"Branch: ovens\nHEAD: `{head}`")
    commit(shop)
    assert "`ovens`, which is not merged into the trunk.\nNothing has been committed" in briefed()

    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-05-12T12:00:00Z")
    (shop / "src/old.py").unlink()
    for text in "ab":
        put(shop / "src/oven.py", text)
        put(shop / "README.md", text)
        git(commit(shop), "tag", f"v{text}")
    git(shop, "switch", "-qC", "main")
    text = briefed()
    assert "on `ovens`, which is merged into `main`." in text
    assert "Since then: 3 commits in 10 days, and 2 tags up to `vb`." in text
    assert "Changed most: `src/oven.py` (2), `src/old.py` (1)." in text
    assert "Newer than the note: `README.md` (2024-05-12)." in text
    assert "- Fix `oven.py`. (since changed: `oven.py`) [1:7]\n- Fix `src/till.py`. [1:8]" in text
    assert "twice. (since deleted: `old.py`) [2:6]" in text and "[2] `2024-05-01.md`" in text
    put(shop / "src/till.py", "not committed")
    assert briefed() == text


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
        "- Day 2 [1:1]",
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
    assert "- Not tested: The night timer. [2:" in borrowed
    assert "Who pays" not in text and "The oven runs" not in text


def test_what_was_not_tested_stays_with_the_checks_unless_it_is_all_the_steps(shop, briefed):
    checks = (
        "## Verification\n- `make test` passes.\n\n**Not tested / not done:**\n\n- The timer.\n"
    )
    note(shop, 1, f"{checks}\n## Next Steps\n- Paint the door.")
    found = sections(briefed())
    assert "Paint the door." in found["Next actions"] and "timer" not in found["Next actions"]
    assert "Not tested / not done: The timer." in found["How to check the work"]

    note(shop, 2, checks)
    found = sections(briefed())
    assert "The timer." in found["Next actions"] and "timer" not in found["How to check the work"]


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
    assert "rye" not in text and "spelt" not in text and "None in" not in text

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
