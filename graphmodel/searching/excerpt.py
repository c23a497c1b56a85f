"""The part of a text that best shows why it was found, with the matches marked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphmodel.searching.question import SearchQuery
from graphmodel.searching.terms import COMPOUND, terms_of
from graphmodel.text.excerpts import window
from graphmodel.text.words import may_be_unspaced, unspaced_run


class Fragment(NamedTuple):
    text: str
    is_match: bool = False


class _Match(NamedTuple):
    start: int
    end: int
    term: str


def excerpt(text: str, question: SearchQuery, size: int) -> list[Fragment]:
    """About `size` characters on one line, with `…` where the text goes on."""
    text = " ".join(text.split())
    matches = sorted(_matches(text, question))
    start, end = _best_window(text, matches, size)
    pieces, at = [Fragment("… ")] if start else [], start
    for match in matches:
        if max(at, match.start) < (stop := min(match.end, end)):
            pieces += [
                Fragment(text[at : match.start]),
                Fragment(text[max(at, match.start) : stop], True),
            ]
            at = stop
    pieces.append(Fragment(f"{text[at:end]} …" if end < len(text) else text[at:end]))
    return [piece for piece in pieces if piece.text]


def _best_window(text: str, matches: list[_Match], size: int) -> tuple[int, int]:
    """The first with the most different terms."""

    def terms_in(span: tuple[int, int]) -> int:
        return len({it.term for it in matches if span[0] <= it.start and it.end <= span[1]})

    focuses = [0, *(it.start for it in matches)]
    return max(dict.fromkeys(window(text, size, focus) for focus in focuses), key=terms_in)


def _matches(text: str, question: SearchQuery) -> Iterator[_Match]:
    """A literal is marked where the text has it, and otherwise its words are."""
    spans = [it for each in question.literals for it in each.pattern.finditer(text)]
    yield from (_Match(*it.span(), it.re.pattern) for it in spans)
    within = terms_of(" ".join(it[0] for it in spans))
    terms = [term for term in question.terms if not term.is_in(within)]
    unspaced = [term.text for term in terms if may_be_unspaced(term.text)]
    for each in unspaced if question.terms else question.phrase.split():
        for found in re.finditer(f"(?={re.escape(each)})", text, re.IGNORECASE):
            yield _Match(found.start(), found.start() + len(each), each)
    if may_be_unspaced(text):
        text = unspaced_run().sub(lambda run: " " * len(run[0]), text)
    for word in COMPOUND.finditer(text):
        held = terms_of(word[0])
        yield from (_Match(*word.span(), term.text) for term in terms if term.is_in(held))
