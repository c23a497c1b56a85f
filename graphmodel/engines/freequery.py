"""The limits on Cypher that a user types. Read-only mode stops writes; this stops file and URL
access, which both engines allow in that mode.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from graphmodel.compiler.translation.tokens import refused
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.files.text import is_storable
from graphmodel.text.patterns import regex

ANSWER_MEGABYTES = 64  # masking and printing an answer take up to 12 times its size
_BYTES_PER_CELL = 100  # beside its text

_SAFE_PROCEDURES = regex(r"db\.(labels|relationshipTypes|propertyKeys|schema\.\w+)")
_NOT_CODE = regex(
    r"""'(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | //[^\n\r]* | /\*.*?\*/ | `(?P<name>[^`]*)`""",
    re.VERBOSE | re.DOTALL,
)
_LOAD_CSV = regex(r"\bLOAD\s+CSV\b", re.IGNORECASE)
_PROCEDURE = regex(r"(?<![.:$])\bCALL\s+(?!AS\b)(\w[\w.]*)", re.IGNORECASE)
_PLUGIN_FUNCTION = regex(r"\b(?:apoc|gds|genai|ai|n10s)\.[\w.]+(?=\s*\()", re.IGNORECASE)
_RETURN, _UNION, _LIMIT = (
    regex(rf"(?<![.:$])\b(?:{words})\b", re.IGNORECASE)
    for words in ("RETURN", "UNION|INTERSECT|EXCEPT", "LIMIT|FORMAT")
)


def timed_out(seconds: float) -> GraphModelError:
    hint = "narrow the query, or raise `--timeout`"
    return error(Code.QUERY_TIMEOUT, f"the query ran for more than {seconds:g} s", None, hint)


def invalid(reason: str) -> GraphModelError:
    hint = "correct the Cypher; parameters go in `--param KEY=VALUE`"
    return error(Code.BAD_QUERY, reason.strip(), None, hint)


def gathered(rows: Iterable[list[Any]]) -> list[list[Any]]:
    kept, size = [], 0
    for row in rows:
        kept.append(row)
        size += len(str(row)) + _BYTES_PER_CELL * len(row)
        if size > ANSWER_MEGABYTES * 2**20:
            raise too_large(f"the answer takes more than {ANSWER_MEGABYTES} MB")
    return kept


def too_large(message: str) -> GraphModelError:
    hint = "check that its patterns are joined, give `--limit`, or return fewer properties"
    return error(Code.TOO_LARGE, message, None, hint)


def check(cypher: str, parameters: Mapping[str, Any]) -> None:
    if not is_storable(cypher) or not _is_sendable(parameters):
        raise invalid("the query or a parameter holds invalid text or an integer past 64 bits")
    # Neo4j decodes \\uXXXX before it parses and kglite does not, so both readings are checked.
    decoded = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), cypher)
    for text in {cypher, decoded}:
        code = re.sub(r"\s*\.\s*", ".", _NOT_CODE.sub(_outline, text))
        if _LOAD_CSV.search(code):
            raise refused("read a file or a URL")
        for name in (*_PROCEDURE.findall(code), *_PLUGIN_FUNCTION.findall(code)):
            check_procedure(name)


def parameters_of(cypher: str) -> list[str]:
    """The plainly named parameters that the query uses, outside its strings and comments."""
    return list(dict.fromkeys(re.findall(r"(?<!\w)\$(\w+)", _NOT_CODE.sub(" ", cypher))))


def with_limit(cypher: str, most: int | None) -> str:
    """The query with a last LIMIT, if it ends in a RETURN that has none and is no union."""
    code = _NOT_CODE.sub(lambda part: " " * len(part[0]), cypher)
    returns = [*_RETURN.finditer(code)]
    if most is None or not returns or _UNION.search(code):
        return cypher
    last = code[returns[-1].end() :]
    if _LIMIT.search(last) or last.count("}") != last.count("{"):
        return cypher
    end = len(code.rstrip()) - 1 if code.rstrip().endswith(";") else len(cypher)
    return f"{cypher[:end]}\nLIMIT {most}"


def check_procedure(name: str) -> None:
    if not _SAFE_PROCEDURES.fullmatch(name):
        raise refused(f"call `{name}`, which may reach outside the graph")


def as_json(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Convert a value that is not a node, relationship or path. `convert` handles its items."""
    match value:
        case dict():
            return {key: convert(item) for key, item in sorted(value.items())}
        case list():
            return [convert(item) for item in value]
        case float():
            return value if math.isfinite(value) else None
        case None | str() | int():
            return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _outline(part: re.Match[str]) -> str:
    name = part["name"]
    return " " if name is None else " " + re.sub(r"[^\w.]", "_", name) + " "


def _is_sendable(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_sendable, (*value, *value.values())))
    if isinstance(value, list | tuple):
        return all(map(_is_sendable, value))
    if isinstance(value, int):
        return -(2**63) <= value < 2**63
    return not isinstance(value, str) or is_storable(value)
