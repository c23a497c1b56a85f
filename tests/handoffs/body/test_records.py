import json
import re
import time
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmodel import GraphModelError
from graphmodel.diagnostics import Code
from graphmodel.handoffs.conventions import HeadingRule, load_conventions
from graphmodel.handoffs.document import read_document
from graphmodel.handoffs.sources import read_file
from graphmodel.markdown import blocks

CASES = dict(
    case.split("\n", 1)
    for case in (Path(__file__).parent / "records.txt").read_text("utf-8").split("\n=== ")[1:]
)

CLEAN = """\
# HANDOFF-002
> Data: 2026-03-01 | Continua da: HANDOFF-001.md

## Decisions

- Keep the café menu in one file
  - it is small
- Drop the queue

## Next Steps

- Tag the release
"""

SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "NFD": unicodedata.normalize("NFD", CLEAN),
    "tabs": CLEAN.replace("  -", "\t-").replace("- ", "-\t"),
    "no final newline": CLEAN.rstrip(),
    "stars": CLEAN.replace("- ", "* "),
    "pluses": CLEAN.replace("- ", "+ "),
    "underlines": re.sub("## (.*)", r"\1\n-----", CLEAN),
    "bold headings": re.sub("## (.*)", r"**\1**", CLEAN),
    "no space after hashes": CLEAN.replace("## ", "##"),
    "capitals": re.sub("## .*|Data|Continua da", lambda m: m[0].upper(), CLEAN),
    "a title above": "# Notes of the week\n\n" + CLEAN,
    "wrapped": CLEAN.replace("menu in", "menu\n  in"),
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "Windows-1252": CLEAN.encode("cp1252"),
}


@pytest.mark.parametrize("title", CASES)
def test_records(read, title):
    text, _, expected = CASES[title].partition("--->\n")
    found = [f"{r.line_start}-{r.line_end} {r.type}: {r.text}" for r in read(text).records]
    assert [line.replace("\n", "\\n") for line in found] == expected.strip().splitlines()


@pytest.mark.parametrize("form", SAVED)
def test_how_a_file_was_saved_changes_no_record_or_id(read, form):
    saved = SAVED[form]
    clean, other = read(CLEAN), read(saved if isinstance(saved, bytes) else saved.encode())
    assert len(clean.records) == 3
    assert [r[:3] for r in other.records] == [r[:3] for r in clean.records]
    assert other.metadata == {"date": "2026-03-01", "continues": "HANDOFF-001.md"}
    assert [w.code for w in other.warnings] == [Code.ENCODING] * (form == "Windows-1252")


def test_inserting_a_line_renames_nothing_and_twins_differ(read):
    before = read("## Decisions\n- Same\n- Same\n").records
    after = read("## Decisions\n- New\n- Same\n- Same\n").records
    assert [r.id for r in after[1:]] == [r.id for r in before]
    assert before[0].id != before[1].id


def test_skipped_sections_say_why(read):
    text = "# Title\n## Goal\nSell.\n## Blockers\n- No key\n## Decisions\nNone.\n"
    handoff = read(text)
    assert [(s.heading, s.line) for s in handoff.skipped] == [
        ("Goal", 2),
        ("Blockers", 4),
        ("Decisions", 6),
    ]
    assert "--model memory" in handoff.skipped[1].reason
    assert handoff.sections[:2] == (("Title", 1, 7), ("Goal", 2, 3))
    assert [r.text for r in read(text, record_types=["open_question"]).records] == ["No key"]


def test_a_model_adds_a_type_and_overrules_a_keyword(read):
    handoff = read(
        "## ⚠️ Known risks\n- Flood\n## Pricing decisions\n- Secret\n## Gotchas\n- Fire\n",
        headings=[
            HeadingRule("risk", ("Risks", "Gotchas")),
            HeadingRule("none", ("Pricing decisions",)),
        ],
        record_types=["risk", "decision", "durable_fact"],
    )
    assert [(r.type, r.text) for r in handoff.records] == [("risk", "Flood"), ("risk", "Fire")]


@pytest.mark.parametrize(
    "text",
    [
        "- " * 100 + "x",
        ">" * 100_000,
        "".join(f"{'  ' * depth}- x\n" for depth in range(100)),
        "x" * (4 * 2**20 + 1),
        "---\na0: &a0 [x, x]\n"
        + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
        + "---\n",
    ],
    ids=["markers", "quotes", "indentation", "size", "aliases"],
)
def test_limits_refuse(read, text):
    with pytest.raises(GraphModelError) as refusal:
        read(text)
    assert refusal.value.diagnostics[0].code is Code.LIMIT
    assert "note.md" in str(refusal.value)


@pytest.mark.parametrize(
    "unit",
    ["- a\n", "### a\n", "**a**\n\n", "<a_b>\n", "[", "`a", "*a ", " ", "\n", "1", "|a", "#"],
)
@pytest.mark.parametrize("opening", ["## Decisions\n- ", "Date: ", "---\ncontinues: a"])
def test_cost_is_not_quadratic(read, opening, unit):
    started = time.process_time()
    read((opening + unit * (30_000 // len(unit)) + "!\n---\n").encode())
    assert time.process_time() - started < 1.5


PIECES = st.sampled_from(
    [
        *(
            "\n",
            "\n",
            "\n",
            "\n\n",
            " ",
            "  ",
            "    ",
            "\t",
            "- ",
            "* ",
            "1. ",
            "> ",
            "[ ] ",
            "[x] ",
        ),
        *(
            "\n## Decisions\n",
            "\n## Next steps\n",
            "### ",
            "#",
            "**",
            "`",
            "```",
            "~~~",
            "---",
            "=",
        ),
        *("| a | b |", "|-|-|", "<next_action>", "</next_action>", "<!--", "-->", "<div>", "Why:"),
        *(
            "alpha",
            "beta",
            "é",
            "決定",
            "Date: ",
            "2026-03-01",
            "Decision: ",
            "\x0c",
            "\u2028",
            "•",
        ),
    ]
)
MARKDOWN = st.lists(PIECES | st.text(max_size=2), max_size=50).map("".join)


@settings(max_examples=500)
@given(MARKDOWN)
def test_no_text_crashes_and_each_range_holds_its_record(text):
    data = f"## Gotchas\n{text}".encode("utf-8", "ignore").replace(b"\0", b"")
    document = read_document(data, None, "note.md", load_conventions(), headers=True)
    lines = document.text.split("\n")
    for entry in document.entries:
        assert 1 <= entry.first.start <= entry.end <= len(lines)
        held = iter("".join(lines[entry.first.start - 1 : entry.end]).lower())
        assert all(c in held for c in entry.text.lower() if c.isalnum())


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_the_skeleton_has_the_structure_of_the_whole_text(text):
    short = blocks.Markdown(text, "note.md").blocks
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            blocks, "_skeleton", lambda t: t.encode("ascii", "replace").decode().split("\n")
        )
        assert blocks.Markdown(text, "note.md").blocks == short


def test_the_public_handoffs_are_read_as_labelled(public_handoffs):
    right = wrong = 0
    for label in json.loads((public_handoffs / "expected.json").read_text("utf-8")):
        handoff = read_file(public_handoffs / label["file"], load_conventions())
        wanted = {(line, s["type"]) for s in label["sections"] for line in s["item_lines"]}
        found = {
            (record.line_start, record.type)
            for record in handoff.records
            if not any(a <= record.line_start <= b for a, b in label["arguable"])
        }
        right, wrong = right + len(wanted & found), wrong + len(wanted ^ found)
        assert handoff.metadata.get("continues") == label["predecessor"]
        assert handoff.metadata.get("date", "").startswith(label["date"] or "")
    assert right / (right + wrong) >= 0.99


def test_a_section_whose_label_gave_a_record_is_not_reported_as_skipped(read):
    handoff = read("## Goal\nBread\n## Summary\n**Next step:** light the oven\n")
    assert [skipped.line for skipped in handoff.skipped] == [1]
