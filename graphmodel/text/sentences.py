"""Sentences of Markdown. None ends inside code, brackets or a quotation."""

import re
from functools import cache
from itertools import pairwise

from graphmodel.text.words import word_list

CODE_SPAN = r"(?<!`)(?P<fence>`+)(?!`).{1,2000}?(?<!`)(?P=fence)(?!`)"
_UNBROKEN = rf"{CODE_SPAN}|\([^()]{{1,200}}\)|\"[^\"]{{1,300}}[^\".!?]\""


def sentences(text: str) -> list[str]:
    ends = (found.end() for found in _sentence_end().finditer(text) if found["end"])
    parts = (text[start:end].strip() for start, end in pairwise([0, *ends, len(text)]))
    return [part for part in parts if part]


@cache
def _sentence_end() -> re.Pattern[str]:
    abbreviations = r"\w", r"\w\.\w", *sorted(word_list("abbreviations"))
    after_a_word = "".join(rf"(?<!\b{it})" for it in abbreviations)
    stop = rf"(?=[.!?]){after_a_word}(?<!\.)[.!?][*_)\"”]*(?=\s)"
    return re.compile(rf"{_UNBROKEN}|(?P<end>{stop}|[。！？][*”）]*)")
