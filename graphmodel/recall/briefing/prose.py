"""A record's text as one line of Markdown that can add no heading, image or HTML to the page."""

from __future__ import annotations

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b\d)[.!?][*_)\"”]*(?= )|[。！？]")
_ACTIVE = re.compile(
    r"(?P<inert>\\.|(?<!`)(?P<fence>`+)(?!`).{1,2000}?(?<!`)(?P=fence)(?!`))"
    r"|`|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\("
)
_OPENS_BLOCK = re.compile(r"^(?=[#>\[]|~~~|[-+*_](?: |$|[-*_]{2}))|^\d+(?=[.)](?: |$))")
SHORTEST_LEAD = 30  # "Tests." or "**Cache**:" alone says nothing


def one_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def shortened(text: str, width: int, lead: bool = False) -> str:
    """At most about `width` characters; with `lead`, no more than the first sentence."""
    for end in _SENTENCE_END.finditer(text, SHORTEST_LEAD, width) if lead else ():
        if end.end() < len(text) and _is_closed(text[: end.end()]):
            return f"{text[: end.end()]} …"
    if len(text) <= width:
        return text
    spaces = (i for i in range(width, width // 2, -1) if text[i] == " " and _is_closed(text[:i]))
    return f"{text[: next(spaces, width)]}…"


def _is_closed(start: str) -> bool:
    return start.count("`") % 2 == start.count("**") % 2 == 0


def inert(line: str) -> str:
    """Code spans and emphasis stay. Shorten first: a cut can open what a code span had closed."""
    line = _ACTIVE.sub(lambda found: found["inert"] or f"\\{found[0]}", line)
    return _OPENS_BLOCK.sub(lambda found: f"{found[0]}\\", line, count=1)


def code(text: str) -> str:
    return f"`{one_line(text).replace('`', chr(39))}`"
