"""Typed words to full-text expressions. Only quoted terms reach SQLite, so no text is syntax."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from graphmodel.diagnostics import Code, error
from graphmodel.searching.exact import literal_in
from graphmodel.searching.terms import Word, neighbours, words_in
from graphmodel.text.words import fold, word_list

MAX_WORDS = 200  # room for a pasted error message
MAX_TERMS = 1000
KEYWORDS = 3  # up to so many words are keywords, which must all be there; more are a sentence

RUN_PER_WORD = 3  # a run of unspaced characters is a word, and one more for each so many
_QUOTES = ('""', "''", "``", "“”")
# In a sentence, `scikit-learn`, `GitHub` and `5` are words like any other.
_PROSE = re.compile(r"(?i)\(?(?:[a-z][a-z'’-]*|\d{1,3})[).,;:?!]*")


class SearchTerm(NamedTuple):
    text: str
    is_prefix: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"*' if self.is_prefix else f'"{self.text}"'

    def is_in(self, terms: str) -> bool:
        """`terms` are what `terms_of` gives."""
        return (f" {self.text}" if self.is_prefix else f" {self.text} ") in terms


class SearchQuery:
    def __init__(self, text: str) -> None:
        self.text = text = text.encode(errors="surrogatepass").decode(errors="replace")
        chunks = text.split()
        if not 0 < len(chunks) <= MAX_WORDS:
            raise _refused(f"a search takes 1 to {MAX_WORDS} words, and this has {len(chunks)}")
        typed = " ".join(chunks)
        is_quoted = len(typed) > 2 and typed[0] + typed[-1] in _QUOTES
        self.phrase = typed[1:-1] if is_quoted else typed
        words = [word for chunk in chunks for word in words_in(chunk) if word.parts or word.wholes]
        length = len(chunks) + sum(len(w.written) // RUN_PER_WORD for w in words if w.is_unspaced)
        self.is_keywords = length <= KEYWORDS
        if not self.is_keywords:
            words = [word for word in words if word.written not in word_list("framing")] or words
        self.neighbours = list(dict.fromkeys(neighbours(words)))
        # For each word, the ways in which a text can hold it: with all the terms of one of them.
        self.words = [self._ways(word) for word in dict.fromkeys(words)]
        self.terms = list(dict.fromkeys(t for ways in self.words for way in ways for t in way))
        if len(self.terms) > MAX_TERMS:
            raise _refused("this is too long for a search")
        pieces = [it for it in chunks if self.is_keywords or not _PROSE.fullmatch(it)]
        found = {it: literal_in(it) for it in ([self.phrase] if is_quoted else pieces)}
        self.literals = list(filter(None, found.values()))
        self._plain = [it for it in found if not found[it]]
        # Where only filler or punctuation was typed, no term stands for that.
        self._needed = [] if self.terms else fold(self.phrase).split()

    def with_all(self) -> str:
        """The expression for texts that hold every word."""
        return _with_all(self.words)

    def with_literals(self) -> str:
        """The expression for texts that may hold each literal, and the other keywords."""
        held = [it.expression for it in self.literals if it.expression]
        if not self.is_keywords:
            return _joined("AND", [*held, _joined("OR", [*self.terms, *held])])
        words = (word for it in self._plain for word in words_in(it) if word.parts)
        held += (_with_all([self._ways(word)]) for word in words)
        return _joined("OR", [self.with_all(), _joined("AND", held)]) if held else self.with_all()

    def is_exactly_in(self, text: str) -> bool:
        text = fold(text)
        if self._needed:
            return all(it in text for it in self._needed)
        return bool(self.literals) and all(it.pattern.search(text) for it in self.literals)

    def is_all_in(self, terms: str) -> bool:
        return all(any(all(t.is_in(terms) for t in way) for way in ways) for ways in self.words)

    def count_in(self, terms: str) -> int:
        return sum(term.is_in(terms) for term in self.terms)

    def _ways(self, word: Word) -> list[list[SearchTerm]]:
        written, parts = word.written, [SearchTerm(part) for part in dict.fromkeys(word.parts)]
        if word.is_unspaced:
            return [parts if len(written) > 1 else [SearchTerm(written, is_prefix=True)]]
        if word.wholes and not word.wholes[0].strip("0123456789."):  # 1.2 also finds 1.2.3
            return [
                [SearchTerm(word.wholes[0])],
                [SearchTerm(f"{word.wholes[0]}.", is_prefix=True)],
            ]
        ways = [[SearchTerm(whole)] for whole in word.wholes[:1]]
        if parts:
            ways.append(parts)
        if self.is_keywords and not word.wholes and len(written) > 2 and not written.isdigit():
            ways.append([SearchTerm(written, is_prefix=True)])
        return ways


def with_any(terms: Iterable[SearchTerm]) -> str:
    return _joined("OR", terms)


def _with_all(words: Iterable[list[list[SearchTerm]]]) -> str:
    return _joined("AND", (_joined("OR", (_joined("AND", way) for way in it)) for it in words))


def _joined(operator: str, operands: Iterable[object]) -> str:
    return f"({f' {operator} '.join(map(str, operands))})"


def _refused(message: str) -> Exception:
    return error(Code.BAD_USAGE, message, None, "name a few words that the notes hold")
