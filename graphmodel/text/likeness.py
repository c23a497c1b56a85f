"""Whether two wordings say the same.

There is one measure, `share`: how many of a text's words another has. `likeness` asks it of two
texts that may be one statement, and `Said` of a text that others may have made needless. Both hide
a wording, so a difference that could change the meaning keeps the two apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Generic, NamedTuple, TypeVar

from graphmodel.files import bundled
from graphmodel.text.patterns import regex
from graphmodel.text.stems import stem
from graphmodel.text.words import any_of, fold, may_be_unspaced, paired, word_list

T = TypeVar("T")

# The shares that mean something.
CHANCE = 0.4  # any two texts on one project may have so much in common
RELATED = 0.5  # it speaks of the same thing
SAME = 0.6  # it says the same, perhaps in other words
QUOTED = 0.7  # of an error message, which returns with other details
REPEATED = 0.85  # it says hardly more

FEWEST_SHARED = 3  # words; fewer are chance
FEWEST_TO_REWORD = 5  # with fewer in common, one changed word is another statement
MOST_EXCHANGED = 3  # a copy with so few words exchanged speaks of another case

# These keep the time linear. A wording meets the last BUCKET others under each of PROBES words,
# and a word of more than COMMON texts is no sign that one of them is repeated.
PROBES, BUCKET, COMMON = 8, 12, 100

# A word keeps its sign, and a flag its dashes.
_WORD = regex(r"(?:(?<![\w-])--?)?\w+(?:[./']\w+)*[+#]*|[<>!=]=|[<>≤≥≠]|~~|[✅✓✔❌✗✘🚫]")
_SPECIFIC = regex(r"[\d./_+#<>=≤≥≠]")
_OPTION = regex(r"-|[b-z]$")  # `--force`, "plan B"
_NAMES = r"`[^`]+`|(?<=[\w,] )[A-Z]\w+"

_FILLER, _PIVOTS = word_list("filler"), word_list("pivots")
_PLACES = rf"(?i)\b({'|'.join(sorted(word_list('before_a_place')))}) (?:the |an? )?(\w+)"
_NEGATIONS = frozenset(map(stem, word_list("negations")))
_NEGATING_START = regex(any_of("negating_starts"))
_RETRACTIONS = frozenset(map(stem, word_list("retractions")))
_OPPOSITES = [
    [frozenset(map(stem, side.split())) for side in pair] for pair in bundled.words()["opposites"]
]


class Wording(NamedTuple):
    sequence: tuple[str, ...]
    words: frozenset[str]
    text: str


def wording_of(text: str) -> Wording:
    chunks = paired(fold(text)).split()
    sequence = tuple(chain.from_iterable(map(_words_in, chunks))) or (text,)
    return Wording(sequence, frozenset(sequence), text)


@lru_cache(maxsize=2**14)
def words_of(text: str) -> frozenset[str]:
    return wording_of(text).words


@lru_cache(maxsize=2**16)
def _words_in(chunk: str) -> tuple[str, ...]:
    return tuple(intern(stem(word)) for word in _WORD.findall(chunk) if word not in _FILLER)


def share(
    words: frozenset[str], others: frozenset[str], weight: Callable[[frozenset[str]], float] = len
) -> float:
    """How much of `words` is among `others`, from 0 to 1."""
    return weight(words & others) / weight(words) if words else 0


def likeness(a: Wording, b: Wording, strict: bool) -> float:
    """The share of all their words that both have, or 0 if they are not one statement.

    When `strict`, one may only add words to the other.
    """
    shared = a.words & b.words
    overlap = share(a.words | b.words, shared)
    if overlap < SAME or _opposed(a, b) or are_two_cases(a, b):
        return 0
    if strict or len(shared) < FEWEST_TO_REWORD:
        shorter, longer = sorted((a.sequence, b.sequence), key=len)
        rest = iter(longer)
        return overlap if all(word in rest for word in shorter) else 0
    return overlap


def are_two_cases(a: Wording, b: Wording) -> bool:
    """Whether each names what the other does not: staging and production, Linux and Windows."""
    only_a, only_b = _only_in(a, b), _only_in(b, a)
    if not (only_a and only_b):
        return False
    if _are_exchanged(only_a, only_b):
        return True
    if _has(_SPECIFIC.search, only_a) and _has(_SPECIFIC.search, only_b):
        return True
    return bool(only_a & _particulars(a.text) and only_b & _particulars(b.text))


def _are_exchanged(a: frozenset[str], b: frozenset[str]) -> bool:
    """Whether these are the words of one sentence, copied for another case."""
    return all(0 < len(only) <= MOST_EXCHANGED for only in (a - b, b - a))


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
    if only_a.isdisjoint(_RETRACTIONS) != only_b.isdisjoint(_RETRACTIONS):
        return True
    if _has(_OPTION.match, only_a | only_b):
        return True
    for text, ours, theirs in ((a.text, only_a, only_b), (b.text, only_b, only_a)):
        if any(ours & one and theirs & other for one, other in _OPPOSITES):
            return True
        if not theirs.isdisjoint(_negated(text, ours)):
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


def _negated(text: str, stems: frozenset[str]) -> Iterator[str]:
    """Each of these with a prefix. That can change a stem: "safe" is `safe`, "unsafe" `unsaf`."""
    for word in _WORD.findall(fold(text)):
        if not stems.isdisjoint(_words_in(word)):
            for prefix in word_list("negating_prefixes"):
                yield from _words_in(prefix + word)


@lru_cache(maxsize=2**12)
def _parts(text: str) -> frozenset[tuple[str, str]]:
    """Each pivot or negation, with the word that it governs."""
    parts, pivot = set(), None
    for word in _WORD.findall(fold(text)):
        stems = _words_in(word)
        if word in _PIVOTS or any(map(_is_negation, stems)):
            pivot = word if word in _PIVOTS else "not"
        elif pivot and stems:
            parts.add((pivot, stems[0]))
            pivot = None
    return frozenset(parts)


def is_negative(words: frozenset[str]) -> bool:
    return _has(_is_negation, words)


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or bool(_NEGATING_START.match(word))


class Said:
    """Texts, numbered from 0, among which to find those that say what another does."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._words: list[frozenset[str]] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        for word in words_of(text):
            self._holders[word].append(len(self._words))
        self._words.append(words_of(text))

    def shares(self, text: str) -> dict[int, float]:
        """The `share` of `text` in each that has more of it than a word or two."""
        words = words_of(text)
        telling = frozenset(it for it in words if len(self._holders.get(it, ())) <= COMMON)
        met = Counter(chain.from_iterable(self._holders.get(it, ()) for it in telling))
        return {
            at: share(telling, self._words[at])
            for at, count in met.items()
            if count >= FEWEST_SHARED or words == self._words[at]
        }

    def share_of(self, text: str, loosely: bool = False) -> float:
        """The greatest. The negation of `text`, or a copy for another case, counts `loosely`."""
        words, shares = words_of(text), self.shares(text)
        alike = (at for at in shares if loosely or not _differ(words, self._words[at]))
        return max((shares[at] for at in alike), default=0)

    def has(self, text: str) -> bool:
        """Whether one says the same, perhaps in other words, and not its opposite."""
        alike = (self._words[at] for at, shared in self.shares(text).items() if shared >= SAME)
        return any(is_negative(words) == is_negative(words_of(text)) for words in alike)


def _differ(a: frozenset[str], b: frozenset[str]) -> bool:
    return is_negative(a) != is_negative(b) or _are_exchanged(a, b)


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
