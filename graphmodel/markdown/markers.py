"""Lists whose markers CommonMark does not know, so that it would run their items together."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from itertools import chain

from graphmodel.text.patterns import regex

MARKER = regex(r"[ \t]*(?:[-*+]|(\d{1,9})[.)])(?:[ \t]+|$)(?:\[([ xX✓✔~/-]?)\](?:\s+|$))?")

_NUMERAL = "[一二三四五六七八九十]{1,3}"
_LETTER = "[a-zA-Zа-е가나다라마바]|[ivx]{2,5}|[IVX]{2,5}"
_ARROW = "[→⇒⟶➔➜➝➞➡➢➤▶▷▸►‣⁃○■◆◇·👉🔹🔸]\ufe0f?"
# The items of one list have one kind of marker. A symbol such as ✅ says something, and stays.
_ODD_MARKER = regex(
    rf"""(?!\ *(?:[#|`*>]|-\ |[A-Za-z]+\ [A-Za-z]|$))  # most lines, which this refuses at once
    (?P<indent>\ {{0,3}})(?:
      (?P<circled>[①-⑳❶-❿➀-➉⑴-⒛Ⅰ-Ⅻⅰ-ⅻ][.、]?)[ \t]*
    | (?P<keycap>\d\ufe0f?\u20e3|🔟)[ \t]*
    | (?P<numeral>{_NUMERAL}[、．.])[ \t]*
    | (?P<bracketed>[(（]{_NUMERAL}[)）]、?|（\d\d?）|\(\d\d?\)(?=[ \t]))[ \t]*
    | (?P<lettered>\(?(?:{_LETTER})\)|(?:{_LETTER})\.)[ \t]+
    | (?P<dashed>\d\d?(?:\ ?[-–—]|\.-|[:/]))[ \t]+
    | (?P<tight>\d\d?[.)])(?=[A-Z][a-z]|[^\W\d\x00-\x7f])
    | (?P<arrow>{_ARROW}|(?:--?>|=>|[–—])(?=[ \t])|-(?=[A-Z][a-z]))[ \t]*(?=[^\s─-╿>=–—-])
    | (?P<box>)(?=\[[ xX]\]\ )
    | (?P<counted>)(?=[^\W\d]+\ ?\d\d?(?::\ |：))
    | (?P<symbol>)(?=[⌛-⏳☀-➿⭐\U0001f300-\U0001faff]\ufe0f?\ +[\w`*])
    )""",
    re.VERBOSE,
)
_BULLETS = ("arrow", "box", "counted", "symbol")
_CLOSES = (":", "：", "**", ".", "。")

_Item = tuple[int, re.Match[str]]


def mark_odd_items(
    lines: list[str], first: int, fenced: Container[int], is_name: Callable[[str], bool]
) -> None:
    """Writes `1.` or `-` for `①`, `a)`, `ii.`, `一、` or `→`, where a paragraph has several."""
    if not any(map(_ODD_MARKER.match, lines)):
        return
    for paragraphs in _lists(lines, first, fenced, is_name):
        if any(len(items) > 1 for items in paragraphs):
            for place, (number, marker) in enumerate(chain(*paragraphs), 1):
                plain = "-" if marker.lastgroup in _BULLETS else f"{place}."
                lines[number] = f"{plain} {lines[number][marker.end() :]}"


def _lists(
    lines: list[str], first: int, fenced: Container[int], is_name: Callable[[str], bool]
) -> list[list[list[_Item]]]:
    """The items of each paragraph of each list. A blank line between two items ends no list."""
    lists: list[list[list[_Item]]] = []
    items: list[_Item] = []
    above: re.Match[str] | None = None  # the marker of a list that only blank lines have followed
    in_item = after_list = in_sentence = False
    for number, line in enumerate(lines[first:], first):
        is_label = line.endswith((":", "：")) and line[0].isalpha() and is_name(line)
        if (is_blank := not line.strip()) or is_label or line[0] == "#" or number in fenced:
            above = (items[0][1] if items else above) if is_blank else None
            items, in_item, in_sentence = [], False, False
            after_list = after_list and not line.startswith("#")
        elif in_item:
            continue
        elif MARKER.match(line):
            if not items or (items[0][1].lastgroup in _BULLETS and line[0] != " "):
                items.clear()  # remarks around a real list
                above, in_item, after_list = None, True, True
        elif not (marker := _ODD_MARKER.match(line)) or _is_heading(line, marker, is_name):
            above, in_sentence = None, not line.rstrip().endswith(_CLOSES)
        elif items:
            items += [(number, marker)] * _are_alike(marker, items[0][1])
        # An arrow amid a sentence points to what came of it.
        elif not (
            (in_sentence and marker.lastgroup in _BULLETS) or (after_list and marker["indent"])
        ):
            items = [(number, marker)]
            if not (above and _are_alike(marker, above)):
                lists.append([])
            lists[-1].append(items)
    return lists


def _are_alike(marker: re.Match[str], other: re.Match[str]) -> bool:
    return (marker.lastgroup, marker["indent"]) == (other.lastgroup, other["indent"])


def _is_heading(line: str, marker: re.Match[str], is_name: Callable[[str], bool]) -> bool:
    """`二、下一步`, or a bold line behind a symbol."""
    if marker.lastgroup in ("counted", "symbol") and line.rstrip(": ").endswith("**"):
        return True
    return marker.lastgroup in ("numeral", "symbol") and len(line) < 40 and is_name(line)
