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


class Word(NamedTuple):
    """`get_params` has the parts `get` and `param`, and the whole `getparam`."""

    written: str  # folded
    parts: tuple[str, ...]
    wholes: tuple[str, ...] = ()  # the longest first
    is_unspaced: bool = False


def terms_of(text: str) -> str:
    """The parts in their order and then the wholes, with a space before and after each."""
    spaced = text.encode(errors="replace").translate(_SPACED).decode()
    chunks = list(map(_terms_in, spaced.split()))
    return f" {''.join([c[0] for c in chunks])}{''.join([c[1] for c in chunks])}"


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


@lru_cache(maxsize=2**17)
def _terms_in(chunk: str) -> tuple[str, str]:
    parts = wholes = ""
    for word in words_in(chunk):
        parts += "".join([f"{part} " for part in word.parts])
        wholes += "".join([f"{whole} " for whole in word.wholes])
        if word.is_unspaced and len(word.written) > 1:
            wholes += f"{word.written[-1]} "  # so that every character starts a term
    return parts, wholes


@lru_cache(maxsize=2**16)
def _word(compound: str) -> Word:
    written = compound.lower()
    if compound.isalpha() and compound[1:] == written[1:]:
        return Word(written, () if written in word_list("filler") else (stem(written),))
    pieces = _SEPARATOR.split(compound)
    parts = [part.lower() for piece in pieces for part in _HUMP.split(piece)]
    names = [_SEPARATOR.sub("", name) for name in written.split(".")]
    wholes = [".".join(names)] if len(names) > 1 and not _VERSION.fullmatch(written) else []
    wholes += _VERSION.findall(written)
    wholes += (stem(name) for name in (*names, *map(str.lower, pieces)) if name not in parts)
    stems = tuple(stem(part) for part in parts if part not in word_list("filler"))
    return Word(written, stems, tuple(dict.fromkeys(wholes)))


def neighbours(words: list[Word]) -> list[str]:
    """Each two parts that follow each other, as they would stand in `terms_of`."""
    return [f" {a} {b} " for a, b in pairwise(part for word in words for part in word.parts)]
