"""Text as words: without case and accents, and in pairs of characters where no space parts them."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"

# English, and the commonest of the other languages that handoffs are written in. No negations.
FILLER = frozenset(
    """a an the and or of to in on at for from by with as is are was were be been it its this that
    these those we i you they our so then than there has have had do does did again also still
    just very what why how which who il lo la le gli di del della che per con un una el los las de
    y en que des les du et une der die das und zu den ist""".split()  # noqa: SIM905
)

# The next three patterns are slow to compile, and ASCII text needs none.
_THAI, _ACCENT = "[\u0e00-\u0e7f]", "[\u0300-\u036f]"
# Letters whose stroke Unicode does not treat as an accent, and marks that are typed two ways.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "\u200b": ""}
_STROKED = f"[{''.join(_PLAIN)}]"
_SILENT = re.compile(r"['’‘ʼ]|\(s\)")


def fold(text: str, *, strokes: bool = True) -> str:
    """Without case and accents and, unless `strokes` is false, with `ø` as `o` and so on."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", text).casefold())
    if strokes:
        bare = re.sub(_STROKED, lambda found: _PLAIN[found[0]], bare)
    # Composed again, so that Hangul syllables and voiced kana are single characters.
    return unicodedata.normalize("NFC", bare)


def bare_label(text: str) -> str:
    """A heading or a key as it is compared: folded, and without apostrophes or `(s)`."""
    return _SILENT.sub("", fold(text, strokes=False))


def paired(folded: str) -> str:
    """With each run of an unspaced script as its overlapping pairs, which then count as words."""
    return unspaced_run().sub(_pairs, folded) if may_be_unspaced(folded) else folded


def may_be_unspaced(text: str) -> bool:
    return not text.isascii() and (max(text) >= "\u3040" or bool(re.search(_THAI, text)))


@cache
def unspaced_run() -> re.Pattern[str]:
    """It takes milliseconds to compile, so ask `may_be_unspaced` first."""
    return re.compile(f"([{UNSPACED}]+)")


def singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[i : i + 2] for i in range(max(1, len(text) - 1)))} "
