"""Finding and masking credentials: by their shape, and wherever a value that was found recurs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from hashlib import sha256
from typing import Any

from graphmodel.text.shapes import PASSWORD, RANDOM, Shaped, labelled, shaped

MASK = "[masked]"
SECRETS = "secrets"  # the key of a handoff's digests, in its bookkeeping
UNGUESSABLE = 16  # characters; the digest of a shorter value would let it be guessed

Span = tuple[int, int]

_NONE: frozenset[str] = frozenset()
_PIECE = (
    rb"(?:[A-Z]?[a-z]+|[A-Z]+)[0-9]{0,5}(?:[a-z]{1,4}|(?:[A-Z][a-z]{2,}){1,6})?|[0-9]{1,8}[a-z]?"
)
_NAME = re.compile(rb"(?:%s)(?:[-_./:]{1,2}(?:%s))+[.:]?" % (_PIECE, _PIECE))
_CODE = re.compile(rb'", "|\[$')  # the next pair of some JSON, or a look-up
_FILE = re.compile(rb"\.[a-z]{2,4}\.?$")
# Before `key`, these say that it opens something. Most other keys only name something.
_OPENS = re.compile(
    rb"(?:(?i:api|secret|access|private|signing|encryption|licen[cs]e|master|admin|auth|app)[ _-]?"
    rb"|(?<!CACHE)(?<!STORAGE)(?<!PARTITION)(?<!SORT)(?<=[A-Z])_|--)$"
)
# `shaped` takes the `_PASS` of `DB_PASSWORD` for the label, and then finds no value.
_PASSWORD_IN_A_NAME = re.compile(rb"[_-](?i:pass(?:word|wd|phrase|wort))")
_COOKIE = re.compile(rb"([\w.%-]{1,100})=[\"']?([^\s;,\"'`<>${(\[][^\s;,\"'`<>)]{7,})")
_COOKIE_ATTRIBUTES = (b"path", b"domain", b"expires")
_COOKIE_VALUE = rb"[\w%+/=|:-]{16,}(?:\.[\w%+/=|:-]+)*"
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
# A value recurs whole between quotes, brackets or spaces, or a word of it in a URL or a name.
_PARTS = tuple(
    map(
        re.compile,
        (
            rb"[^\s\"'`,;&()<>\[\]*=|\x80-\xff]{7,}[^\s\"'`,;&()<>\[\]*=|\x80-\xff.:]",
            rb"[A-Za-z0-9][\w-]{6,}[A-Za-z0-9]",
            rb"[A-Za-z0-9]{16,}",
        ),
    )
)
_UNLIKE_A_WORD = re.compile(rb"[0-9][^0-9]?[A-Za-z]|[A-Za-z][^0-9]?[0-9]|(?:[a-z]{1,2}[A-Z]+){4}")
_LONGEST = 400  # bytes of a value that is looked for again, or judged as a name


def mask(text: str, known: Set[str] = _NONE) -> str:
    """`known` has the digests of values that were found elsewhere."""
    data = text.encode(errors="replace")
    return _replaced(text, data, _spans(data, known))


def mask_known(text: str, known: Set[str]) -> str:
    """For a text that was masked on its own before."""
    data = text.encode(errors="replace") if known else b""
    return _replaced(text, data, _recurring(data, known))


def mask_keeping_lines(text: str) -> str:
    """As `mask`, but a key of several lines leaves as many, so that line numbers hold."""
    data = text.encode(errors="replace")
    return _replaced(text, data, _spans(data, _NONE), keep_lines=True)


def mask_for_ids(text: str) -> str:
    """As 0.1.0 masked, for the ids of AI requests. The result is never shown."""
    data = text.encode(errors="replace")
    return _replaced(text, data, (found[:2] for found in shaped(data)))


def digests_in(text: str, shortest: int = 0) -> set[str]:
    """Of the credentials in `text`, by which `mask` knows them without their label."""
    data = text.encode(errors="replace")
    return _digests(data, _found(data), shortest)


def lines_with_credentials(text: str) -> list[int]:
    data, line, done, lines = text.encode(), 1, 0, []
    for start, _ in _merged(_spans(data, _NONE)):
        line, done = line + data.count(b"\n", done, start), start
        lines.append(line)
    return list(dict.fromkeys(lines))


def _spans(data: bytes, known: Set[str]) -> list[Span]:
    found = _found(data)
    return [*found, *_recurring(data, _digests(data, found) | known if found else known)]


def _found(data: bytes) -> list[Span]:
    spans = [it[:2] for it in shaped(data) if not _is_a_name(it, data)]
    labels = _PASSWORD_IN_A_NAME.finditer(data)
    spans += filter(None, (labelled("password", data, label.end()) for label in labels))
    return [*(it for it in spans if not _CODE.search(data, *it)), *_cookies(data)]


def _is_a_name(found: Shaped, data: bytes) -> bool:
    """Words and small numbers, joined: a file after any label but a password's, or a plain key."""
    value = data[found.start : found.end]
    if not found.label or re.search(PASSWORD, found.label) or len(value) > _LONGEST:
        return False
    if RANDOM.search(value) or not _NAME.fullmatch(value):
        return False
    before = data[max(0, found.label_start - 20) : found.label_start]
    return bool(_FILE.search(value)) or (found.label == "key" and not _OPENS.search(before))


def _cookies(data: bytes) -> Iterator[Span]:
    for match in _cookie_pattern().finditer(data):
        start, end = match.span(match.lastindex)
        if match.lastindex == 1:  # a header or an option, with any number of them
            for pair in _COOKIE.finditer(data, start, end):
                is_secret = len(pair[2]) >= UNGUESSABLE or _UNLIKE_A_WORD.search(pair[2])
                if is_secret and pair[1].lower() not in _COOKIE_ATTRIBUTES:
                    yield pair.span(2)
        # Outside a header, `session=` with a UUID is mostly the session of an agent.
        elif RANDOM.search(value := data[start:end]) and not _UUID.match(value):
            yield start, end


@cache
def _cookie_pattern() -> Any:
    import re2

    pairs = rb"[\w.%-]+=[^\s;`]*(?:; ?[\w.%-]+(?:=[^;\n`]*)?)*"
    link = rb"[\"'`*\]]{0,3}(?:[ \t]*[:=]| is| was)?[ \t\"'`*]{1,6}"
    return re2.compile(
        rb"(?:(?i:cookies?)(?:%s|[:=])| -b [\"']?)(%s)" % (link, pairs)
        + rb"|(?i:(?:session(?:id)?|sessid|\bsid)=[\"']?|cookie(?:%s|=))(%s)"
        % (link, _COOKIE_VALUE)
    )


def _digests(data: bytes, found: Iterable[Span], shortest: int = 0) -> set[str]:
    values = (data[start:end] for start, end in found if end - start <= _LONGEST)
    return {
        _digest(part[0]) for value in values for part in _parts(value) if len(part[0]) >= shortest
    }


def _recurring(data: bytes, known: Set[str]) -> list[Span]:
    return [part.span() for part in _parts(data) if _digest(part[0]) in known] if known else []


def _parts(data: bytes) -> Iterator[re.Match[bytes]]:
    """Not plain words: that `postgres` is someone's password must not hide the word."""
    for chunk in _PARTS[0].finditer(data):
        if _UNLIKE_A_WORD.search(chunk[0]):
            yield chunk
            for pattern in _PARTS[1:]:
                inner = pattern.finditer(data, *chunk.span())
                yield from (part for part in inner if _UNLIKE_A_WORD.search(part[0]))


def _digest(value: bytes) -> str:
    return sha256(value).hexdigest()[:16]


def _replaced(text: str, data: bytes, spans: Iterable[Span], keep_lines: bool = False) -> str:
    parts, done = [], 0
    for start, end in _merged(spans):
        parts += [data[done:start], MASK.encode()]
        if keep_lines:
            parts.append(b"\n" * data.count(b"\n", start, end))
        done = end
    return b"".join([*parts, data[done:]]).decode() if parts else text


def _merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
