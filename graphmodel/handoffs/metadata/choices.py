"""`one_of`: which of a field's values a text states."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from graphmodel.handoffs.conventions import Choices, MetadataField
from graphmodel.markdown.statements import shown
from graphmodel.text.sentences import sentences
from graphmodel.text.words import bare_label

_JOINER = re.compile(r"_|(?<=[a-z])-(?=[a-z])")
_YEAR = r"(?:19|20)[0-9][0-9]"
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# What may stand before a value, and between two: marks, dates, and a few words.
_GAP = (
    rf"(?:\W+(?!\W)|{_YEAR}[0-9./-]*(?![0-9./-])|[0-9]{{1,2}}(?![0-9])"
    rf"|[a-z]{{3,9}}(?=[ .,0-9]{{1,6}}{_YEAR})"
    r"|(?:this (?:adr|decision|record|document|proposal) (?:is|was|has been)"
    r"|status|updated?|now|fully|on|as of|since|and|but|then|later)\b){0,16}?"
)
# A later value is a statement of its own, which it is not in `Deprecated APIs stay until v3`.
_STANDS_ALONE = re.compile(
    r" ?(?:$|[^\w\s:]|:? ?[0-9]|(?:on|as of|since|because|due|after|with|see|in (?:fav|v?[0-9]))"
    r"|by\b\W*(?!n/?a\b|no\b|none|nothing|tbd)\w)"
)


def chosen(field: MetadataField, texts: Iterable[str]) -> str | None:
    """The value that opens the text, or the newest of a history: by date, stage, then place."""
    opening, values = _matcher(field.one_of)
    stated: list[tuple[str, int, int, str]] = []
    parts = (part for text in texts for it in text.split("; ") for part in sentences(shown(it)))
    for index, sentence in enumerate(parts):
        text, at, found = _JOINER.sub(" ", bare_label(sentence[:300])), 0, []
        while match := opening.match(text, at):
            if not (index or at) or _STANDS_ALONE.match(text, match.end()):
                found.append(values[(match.lastindex or 1) - 1])
            at = match.end()
        if len(found) < 3 or re.search("[0-9>→]", text):  # else it is a template's list
            day = max(_DAY.findall(text), default="")
            for value in found:
                stage = field.stages.index(value) if value in field.stages else -1
                stated.append((day, stage, len(stated), value))
    stated = [it for it in stated if it[-1] in field.stages] or stated
    is_dated = all(day for day, *_ in stated)
    return max(stated, key=lambda it: it if is_dated else it[1:])[-1] if stated else None


@lru_cache(maxsize=64)
def _matcher(choices: Choices) -> tuple[re.Pattern[str], list[str]]:
    """A group for each phrase, the longest first, and the value that each stands for."""
    phrases = [
        (_JOINER.sub(" ", bare_label(phrase)), value)
        for value, spellings in choices
        for phrase in (value, *spellings)
    ]
    phrases.sort(key=lambda it: -len(it[0]))
    groups = (
        "(" + r"\b.*".join(map(re.escape, phrase.split(" * "))) + r"(?:(?<!\w)|(?!\w)))"
        for phrase, _ in phrases
    )
    return re.compile(f"{_GAP}(?:{'|'.join(groups)})"), [value for _, value in phrases]
