from hypothesis import given
from hypothesis import strategies as st

import graphmodel

NOTE = """\
Stray words.
# Handoff
Date: 2026-03-01

## Goal
Bread.

Rolls.
## Next steps
In this order:
- [x] Order flour
- [ ] Bake
"""


def test_each_line_has_a_use_and_a_reason_if_it_is_left_out(write):
    lines = graphmodel.read(write("HANDOFF.md", NOTE)).to_json()["lines"]
    assert [(run["start"], run["end"], run["use"]) for run in lines] == [
        (1, 1, "passed_over"),
        (2, 2, "heading"),
        (3, 3, "metadata"),
        (4, 4, "layout"),
        (5, 5, "heading"),
        (6, 8, "skipped"),
        (9, 9, "heading"),
        (10, 10, "passed_over"),
        (11, 11, "passed_over"),
        (12, 12, "record"),
    ]
    assert lines[5]["reason"] == "its heading names no record type"
    assert lines[8]["reason"] == "it is a ticked box"


def test_the_command_names_the_lines_that_it_passed_over(write, cli):
    out = cli("read", write("HANDOFF.md", NOTE)).out
    assert "12 lines: " in out
    assert "L11-11     it is a ticked box" in out


def test_the_ranges_cover_any_text_once(write):
    pieces = [
        *NOTE.splitlines(),
        "```",
        "```md",
        "---",
        "+++",
        "a: b",
        "<!--",
        "<<<<<<< a",
        "> # Next",
    ]

    @given(st.lists(st.sampled_from(pieces), max_size=12))
    def check(lines):
        reading = graphmodel.read(write("HANDOFF.md", "".join(f"{line}\n" for line in lines)))
        covered = [n for run in reading.lines for n in range(run["start"], run["end"] + 1)]
        assert covered == list(range(1, len(lines) + 1))

    check()
