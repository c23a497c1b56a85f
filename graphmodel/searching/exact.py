"""Exact things. What has a typed name comes first, then what holds each literal, then the rest.

A literal is whatever was typed that is no plain word: a date, `#14`, `--force`, a path, a commit.
"""

import re
from typing import NamedTuple

from graphmodel.searching.terms import words_in
from graphmodel.text.words import fold

_AROUND = re.compile(r"""^["'`“‘(]+|(?<=[^\W_])['’]s$|["'`”’),.;:?!，。？]+$""")
_COMMIT = re.compile(r"(?=.*[a-f])[0-9a-f]{7,64}")
_NUMBERED = re.compile(r"(?:([a-z]+)[-_ ]?)?0*([0-9]+)")


class Literal(NamedTuple):
    pattern: re.Pattern[str]  # for a folded text
    expression: str  # for the index, which every text with the literal matches; or empty


def literal_in(typed: str) -> Literal | None:
    """It is found where no longer number or name goes on: in `22T10`, and not in `221`."""
    typed = _AROUND.sub("", typed)
    if not re.search(r"[!-&(-@\[-`{-~ ]|[a-z][A-Z]", typed):
        return None
    text = re.sub(r"^v(?=\d)", "", fold(typed))
    if _COMMIT.fullmatch(text):  # either side may have cut it short
        return Literal(re.compile(rf"(?i)\b{text[:7]}(?:\b|{text[7:8]}\w*)"), f'"{text[:7]}"*')
    start = end = ""
    if text[0].isdigit():
        start = r"(?<!\d)(?<!\d\.)"
    elif text[0] != "#":
        start = r"(?<![a-z0-9_-])"
    if text[-1].isdigit():
        end = r"(?!\d)"
    elif text[-1].isalpha():
        end = r"(?![-_]?[a-z0-9])"
    body = r"[/\\]".join(map(re.escape, re.split(r"[/\\]", text))).replace(r"\ ", r"\s+")
    # A number at either end may lie inside a term.
    parts = [part for chunk in typed.split() for word in words_in(chunk) for part in word.parts]
    parts = parts[text[0].isdigit() and len(parts) > 2 :]
    terms = " AND ".join(f'"{part}"' for part in parts)
    is_open = text[-1].isdigit() and len(parts) > 1
    return Literal(re.compile(f"(?i){start}{body}{end}"), f"{terms}*" if is_open else terms)


def number_of(name: str, kind: str = "", *, is_whole: bool = False) -> str | None:
    """`adr-3` for `ADR-0003`, and for `0003-ovens.md` if its kind is `adr`."""
    found = (_NUMBERED.fullmatch if is_whole else _NUMBERED.match)(name.lower())
    return f"{found[1] or kind}-{found[2]}" if found and (found[1] or kind) else None
