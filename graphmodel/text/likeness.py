"""Whether two wordings say the same, and an index that finds the like of one in bounded time.

Grouping hides the older wording, so every doubt is settled for keeping two records apart.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Generic, NamedTuple, TypeVar

from graphmodel.text.words import FILLER, fold, may_be_unspaced, paired, singular

T = TypeVar("T")

OVERLAP = 0.6  # shared words over all words
SHARED = 5  # with fewer in common, one changed word is another statement
EXCHANGED = 3  # who copies a sentence and exchanges so few words speaks of another case
# A wording meets the last BUCKET others under each of PROBES words, which keeps grouping linear.
PROBES, BUCKET = 8, 12

# A word keeps its sign, and a flag its dashes.
_WORD = re.compile(r"(?:(?<![\w-])--?)?\w+(?:[./']\w+)*[+#]*|[<>!=]=|[<>≤≥≠]|~~|[✅✓✔❌✗✘🚫]")
_SPECIFIC = re.compile(r"[\d./_+#<>=≤≥≠]")
_OPTION = re.compile(r"-|[b-z]$")  # `--force`, "plan B"
_NEGATIONS = frozenset(
    """not no never without cannot avoid avoiding avoided stop stopped dont non mai senza nao nunca
    sin sem pas jamai san nicht nie ohne не нет без""".split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e)$")


def _stem(word: str) -> str:
    """One form for "run", "runs" and "running". It need not be a word."""
    if not (word.isascii() and word.isalpha()):
        return singular(word)
    stem = _ENDING.sub("", singular(word))
    stem = stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] != "s" else stem
    # "Note" is no "not", and "ohne" stays itself.
    return singular(word) if stem in _NEGATIONS or word in _NEGATIONS else stem


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


_NEGATION = re.compile(r"kein|\w+n't$|[不没沒無无未别勿않못없]|ない|せん|안$")
# Added to a statement, these take it back.
_REVERSALS = _stems(
    "remove delete drop revert undo reject abandon cancel deprecate obsolete replace instead "
    "rather skip disable off forbid forbidden ban except unless wrong false ~~ ❌ ✗ ✘ 🚫"
)
_OPPOSITES = tuple(
    (_stems(one), _stems(other))
    for one, other in (
        ("pass work succeed success fix green ok", "fail failure broken break broke crash red"),
        ("before earlier first", "after later last"),
        ("more higher above increase raise max maximum", "less fewer lower below decrease reduce"),
        ("max maximum most", "min minimum least"),
        ("fast faster quick quickly", "slow slower slowly"),
        ("large larger big bigger long longer high", "small smaller short shorter low"),
        ("good better best", "bad worse worst"),
        ("allow accept grant", "deny denied block refuse"),
        ("include", "exclude"),
        ("required mandatory", "optional"),
        ("public", "private"),
        ("open", "close"),
        ("present found", "missing absent"),
        ("always all", "sometimes rarely some none"),
        ("up upgrade", "down downgrade"),
        ("new newer", "old older"),
    )
)
_NEGATING_PREFIXES = ("un", "in", "im", "dis", "non", "de", "a")
# What follows one of these has a part to play: "tabs, not spaces", "from staging to production".
_PIVOTS = frozenset(("than", "over", "instead", "before", "after", "from", "to", "and", "or"))
# What says where something happened: `on the staging server`, a name, or code.
_PLACES = r"(?i)\b(on|in|at|for|under|against|auf|im|bei|en|sur|su|em) (?:the |an? )?(\w+)"
_NAMES = r"`[^`]+`|(?<=[\w,] )[A-Z]\w+"


class Wording(NamedTuple):
    sequence: tuple[str, ...]
    words: frozenset[str]
    text: str


def wording_of(text: str) -> Wording:
    chunks = paired(fold(text)).split()
    sequence = tuple(chain.from_iterable(map(_words_in, chunks))) or (text,)
    return Wording(sequence, frozenset(sequence), text)


@lru_cache(maxsize=2**16)
def _words_in(chunk: str) -> tuple[str, ...]:
    return tuple(intern(_stem(word)) for word in _WORD.findall(chunk) if word not in FILLER)


def likeness(a: Wording, b: Wording, strict: bool) -> float:
    """From OVERLAP to 1, or 0. When `strict`, one may only add words to the other."""
    shared = len(a.words & b.words)
    overlap = shared / (len(a.words) + len(b.words) - shared)
    if overlap < OVERLAP or _opposed(a, b) or are_two_cases(a, b):
        return 0
    if strict or shared < SHARED:
        shorter, longer = sorted((a.sequence, b.sequence), key=len)
        rest = iter(longer)
        return overlap if all(word in rest for word in shorter) else 0
    return overlap


def are_two_cases(a: Wording, b: Wording) -> bool:
    """Whether each names what the other does not: staging and production, Linux and Windows."""
    only_a, only_b = _only_in(a, b), _only_in(b, a)
    if not (only_a and only_b):
        return False
    if max(len(only_a), len(only_b)) <= EXCHANGED:
        return True
    if _has(_SPECIFIC.search, only_a) and _has(_SPECIFIC.search, only_b):
        return True
    return bool(only_a & _particulars(a.text) and only_b & _particulars(b.text))


def are_exchanged(a: frozenset[str], b: frozenset[str]) -> bool:
    """Whether these are the words of one sentence, copied for another case."""
    return all(0 < len(only) <= EXCHANGED for only in (a - b, b - a))


def _only_in(a: Wording, b: Wording) -> frozenset[str]:
    """In an unspaced script, an added word parts a pair of characters that both texts have."""
    return frozenset(
        word
        for word in a.words - b.words
        if not (may_be_unspaced(word) and all(character in b.text for character in word))
    )


@lru_cache(maxsize=2**12)
def _particulars(text: str) -> frozenset[str]:
    named = [*(word for _, word in _places(text)), *re.findall(_NAMES, text)]
    return wording_of(" ".join(named)).words


@lru_cache(maxsize=2**12)
def _places(text: str) -> list[tuple[str, str]]:
    return [(pivot.lower(), word.lower()) for pivot, word in re.findall(_PLACES, text)]


def _opposed(a: Wording, b: Wording) -> bool:
    """Whether what differs could turn the meaning round."""
    only_a, only_b = a.words - b.words, b.words - a.words
    if _has(_is_negation, only_a) != _has(_is_negation, only_b):
        return True
    if only_a.isdisjoint(_REVERSALS) != only_b.isdisjoint(_REVERSALS):
        return True
    if _has(_OPTION.match, only_a | only_b):
        return True
    for ours, theirs in ((only_a, only_b), (only_b, only_a)):
        if any(ours & one and theirs & other for one, other in _OPPOSITES):
            return True
        if any(prefix + word in theirs for word in ours for prefix in _NEGATING_PREFIXES):
            return True
    places_a, places_b = _places(a.text), _places(b.text)
    # "Fails on staging, passes on production", and the other way round.
    same_frame = [pivot for pivot, _ in places_a] == [pivot for pivot, _ in places_b]
    if same_frame and places_a != places_b and sorted(places_a) == sorted(places_b):
        return True
    parts_a, parts_b = _parts(a.text), _parts(b.text)
    moved_a = {(pivot, word) for pivot, word in parts_a - parts_b if word in b.words}
    moved_b = {(pivot, word) for pivot, word in parts_b - parts_a if word in a.words}
    both = {"and": "or", "or": "and"}
    swapped = {pivot for pivot, _ in moved_a} & {pivot for pivot, _ in moved_b}
    return bool(swapped - both.keys()) or any((both.get(p), w) in moved_b for p, w in moved_a)


@lru_cache(maxsize=2**12)
def _parts(text: str) -> frozenset[tuple[str, str]]:
    """Each pivot or negation, with the word that it governs."""
    parts, pivot = set(), None
    for word in _WORD.findall(fold(text)):
        if word in _PIVOTS or _is_negation(_stem(word)):
            pivot = word if word in _PIVOTS else "not"
        elif pivot and word not in FILLER:
            parts.add((pivot, _stem(word)))
            pivot = None
    return frozenset(parts)


def is_negative(words: frozenset[str]) -> bool:
    return _has(_is_negation, words)


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or bool(_NEGATION.match(word))


class SimilarityIndex(Generic[T]):
    """Things filed under their wording's rarest words, of which like wordings share two."""

    def __init__(self, wordings: Iterable[Wording], strict: bool) -> None:
        counts = Counter(chain.from_iterable(wording.words for wording in wordings))
        # A word of one wording alone can lead to no other.
        by_rarity = sorted((count, word) for word, count in counts.items() if count > 1)
        self._rarity = {word: rank for rank, (_, word) in enumerate(by_rarity, 1)}
        self._strict = strict
        self._same: dict[tuple[str, ...], tuple[Wording, T]] = {}
        self._filed: list[tuple[Wording, T]] = []
        self._buckets: list[list[int]] = [[] for _ in range(len(by_rarity) + 1)]

    def like(self, wording: Wording) -> Iterator[T]:
        """The likest first; among equals, the one that was filed first."""
        same = self._same.get(wording.sequence)
        if same and (same[0].text == wording.text or not _opposed(same[0], wording)):
            yield same[1]
        met: list[int] = []
        for probe in self._probes(wording):
            met += self._buckets[probe][-BUCKET:]
        if len(set(met)) == len(met):
            return
        near = (i for i, times in Counter(met).items() if times > 1)
        scores = [(likeness(wording, self._filed[i][0], self._strict), -i) for i in near]
        for _, i in sorted((score for score in scores if score[0]), reverse=True):
            yield self._filed[-i][1]

    def add(self, wording: Wording, thing: T) -> None:
        for probe in self._probes(wording):
            self._buckets[probe].append(len(self._filed))
        self._filed.append((wording, thing))

    def settle(self, wording: Wording, thing: T) -> None:
        """Later copies of this wording need no search."""
        self._same[wording.sequence] = wording, thing

    def _probes(self, wording: Wording) -> list[int]:
        return sorted(filter(None, map(self._rarity.get, wording.words)))[:PROBES]


def _has(test: Callable[[str], object], words: frozenset[str]) -> bool:
    return any(map(test, words))
