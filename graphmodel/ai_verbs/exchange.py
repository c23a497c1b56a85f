"""`ai-requests` and `ai-apply`: requests out and answers in, as files."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphmodel.ai.answers import read_answers
from graphmodel.ai.prompts import prompt_of
from graphmodel.ai_verbs.pending import PendingRequests
from graphmodel.diagnostics import Code, Diagnostic, Span, error
from graphmodel.engines.target import Target
from graphmodel.files import atomic, text
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, StrPath
from graphmodel.modelling.reader import AI_CACHE, MAX_CACHE_BYTES
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.places import FACTS_SUFFIX, META_SUFFIX, SIDECAR_SUFFIX, is_markdown

_REQUESTS = re.compile(rb'\s*\Z|\{[^\n]*"instruction"')


@dataclass(frozen=True)
class AiRequestsResult(JsonResult):
    requests: int  # unanswered ones
    bytes: int
    by_rule: Mapping[str, int]
    cached: int  # requests that the caches answer
    out: str | None
    jsonl: str  # the requests; not part of `to_json`
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "jsonl"}


@dataclass(frozen=True)
class AiApplyResult(JsonResult):
    added: int
    replaced: int
    unchanged: int
    unanswered: int  # requests that are still open
    edges: int  # edges that the caches now give
    caches: tuple[str, ...]  # the files that were written
    warnings: tuple[Diagnostic, ...] = ()


def ai_requests(
    roots: Paths,
    *,
    out: StrPath | None = None,
    model: ModelLike = "default",
    git_history: bool | None = None,
    mask: bool = True,
    target: Target | None = None,
) -> AiRequestsResult:
    """Return the requests that the AI caches under `roots` do not answer, as JSON Lines.

    They are also written to `out`, if given, which may replace only earlier requests.
    `git_history` defaults to what a cache has used.
    """
    if out is not None:
        _check_destination(os.fspath(out))
    pending = PendingRequests(roots, model, git_history, target=target)
    waiting = pending.unanswered()
    jsonl = "".join(prompt_of(request, pending.secrets if mask else None) for request in waiting)
    data = jsonl.encode()
    if out is not None:
        atomic.write(Path(out), data)
    counts = Counter(request.rule.id for request in waiting)
    return AiRequestsResult(
        requests=len(waiting),
        bytes=len(data),
        by_rule={rule.id: counts[rule.id] for rule in pending.model.ai_rules},
        cached=len(pending.requests()) - len(waiting),
        out=None if out is None else os.fspath(out),
        jsonl=jsonl,
        warnings=tuple(pending.warnings),
    )


def ai_apply(
    roots: Paths,
    *,
    responses: StrPath | bytes,
    model: ModelLike = "default",
    git_history: bool | None = None,
    target: Target | None = None,
) -> AiApplyResult:
    """Store the answers in `responses`, a JSON Lines file or its bytes: all of them, or none.

    By default they may answer requests that were written with or without git history.
    """
    warnings: list[Diagnostic] = []
    if isinstance(responses, bytes):
        file, data = "<responses>", responses
    else:
        file, data = os.fspath(responses), text.read_bytes(responses, MAX_CACHE_BYTES)
    content = text.decode(data, file, warnings)
    pending = PendingRequests(roots, model, git_history, either_way=True, target=target)
    answers = read_answers(content, file, pending.requests())
    pending.keep_matching_readings({answer.request_id for answer in answers})
    outcomes = Counter(pending.store(answers).values())
    return AiApplyResult(
        added=outcomes["added"],
        replaced=outcomes["replaced"],
        unchanged=len(answers) - outcomes.total(),
        unanswered=len(pending.unanswered()),
        edges=pending.count_edges(),
        caches=tuple(pending.written),
        warnings=(*warnings, *pending.warnings),
    )


def _check_destination(out: str) -> None:
    """Refuse a mistyped `--out` that would overwrite an identity, a model or paid answers."""
    hint = "name it `requests.jsonl`"
    for name in map(os.path.basename, (out, os.path.realpath(out))):
        beside = name.endswith((META_SUFFIX, SIDECAR_SUFFIX, FACTS_SUFFIX))
        if beside or is_markdown(name) or name in (AI_CACHE, IDENTITY_FILE):
            message = "the requests would be taken for a handoff or one of its files"
            raise error(Code.BAD_USAGE, message, Span(out), hint)
    if os.path.isfile(out):
        with atomic.writing(Path(out)), open(out, "rb") as file:
            opening = file.read(4096)
        if not _REQUESTS.match(opening):
            message = "the requests would overwrite a file that holds something else"
            raise error(Code.BAD_USAGE, message, Span(out), "name another file, or remove this one")
