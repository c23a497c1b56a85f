"""The page's search index: the store's own texts and terms, and the weights of `search`.

Records or passages that read the same under one heading are one text, and each term lists the
texts that hold it. A text has `places`, oldest first: a record's number, or a passage's file and
first and last line. `within` gives the text in which each record starts, and then those in which
a long one goes on.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import chain
from operator import sub

from graphmodel.page.contents import Json, Listed
from graphmodel.searching import question, ranking, scoring
from graphmodel.searching.terms import words_in
from graphmodel.searching.update import weight_of
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.text.words import UNSPACED, fold, word_list

_PARTS = 64
_WORD = re.compile(r"[a-z]{3,}")


def index_parts(store: Store, held: Listed, mask: bool) -> Json:
    handoffs = {handoff.id: place for handoff, place in held.handoffs.items()}
    rows = store.db.execute(
        "SELECT handoff, record, coalesce(line, 1), last_line, role, passage, t.id, "
        "coalesce(masked, t.text), heading, body_terms || iif(?, '', secret_terms), heading_terms "
        "FROM notes n "
        f"JOIN places p ON p.note = n.id JOIN texts t ON t.id = p.text WHERE handoff {AMONG} "
        "ORDER BY n.rank, line, key",
        (mask, listed(handoffs)),
    )
    numbers: dict[int | None, int] = {}  # of the texts, which must not depend on the store's ids
    postings: dict[str, list[int]] = defaultdict(list)
    index: Json = {"lengths": [], "kinds": [], "places": []}
    records, within, words = {it.id: n for it, n in held.records.items()}, {}, set[str]()
    starting: dict[tuple[str, int], list[int]] = defaultdict(list)  # passages, by note and line
    weights = {type: weight_of(type) for type in store.state["index"]["types"]}
    for handoff, record, line, last, role, passage, id, text, heading, *terms in rows:
        if (number := numbers.setdefault(id, len(numbers))) == len(index["kinds"]):
            for posting, its in enumerate(terms, 2 * number):
                for term in its.split():
                    postings[term].append(posting)
            index["lengths"].append(len(" ".join(terms).split()))
            index["kinds"].append(weights.get(role, 0))
            index["places"].append([])
            words.update(text.split(), heading.split())
        if record:
            within[record] = passage, handoff, range(line, (last or 0) + 1)
        else:
            starting[handoff, line].append(id)
        lines = handoffs[handoff], line, line + text.count("\n")
        index["places"][number].append(records.get(record, lines))
    index["within"] = [
        [numbers[id] for id in (first, *(it for n in lines for it in starting[note, n])) if first]
        for first, note, lines in (within[it.id] for it in held.records)
    ]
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
        **{name: sorted(word_list(name)) for name in ("filler", "framing")},
        "unspaced": UNSPACED,
        "keywords": question.KEYWORDS,
        "runPerWord": question.RUN_PER_WORD,
        "pool": ranking.POOL,
        "signs": scoring.WEIGHTS,
        "fullLength": scoring.FULL_LENGTH,
        "weights": {"past": ranking.PAST, "aside": ranking.ASIDE},
    }
