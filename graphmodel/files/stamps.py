"""Answers that are stored as text, and hold until something that they came from has changed."""

from __future__ import annotations

import json
import marshal
import os
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

from graphmodel.files import bundled, disk

T = TypeVar("T")

_DIGEST = 32  # characters
_known: ContextVar[dict[str, str] | None] = ContextVar("known", default=None)


def recorded(given: object, find: Callable[[], T]) -> tuple[T, str]:
    """What `find` gives, which JSON must hold, and a record of it with all that `find` looked at.

    Beyond that it must depend on `given` alone. The record is empty if it cannot be checked.
    """
    with disk.watching() as looks:
        value = find()
    if not looks.is_repeatable or _names_any(looks.answers.values(), looks.withheld):
        return value, ""
    asked = [(name, [*it], _digest_of([*it.values()])) for name, it in looks.answers.items()]
    text = json.dumps([asked, value])
    return value, _seal(given, text) + text


def recalled(given: object, record: str) -> list[Any]:
    """The record's value, alone in a list, if every look still gives the same."""
    if record[:_DIGEST] != _seal(given, text := record[_DIGEST:]):
        return []
    asked, value = json.loads(text)
    holds = (_digest_of([*map(disk.QUESTIONS[name], of)]) == digest for name, of, digest in asked)
    return [value] if all(holds) else []


@contextmanager
def learning(known: dict[str, str]) -> Iterator[None]:
    """In this block, `learned` takes its records from `known` and adds the new ones to it."""
    if known.get("package") != (package := _seal(None, "")):  # none of them would hold
        known.clear()
        known["package"] = package
    token = _known.set(known)
    try:
        yield
    finally:
        _known.reset(token)


def learned(subject: str, files: Iterable[str], given: object, find: Callable[[], T]) -> T:
    """What `find` gives, as JSON would hold it. It must depend on `files` and `given` alone."""
    if (known := _known.get()) is None:
        return find()
    if not disk.settled(stamps := {file: disk.stamp(file) for file in files}):
        return find()
    given = given, _digest_of([*stamps.values()])
    if not (found := recalled(given, known.get(subject, ""))):
        with disk.watching():
            value = find()
        known[subject] = recorded(given, lambda: value)[1]
        found = recalled(given, known[subject])
    answer: T = found[0]
    return answer


def unlearn(known: dict[str, str], paths: Set[str]) -> None:
    """Drop the subjects that end with ` in PATH`, since even a file's name may tell something."""
    for subject in [it for it in known if it.partition(" in ")[2] in paths]:
        del known[subject]


def _names_any(asked: Iterable[Iterable[str]], paths: Set[str]) -> bool:
    folders = tuple(f"{path}/" for path in paths)
    return bool(paths) and any(f"{path}/".startswith(folders) for of in asked for path in of)


def _seal(given: object, text: str) -> str:
    """Only this installation can make it, so no question in another's store is ever asked."""
    return sha256(f"{package_state()}{given!a}{text}".encode()).hexdigest()[:_DIGEST]


@cache
def package_state() -> str:
    """Differs once any code or bundled model does."""
    files: list[str] = []
    for top in bundled.PACKAGE, bundled.MODELS:
        for folder, folders, names in os.walk(top):
            folders[:] = set(folders) - {"__pycache__"}
            files += (f"{folder}/{name}" for name in names)
    return _digest_of(list(map(disk.stamp, sorted(files))))


def _digest_of(answers: list[Any]) -> str:
    return sha256(marshal.dumps(answers, 2)).hexdigest()[:_DIGEST]  # later forms show identity
