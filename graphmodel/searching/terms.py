"""Text to terms: stems, identifiers whole and in parts, and pairs of unspaced characters.

SQLite only splits the result at spaces, so notes and questions are read by the same code.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from graphmodel.text.stems import stem
from graphmodel.text.words import fold, may_be_unspaced, paired, unspaced_run, word_list

COMPOUND = re.compile(r"[^\W_]+(?:(?:_+|[-.])[^\W_]+)*")
_SEPARATOR = re.compile(r"[-_.]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_VERSION = re.compile(r"(?<![a-z0-9])v?(\d+(?:\.\d+)+)")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|m|d|t|re|ve|ll)\b")
_BETWEEN = b'!"#$%&()*+,/:;<=>?@[\\]^`{|}~'  # as spaces, they leave far fewer chunks to learn
_SPACED = bytes.maketrans(_BETWEEN, b" " * len(_BETWEEN))
_MOST_CHUNKS = 2**18


class Word(NamedTuple):
    """`get_params` has the parts `get` and `param`, and the whole `getparam`."""

    written: str  # folded
    parts: tuple[str, ...]
    wholes: tuple[str, ...] = ()  # the longest first
    is_unspaced: bool = False


@lru_cache(maxsize=2**10)  # headings recur, and so does what a template wrote
def terms_of(text: str) -> str:
    """The parts in their order and then the wholes, with a space before and after each."""
    chunks = text.encode(errors="replace").translate(_SPACED).split()
    pieces = "".join(map(_TERMS_OF_CHUNK.__getitem__, chunks)).split("\n")
    return f" {''.join(pieces[::2])}{''.join(pieces[1::2])}"


def words_in(chunk: str) -> list[Word]:
    """Those of a text without white space."""
    chunk = _CONTRACTION.sub("", chunk)
    if chunk.isascii():
        return list(map(_word, COMPOUND.findall(chunk)))
    words: list[Word] = []
    chunk = unicodedata.normalize("NFKC", chunk)
    for at, piece in enumerate(unspaced_run().split(chunk) if may_be_unspaced(chunk) else [chunk]):
        if at % 2:
            run = fold(piece)
            words.append(Word(run, tuple(paired(run).split()), is_unspaced=True))
        else:
            words += map(_word, COMPOUND.findall(piece if piece.isascii() else fold(piece)))
    return words


class _ChunkTerms(dict[bytes, str]):
    """Each chunk's parts, and its wholes between two newlines. A known one runs no Python."""

    def __missing__(self, chunk: bytes) -> str:
        if len(self) > _MOST_CHUNKS:
            self.clear()
        terms = ""
        for unbroken in chunk.decode().split():
            for written, parts, wholes, is_unspaced in words_in(unbroken):
                if is_unspaced and len(written) > 1:
                    wholes = (written[-1],)  # so that every character starts a term
                terms += f"{' '.join(parts)} " if parts else ""
                terms += f"\n{' '.join(wholes)} \n" if wholes else ""
        self[chunk] = terms
        return terms


_TERMS_OF_CHUNK = _ChunkTerms()


@lru_cache(maxsize=2**16)
def _word(compound: str) -> Word:
    written = compound.lower()
    if compound.isalnum() and compound[1:] == written[1:]:
        return Word(written, () if written in word_list("filler") else (stem(written),))
    pieces = _SEPARATOR.split(written)
    parts = pieces if compound == written else _SEPARATOR.split(_HUMP.sub("-", compound).lower())
    names = written.replace("-", "").replace("_", "").split(".")
    wholes = []
    if len(names) > 1:
        wholes = [] if _VERSION.fullmatch(written) else [".".join(names)]
        wholes += _VERSION.findall(written)
    wholes += [stem(name) for name in (*names, *pieces) if name not in parts]
    stems = [term for part in parts for term in _word(part).parts]
    return Word(written, tuple(stems), tuple(dict.fromkeys(wholes)))


def neighbours(words: list[Word]) -> list[str]:
    """Each two parts that follow each other, as they would stand in `terms_of`."""
    return [f" {a} {b} " for a, b in pairwise(part for word in words for part in word.parts)]
