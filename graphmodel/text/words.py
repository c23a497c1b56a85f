"""Text as words: without case and accents, and in pairs of characters where no space parts them."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from graphmodel.files import bundled
from graphmodel.text.patterns import regex

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"

_THAI, _ACCENT = regex("[\u0e00-\u0e7f]"), regex("[\u0300-\u036f]")
# Letters whose stroke Unicode does not treat as an accent, and marks that are typed two ways.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "\u200b": ""}
_STROKED = regex(f"[{''.join(_PLAIN)}]")
_SILENT = regex(r"['’‘ʼ]|\(s\)")


@cache
def word_list(name: str) -> frozenset[str]:
    """The words of a list in words.yaml."""
    return frozenset(bundled.words()[name].split())


def any_of(name: str) -> str:
    """The expressions of a list in words.yaml, as one."""
    return f"(?:{'|'.join(bundled.words()[name])})"


def fold(text: str, *, strokes: bool = True) -> str:
    """Without case and accents and, unless `strokes` is false, with `ø` as `o` and so on."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    if strokes:
        bare = _STROKED.sub(lambda found: _PLAIN[found[0]], bare)
    # Composed again, so that Hangul syllables and voiced kana are single characters.
    return unicodedata.normalize("NFC", bare)


def bare_label(text: str) -> str:
    """A heading or a key as it is compared: folded, and without apostrophes or `(s)`."""
    return _SILENT.sub("", fold(text, strokes=False))


def paired(folded: str) -> str:
    """With each run of an unspaced script as its overlapping pairs, which then count as words."""
    return unspaced_run().sub(_pairs, folded) if may_be_unspaced(folded) else folded


def may_be_unspaced(text: str) -> bool:
    return not text.isascii() and (max(text) >= "\u3040" or bool(_THAI.search(text)))


@cache
def unspaced_run() -> re.Pattern[str]:
    """It takes milliseconds to compile, so ask `may_be_unspaced` first."""
    return re.compile(f"([{UNSPACED}]+)")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[i : i + 2] for i in range(max(1, len(text) - 1)))} "
