"""`graph-ai-cache.json`: ids, model names and confidences, and no record text.

Each answer is one line that ends in a comma, so any union of two caches' lines is a cache.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from graphmodel.ai.schemas import misfit
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import jsontext, text

VERSION = 1

_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7})", re.MULTILINE)
_RESTORE = "it was left as it is: restore it from git, or move it away to ask every request again"


class CachedAnswer(NamedTuple):
    request_id: str
    rule: str
    model: str
    targets: tuple[tuple[str, float], ...]  # candidate id and confidence, by id
    git_history: bool = False  # the request came from a rolling file's revisions


def load(data: bytes | None, file: str) -> dict[str, CachedAnswer]:
    """By request id. Where a merge left two answers to one request, the greater one holds."""
    if data is None:
        return {}
    document = _document(data, file)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        message = f"this AI cache has format {version}; this release reads format {VERSION}"
        raise error(Code.NEWER_FORMAT, message, Span(file), "upgrade graphmodel")
    if problem := misfit("ai-cache", document):
        raise error(Code.BAD_CACHE, f"the AI cache is damaged: {problem}", Span(file), _RESTORE)
    answers = (
        CachedAnswer(
            entry["request_id"],
            entry["rule"],
            entry["model"],
            tuple(sorted((id, float(value)) for id, value in entry["targets"].items())),
            entry.get("git_history", False),
        )
        for entry in document["answers"]
        if entry
    )
    return {answer.request_id: answer for answer in sorted(answers)}


def dump(answers: Iterable[CachedAnswer]) -> bytes:
    lines = [f'{{"version":{VERSION},"answers":[']
    for id, rule, model, targets, git_history in sorted(answers):
        rest = {"model": model, "rule": rule, "targets": dict(targets)}
        entry = jsontext.compact(rest | {"git_history": True} if git_history else rest)
        lines.append(f'{{"request_id":"{id}",{entry[1:]},')
    return "\n".join([*lines, "null]}\n"]).encode()


def _document(data: bytes, file: str) -> Any:
    ignored: list[Diagnostic] = []  # only a model's name can be outside ASCII
    try:
        content = text.decode(data, file, ignored)
        if not (conflict := _CONFLICT.search(content)):
            return jsontext.parse(content, Code.BAD_CACHE, file, _RESTORE)
    except GraphModelError as cause:
        fault = cause.diagnostics[0]
        message = f"the AI cache is damaged: {fault.message}"
        raise error(Code.BAD_CACHE, message, fault.span, _RESTORE) from None
    raise error(
        Code.BAD_CACHE,
        "the AI cache holds a merge conflict",
        Span(file, content.count("\n", 0, conflict.start()) + 1),
        "delete the marker lines and keep both sides; "
        "`graph-ai-cache.json merge=union` in .gitattributes does that for you",
    )
