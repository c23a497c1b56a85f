"""`search`: one pass over the records, ranked by BM25. No index, so none can be stale."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from graphmodel.diagnostics import Code, error, suggest
from graphmodel.engines.target import Target
from graphmodel.recall.lessons import lessons
from graphmodel.recall.memory import Memory, RecalledRecord, recall
from graphmodel.recall.questions import lesson_table, outdated, undated
from graphmodel.recall.results import Answer, limited
from graphmodel.recall.selection import Selection, check_limit
from graphmodel.text.words import FILLER, fold, paired, singular

DEFAULT_LIMIT = 20
MAX_TERMS = 64

_K1, _B = 1.2, 0.75  # BM25's usual constants
_LETTER = "0-9a-z\u0370-\u052f"  # of the scripts whose words have edges


class _Term(NamedTuple):
    stem: str
    pattern: re.Pattern[str]  # its group is the rest of a longer word


class _Match(NamedTuple):
    terms: int
    phrase: bool
    score: float


def search(
    words: str,
    *,
    type: str | None = None,
    project: str | None = None,
    since: str | None = None,
    min_confidence: float | None = None,
    limit: int | None = DEFAULT_LIMIT,
    mask: bool = False,
    target: Target | None = None,
) -> Answer:
    """The records that hold all of `words`, or failing that some of them, best first.

    `type` is a record type. `mask` hides values shaped like credentials, from the search too.
    """
    check_limit(limit)
    phrase = " ".join(fold(words).split())
    terms = _terms(phrase)
    if not 0 < len(terms) <= MAX_TERMS:
        message = f"a search takes 1 to {MAX_TERMS} words, and this has {len(terms)}"
        raise error(Code.BAD_USAGE, message, None, "name a few words that the record holds")

    def work(memory: Memory) -> Answer:
        if type is not None and type not in memory.record_types:
            hint = suggest(type, memory.record_types)
            raise error(Code.BAD_QUERY, f"there is no record type `{type}`", None, hint)
        types = memory.record_types if type is None else [type]
        matches = _matches([r for each in types for r in memory.records(each)], terms, phrase)
        timely = [m for r, m in matches.items() if memory.selection.covers(r.date)]
        notes = undated(memory)
        if any(match.terms == len(terms) for match in timely):
            matches = {r: match for r, match in matches.items() if match.terms == len(terms)}
        elif timely:
            notes.append("No record holds all of these words; these hold some.")
        ranked = [
            (max(matches[record] for record in lesson.records), lesson)
            for each in types
            for lesson in lessons(memory, each, [r for r in matches if r.type == each])
            if memory.selection.covers(lesson.newest.date)
        ]
        ranked.sort(
            key=lambda hit: (
                *(-hit[0].terms, hit[1].closed, hit[1].past, -hit[0].phrase, -hit[0].score),
                -hit[1].newest.handoff.rank,
            )
        )
        notes += outdated(memory, (lesson for _, lesson in ranked[:limit]))
        rows = [(*lesson.row(), round(match.score, 3)) for match, lesson in ranked]
        answer = limited(lesson_table(rows, notes, ("score",)), limit)
        return replace(answer, warnings=memory.warnings())

    selection = Selection(project=project, since=since, min_confidence=min_confidence)
    return recall(target, selection, mask, work)


def _terms(phrase: str) -> list[_Term]:
    found = re.findall(r"[^\W_]+", paired(phrase))
    # Words that are all filler or all punctuation are looked for as they are.
    chosen = [word for word in found if word not in FILLER] or found or phrase.split()
    return [_term(stem) for stem in dict.fromkeys(map(singular, chosen))]


def _term(stem: str) -> _Term:
    if not re.match(f"[{_LETTER}]", stem):
        return _Term(stem, re.compile(f"{re.escape(stem)}()"))
    # `14` must not find `140`, nor `go` find `good`.
    rest = f"()(?![{_LETTER}])" if len(stem) < 3 or stem.isdigit() else f"([{_LETTER}]*)"
    return _Term(stem, re.compile(f"(?<![{_LETTER}]){re.escape(stem)}{rest}"))


def _matches(
    records: list[RecalledRecord], terms: list[_Term], phrase: str
) -> dict[RecalledRecord, _Match]:
    found: list[tuple[RecalledRecord, str, dict[str, float]]] = []
    holders: Counter[str] = Counter()
    for record in records:
        text, counts = fold(record.text), {}
        for stem, pattern in terms:
            if stem in text and (rests := pattern.findall(text)):
                counts[stem] = sum(1 if rest in ("", "s") else 0.4 for rest in rests)
        if counts:
            found.append((record, text, counts))
            holders.update(counts.keys())
    rarity = {s: math.log(1 + (len(records) - n + 0.5) / (n + 0.5)) for s, n in holders.items()}
    usual = sum(len(record.text) for record in records) / max(1, len(records))
    matches = {}
    for record, text, counts in found:
        damping = _K1 * (1 - _B + _B * len(record.text) / usual)
        score = sum(rarity[stem] * n * (_K1 + 1) / (n + damping) for stem, n in counts.items())
        matches[record] = _Match(len(counts), phrase in " ".join(text.split()), score)
    return matches
