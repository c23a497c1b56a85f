"""A note's text in pieces that can be left out, and the rest as Markdown that adds no structure.

What is quoted can add no heading, image, link or HTML to the page. Code stays code.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

SHORTEST_LEAD = 30  # "Tests." or "Cache:" alone says nothing
LONG_SENTENCE = 240  # a longer one may be cut at a semicolon
LONGEST_PIECE = 400
MOST_PIECES = 80

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SPAN = r"(?<!`)(?P<fence>`+)(?!`).{1,2000}?(?<!`)(?P=fence)(?!`)"
_ACTIVE = re.compile(rf"(?P<inert>\\.|{_SPAN})|`|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\(")
_OPENS_BLOCK = re.compile(r"^(?=[#>]|\[[^\]]*\]:|~~~|[-+*_=](?: |$|[-*_= ]+$))|^\d+(?=[.)](?: |$))")
_BOLD = re.compile(rf"(?P<span>{_SPAN})|(?<![/*])\*\*(?![/*])")
_LINK = re.compile(rf"(?P<span>{_SPAN})|(?<!!)\[(?P<label>[^\[\]]{{1,200}})\]\((?!http)[^()\s]*\)")
_SENTENCE_END = re.compile(
    rf"{_SPAN}|\"[^\"]{{1,300}}[^\".!?]\"|\([^()]{{1,200}}\)"
    r"|(?P<end>(?=[.!?])(?<!\b\w\.\w)(?<!\b(?:vs|cf|ca|Nr))(?<!\b(?:etc|bzw|ggf))(?<!\b\w)(?<!\.)"
    r"[.!?][*_)\"”]*(?= )|[。！？][*”）]*)"
)
_ANY_END = re.compile(r"[.!?;][*_)\"”]* |[。！？；]")
_CLAUSE_END = re.compile(rf"{_SPAN}|\([^()]{{1,200}}\)|(?P<end>;(?= )|；)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_MARKER = re.compile(r"( *)(?:-|\d{1,9}\.) ")
_REFERS_BACK = re.compile(
    r"(?i)[\W_]*(?:(?:it|its|this|that|these|those|they|both|so|but|then|otherwise|instead|all"
    r" (?:two|three|four))\b(?! (?:repo|project|session|branch))|该|这|否则|それ|これ"
    r"|(?:do not|don.t|never|always) \S+ (?:this|that|it|them)(?: (?:with|to|in|on|as|by)\b|\W*$))"
)
_UNFINISHED = re.compile(r"[:：][*_]*$")


class Piece(NamedTuple):
    """A sentence, a clause of a long one, or lines of code."""

    text: str
    opens: str | None  # None: it goes on with the line. Else "- " with its indent, or one of these:
    needs: tuple[int, ...]  # the pieces without which it makes no sense
    stressed: bool = False


CODE, PARAGRAPH = "```", " "


def one_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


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


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: _cut(text, width)]}…"


def sentences(text: str) -> list[str]:
    return _split(text, _SENTENCE_END)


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
        for sentence in sentences(body):
            start = len(found)
            leans = start > 0 and refers_back(sentence) and not (opens and start == first)
            needed = start - 1 if leans else first if opens and start > first else parent
            for part, is_cut in _clauses(sentence):
                at = len(found)
                need = at - 1 if is_cut else start if at > start else needed
                found.append(
                    Piece(unstressed(part), opens if at == first else None, (need,), "**" in part)
                )
        if not depth and _is_announced(found):
            above[0] = len(found) - 1
    for at, piece in enumerate(found[:-1]):
        is_lead = at == 0 or piece.opens is not None
        is_empty = _size(piece.text) < SHORTEST_LEAD or (at == 0 and refers_back(piece.text))
        goes_on = at == 0 or found[at + 1].opens is None
        if piece.opens != CODE and (
            _UNFINISHED.search(piece.text) or (is_lead and is_empty and goes_on)
        ):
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
            lines[-1] = opens, line + " " * (line[-1:] not in "。！？；") + piece.text
    written = [f"- {inert(lines[0][1] or 'Code:')} {after}".rstrip()]
    for opens, line in lines[1:]:
        if opens == CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
            written += (f"  {each}" for each in (fence, *line.split("\n"), fence))
        else:
            written.append(opens + inert(line))
    return written


def _lines(text: str) -> Iterator[tuple[str | None, str]]:
    """Code comes in runs of lines, which an empty line or a comment starts."""
    fence = ""
    run: list[str] = []

    def runs() -> Iterator[tuple[str | None, str]]:
        if len(body := "\n".join(run)) > 2 * LONGEST_PIECE:
            body = body[: 2 * LONGEST_PIECE].rpartition("\n")[0] + "\n…"
        run.clear()
        if body.strip():
            yield CODE, body.strip("\n")

    for number, line in enumerate(text.split("\n")):
        if fence:
            closes = line.strip().startswith(fence) and not line.strip().strip(fence[0])
            is_comment = line.startswith("# ") and run and not run[-1].startswith("#")
            if closes or is_comment or (not line.strip() and _is_whole("\n".join(run))):
                yield from runs()
            if closes:
                fence = ""
            elif line.strip():
                run.append(_CONTROL.sub("\ufffd", line.expandtabs(4)))
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif number and (marker := _MARKER.match(line)) and line[marker.end() :].strip():
            yield f"{marker[1]}- ", one_line(line[marker.end() :])
        elif line.strip():
            yield None, one_line(line)
    yield from runs()


def _is_whole(code: str) -> bool:
    return code.count('"') % 2 == 0 and all(code.count(a) <= code.count(b) for a, b in ("()", "{}"))


def _is_announced(pieces: Sequence[Piece]) -> bool:
    return bool(pieces) and pieces[-1].opens != CODE and bool(_UNFINISHED.search(pieces[-1].text))


def _size(text: str) -> int:
    """In bytes, since a character of Chinese says about as much as three letters."""
    return len(text.encode(errors="replace"))


def _split(text: str, ends: re.Pattern[str]) -> list[str]:
    text = text[: MOST_PIECES * LONGEST_PIECE]
    if not _ANY_END.search(text):
        return [text] if text else []
    cuts = [0, *(found.end() for found in ends.finditer(text) if found["end"]), len(text)]
    return [part for a, b in pairwise(cuts) if (part := text[a:b].strip())]


def _clauses(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is only the rest of the one before."""
    for clause in _split(sentence, _CLAUSE_END) if len(sentence) > LONG_SENTENCE else [sentence]:
        is_rest = False
        while len(clause) > LONGEST_PIECE:
            at = _cut(clause, LONGEST_PIECE)
            yield clause[:at], is_rest
            clause, is_rest = clause[at:].lstrip(), True
        yield clause, is_rest


def _cut(text: str, width: int) -> int:
    """At a space outside code, if there is one in the second half."""
    spaces = (i for i in range(width, width // 2, -1) if text[i] == " ")
    return next((i for i in spaces if text.count("`", 0, i) % 2 == 0), width)
