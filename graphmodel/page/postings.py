"""The page's search index: the passages, terms and weights of `search`, as JSON.

An item is a record or a passage in one note, and the records come first. Items that read the same
under the same heading are one text, and each term lists the texts that hold it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import chain
from operator import sub

from graphmodel.answers.memory import Memory
from graphmodel.answers.passages import cut
from graphmodel.page.contents import Json, Listed
from graphmodel.page.notes import PageNotes
from graphmodel.searching import matches, question, ranking, scoring
from graphmodel.searching.terms import terms_of, words_in
from graphmodel.searching.update import weight_of
from graphmodel.text.words import UNSPACED, fold, word_list

_PARTS = 64
_WORD = re.compile(r"[a-z]{3,}")


def index_parts(memory: Memory, held: Listed, notes: PageNotes) -> Json:
    texts: dict[tuple[str | None, str, str], int] = {}
    weights: dict[str | None, float] = {type: weight_of(type) for type in memory.record_types}
    kinds: dict[int, float] = {}  # for each text, the weight of its type or its section's

    def text_of(type: str | None, heading: str, text: str, role: str | None) -> int:
        number = texts.setdefault((type, heading, text), len(texts))
        kinds[number] = max(kinds.get(number, 0), weights.get(role, 0))
        return number

    items = [text_of(r.type, memory.shown(r.section or ""), r.text, r.type) for r in held.records]
    passages: list[int] = []  # four numbers each: its handoff, section, first line and last line
    around: list[int] = []  # two for each record: the first item that it lies in, and how many
    for handoff, place in held.handoffs.items():
        start, first_lines, last_lines = len(items), [], []
        for number, section in enumerate(notes.sections[handoff]):
            if section.carried_from:
                continue
            for line, text in cut(section.text, section.line or 1):
                first_lines.append(line)
                last_lines.append(line + text.count("\n"))
                passages += (place, number, line, last_lines[-1])
                items.append(text_of(None, " > ".join(section.headings), text, section.role))
        for record in notes.records[handoff]:
            first = bisect_left(last_lines, record.line or 0)
            end = bisect_right(first_lines, (record.line or 0) + record.text.count("\n"))
            around += (start + first, max(0, end - first))

    postings: dict[str, list[int]] = defaultdict(list)
    lengths: list[int] = []
    words: set[str] = set()
    for number, (_, heading, text) in enumerate(texts):
        in_body, in_heading = terms_of(text).split(), terms_of(heading).split()
        for posting, terms in enumerate((in_body, in_heading), 2 * number):
            for term in terms:
                postings[term].append(posting)
        lengths.append(len(in_body) + len(in_heading))
        words.update(text.split(), heading.split())

    index: Json = {"items": items, "passages": passages, "around": around, "lengths": lengths}
    index["kinds"] = list(kinds.values())
    return {"index": index | _rules(), "stems": _stems(words), **_term_parts(postings)}


def _term_parts(postings: dict[str, list[int]]) -> Json:
    """Terms with one first letter share a part, so that a prefix needs only one.

    A posting is twice its text's number, plus 1 in a heading. Each is given as the step from the
    one before, and all as one string, which is parsed only for the terms of a question.
    """
    parts: Json = {f"terms-{number}": {} for number in range(_PARTS)}
    for term, found in postings.items():
        steps = map(sub, found, chain((0,), found))
        parts[f"terms-{ord(term[0]) % _PARTS}"][term] = ",".join(map(str, steps))
    return parts


def _stems(chunks: set[str]) -> list[tuple[str, str]]:
    """The page has no stemmer. It has the stem of each word in the notes."""
    words = sorted(set(_WORD.findall(fold(" ".join(chunks)))))
    stems = ((word, words_in(word)[0].parts) for word in words)
    return [(word, parts[0]) for word, parts in stems if parts and parts[0] != word]


def _rules() -> Json:
    return {
        "parts": _PARTS,
        "filler": sorted(word_list("filler")),
        "framing": sorted(word_list("framing")),
        "unspaced": UNSPACED,
        "keywords": question.KEYWORDS,
        "runPerWord": question.RUN_PER_WORD,
        "pool": ranking.POOL,
        "signs": scoring.WEIGHTS,
        "fullLength": scoring.FULL_LENGTH,
        "weights": {
            "heading": matches.HEADING_WEIGHT,
            "phrase": ranking.PHRASE,
            "past": ranking.PAST,
        },
    }
