"""The terms of a text. A change here changes candidates, and so asks users' requests again."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

MAX_CHARACTERS = 2000  # a pasted log says what it is about long before it ends

# Thai, kana, Han and Hangul: no spaces between words, or particles joined to them.
_JOINED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002fa1f"
# The vowel signs of the Indic scripts are not letters to `\w`.
_TOKEN = re.compile(rf"([{_JOINED}]+)|([\u0900-\u0963\u0970-\u0dff]+|[^\W_{_JOINED}]+)")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|[aeio]s?|(?<!s)s)$")
_FUNCTION_WORDS = """
    about after all also an and any are as at be because been before but by can did do does each
    for from had has have how if in into is it its masked may more must no not now of on only or
    our should so than that the their them then there these they this to use used was we were
    what when which while who will with would you
    al che con da das de del della dem den der des di die du ein eine el em en es est et für il
    ist la las le les lo los mit nicht non não os para pas per por pour que se un una und une zu
"""
_IGNORED = frozenset(_FUNCTION_WORDS.split())


def terms_of(text: str) -> tuple[str, ...]:
    """Word stems and pairs of neighbouring ones; pairs of characters where words are joined."""
    folded = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).casefold()
    stems, pairs = [], []
    for joined, word in _TOKEN.findall(folded):
        if joined:
            pairs += [a + b for a, b in pairwise(joined)] or [joined]
        elif len(word) > 1 and word not in _IGNORED:
            stems.append(_stem(word))
    return tuple(dict.fromkeys([*stems, *pairs, *map(" ".join, pairwise(stems))]))


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    """Strip English endings. Truncating the word roughly stems other languages too."""
    return _ENDING.sub("", word)[:7] if word.isalpha() else word
