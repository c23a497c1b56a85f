"""The part of a text that best shows why it was found, with the matches marked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphmodel.searching.question import SearchQuery
from graphmodel.searching.terms import COMPOUND, terms_of
from graphmodel.text.excerpts import window
from graphmodel.text.words import fold, may_be_unspaced, unspaced_run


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
    literal = [] if question.terms else question.phrase.split()
    if may_be_unspaced(text):
        literal += (term.text for term in question.terms if may_be_unspaced(term.text))
        words = unspaced_run().sub(lambda run: " " * len(run[0]), text)
    else:
        words = text
    for each in literal:
        for found in re.finditer(f"(?={re.escape(each)})", text, re.IGNORECASE):
            yield _Match(found.start(), found.start() + len(each), each)
    starts = {term.text[:2] for term in question.terms}  # stemming every word would be slow
    matches = []
    for word in COMPOUND.finditer(words):
        folded = fold(word[0])
        if folded[:2] in starts or not (word[0].isalpha() and word[0][1:] == folded[1:]):
            held = terms_of(word[0])
            matches += [_Match(*word.span(), t.text) for t in question.terms if t.is_in(held)]
    # Beside `svm.rs` itself, the end of `knn.rs` is no match.
    names = {match.term for match in matches}
    wanted = {
        term.text
        for ways in question.words
        for way in (ways[:1] if len(ways[-1]) > 1 and ways[0][0].text in names else ways)
        for term in way
    }
    yield from (match for match in matches if match.term in wanted)
