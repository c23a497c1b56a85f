"""Values shaped like credentials. Real handoffs hold API keys; shape is all that we can judge."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

MASK = "[masked]"

_TOKENS = (
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{12,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|shpat|sbp|dop_v1|lin_api)_[A-Za-z0-9_]{20,}",
    r"(?:glpat|xox[abeprs]|xapp|xai|pypi|pplx|tvly)-[A-Za-z0-9_-]{18,}",
    r"A[KS]IA[A-Z0-9]{16}",
    r"AIza[A-Za-z0-9_-]{30,}",
    r"SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",
)
# One group each, around the secret itself. The last is a guess, which `_is_secret` checks.
_SHAPES = (
    rf"\b({'|'.join(_TOKENS)})",
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s]*(?:-----END [A-Z ]*PRIVATE KEY-----)?)",
    r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
    r"://[^\s/:@]*:([^\s/@$<{*][^\s/@]{2,})@",
    r"(?:(?i:(?:key|secret|token|password|passwd|passphrase|pwd|credentials?)[\"'`*]*[ \t]*[:=]"
    r"[ \t*]*[\"'`]?)|\b(?:Bearer|Basic)[ \t]+)([^\s\"'`,;&)<>]{8,})",
)
_NOT_A_SECRET = re.compile(
    rb"[$~/.{\[(%]|\w+://|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\W*$|.*(\.\.\.|\(|\*\*\*)"
)


def mask(text: str) -> str:
    data, parts, done = text.encode(errors="replace"), [], 0
    for start, end in _spans(data):
        parts += [data[done:start], MASK.encode()]
        done = end
    return b"".join([*parts, data[done:]]).decode() if parts else text


def lines_with_credentials(text: str) -> list[int]:
    data, line, done, lines = text.encode(), 1, 0, []
    for start, _ in _spans(data):
        line, done = line + data.count(b"\n", done, start), start
        lines.append(line)
    return list(dict.fromkeys(lines))


def _spans(data: bytes) -> Iterator[tuple[int, int]]:
    for match in _pattern().finditer(data):
        group = match.lastindex
        if group < len(_SHAPES) or _is_secret(match[group], match[0]):
            yield match.span(group)


def _is_secret(value: bytes, assignment: bytes) -> bool:
    """Prose follows these words too, as do variable names, paths and placeholders."""
    if _NOT_A_SECRET.match(value):
        return False
    mixed = re.search(rb"[0-9]", value) and re.search(rb"[A-Za-z]", value)
    assigned = assignment[: -len(value)].rstrip(b"\"'").endswith(b"=")
    if assignment[:1] in b"pP":
        return bool(mixed or assigned)
    return bool(mixed and len(value) >= 12) or (assigned and len(value) >= 20)


@cache
def _pattern() -> Any:
    import re2

    return re2.compile("|".join(_SHAPES).encode())
