"""Text for a small space: on one line, and cut to a width."""

import re

# All that can move a terminal's cursor or turn text round, but for tab and newline.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    return CONTROL.sub("\ufffd", " ".join(text.split()))


def shortened(text: str, width: int, focus: int = 0) -> str:
    """The `window`, with `…` where the text goes on."""
    start, end = window(text, width, focus)
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def window(text: str, width: int, focus: int = 0) -> tuple[int, int]:
    """The start and the end of at most `width` characters that hold the position `focus`."""
    start, lead = 0, width // 3
    if len(text) > width and focus > lead:
        earliest = min(focus - lead, len(text) - width)
        start = _opening(text, earliest, focus)
    if len(text) - start <= width:
        return start, len(text)
    ends = range(start + width, max(focus, start + width // 2), -1)
    spaces = (at for at in ends if text[at].isspace() and not text[at - 1].isspace())
    outside_code = (at for at in spaces if text.count("`", 0, at) % 2 == 0)
    return start, next(outside_code, start + width)


def _opening(text: str, earliest: int, focus: int) -> int:
    """The first start of a line or a clause between the two, or else of a word."""
    for before in (r"\n|[.!?:;] |[。；：]| [-*|] ", " "):
        if found := re.compile(before).search(text, earliest, focus):
            return found.end()
    return earliest
