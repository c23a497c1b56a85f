"""A note's text in pieces that can be left out, and the rest as Markdown that adds no structure.

What is quoted can add no heading, image, link or HTML to the page. Code stays code.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graphmodel.markdown.repairs import fences_in
from graphmodel.text.excerpts import CONTROL, one_line, window
from graphmodel.text.sentences import CODE_SPAN, sentences
from graphmodel.text.words import any_of

LONGEST_PIECE = 400
MOST_PIECES = 80

_ACTIVE = re.compile(rf"(?P<inert>\\.|{CODE_SPAN})|`|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\(")
_OPENS_BLOCK = re.compile(r"^(?=[#>]|\[[^\]]*\]:|~~~|[-+*_=](?: |$|[-*_= ]+$))|^\d+(?=[.)](?: |$))")
_BOLD = re.compile(rf"(?P<span>{CODE_SPAN})|(?<![/*])\*\*(?![/*])")
_LINK = re.compile(
    rf"(?P<span>{CODE_SPAN})|(?<!!)\[(?P<label>[^\[\]]{{1,200}})\]\((?!http)[^()\s]*\)"
)
_MARKER = re.compile(r"( *)(?:-|\d{1,9}\.) ")
_REFERS_BACK = re.compile(rf"(?i)[\W_]*{any_of('referring_back')}")
_UNFINISHED = re.compile(r"[:：][*_]*$")


class Piece(NamedTuple):
    """A sentence, a part of a very long one, or lines of code."""

    text: str
    opens: str | None  # None: it goes on with the line. Else "- " with its indent, or one of these:
    needs: tuple[int, ...]  # the pieces without which it makes no sense


CODE, PARAGRAPH = "```", " "


def inert(line: str) -> str:
    """Code spans and emphasis stay. Shorten first: a cut can open what a code span had closed."""
    line = _ACTIVE.sub(lambda found: found["inert"] or f"\\{found[0]}", line)
    return _OPENS_BLOCK.sub(lambda found: f"{found[0]}\\", line, count=1)


def plain(text: str) -> str:
    return inert(one_line(text))


def code(text: str) -> str:
    return f"`{one_line(text).replace('`', chr(39))}`"


def unstressed(text: str) -> str:
    """Without bold marks, and with a link to a file as its label."""
    if "<http" in text:
        text = re.sub(r"<(https?://[^\s<>]+)>", r"\1", text)
    if "](" in text:
        text = _LINK.sub(lambda found: found["span"] or found["label"], text)
    return _BOLD.sub(lambda found: found["span"] or "", text) if "**" in text else text


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.match(text))


def pieces_of(text: str) -> list[Piece]:
    """`text` has a line for each paragraph, nested item and line of code, as a record has."""
    found: list[Piece] = []
    above: dict[int, int] = {}  # the first piece of the last nested item at each indent
    for opens, body in _lines(text):
        if len(found) > MOST_PIECES:
            break
        first = len(found)
        if opens == CODE:
            found.append(Piece(body, CODE, (first - 1,) if _is_announced(found) else (0,)))
            continue
        depth = len(opens) if opens else 0
        above = {indent: at for indent, at in above.items() if indent < depth}
        parent = above[max(above)] if above else 0
        if opens:
            above[depth] = first
        elif found and (_UNFINISHED.search(body) or any(it.opens for it in found)):
            opens, parent = PARAGRAPH, 0
        for sentence in sentences(body[: MOST_PIECES * LONGEST_PIECE]):
            at = len(found)
            leans = at > 0 and refers_back(sentence) and not (opens and at == first)
            needed = at - 1 if leans else first if opens and at > first else parent
            for part in _parts(sentence):
                found.append(Piece(unstressed(part), opens if at == first else None, (needed,)))
                needed, at = at, at + 1
        if not depth and _is_announced(found):
            above[0] = len(found) - 1
    for at, piece in enumerate(found[:-1]):
        points_ahead = _UNFINISHED.search(piece.text) or (at == 0 and refers_back(piece.text))
        if piece.opens != CODE and points_ahead:
            found[at] = piece._replace(needs=(*piece.needs, at + 1))
    return found


def with_needs(pieces: Sequence[Piece], at: int) -> set[int]:
    found, waiting = set(), [0, at]
    while waiting:
        if (at := waiting.pop()) not in found:
            found.add(at)
            waiting += pieces[at].needs
    return found


def item(pieces: Sequence[Piece], chosen: Collection[int], before: str, after: str) -> list[str]:
    """The lines of a list item. `before` is text and `after` Markdown, both on its first line."""
    lines: list[tuple[str, str]] = [("- ", before)]
    for at, piece in enumerate(pieces):
        opens, line = lines[-1]
        if at not in chosen:
            if at - 1 in chosen and opens != CODE:
                lines[-1] = opens, f"{line} …"
            elif at - 1 in chosen:
                lines.append(("  ", "…"))
        elif piece.opens == CODE and opens == CODE:
            lines[-1] = CODE, f"{line}\n{piece.text}"
        elif piece.opens == CODE:
            lines.append((CODE, piece.text))
        elif piece.opens or opens == CODE:
            marker = "" if piece.opens in (None, PARAGRAPH) else piece.opens
            lines.append((f"  {marker}", piece.text))
        else:
            lines[-1] = opens, line + ("" if line[-1:] in "。！？；" else " ") + piece.text
    written = [f"- {inert(lines[0][1] or 'Code:')} {after}".rstrip()]
    for opens, line in lines[1:]:
        if opens == CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
            written += (f"  {each}" for each in (fence, *line.split("\n"), fence))
        else:
            written.append(opens + inert(line))
    return written


def _lines(text: str) -> Iterator[tuple[str | None, str]]:
    lines, at = text.split("\n"), 0
    for fence in fences_in(lines):
        yield from _prose_lines(lines, at, fence.start)
        at = fence.end + 1
        for run in _runs_of_code(lines[fence.start + 1 : fence.end if fence.closed else at]):
            if len(body := "\n".join(run)) > 2 * LONGEST_PIECE:
                body = body[: 2 * LONGEST_PIECE].rpartition("\n")[0] + "\n…"
            if body:
                yield CODE, body.strip("\n")
    yield from _prose_lines(lines, at, len(lines))


def _prose_lines(lines: list[str], start: int, end: int) -> Iterator[tuple[str | None, str]]:
    for number, line in enumerate(lines[start:end], start):
        if number and (marker := _MARKER.match(line)) and line[marker.end() :].strip():
            yield f"{marker[1]}- ", one_line(line[marker.end() :])
        elif line.strip():
            yield None, one_line(line)


def _runs_of_code(lines: list[str]) -> Iterator[list[str]]:
    """An empty line or a comment starts a new run."""
    run: list[str] = []
    for line in lines:
        is_comment = line.startswith("# ") and run and not run[-1].startswith("#")
        if is_comment or (not line.strip() and _is_whole("\n".join(run))):
            yield run
            run = []
        if line.strip():
            run.append(CONTROL.sub("\ufffd", line.expandtabs(4)))
    yield run


def _is_whole(code: str) -> bool:
    return code.count('"') % 2 == 0 and all(code.count(a) <= code.count(b) for a, b in ("()", "{}"))


def _is_announced(pieces: Sequence[Piece]) -> bool:
    return bool(pieces) and pieces[-1].opens != CODE and bool(_UNFINISHED.search(pieces[-1].text))


def _parts(sentence: str) -> Iterator[str]:
    while sentence:
        _, end = window(sentence, LONGEST_PIECE)
        yield sentence[:end]
        sentence = sentence[end:].lstrip()
