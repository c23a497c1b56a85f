"""The credentials that an id leaves out. What is shown or sent has the masker in `text`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

_TOKENS = (
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{12,}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|shpat|sbp|dop_v1|lin_api)\\?_[A-Za-z0-9_]{20,}",
    r"(?:glpat|xox[abeprs]|xapp|xai|pypi|pplx|tvly|GOCSPX)-[A-Za-z0-9_-]{18,}",
    r"A[KS]IA[A-Z0-9]{16}",
    r"(?:AIza|ya29\.)[A-Za-z0-9_-]{30,}",
    r"SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"(?:bot)?[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",
)
_PASSWORD = r"password|passwd|passphrase|pwd|[_-]pass|senha|contraseña|passwort|密码|비밀번호"
_SECRET = r"key|secret|token|credentials?|[?&]sig(?:nature)?|密钥|令牌"
# One group each, around the secret itself. The last is a label, and `_labelled` judges what
# follows it. That is no part of the match, so a value that it passes over is still searched.
_SHAPES = (
    rf"(?:\b|_)({'|'.join(_TOKENS)})",
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z ]*-----|"
    r"(?:(?:Proc-Type|DEK-Info): \S+|[A-Za-z0-9+/=\s\\])*))",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
    # A password may hold `@`, and also `/` unless it starts as a port does.
    r"://[^\s/:@]*:([^\s/@$<{*][^\s/`]{2,}|[A-Za-z][A-Za-z0-9+/=]{7,})@",
    r"://([A-Za-z0-9]{24,})@",
    r" (?:-u|--user)[ =][\"']?[A-Za-z][\w.@-]*:([^\s\"'`$<{*/][^\s\"'`]{7,})",
    r" -u ?\w+ -p[\"']?([^\s\"'`$<{*][^\s\"'`]{3,})",
    rf"((?i:(?:--[a-z-]*)?(?:{_PASSWORD}|{_SECRET})|\b(?:bearer|basic)\b))",
)
_AFTER_LABEL = re.compile(
    rb"(?i:_(?:base|value|hex|prod|live|test|dev|\d+))?(?P<quoted>\\?[\"'])?[`*]{0,3}"
    rb"(?: \([^()\n]{1,40}\)\**)?"
    rb"(?:[ \t]{0,40}(?:(?P<equals>:=|=>?)|(?P<colon>:|\xef\xbc\x9a)|\|)| (?:is|was)(?= )|(?= ))"
    rb"[ \t*]{0,40}"
    rb"(?:(?P<quote>[\"'`])(?P<whole>[!-~][ -~]{3,200}?)(?P=quote)(?!\w)|\\?[\"'`]?)"
)
_VALUE = re.compile(rb"[^\s\"'`,;&)<>]{6,}")
_JUDGED = 400  # bytes of a value; a bound, since every label in a long word starts another
_NOT_A_SECRET = re.compile(
    rb"[$~.{\[(%<]|/(?![A-Za-z0-9+/]{39}$)|\w+://|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\W*$|[\w.:!-]+\("
    rb"|.*(\.\.\.|\*\*\*)"
)
_RANDOM = re.compile(rb"[0-9][A-Za-z]+[0-9]+[A-Za-z]+[0-9]")


def mask_for_ids(text: str) -> str:
    """The result is never shown."""
    data, done = text.encode(errors="replace"), 0
    parts: list[bytes] = []
    for start, end in sorted(_shaped(data)):
        if not parts or start > done:
            parts += [data[done:start], b"[masked]"]
        done = max(done, end)
    return b"".join([*parts, data[done:]]).decode() if parts else text


def _shaped(data: bytes) -> Iterator[tuple[int, int]]:
    done = 0
    for match in _pattern().finditer(data):
        group = match.lastindex
        if group < len(_SHAPES):
            yield match.span(group)
        elif match.end() >= done and (span := _labelled(match[0].decode(), data, match.end())):
            done = span[1]
            yield span


def _labelled(label: str, data: bytes, start: int) -> tuple[int, int] | None:
    """Prose follows these words too, as do variable names, paths and placeholders."""
    if not (link := _AFTER_LABEL.match(data, start)):
        return None
    label = label.lower()
    password = bool(re.search(_PASSWORD, label))
    assigned = bool(link["equals"] or (password and link["quoted"] and link["whole"]))
    at = link.start("whole") if link["whole"] else link.end()
    # Only a password may hold spaces.
    if link["whole"] and (b" " not in link["whole"] or (password and assigned)):
        value, span = link["whole"], link.span("whole")
    elif bare := _VALUE.match(data, at, at + _JUDGED):
        value, span = bare[0], bare.span()
    else:
        return None
    if _NOT_A_SECRET.match(value):
        return None
    mixed = bool(re.search(rb"[0-9]", value) and re.search(rb"[A-Za-z]", value))
    if not (assigned or link["colon"] or label.startswith("--") or label in ("bearer", "basic")):
        # In a sentence or a table: "the token is …", "| password | … |"
        plain = re.search(rb"ed\W*$|[a-z]\.[a-z]|/|[\x80-\xff]", value)
        secret = len(value) >= 16 and _RANDOM.search(value) and b"." not in value.rstrip(b".")
        secret = secret or (password and mixed and len(value) >= 8 and not plain)
    elif password:
        secret = mixed or (assigned and len(value) >= 8)
    else:
        secret = (mixed and len(value) >= 12) or (assigned and len(value) >= 20)
    if secret and len(value) == _JUDGED and (bare := _VALUE.match(data, at)):
        return bare.span()
    return span if secret else None


@cache
def _pattern() -> Any:
    import re2

    return re2.compile("|".join(_SHAPES).encode())
