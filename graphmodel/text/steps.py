"""Whether a later statement, a commit's subject or a note's addendum, settles a step."""

import re
from functools import cache, lru_cache

from graphmodel.text.likeness import (
    FEWEST_SHARED,
    RELATED,
    SAME,
    is_negative,
    share,
    wording_of,
    words_of,
)
from graphmodel.text.patterns import regex
from graphmodel.text.sentences import sentences
from graphmodel.text.words import any_of, word_list

_TITLE_END = regex(r"[:：(（]| [—–-] ")
_ISSUE = regex(r"(?:#|\bPR )(\d+)\b")
_KIND_OF_COMMIT = regex(r"^(?:feat|fix|chore|refactor|perf|style|build|ci)\b")
_VERSION = regex(r"\d+(?:\.\d+)+(?:-[a-z]+\.?\d*)?")
_NUMBERED = regex(r"(?i)\b(?:steps?|items?|points?) #?(\d+(?:(?:, ?| and | & )#?\d+)*)")


def is_done_by(step: str, subject: str, *, in_its_file: bool = False) -> bool:
    """`in_its_file` says that the commit changed a file that the step names."""
    if re.search(f"(?i){any_of('unfinished')}", subject):
        return False
    said = _telling(_KIND_OF_COMMIT.sub("", subject))
    opening = _openings(step)[0]
    verb = verb_of(step)
    if verb in _stems("not_by_building") and verb not in said:
        return False
    if not {*_ISSUE.findall(opening)}.isdisjoint(_ISSUE.findall(subject)):
        return True
    for words in map(_telling, _openings(step)):
        shared = words & said
        if is_negative(words) != is_negative(said) or _are_two_cases(words - said, said - words):
            continue
        if (
            (share(words, said) >= SAME and (len(shared) > 1 or words == said))
            or (share(said, words) >= RELATED and len(shared) >= FEWEST_SHARED)
            or (in_its_file and (len(shared) > 1 or share(said, words) >= RELATED))
        ):
            return True
    # A step that is explained at length may name its remedy only further down.
    whole = _telling(step) if "\n" in step else frozenset()
    return share(said, whole) >= RELATED and len(said & whole) > FEWEST_SHARED


def is_withdrawn_by(step: str, number: int | None, sentence: str) -> bool:
    """`sentence` is of an addendum, and `number` is the step's in its list."""
    rest, cues = re.subn(f"(?i){any_of('withdrawing')}", " ", sentence)
    if not cues or re.search(f"(?i){any_of('still_open')}", rest):
        return False
    if numbered := _NUMBERED.findall(rest):
        return str(number) in re.findall(r"\d+", " ".join(numbered))
    if re.search(f"(?i){any_of('all_steps')}", rest):
        return True
    aims = (_telling(it) - _stems("not_by_building") for it in _openings(step))
    return any(share(words, words_of(rest)) >= SAME for words in aims)


def is_by_hand(step: str) -> bool:
    return re.match(rf"(?i)\W*{any_of('by_hand')}", _openings(step)[0]) is not None


def is_released_by(step: str, tag: str) -> bool:
    """Whether it is to release that version or, if it names none, to tag or release at all."""
    opening = _openings(step)[0]
    if versions := _VERSION.findall(opening):
        return not {*versions}.isdisjoint(_VERSION.findall(tag))
    return bool(_VERSION.search(tag) and re.search(r"(?i)\b(?:tag|release)\b", opening))


def verb_of(step: str) -> str:
    """The stem of its first word."""
    return wording_of(_openings(step)[0]).sequence[0]


@lru_cache(maxsize=2**12)
def _openings(step: str) -> tuple[str, ...]:
    """Its first sentence, and the title that may open that."""
    first = next(iter(sentences(step.partition("\n")[0][:400].replace("*", ""))), "")
    title = _TITLE_END.split(first, maxsplit=1)[0]
    return (first, title) if len(_telling(title)) > 1 else (first,)


@lru_cache(maxsize=2**12)
def _telling(text: str) -> frozenset[str]:
    return words_of(text) - _stems("building")


def _are_two_cases(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """`the orders page` and `the users page`, or `phase 2` and `phase 3`."""
    has_numbers = all(any(map(str.isdigit, words)) for words in (ours, theirs))
    return has_numbers or len(ours) == len(theirs) == 1


@cache
def _stems(name: str) -> frozenset[str]:
    return words_of(" ".join(word_list(name)))
