import re

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmodel.briefing import prose

PIECES = [
    "`",
    "``",
    "\\",
    "<img src=x>",
    "<!--",
    "# ",
    "\n",
    "> ",
    "![a](b)",
    "[a]: b",
    "1. ",
    "- ",
]
PIECES += ["~~~", "```\n", "---", "===", "a ", "Go on. ", ":", "<a:b>", "**", "  ", "[a](http://b)"]


def shown(text, *chosen):
    pieces = prose.pieces_of(text)
    wanted = {each for at in chosen for each in prose.with_needs(pieces, at)}
    return "\n".join(prose.item(pieces, wanted, "", "[1:1]"))


@given(st.lists(st.sampled_from(PIECES)), st.sets(st.integers(0, 5), min_size=1))
def test_quoted_text_adds_no_structure(parts, chosen):
    text = "Start " + "".join(parts)
    last = len(prose.pieces_of(text)) - 1
    html = pyromark.html(shown(text, *(min(at, last) for at in chosen)) + "\n\n# End\n")
    assert set(re.findall(r"</?([^ >/]+)", html)) <= {
        "ul",
        "li",
        "code",
        "pre",
        "p",
        "em",
        "strong",
        "h1",
    }
    assert html.count("<h1>") == 1 and html.endswith("</ul>\n<h1>End</h1>\n")


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        (
            "**This is the thing to carry forward.** Ovens need an hour to cool. Doors stick.",
            0,
            "- This is the thing to carry forward. Ovens need an hour to cool. … [1:1]",
        ),
        (
            "The scan reported `grep a. || echo` as a leak, e.g. in CI. Ignore the report.",
            0,
            "- The scan reported `grep a. || echo` as a leak, e.g. in CI. … [1:1]",
        ),
        (
            "The proofing drawer is wired wrongly. Ask first. The fuse is old. It blows at noon.",
            3,
            "- The proofing drawer is wired wrongly. … The fuse is old. It blows at noon. [1:1]",
        ),
        (
            "Run this:\n```\ncd build\nrm -rf **/cache\n```",
            0,
            "- Run this: [1:1]\n  ```\n  cd build\n  rm -rf **/cache\n  ```",
        ),
        (
            "Two ovens need work before the winter.\n"
            "The left one:\n- door\n- fan\nThe right one:\n- lamp",
            5,
            "- Two ovens need work before the winter. … [1:1]\n  The right one:\n  - lamp",
        ),
        (
            "The oven log is ignored by git on purpose. Ask first. The disk is small at this "
            "site. Do not fix this with a larger one.",
            3,
            "- The oven log is ignored by git on purpose. … The disk is small at this site. "
            "Do not fix this with a larger one. [1:1]",
        ),
        ("烤箱冷却需要一个小时的时间。门会卡住。", 0, "- 烤箱冷却需要一个小时的时间。 … [1:1]"),
    ],
)
def test_a_piece_comes_with_what_it_needs(text, at, expected):
    assert shown(text, at) == expected
