"""Masking credentials: those that a text gives away itself, and those that its note did.

A record has lost the heading, the column or the line above that made its value a credential. So
what a whole note shows is kept as *marks*, which `mask` takes. There are three forms:

    DIGEST          of a value that nobody could guess, masked wherever it recurs
    ~DIGEST         the same of a weaker value
    =DIGEST:PLACES  of one whole text, with the places to mask in it

Only the first may be kept where the text itself is not: the others would confirm a guess.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from hashlib import sha256
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from graphmodel.text.recogniser import Credential, Grade, find, grade, merged

MASK = "[masked]"
SECRETS = "secrets"  # the key of a handoff's marks, in its bookkeeping

# A value recurs whole between quotes, brackets or spaces, or a word of it in a URL or a name.
_CHUNK = re.compile(r"[!#-%+\-./0-:?-Z\\^_a-{}~]{7,}[!#-%+\-/0-9?-Z\\^_a-{}~]")
_INNER = re.compile(r"[A-Za-z0-9][\w-]{6,}[A-Za-z0-9]"), re.compile(r"[A-Za-z0-9]{16,}")
# A digit near a letter, or four humps. It opens with one class, which `re` finds fastest.
_UNLIKE_A_WORD = re.compile(
    r"[0-9A-Z](?:(?<=[0-9])[^0-9]?[A-Za-z]|(?<=[A-Za-z][0-9])|(?<=[A-Za-z][^0-9][0-9])"
    r"|(?<=[a-z][A-Z])[A-Z]*(?:[a-z]{1,2}[A-Z]+){3})"
)
_LONGEST = 400  # characters of a value that is looked for again
_MOST = 200  # values that are looked for in one text
_SHORTEST_PIECE = 7  # as a commit is cut
_UNGUESSABLE = 16  # characters; a person may choose a longer password that looks random
_UNGUESSABLE_PASSWORD = 24


class Quote(NamedTuple):
    """A text that was made from a note, and the first and last of its lines if they are known."""

    text: str
    lines: Sequence[int] = ()


def mask(text: str, marks: Set[str] = frozenset()) -> str:
    return _replaced(text, _credentials(text, marks))


def mask_known(text: str, known: Set[str]) -> str:
    """For a text that was masked on its own before."""
    return _replaced(text, _marked(text, known))


def mask_keeping_lines(text: str) -> str:
    """As `mask`, but a key of several lines leaves as many, so that line numbers hold."""
    return _replaced(text, _in_note(text), keep_lines=True)


def lines_with_credentials(note: str) -> list[int]:
    return list(dict.fromkeys(line for line, _ in _with_lines(note)))


def marks_of(note: str, quotes: Iterable[Quote] = (), public: str = "") -> set[str]:
    """What `mask` needs to hide the credentials of `note` in `quotes`, and wherever they recur.

    A password that is also in `public`, such as the project's name, stays where it has no label.
    """
    by_line: dict[int, list[str]] = {}
    for line, found in _with_lines(note):
        if (value := note[found.start : found.end]) not in public:
            by_line.setdefault(line, []).extend(value.split())
    if not by_line:
        return set()
    found_here = (it for it in _in_note(note) if note[it.start : it.end] not in public)
    marks = frozenset(_value_marks(note, found_here))
    values = {value for values in by_line.values() for value in values}
    starts = {value[:_SHORTEST_PIECE].lower() for value in values if grade(value) >= Grade.HASH}
    exact = set()
    for text, lines in quotes:
        numbers = range(lines[0], lines[1] + 1) if lines else ()
        own = list(islice((value for n in numbers for value in by_line.get(n, ())), _MOST))
        # A pattern can take the start of a key for a commit, or its end for a file.
        is_piece = text.lower() in starts or any(
            text in value and len(text) >= _SHORTEST_PIECE for value in own
        )
        if (text in values or is_piece) and (own or _UNLIKE_A_WORD.search(text)):
            exact.add(_text_mark(text, [Credential(0, len(text))]))
        elif own and (places := _unnoticed(text, own, marks)):
            exact.add(_text_mark(text, places))
    return exact | marks


def shareable(marks: Iterable[str]) -> list[str]:
    """Those that confirm no guess."""
    return sorted(mark for mark in marks if mark[0] not in "~=")


def _credentials(text: str, marks: Set[str]) -> list[Credential]:
    found = find(text)
    own = _marked(text, frozenset(_value_marks(text, found))) if found else ()
    return merged([*found, *own, *_marked(text, marks)])


@lru_cache(maxsize=32)
def _in_note(note: str) -> list[Credential]:
    """The reader asks of each note several times."""
    return _credentials(note, frozenset())


def _with_lines(note: str) -> Iterator[tuple[int, Credential]]:
    line, done = 1, 0
    for found in _in_note(note):
        line, done = line + note.count("\n", done, found.start), found.start
        yield line, found


def _unnoticed(text: str, values: Iterable[str], marks: Set[str]) -> list[Credential]:
    """The places of those `values` that `mask` would leave in `text`."""
    noticed = "\n".join(text[start:end] for start, end, _ in _credentials(text, marks))
    patterns = (
        rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
        for value in dict.fromkeys(values)
        if value not in noticed
    )
    return merged(
        Credential(*it.span()) for pattern in patterns for it in re.finditer(pattern, text)
    )


def _value_marks(text: str, found: Iterable[Credential]) -> Iterator[str]:
    for start, end, is_password in found:
        least = _UNGUESSABLE_PASSWORD if is_password else _UNGUESSABLE
        for _, part, digest in _parts(text[start:end]) if end - start <= _LONGEST else ():
            yield digest if len(part) >= least and grade(part) >= Grade.HASH else f"~{digest}"


def _text_mark(text: str, places: Iterable[Credential]) -> str:
    return f"={_digest(text)}:{','.join(f'{start}-{end}' for start, end, _ in places)}"


def _marked(text: str, marks: Set[str]) -> list[Credential]:
    if not marks:
        return []
    values, texts = _parsed(marks if isinstance(marks, frozenset) else frozenset(marks))
    chunks = _CHUNK.findall(text) if _UNLIKE_A_WORD.search(text) else ()
    digests = map(itemgetter(2), chain.from_iterable(map(_parts_of_chunk, chunks)))
    parts = () if values.isdisjoint(digests) else _parts(text)  # places take longer to find
    found = [Credential(at, at + len(it)) for at, it, digest in parts if digest in values]
    return [*found, *texts.get(_digest(text), ())] if texts else found


@lru_cache(maxsize=4)
def _parsed(marks: frozenset[str]) -> tuple[set[str], dict[str, list[Credential]]]:
    """The digests of values, and the places in each whole text."""
    texts: dict[str, list[Credential]] = {}
    for digest, _, places in (mark[1:].partition(":") for mark in marks if mark[:1] == "="):
        spans = re.findall(r"([0-9]+)-([0-9]+)", places)
        texts.setdefault(digest, []).extend(
            Credential(int(start), int(end)) for start, end in spans
        )
    return {mark.removeprefix("~") for mark in marks}, texts


def _parts(text: str) -> Iterator[tuple[int, str, str]]:
    """The start, the text and the digest of each that may be a value."""
    for chunk in _CHUNK.finditer(text):
        for start, part, digest in _parts_of_chunk(chunk[0]):
            yield chunk.start() + start, part, digest


@lru_cache(maxsize=2**15)
def _parts_of_chunk(chunk: str) -> list[tuple[int, str, str]]:
    """Not plain words: that `postgres` is someone's password must not hide the word."""
    if not _UNLIKE_A_WORD.search(chunk):
        return []
    inner = ((it.start(), it[0]) for pattern in _INNER for it in pattern.finditer(chunk))
    return [(at, it, _digest(it)) for at, it in ((0, chunk), *inner) if _UNLIKE_A_WORD.search(it)]


def _digest(value: str) -> str:
    return sha256(value.encode(errors="replace")).hexdigest()[:16]


def _replaced(text: str, found: Iterable[Credential], keep_lines: bool = False) -> str:
    parts, done = [], 0
    for start, end, _ in merged(found):
        parts += [text[done:start], MASK, "\n" * text.count("\n", start, end) * keep_lines]
        done = end
    return "".join([*parts, text[done:]]) if parts else text
