import time

import pytest

from graphmodel.diagnostics import Code

NOTE = """\
---
date: 2026-03-01
---
# Handoff

## Decisions
- Use rye

```sh
make bread
```

## Next steps
- Bake
"""


def located(handoff):
    assert {warning.code for warning in handoff.warnings} <= {Code.DAMAGED_MARKDOWN}
    return [warning.span.line for warning in handoff.warnings]


def texts(handoff):
    return [record.text for record in handoff.records]


@pytest.mark.parametrize(
    ("before", "after"),
    [("```markdown\n", "```\n"), ("````md\n", "````"), ("~~~\n", "~~~\n"), ("```markdown\n", "")],
)
def test_a_fence_around_the_whole_note_changes_nothing(read, before, after):
    clean, fenced = read(NOTE), read(before + NOTE + after)
    assert [r[:4] for r in fenced.records] == [r[:4] for r in clean.records]
    assert [r.line_start for r in fenced.records] == [8, 15]
    assert (fenced.metadata, fenced.warnings) == ({"date": "2026-03-01"}, ())


def test_the_chat_around_a_fenced_note_is_no_obstacle(read):
    handoff = read("Here it is:\n\n```markdown\n## Next steps\n- Bake\n```\n\nAnything else?\n")
    assert texts(handoff) == ["Bake"]


def test_a_fenced_example_stays_code(read):
    handoff = read("# Handoff\n```markdown\n## Decisions\n- Sample\n```\n## Next steps\n- Bake\n")
    assert (texts(handoff), located(handoff)) == (["Bake"], [])


@pytest.mark.parametrize("later", ["", "```\nls\n```\n", "```sh\nls\n```\n"])
@pytest.mark.parametrize("opening", ["```sh", "```", "~~~", "<!-- to check"])
def test_what_is_never_closed_is_named_and_loses_no_section(read, opening, later):
    text = f"## Log\n{opening}\nmake\n\n## Decisions\n- Use rye\n## Run\n{later}## Next\n- Bake\n"
    handoff = read(text)
    assert (texts(handoff), located(handoff)) == (["Use rye", "Bake"], [2])


def test_a_later_comment_does_not_close_an_earlier_one(read):
    handoff = read("<!-- one\n## Decisions\n- Use rye\n\n<!-- two -->\n")
    assert (texts(handoff), located(handoff)) == (["Use rye"], [1])


@pytest.mark.parametrize("base", ["", "||||||| base\nShip nothing.\n"])
def test_both_sides_of_a_conflict_are_read_without_its_markers(read, base):
    conflict = f"<<<<<<< HEAD\nShip tabs.\n{base}=======\nShip spaces.\n>>>>>>> other\n"
    handoff = read(f"## Next steps\n{conflict}## Gotchas\n- It is UTC\n")
    assert (texts(handoff), located(handoff)) == (["Ship tabs.", "Ship spaces.", "It is UTC"], [2])


def test_markers_in_code_and_underlines_are_no_conflict(read):
    handoff = read("```\n<<<<<<< HEAD\n<!--\n```\n\nGotchas\n=======\n- It is UTC\n")
    assert (texts(handoff), located(handoff)) == (["It is UTC"], [])


@pytest.mark.parametrize(
    "unit", ["```a\n## b\n", "<!--\n", "<<<<<<<\n|||||||\n", "A:\n- b\n", "b) c\n"]
)
def test_damage_has_a_linear_cost(read, unit):
    started = time.process_time()
    read((unit * 10_000).encode())
    assert time.process_time() - started < 1.5


def test_a_fenced_example_may_hold_fences_of_its_own(read):
    example = "```markdown\n```sh\nls\n```\n## Decisions\n- Sample\n```\n"
    handoff = read(f"## Template\n{example}## Next steps\n- Bake\n")
    assert (texts(handoff), located(handoff)) == (["Bake"], [])
