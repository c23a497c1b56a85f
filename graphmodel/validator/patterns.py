"""Regular expressions: their named parts, whether RE2 takes one, and which groups a match sets.

`(?&name)` stands for an entry under `patterns`. RE2 refuses that spelling, so no regular expression
that compiles by itself changes its meaning. The IR holds only the expanded text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import re2

from graphmodel.diagnostics import suggest

MAX_LENGTH = 100_000  # of an expanded regular expression
MAX_DEPTH = 32

_UNSUPPORTED = (
    (r"\(\?<?[=!]", "RE2 has no look-around: match the context and pick a `group`, or use `when`"),
    (r"\\[1-9]|\\k<|\(\?P=", "RE2 has no back-references: capture both and compare them in `when`"),
)
# What holds no group and no part: quoted text, an escape, a class of characters, and flags.
_OPAQUE = r"\\Q.*?(?:\\E|\Z) | \\. | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\] | \(\?[a-zA-Z-]*\)"
_TOKEN = re.compile(
    _OPAQUE
    + r"""
      | (?P<capture>\((?:\?P?<|(?!\?))) | (?P<open>\() | (?P<bar>\|)
      | (?P<close>\)(?P<optional>(?:\(\?[a-zA-Z-]*\)|\\Q\\E|[+]|\{[0-9,]+\})*(?:[?*]|\{0))?)""",
    re.VERBOSE | re.DOTALL,
)
_PIECE = re.compile(rf"{_OPAQUE} | \(\?&\w*\) | .", re.VERBOSE | re.DOTALL)
_SPECIAL = re.compile(r"[\\.^$|?*+()\[\]{}]")


class RegexError(Exception):
    def __init__(self, message: str, hint: str) -> None:
        self.message, self.hint = message, hint


@dataclass
class _Group:
    certain: set[int]  # the groups in here that are set whenever this one is
    own: int | None = None
    alternates: bool = False


def groups_of(regex: str) -> dict[str, bool]:
    """Each group, by number and by name, and whether a match can leave it unset."""
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(regex, options)
    except re2.error as cause:
        reason = cause.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        hints = (hint for shape, hint in _UNSUPPORTED if re.search(shape, reason))
        hint = next(hints, "patterns use RE2 syntax; escape a literal symbol with `\\`")
        raise RegexError(f"the regular expression does not compile: {reason}", hint) from None
    if re.search(r"(?<!\\)(\\\\)*\\C", regex):
        raise RegexError("`\\C` can match half a character", "use `.`")
    certain = _certain_groups(regex) | {0}
    numbers = {str(number): number for number in range(compiled.groups + 1)}
    return {name: n not in certain for name, n in (numbers | dict(compiled.groupindex)).items()}


def _certain_groups(regex: str) -> set[int]:
    stack, count = [_Group(set())], 0
    for token in _TOKEN.finditer(regex):
        if token["capture"]:
            count += 1
            stack.append(_Group(set(), count))
        elif token["open"]:
            stack.append(_Group(set()))
        elif token["bar"]:
            stack[-1].alternates = True
        elif token["close"]:
            group = stack.pop()
            if not token["optional"] or token["optional"] == "+?":
                stack[-1].certain |= set() if group.alternates else group.certain
                stack[-1].certain |= {group.own} if group.own else set()
    return set() if stack[0].alternates else stack[0].certain


class PartError(RegexError):
    """A fault in a part itself. It is reported where the part stands, not where it is used."""

    def __init__(self, part: str, cause: RegexError) -> None:
        super().__init__(cause.message, cause.hint)
        self.part = part


class Parts:
    """Each part is a regular expression, or a list of words of which any one matches."""

    def __init__(self, written: Mapping[str, str | Sequence[str]]) -> None:
        self._written = written
        self._expanded: dict[str, str | PartError] = {}

    def expand(self, regex: str, inside: tuple[str, ...] = ()) -> str:
        """A part acts as one unit, and gets a group around it only where it needs one."""
        tokens = _PIECE.findall(regex)
        pieces, length = [], 0
        for before, token, after in zip(["|", *tokens], tokens, [*tokens[1:], "|"], strict=False):
            if token.startswith("(?&"):
                token = self.part(token[3:-1], inside)
                if _needs_group(token, before, after):
                    token = f"(?:{token})"
                if (length := length + len(token)) > MAX_LENGTH:
                    message = f"the parts expand to more than {MAX_LENGTH:,} characters"
                    raise RegexError(message, "use fewer or shorter parts")
            pieces.append(token)
        return "".join(pieces)

    def part(self, name: str, inside: tuple[str, ...] = ()) -> str:
        if name not in self._written:
            hint = f"{suggest(name, self._written)} A new part goes under `patterns:`"
            raise RegexError(f"there is no pattern `{name}`", hint)
        if name in inside:
            circle = " -> ".join((*inside[inside.index(name) :], name))
            raise RegexError(f"a pattern uses itself: {circle}", "repeat it with `*` or `+`")
        if len(inside) > MAX_DEPTH:
            raise RegexError(f"patterns nest deeper than {MAX_DEPTH}", "join some of them")
        if name not in self._expanded:
            try:
                self._expanded[name] = self._checked(name, inside)
            except PartError as cause:
                self._expanded[name] = cause
            except RegexError as cause:
                self._expanded[name] = PartError(name, cause)
        if isinstance(expanded := self._expanded[name], PartError):
            raise expanded
        return expanded

    def _checked(self, name: str, inside: tuple[str, ...]) -> str:
        written = self._written[name]
        if not isinstance(written, str):
            return "|".join(_SPECIAL.sub(r"\\\g<0>", word) for word in written)
        regex = self.expand(written.removesuffix("\n"), (*inside, name))  # left by a YAML block
        groups_of(regex)
        return regex


def _needs_group(part: str, before: str, after: str) -> bool:
    if after in ("?", "*", "+", "{"):
        return True
    is_whole_alternative = before == "|" and after in ("|", ")")
    depth = 0
    for token in _PIECE.findall(part):
        depth += (token == "(") - (token == ")")
        sets_flags = token.startswith("(?")
        if depth == 0 and (sets_flags or (token == "|" and not is_whole_alternative)):
            return True
    return False
