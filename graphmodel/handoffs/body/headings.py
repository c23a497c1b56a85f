"""What a heading says, whatever its case, accents, emoji, numbers and qualifiers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from graphmodel.handoffs.body.cues import Cues, Leaning, Words
from graphmodel.markdown.blocks import Block
from graphmodel.markdown.markup import plain
from graphmodel.text.patterns import regex
from graphmodel.text.words import bare_label

DECISION, NEXT_ACTION, QUESTION = "decision", "next_action", "open_question"
FACT, FAILURE, CONSTRAINT = "durable_fact", "failure", "constraint"
NONE = "none"  # no records, despite a keyword
PROGRESS = "<progress>"  # only unticked boxes are records
HEADER = "<header>"  # holds `Key: value` lines about the handoff
NOT_RECORD_TYPES = (None, NONE, PROGRESS, HEADER)
GAP = "*"  # in a keyword, a few words of any kind

BOLD_LEAD = regex(r"\*\*([^*]{1,200})\*\*")
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = regex(f"[{_CJK}]|[^\\W_{_CJK}]+")
_NUMBERING = regex(
    r"^\W*(?:\d+(?:\.\d+)*[a-z]?[.):、]?\s|(?:[a-z]|[ivx]+)[.)]\s|[一二三四五六七八九十]+[、.)])"
)
_SEPARATOR = regex(r"([:(\[—–→【]|\s-+\s)|[)\]/&,;+|·・、】]|\s(?:and|e|y|et|und|및)\s|[与和及與]")
_ENUMERATED = regex(
    r"\W*(?:\d{1,3}(?:\.\d+)*[a-z]?(?:[.):、\ufe0f]|\s+[—–-])|[A-Z][.):]\s|[①-⑳]|#\d"
    r"|(?:[^\W\d]+[ -]){0,2}[^\W\d]+[ -]?#?\d{1,4}(?:\.\d+)*[a-z]?\s*(?:[:：)(—–]|\.(?!\d)|-\s|$)"
    r"|[^\W\d]+ [A-Z]\s*[:：—–-]|\d+\.\d+\s)"
)
_STRUCK = regex(r"[^\w~]*~~[^~]+~~\W*")
# In a heading that joins two names, the first gives way to these.
_YIELDING = {
    **dict.fromkeys((NONE, PROGRESS, HEADER), (DECISION, FACT, NEXT_ACTION, FAILURE)),
    CONSTRAINT: (DECISION, FACT, NEXT_ACTION),
    QUESTION: (FACT, NEXT_ACTION),
}
_RANKS = {NONE: 0, PROGRESS: 2, HEADER: 2}  # among keywords, where a record type has 1
_LONGEST_KEYWORD = 12
_LONGEST_GAP = 3
_LONGEST_EDGE = 4
_MAX_HEADING = 300


class HeadingMeaning(NamedTuple):
    type: str | None  # a record type, NONE, PROGRESS or HEADER
    named: bool = False  # the heading opens with a name of the type, not just a keyword in it
    bare: bool = False  # and says nothing else
    enumerated: bool = False  # `2. …`, `Step 2: …`
    grouping: bool = False  # `Short term`, `High priority`
    ranked: bool = False  # it opens as a group does: `Tier 2: reliability`
    settled: bool = False  # it says that its work is finished or put off
    hinted: bool = False  # only its first or last words point to the type: `Pending cleanup`
    leanings: tuple[Leaning, ...] = ()  # `Architecture`, `Known issues`: the text decides
    single: bool = False  # it promises one record: `Next step`


def words(text: str) -> Words:
    """Folded words, without numbers or a plural `s`. A CJK character counts as a word."""
    return _words(bare_label(text))


def phrase_words(phrase: str) -> Words:
    """As `words`, but a gap is kept: `next * steps`."""
    if phrase.isascii() and phrase.replace(" ", "").isalpha():  # most are, and start-up reads all
        return _singular(phrase.lower().split())
    head, gap, tail = phrase.partition(GAP)
    return (*words(head), GAP, *words(tail)) if gap else words(phrase)


@lru_cache(maxsize=4096)
def heading_matches(heading: str, wanted: str) -> bool:
    """Whether `heading`, or one of its parts (`A / B`, `A: b`, `A (b)`), is `wanted`."""
    name = name_of(wanted)
    if not name:
        return plain(heading) == plain(wanted)
    return name == name_of(heading) or any(name == part for part, _ in _parts(heading))


def name_of(heading: str) -> Words:
    return _words(_unnumbered(heading))


def is_bold_numbered(block: Block) -> bool:
    bold = BOLD_LEAD.match(block.lead)
    return bold is not None and _ENUMERATED.match(bold[1]) is not None


class Vocabulary:
    """Types a heading by its first part that is a known name, else by a keyword anywhere in it."""

    def __init__(
        self,
        names: Mapping[Words, str],
        keywords: Mapping[Words, str],
        qualifiers: Iterable[Words],
        groups: Iterable[Words],
        postponed: Iterable[Words],
        closed: Iterable[Words],
        singles: Iterable[str],
        cues: Cues,
    ) -> None:
        self._singles = frozenset(map(bare_label, singles))
        self._cues = cues
        vetoes = dict.fromkeys(postponed, NONE)
        self._settled = vetoes | dict.fromkeys(closed, NONE)
        self._postponed = vetoes
        self._keywords = {**keywords, **vetoes}
        self._openers = {word for keyword in self._keywords for word in keyword[:1]}
        self._gapped: dict[str, list[tuple[Words, Words, str]]] = {}  # by their first word
        self._edges: dict[Words, str] = {}  # `next *`, `* remaining`
        for keyword, type in keywords.items():
            if GAP in keyword[:1] + keyword[-1:]:
                self._edges[keyword] = type
            elif GAP in keyword:
                head, tail = keyword[: keyword.index(GAP)], keyword[keyword.index(GAP) + 1 :]
                self._gapped.setdefault(head[0], []).append((head, tail, type))
        self._names = {**self._keywords, **self._settled, **names}
        self._qualifiers = frozenset(qualifiers)
        self._groups = frozenset(groups)
        self.meaning = lru_cache(maxsize=8192)(self._meaning)
        self.kinds_in = lru_cache(maxsize=1024)(lambda text: cues.kinds_in(words(text)))

    def _meaning(self, heading: str) -> HeadingMeaning:
        meaning = self._typed(heading)
        if meaning.type == NEXT_ACTION and _STRUCK.fullmatch(heading[:_MAX_HEADING]):
            return meaning._replace(type=NONE, settled=True)
        if meaning.type in (None, PROGRESS) and "✅" not in heading:
            main = tuple(word for part, aside in _parts(heading) if not aside for word in part)
            return meaning._replace(leanings=self._cues.leanings_of(main))
        if meaning.type in NOT_RECORD_TYPES:
            return meaning
        name = _WORD.findall(_SEPARATOR.split(_unnumbered(heading), 1)[0])
        return meaning._replace(single=not self._singles.isdisjoint(name[-1:]))

    def _typed(self, heading: str) -> HeadingMeaning:
        enumerated = _ENUMERATED.match(plain(heading[:_MAX_HEADING])) is not None
        if whole := self._names.get(name := name_of(heading)):
            settled = whole == NONE and name in self._settled
            return HeadingMeaning(whole, True, True, enumerated, settled=settled)
        parts = _parts(heading)
        ranked = bool(parts) and self._is_group(parts[0][0])
        # `Priority 1: Fix the build` may be an item, but `High priority: the build` is a group.
        grouping = ranked and (not enumerated or all(self._is_group(p) for p, _ in parts[:2]))
        typed = [
            (index, aside, *found)
            for index, (part, aside) in enumerate(parts)
            if (found := self._type_of(part, aside))
        ]
        if not typed:
            hint = self._hint(parts)
            return HeadingMeaning(
                hint, False, False, enumerated, grouping, ranked, hinted=bool(hint)
            )
        _, _, type, named = typed[0]
        if type in _YIELDING:  # `Status and next steps`, `Constraints & gotchas`
            rivals = (t for t in typed if t[2] in _YIELDING[type] and not t[1])
            _, _, type, named = next(rivals, typed[0])
        if type == QUESTION and len(parts) > 1 and self._hint(parts[1:]) == NEXT_ACTION:
            type, named = NEXT_ACTION, False  # `Blockers and things to try next`
        settled = any(
            (aside or place == 0) and t == NONE and self._settles(parts[index][0], enumerated)
            for place, (index, aside, t, _) in enumerate(typed)
        )
        if type == NEXT_ACTION and settled:
            type = NONE
        opens = named and typed[0][0] == 0
        bare = opens and len(parts) == 1
        return HeadingMeaning(type, opens, bare, enumerated, grouping, ranked, settled)

    def _hint(self, parts: list[tuple[Words, bool]]) -> str | None:
        """By the first or last words of a part, else by the kinds of word in it."""
        main = [part for part, aside in parts if not aside]
        edges = (self._at_edges(self._trimmed(part)) for part in main)
        hints = [min(types) for types in edges if types and NONE not in types]
        return next(filter(None, (*hints, *map(self._cues.type_of, main))), None)

    def _at_edges(self, part: Words) -> set[str]:
        sizes = range(1, min(len(part), _LONGEST_EDGE) + 1)
        edges = [edge for n in sizes for edge in ((*part[:n], GAP), (GAP, *part[-n:]))]
        return {self._edges[edge] for edge in self._edges.keys() & edges}

    def _trimmed(self, part: Words) -> Words:
        """`Suggested next slice` opens with `next`."""
        return part[1:] if len(part) > 2 and part[:1] in self._qualifiers else part

    def _settles(self, part: Words, enumerated: bool) -> bool:
        """`Deferred to May` is put off, but `2. Fix deferred loading` is a step."""
        if part in self._settled or self._without(part, self._qualifiers) in self._settled:
            return True
        starts = range(1 if enumerated else len(part))
        return any(part[at : at + n] in self._postponed for at in starts for n in range(1, 5))

    def _type_of(self, part: Words, aside: bool) -> tuple[str, bool] | None:
        """The type of one part of a heading, and whether the part does no more than name it."""
        type = self._names.get(part) or self._names.get(self._without(part, self._qualifiers))
        named = type is not None
        if not named and (keyword := self._keyword(part)):
            type, rest = keyword
            named = not self._without(rest, self._qualifiers)
        if type is None or (aside and (not named or type in (PROGRESS, HEADER))):
            return None
        if aside and type == NONE and part not in self._settled:  # `Step 3: Files` is still a step
            return None
        return type, named

    def _is_group(self, part: Words) -> bool:
        rest = self._without(part, self._groups)
        return rest != part and not self._without(rest, self._qualifiers)

    def _keyword(self, part: Words) -> tuple[str, Words] | None:
        """A keyword's type and the words around it. The best rank wins, then the longest."""
        found = [
            (_RANKS.get(type, 1), -size, start, type)
            for start, word in enumerate(part)
            if word in self._openers
            for size in range(1, min(_LONGEST_KEYWORD, len(part) - start) + 1)
            if (type := self._keywords.get(part[start : start + size]))
        ]
        found += [
            (_RANKS.get(type, 1), start - end - len(tail), start, type)
            for start, word in enumerate(part)
            for head, tail, type in self._gapped.get(word, ())
            if part[start : start + len(head)] == head
            for end in range(start + len(head), start + len(head) + _LONGEST_GAP + 1)
            if part[end : end + len(tail)] == tail
        ]
        if not found:
            return None
        _, minus_size, start, type = min(found)
        return type, part[:start] + part[start - minus_size :]

    @staticmethod
    def _without(part: Words, phrases: frozenset[Words]) -> Words:
        kept, at = [], 0
        while at < len(part):
            size = next((n for n in (5, 4, 3, 2, 1) if part[at : at + n] in phrases), 0)
            if not size:
                kept.append(part[at])
            at += size or 1
        return tuple(kept)


def _words(folded: str) -> Words:
    return _singular(_WORD.findall(folded))


def _singular(found: list[str]) -> Words:
    return tuple([w[:-1] if w[-1] == "s" and len(w) > 3 else w for w in found if not w.isdigit()])


@lru_cache(maxsize=1024)
def _unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", bare_label(plain(heading[:_MAX_HEADING])))


@lru_cache(maxsize=1024)  # for its type, its leanings and its role
def _parts(heading: str) -> list[tuple[Words, bool]]:
    """Each part, and whether it is an aside: after a colon, a dash or a bracket."""
    pieces = _SEPARATOR.split(_unnumbered(heading))
    parts: list[tuple[Words, bool]] = []
    aside = False
    for text, opener in zip(pieces[::2], [None, *pieces[1::2]], strict=True):
        aside = aside or bool(opener and parts)
        if part := _words(text):
            parts.append((part, aside))
    return parts
