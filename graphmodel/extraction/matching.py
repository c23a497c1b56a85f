"""Regular expressions on RE2, over UTF-8 bytes: on `str`, the binding mostly converts offsets."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import re2

_GROUP_NAME = re.compile(r"\(\?P?<\w+>")
_GROUP_OR_BACKSLASH = re.compile(r"\\([0-9\\])")
_INSISTS_ON_AN_END = re.compile(r"\\[Az]|\(\?[a-zA-Z]*-")
# RE2 takes what it needs, up to this. With its own 8 MB, a pattern with several Unicode classes
# has no room for an automaton, and silently runs five times as slowly.
_MAX_BYTES = 64 * 2**20


def compile_regex(regex: str, *, groups: bool = True) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MAX_BYTES
    options.never_capture = not groups
    return re2.compile(regex.encode(), options)


def group_text(match: Any, group: int | str) -> str | None:
    found = match[group if isinstance(group, int) else group.encode()]
    return None if found is None else str(found, "utf-8", "replace")


def all_matches(regex: str) -> Callable[[str], list[str]]:
    """For each match in a text: the first group that took part, or else all of it, unless empty."""
    find = compile_regex(regex).finditer

    def extract(text: str) -> list[str]:
        found = (next(filter(None, match.groups()), match[0]) for match in find(text.encode()))
        return [str(each, "utf-8", "replace") for each in found if each]

    return extract


def replacer(regex: str, *, groups: bool) -> Callable[[str, str], str]:
    """Replaces every match in a text. With `groups`, `\\1` in the new text is the first group."""
    find = compile_regex(regex).finditer

    def expand(new: str, match: Any) -> str:
        return _GROUP_OR_BACKSLASH.sub(
            lambda m: group_text(match, int(m[1])) or "" if m[1].isdecimal() else m[1], new
        )

    def replace(text: str, new: str) -> str:
        data, done = text.encode(), 0
        parts: list[bytes] = []
        for match in find(data):
            start, end = match.span()
            # An empty match is also found inside a character, and again where a match ended.
            inside = start < len(data) and data[start] & 0xC0 == 0x80
            if not (inside or (parts and end == done)):
                parts += data[done:start], (expand(new, match) if groups else new).encode()
                done = end
        return (b"".join(parts) + data[done:]).decode()

    return replace


class Matcher:
    """Finds matches without their groups, which RE2 does several times as fast."""

    def __init__(self, regex: str) -> None:
        self._regex = regex

    # Each is compiled at its first use, as the sync of one file needs few.
    @cached_property
    def _full(self) -> Any:
        return compile_regex(self._regex)

    @cached_property
    def _plain(self) -> Any:
        return compile_regex(self._unnamed(), groups=False)

    @cached_property
    def _joined(self) -> Any:
        if _INSISTS_ON_AN_END.search(self._regex):
            return None
        return compile_regex(f"(?m){self._unnamed()}", groups=False)

    def _unnamed(self) -> str:
        unnamed, names = _GROUP_NAME.subn("(", self._regex)
        is_literal = names and names != len(self._full.groupindex)  # one of them is no group
        return self._regex if is_literal else unnamed

    def may_match_any(self, texts: list[str]) -> bool:
        """What matches in a text matches, in multi-line mode, in the texts joined by newlines."""
        return not self._joined or bool(self._joined.search("\n".join(texts).encode()))

    def spans(self, data: bytes, limit: int) -> list[tuple[int, int]]:
        """The first `limit` matches that are not empty."""
        found = []
        for match in self._plain.finditer(data):
            start, end = span = match.span()
            if start < end:
                found.append(span)
                if len(found) == limit:
                    break
        return found

    def with_groups(self, data: bytes, start: int) -> Any:
        return self._full.match(data, start)

    def start_of(self, match: Any, group: int | str) -> int:
        number = group if isinstance(group, int) else self._full.groupindex[group.encode()]
        return int(match.start(number))
