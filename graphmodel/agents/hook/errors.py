"""The note that has seen an error.

A note quotes part of a message, and the message returns with other paths and numbers. So the two
are aligned word by word, and the words that any error has count for little. What they share must
be most of the quotation or most of the message.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice, pairwise
from typing import NamedTuple

from graphmodel.agents.hook.quotes import Quotation
from graphmodel.answers.repeats import lessons
from graphmodel.searching.matches import IndexedPlace, SearchIndex
from graphmodel.searching.question import SearchTerm
from graphmodel.searching.tables import State
from graphmodel.searching.terms import terms_of
from graphmodel.text.likeness import QUOTED, share
from graphmodel.text.sentences import sentences
from graphmodel.text.words import any_of, word_list

LINES = 8  # of one output, from its two ends
CANDIDATES = 25  # texts for each line
USUAL_WEIGHT = 0.25
LEAST_WEIGHT = 1.5  # of the shared words
WEIGHT_WITHOUT_CUE = 3  # where nothing says that something went wrong

_EDGE = 20_000  # characters that are read at each end of an output
_LONGEST_LINE = 400
_CUE = f"(?i){any_of('error_cues')}"
# Where the exit code is unknown, only such a line says that the command failed.
_VERDICT = (
    r"(?i)(?:error|exception)[:\[]|(?<!\b0 )\b(?:error|fatal|failed|fail|panicked)\b|ERR!|^[✖✗]"
    r"|^\S+: .*(?:no |not |cannot|unexpected|denied|refused)"
)
_INTRODUCED = r"(?i)(?:(?:fail|die|crash|refus)\w* with|error:|报错?)[\s*:：]*$"
_TALLY = r"\d+ (?:passed|failed)[;,] \d+ "  # every run of the tests ends so
_ONLY_READS = rf"\s*(?:{any_of('reading_commands')}\b|$)"
_USUAL = word_list("usual_in_errors") | {it.lower() for it in dir(builtins) if it.endswith("Error")}


class _Alignment(NamedTuple):
    weight: float
    focus: int


def seems_failed(command: str, output: str) -> bool:
    """For a command whose exit code is unknown. Reading a file that holds an error is no error."""
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", command[:_EDGE])
    if all(re.match(_ONLY_READS, part) for part in re.split(r"&&|[|;\n]", unquoted)):
        return False
    return any(re.search(_VERDICT, line) for line in _lines(output))


def notes_that_saw(index: SearchIndex, state: State, output: str) -> list[Quotation]:
    """The best for each of the output's errors, best first."""
    best: dict[int, tuple[_Alignment, IndexedPlace]] = {}
    for line in _error_lines(output):
        message = _words(line)
        if _weight(message) < LEAST_WEIGHT:
            continue
        pairs = {SearchTerm(f"{a} {b}") for a, b in pairwise(terms_of(line).split())}
        ids = [id for id, _ in islice(index.with_any(index.frequencies(pairs)), CANDIDATES)]
        places = {place.of.id: place for place in reversed(index.places(ids))}  # each the newest
        matches = [(m, it) for it in places.values() if (m := _match(message, it.text))]
        if matches:
            match, place = max(matches, key=lambda it: _merit(it[0], it[1], state))
            best.setdefault(place.passage or place.of.id, (match, place))
    ranked = sorted(best.values(), key=lambda it: -it[0].weight)
    return [quote for match, place in ranked for quote in _quotes(index, match, place)]


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _EDGE:
        output = f"{output[:_EDGE]}\n{output[-_EDGE:]}"
    lines = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output).splitlines()
    lines = [line.strip()[:_LONGEST_LINE] for line in dict.fromkeys(lines)]
    return [line for line in lines if line and not re.search(_TALLY, line)]


def _error_lines(output: str) -> list[str]:
    """Those that sound like one, and the line after a verdict, which may be its message."""
    lines = _lines(output)
    verdicts = [bool(re.search(_VERDICT, line)) for line in lines]
    first = [line for line, is_verdict in zip(lines, verdicts, strict=True) if is_verdict]
    others = [
        line
        for at, line in enumerate(lines)
        if not verdicts[at] and (re.search(_CUE, line) or (at and verdicts[at - 1]))
    ]
    return list(dict.fromkeys([*_ends(first, LINES), *_ends(others or lines, LINES // 2)]))


def _ends(lines: list[str], count: int) -> list[str]:
    return lines if len(lines) <= count else [*lines[: count // 2], *lines[-count // 2 :]]


def _words(text: str) -> list[str]:
    """Without paths, placeholders and small numbers, which change from run to run."""
    text = re.sub(
        r"(?<![^\s'\"`(])[^\s'\"`(/\\]*[/\\][^\s'\"`]*[/\\.][^\s'\"`]*", " ", text.lower()
    )
    found = re.findall(r"\w+", re.sub(r"<[a-z ]+>", " ", text), re.ASCII)
    return [it for it in found if len(it) > 2 or not it.isdigit()]


def _weight(words: Iterable[str]) -> float:
    return sum(USUAL_WEIGHT if it in _USUAL else 1 for it in set(words))


def _match(message: list[str], text: str) -> _Alignment | None:
    best, known = None, frozenset(message)
    if not re.search(_CUE, text):
        return None
    for start, piece, is_quotation in _pieces(text):
        theirs = _words(piece)
        if _weight(known.intersection(theirs)) < LEAST_WEIGHT:
            continue
        runs = SequenceMatcher(None, message, theirs, False).get_matching_blocks()
        if max(run.size for run in runs) < 2:
            continue
        least = 1 if is_quotation else 2  # in a sentence, a single word may be shared by chance
        shared = [w for at, _, n in runs if n >= least for w in message[at : at + n]]
        wholes = (known, frozenset(theirs)) if is_quotation else (known,)
        if all(share(whole, frozenset(shared), _weight) < QUOTED for whole in wholes):
            continue
        is_introduced = is_quotation and re.search(_INTRODUCED, text[:start][-30:])
        has_cue = is_introduced or re.search(_CUE, " ".join(shared).replace("n t ", "n't "))
        if (weight := _weight(shared)) >= (LEAST_WEIGHT if has_cue else WEIGHT_WITHOUT_CUE):
            best = max(best or _Alignment(0, 0), _Alignment(weight, start))
    return best


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    """Where each starts, and whether it is a quotation. The others are sentences."""
    unfenced = re.sub("```", "   ", text)
    for pattern in (r"`[^`]{8,400}`|`[^`]*`", r"[\"“][^\"“”]{8,400}[\"”]"):
        yield from ((it.start(), it[0], True) for it in re.finditer(pattern, unfenced))
    for fence in re.finditer(r"(?s)```.*?(?:```|$)", text):
        yield from ((fence.start() + it.start(), it[0], True) for it in re.finditer(".+", fence[0]))
    start = 0
    for block in re.split(r"\n(?=\s*[-*|\n])", text):
        for sentence in sentences(block):
            start = text.index(sentence, start)
            yield start, sentence, False


def _merit(match: _Alignment, place: IndexedPlace, state: State) -> tuple[object, ...]:
    """Of like matches, a lesson beats a passage that only mentions the error; then the newest."""
    is_lesson = place.role in state["cautions"]
    return int(match.weight), is_lesson, bool(place.type), not place.is_replaced, place.rank


def _quotes(index: SearchIndex, match: _Alignment, place: IndexedPlace) -> Iterator[Quotation]:
    if not place.type:
        remarks = _day(place), "since deleted" if place.is_replaced else None
        yield Quotation(place.text, "passage", place.source, remarks, match.focus)
        return
    found = lessons(index, index.places([place.of.id]))[0]
    record, (status, closed, by, _, outdated) = found.newest, found.standing
    why = "since deleted" if record.dropped_in else "perhaps done" if outdated else None
    remarks = _day(record), status if closed and status else why
    yield Quotation(record.text, index.types[record.type].noun, record.source, remarks, match.focus)
    if by:
        yield Quotation(by.text, f"what {status} it", by.source)


def _day(place: IndexedPlace) -> str | None:
    return place.date and place.date[:10]
