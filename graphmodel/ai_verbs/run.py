"""`ai-run`: the only verb that calls a model, and only through a program that the user names."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from graphmodel.ai.answers import find_answer
from graphmodel.ai.cache import CachedAnswer
from graphmodel.ai.prompts import prompt_of
from graphmodel.ai.request_ids.requests import AiRequest
from graphmodel.ai.schemas import misfit
from graphmodel.ai_verbs.pending import PendingRequests
from graphmodel.ai_verbs.programs import replies, split_command
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.engines.target import Target
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths
from graphmodel.files.text import is_storable
from graphmodel.syncing.results import Progress

MAX_JOBS = 64
MAX_FAILURES_IN_A_ROW = 10  # a spent quota or a missing login fails every request alike
SAVE_SECONDS = 2.0  # a save rewrites the cache, so one for each answer would be quadratic


@dataclass(frozen=True)
class AiRunResult(JsonResult):
    answered: int
    failed: int  # each has a warning; the command exits with 3 if there are any
    unanswered: int  # requests that are still open, the failed ones included
    edges: int  # edges that the caches now give
    caches: tuple[str, ...]  # the files that were written
    warnings: tuple[Diagnostic, ...] = ()


def ai_run(
    roots: Paths,
    *,
    command: str | Sequence[str],
    answered_by: str | None = None,
    jobs: int = 4,
    timeout: float = 120,
    limit: int | None = None,
    model: ModelLike = "default",
    git_history: bool | None = None,
    progress: Progress | None = None,
    target: Target | None = None,
) -> AiRunResult:
    """Run `command` once for each unanswered request, and store each valid answer.

    `answered_by` is the model's name in the cache; by default, the one in the answer or else the
    program's. Answers are kept whatever ends the run, so the next one resumes.
    """
    arguments = split_command(command)
    program = os.path.basename(arguments[0])
    _check_options(answered_by, jobs, timeout, limit)
    pending = PendingRequests(roots, model, git_history, target=target)
    requests = {request.id: request for request in pending.unanswered()[:limit]}
    pending.check_writable(requests)
    inputs = ((id, prompt_of(request, pending.secrets)) for id, request in requests.items())
    unsaved: list[CachedAnswer] = []
    failures: list[Diagnostic] = []
    answered = in_a_row = 0
    next_save = 0.0
    try:
        with closing(replies(arguments, inputs, jobs, timeout)) as polls:
            for finished in polls:
                for id, output, problem in finished:
                    in_a_row = in_a_row + 1 if problem else 0
                    if not problem:
                        try:
                            unsaved.append(find_answer(output, requests[id], answered_by, program))
                            answered += 1
                        except GraphModelError as cause:
                            problem = cause.diagnostics[0].message
                    if problem:
                        failures.append(_failure(program, requests[id], problem))
                if unsaved and time.monotonic() >= next_save:
                    pending.store(unsaved)
                    unsaved = []
                    next_save = time.monotonic() + SAVE_SECONDS
                if progress:
                    progress("answering", answered + len(failures), len(requests))
                if in_a_row >= MAX_FAILURES_IN_A_ROW:
                    break
    finally:
        pending.store(unsaved)
    edges = pending.count_edges()
    if answered + len(failures) < len(requests):
        message = f"stopped, because `{program}` failed {in_a_row} times in a row"
        hint = "check that it works by itself, or raise `--timeout`"
        pending.warnings.append(warning(Code.COMMAND_FAILED, message, None, hint))
    return AiRunResult(
        answered=answered,
        failed=len(failures),
        unanswered=len(pending.unanswered()),
        edges=edges,
        caches=tuple(pending.written),
        warnings=(*pending.warnings, *failures),
    )


def _check_options(answered_by: str | None, jobs: int, timeout: float, limit: int | None) -> None:
    trial: dict[str, Any] = {"request_id": "", "model": answered_by, "targets": []}
    if answered_by is not None and (not is_storable(answered_by) or misfit("ai-answer", trial)):
        raise error(Code.BAD_USAGE, "`--answered-by` takes one line of 1 to 200 characters")
    if not 1 <= jobs <= MAX_JOBS:
        raise error(Code.BAD_USAGE, f"`--jobs` takes a number from 1 to {MAX_JOBS}")
    if not timeout > 0 or (limit is not None and limit < 1):
        raise error(Code.BAD_USAGE, "`--timeout` and `--limit` take a number above 0")


def _failure(program: str, request: AiRequest, problem: str) -> Diagnostic:
    first = request.source.copies[0]
    return warning(
        Code.COMMAND_FAILED,
        f"`{program}` did not answer request {request.id} ({request.rule.id}): {problem}",
        Span(first.note.file, first.record.line_start),
        "the next run asks it again",
    )
