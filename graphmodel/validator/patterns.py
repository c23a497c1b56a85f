"""Regular expressions: whether RE2 takes one, and which of its groups every match sets."""

from __future__ import annotations

import re
from dataclasses import dataclass

import re2

_UNSUPPORTED = (
    (r"\(\?<?[=!]", "RE2 has no look-around: match the context and pick a `group`, or use `when`"),
    (r"\\[1-9]|\\k<|\(\?P=", "RE2 has no back-references: capture both and compare them in `when`"),
)
_TOKEN = re.compile(
    r"""\\Q.*?(?:\\E|\Z) | \\. | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\] | \(\?[a-zA-Z-]*\)
      | (?P<capture>\((?:\?P?<|(?!\?))) | (?P<open>\() | (?P<bar>\|)
      | (?P<close>\)(?P<optional>(?:\(\?[a-zA-Z-]*\)|\\Q\\E|[+]|\{[0-9,]+\})*(?:[?*]|\{0))?)""",
    re.VERBOSE | re.DOTALL,
)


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
