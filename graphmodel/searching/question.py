"""Typed words to full-text expressions. Only quoted terms reach SQLite, so no text is syntax."""

from collections.abc import Iterable
from typing import NamedTuple

from graphmodel.diagnostics import Code, error
from graphmodel.searching.terms import Word, neighbours, words_in
from graphmodel.text.words import fold, word_list

MAX_WORDS = 200  # room for a pasted error message
MAX_TERMS = 1000
KEYWORDS = 3  # up to so many words are keywords, which must all be there; more are a sentence

RUN_PER_WORD = 3  # a run of unspaced characters is a word, and one more for each so many
_QUOTES = ('""', "''", "``", "“”")


class SearchTerm(NamedTuple):
    text: str
    is_prefix: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"*' if self.is_prefix else f'"{self.text}"'

    @property
    def needle(self) -> str:
        """As it stands in what `terms_of` gives."""
        return f" {self.text}" if self.is_prefix else f" {self.text} "

    def is_in(self, terms: str) -> bool:
        return self.needle in terms


class SearchQuery:
    def __init__(self, text: str) -> None:
        self.text = text = text.encode(errors="surrogatepass").decode(errors="replace")
        chunks = text.split()
        if not 0 < len(chunks) <= MAX_WORDS:
            raise _refused(f"a search takes 1 to {MAX_WORDS} words, and this has {len(chunks)}")
        self.phrase = " ".join(fold(text).split())
        if len(self.phrase) > 2 and self.phrase[0] + self.phrase[-1] in _QUOTES:
            self.phrase = self.phrase[1:-1]
        words = [word for chunk in chunks for word in words_in(chunk) if word.parts or word.wholes]
        length = len(chunks) + sum(len(w.written) // RUN_PER_WORD for w in words if w.is_unspaced)
        self.is_keywords = length <= KEYWORDS
        if not self.is_keywords:
            words = [word for word in words if word.written not in word_list("framing")] or words
        self.neighbours = list(dict.fromkeys(neighbours(words)))
        # For each word, the ways in which a text can hold it: with all the terms of one of them.
        self.words = [self._ways(word) for word in dict.fromkeys(words)]
        self.terms = list(dict.fromkeys(t for ways in self.words for way in ways for t in way))
        self._needles = [term.needle for term in self.terms]
        self._wholes = [SearchTerm(word.wholes[0]) for word in words if word.wholes]
        if len(self.terms) > MAX_TERMS:
            raise _refused("this is too long for a search")

    def with_all(self) -> str:
        """The expression for texts that hold every word."""
        return _joined("AND", (_joined("OR", map(with_each, ways)) for ways in self.words))

    @property
    def as_written(self) -> list[SearchTerm]:
        """The terms of each word's first way: not its parts, nor what only starts with it."""
        return list(dict.fromkeys(term for ways in self.words for term in ways[0]))

    def is_all_in(self, terms: str) -> bool:
        return all(self.holds(ways, terms) for ways in self.words)

    @staticmethod
    def holds(ways: list[list[SearchTerm]], terms: str) -> bool:
        return any(all(term.is_in(terms) for term in way) for way in ways)

    def is_whole_in(self, terms: str) -> bool:
        """Whether each identifier is there by its whole name."""
        return all(whole.is_in(terms) for whole in self._wholes)

    def count_in(self, terms: str) -> int:
        return sum(map(terms.__contains__, self._needles))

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


def with_each(terms: Iterable[SearchTerm]) -> str:
    return _joined("AND", terms)


def _joined(operator: str, operands: Iterable[object]) -> str:
    return f"({f' {operator} '.join(map(str, operands))})"


def _refused(message: str) -> Exception:
    return error(Code.BAD_USAGE, message, None, "name a few words that the notes hold")
