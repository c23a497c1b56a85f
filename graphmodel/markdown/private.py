"""`<private>…</private>`: text that is taken out before anything else reads a file.

What one version of a file marks is also taken out of others, where it is found by its words.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.files.text import decode
from graphmodel.text.patterns import regex

RUN = 4  # so many words in a row are recognised, even where the rest was reworded

# A tag alone in backticks is only spoken of.
_TAG = regex(
    r"(?P<spoken>`</?private>`)|<\s*(?P<closes>/\s*)?private(?:\s(?:[^<>]|<(?=[\s\d=])){0,999})?>",
    re.IGNORECASE,
)
# Tags only if they are closed: the type in `Key<Private>`, and `a < private and b > c`.
_DOUBTFUL = regex(r"(?<=[A-Za-z0-9_:])<Private>(?!\w)|<\s+\w+\s+[^\s>]")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = regex(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_MARKER = regex(r"^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(?:\[[ xX]\]\s)?")

Words = tuple[str, ...]


class Mark(NamedTuple):
    """Some words that a version of a file has marked private."""

    words: Words
    signs: str  # the punctuation that was marked with them
    spared: tuple[Words, ...]  # the lines in which that version itself shows them


def without_private(text: str, file: str, warnings: list[Diagnostic]) -> str:
    """Every line keeps its number. Tags may nest, and one that is never closed hides the rest."""
    spans, unclosed = _spans(text)
    if unclosed is not None:
        message = "this `<private>` is never closed, so the rest of the file is left out"
        hint = "close it with `</private>`, or put the tag in backticks if you only speak of it"
        span = Span(file, text.count("\n", 0, unclosed) + 1)
        warnings.append(warning(Code.DAMAGED_MARKDOWN, message, span, hint))
    return _without(text, spans)


def marks_of(data: bytes | None) -> frozenset[Mark]:
    """What one version of a file marks private."""
    if not data or b"private" not in data.replace(b"\0", b"").lower():  # also in UTF-16
        return frozenset()
    try:
        return marks_in(decode(data, "", []))
    except GraphModelError:
        return marks_in(data.decode(errors="replace"))


def marks_in(text: str) -> frozenset[Mark]:
    spans, _ = _spans(text)
    if not spans:
        return frozenset()
    shown: dict[Words, set[Words]] = {}
    for line in map(_words, _without(text, spans).split("\n")):
        for size in range(1, RUN + 1):
            for run in _runs(line, size):
                shown.setdefault(run, set()).add(line)
    marks = set()
    for start, end in spans:
        inside = _TAG.sub("", text[start:end])
        signs = "".join(sorted(set(re.sub(r"[^\W_]|\s", "", inside))))
        # A tag may stand within a word, which another version has whole.
        before = re.split(r"[^A-Za-z0-9]", text[max(start - 80, 0) : start])[-1]
        after = re.split(r"[^A-Za-z0-9]", text[end : end + 80])[0]
        for form in {inside, before + inside + after} if inside.strip() else ():
            lines = list(map(_words, form.split("\n")))
            runs = [*_runs(tuple(word for line in lines for word in line), RUN)]
            for words in (*runs, *(line for line in lines if 0 < len(line) < RUN)):
                marks.add(Mark(words, signs, tuple(sorted(shown.get(words, ())))))
    return frozenset(marks)


def without_marked(text: str, marks: Set[Mark]) -> str:
    """Letter case, punctuation and line breaks are of no account. Every line keeps its number."""
    if not marks:
        return text
    by_words: dict[Words, list[Mark]] = {}
    for mark in marks:
        by_words.setdefault(mark.words, []).append(mark)
    lines = text.split("\n")
    found = [(number, word) for number, line in enumerate(lines) for word in _found(line)]
    words = tuple(word[0].casefold() for _, word in found)
    in_line = list(map(_words, lines))
    hidden: dict[int, str] = {}  # the signs that go with each word, by its index
    for size in {len(each) for each in by_words}:
        for at, run in enumerate(_runs(words, size)):
            for mark in by_words.get(run, ()):
                if in_line[found[at][0]] not in mark.spared:
                    hidden |= {i: hidden.get(i, "") + mark.signs for i in range(at, at + size)}
    spans: dict[int, list[tuple[int, int]]] = {}
    for at, signs in hidden.items():
        number, word = found[at]
        line, (start, end) = lines[number], word.span()
        if at + 1 in hidden and found[at + 1][0] == number:
            end = found[at + 1][1].start()
        while start and line[start - 1] in signs:
            start -= 1
        while end < len(line) and line[end] in signs:
            end += 1
        spans.setdefault(number, []).append((start, end))
    return "\n".join(_without(line, spans.get(number, ())) for number, line in enumerate(lines))


def _spans(text: str) -> tuple[list[tuple[int, int]], int | None]:
    """What the tags enclose, with them, and where the first that is never closed stands."""
    if "<" not in text or "private" not in text.lower():
        return [], None
    spans = []
    opened: list[int] = []
    doubtful: list[int] = []
    for tag in _TAG.finditer(text):
        if not tag["spoken"] and not tag["closes"]:
            (doubtful if _DOUBTFUL.match(text, tag.start()) else opened).append(tag.start())
        elif tag["closes"] and (opened or doubtful):
            start = (opened or doubtful).pop()
            spans.append((start, tag.end()))
    if opened:
        spans.append((opened[0], len(text)))
    return spans, opened[0] if opened else None


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, at = [], 0
    for start, end in sorted(spans):
        kept += [text[at:start], "\n" * text.count("\n", max(at, start), end)]
        at = max(at, end)
    return "".join([*kept, text[at:]])


def _found(line: str) -> Iterator[re.Match[str]]:
    """A list's numbers and boxes are no words."""
    marker = _MARKER.match(line)
    return _WORD.finditer(line, marker.end() if marker else 0)


def _words(line: str) -> Words:
    return tuple(word[0].casefold() for word in _found(line))


def _runs(words: Words, size: int) -> Iterator[Words]:
    return (words[at : at + size] for at in range(len(words) - size + 1))
