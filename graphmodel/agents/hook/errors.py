"""The note that has seen an error.

A note quotes part of a message, and the message returns with other paths and numbers. So the two
are aligned word by word, and the words that any error has count for little. What they share must
be most of the quotation or most of the message.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, pairwise
from typing import NamedTuple

from graphmodel.agents.hook.quotes import Quote
from graphmodel.answers.repeats import lessons
from graphmodel.searching.file import State
from graphmodel.searching.joining import with_a_like
from graphmodel.searching.matches import Index, Place
from graphmodel.searching.question import Term
from graphmodel.searching.terms import terms_of

LINES = 8  # of one output, from its two ends
CANDIDATES = 25  # texts for each line
USUAL_WEIGHT = 0.25
LEAST_WEIGHT = 1.5  # of the shared words
LEAST_SHARE = 0.7
WEIGHT_WITHOUT_CUE = 3  # where nothing says that something went wrong

_EDGE = 20_000  # characters that are read at each end of an output
_LONGEST_LINE = 400
_CUE = (
    r"(?i)error|exception|fail|fatal|panic|\berr\b|\bno\b|\bnot\b|n't\b|cannot|unable|denied"
    r"|refused|invalid|unexpected|unknown|unsupported|undefined|unresolved|missing|already|locked"
    r"|timed? ?out|too many|out of|expected|\bmust\b|错误|失败|无法"
)
# Where the exit code is unknown, only such a line says that the command failed.
_VERDICT = (
    r"(?i)(?:error|exception)[:\[]|(?<!\b0 )\b(?:error|fatal|failed|fail|panicked)\b|ERR!|^[✖✗]"
    r"|^\S+: .*(?:no |not |cannot|unexpected|denied|refused)"
)
_INTRODUCED = r"(?i)(?:(?:fail|die|crash|refus)\w* with|error:|报错?)[\s*:：]*$"
_TALLY = r"\d+ (?:passed|failed)[;,] \d+ "  # every run of the tests ends so
_ONLY_READS = (
    r"\s*(?:(?:cd|cat|sed|head|tail|nl|less|rg|grep|awk|jq|ls|find|echo|printf|wc|sort|graphmodel"
    r"|git (?:show|diff|log|grep|blame|status))\b|$)"
)
_USUAL = frozenset(
    """a an the is are was be been has have do does did to of in on at for from with by as or and
    it this that no not t s can cannot could couldn doesn unable error errors err exception fatal
    fail failed failure failures warning exit code status command file files directory such found
    find module named name line test tests passed expected unexpected invalid unknown missing
    undefined type value object attribute import run call last most recent traceback os errno
    assertion assert nonetype none null npm read write open result ran ignored skipped
    bash python python3 git cargo node build compile permission denied connection refused""".split()  # noqa: SIM905
) | {name.lower() for name in (*dir(builtins), "ReferenceError") if name.endswith("Error")}


class _Words(NamedTuple):
    words: list[str]
    weight: float


class _Match(NamedTuple):
    weight: float
    focus: int


def seems_failed(command: str, output: str) -> bool:
    """For a command whose exit code is unknown. Reading a file that holds an error is no error."""
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", command[:_EDGE])
    if all(re.match(_ONLY_READS, part) for part in re.split(r"&&|[|;\n]", unquoted)):
        return False
    return any(re.search(_VERDICT, line) for line in _lines(output))


def notes_that_saw(index: Index, state: State, output: str) -> list[Quote]:
    """The best for each of the output's errors, best first."""
    best: dict[int, tuple[_Match, Place]] = {}
    for line in _error_lines(output):
        message = _words(line)
        if message.weight < LEAST_WEIGHT:
            continue
        pairs = {Term(f"{a} {b}") for a, b in pairwise(terms_of(line).split())}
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


def _words(text: str) -> _Words:
    """Without paths, placeholders and small numbers, which change from run to run."""
    text = re.sub(
        r"(?<![^\s'\"`(])[^\s'\"`(/\\]*[/\\][^\s'\"`]*[/\\.][^\s'\"`]*", " ", text.lower()
    )
    found = re.findall(r"\w+", re.sub(r"<[a-z ]+>", " ", text), re.ASCII)
    words = [it for it in found if len(it) > 2 or not it.isdigit()]
    return _Words(words, _weight(words))


def _weight(words: list[str]) -> float:
    return sum(USUAL_WEIGHT if it in _USUAL else 1 for it in set(words))


def _match(message: _Words, text: str) -> _Match | None:
    best, known = None, set(message.words)
    if not re.search(_CUE, text):
        return None
    for start, piece, is_quotation in _pieces(text):
        theirs = _words(piece)
        if _weight([*known.intersection(theirs.words)]) < LEAST_WEIGHT:
            continue
        runs = SequenceMatcher(None, message.words, theirs.words, False).get_matching_blocks()
        if max(run.size for run in runs) < 2:
            continue
        least = 1 if is_quotation else 2  # in a sentence, a single word may be shared by chance
        shared = [w for at, _, n in runs if n >= least for w in message.words[at : at + n]]
        weight = _weight(shared)
        whole = min(message.weight, theirs.weight) if is_quotation else message.weight
        has_cue = re.search(_CUE, " ".join(shared).replace("n t ", "n't "))
        has_cue = has_cue or re.search(_INTRODUCED, text[:start][-30:] * is_quotation)
        if weight >= max(LEAST_SHARE * whole, LEAST_WEIGHT if has_cue else WEIGHT_WITHOUT_CUE):
            best = max(best or _Match(0, 0), _Match(weight, start))
    return best


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    """Where each starts, and whether it is a quotation. The others are sentences."""
    unfenced = re.sub("```", "   ", text)
    for pattern in (r"`[^`]{8,400}`|`[^`]*`", r"[\"“][^\"“”]{8,400}[\"”]"):
        yield from ((it.start(), it[0], True) for it in re.finditer(pattern, unfenced))
    for fence in re.finditer(r"(?s)```.*?(?:```|$)", text):
        yield from ((fence.start() + it.start(), it[0], True) for it in re.finditer(".+", fence[0]))
    for sentence in re.finditer(r"(?s).{1,400}?(?:[.!?。](?=\s)|\n(?=\s*[-*|\n])|$)|.{400}", text):
        yield sentence.start(), sentence[0], False


def _merit(match: _Match, place: Place, state: State) -> tuple[object, ...]:
    """Of like matches, a lesson beats a passage that only mentions the error; then the newest."""
    is_lesson = place.role in state["cautions"]
    return int(match.weight), is_lesson, bool(place.type), not place.is_replaced, place.rank


def _quotes(index: Index, match: _Match, place: Place) -> Iterator[Quote]:
    if not place.type:
        remarks = _day(place), "since deleted" * place.is_replaced
        yield Quote(place.text, "passage", place.source, remarks, match.focus)
        return
    found = lessons(index, index.places([place.of.id]), with_a_like)[0]
    record, (status, closed, by, _, outdated) = found.newest, found.standing
    why = "since deleted" if record.dropped_in else "perhaps done" * outdated
    remarks = _day(record), status if closed and status else why
    yield Quote(record.text, index.types[record.type].noun, record.source, remarks, match.focus)
    if by:
        yield Quote(by.text, f"what {status} it", by.source)


def _day(place: Place) -> str | None:
    return place.date and place.date[:10]
