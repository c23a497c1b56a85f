"""Named parts of regular expressions: `(?&name)` stands for an entry under `patterns`.

RE2 refuses that spelling, so no regular expression that compiles by itself changes its meaning.
The IR holds only the expanded text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from graphmodel.diagnostics import suggest
from graphmodel.validator.patterns import RegexError, groups_of

MAX_LENGTH = 100_000  # of an expanded regular expression
MAX_DEPTH = 32

_TOKEN = re.compile(
    r"""\\Q.*?(?:\\E|\Z) | \\. | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]
      | \(\?&\w*\) | \(\?[a-zA-Z-]*\) | .""",
    re.VERBOSE | re.DOTALL,
)
_SPECIAL = re.compile(r"[\\.^$|?*+()\[\]{}]")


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
        tokens = _TOKEN.findall(regex)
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
    for token in _TOKEN.findall(part):
        depth += (token == "(") - (token == ")")
        sets_flags = token.startswith("(?")
        if depth == 0 and (sets_flags or (token == "|" and not is_whole_alternative)):
            return True
    return False
