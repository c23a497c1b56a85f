"""Replies to requests: a file of them, or what one program printed."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from graphmodel.ai.cache import CachedAnswer
from graphmodel.ai.request_ids.requests import AiRequest
from graphmodel.ai.schemas import misfit
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import jsontext
from graphmodel.text.credentials import mask

MAX_FAULTS = 20
ENVELOPE_DEPTH = 10
MAX_FALSE_STARTS = 1000  # each attempt to parse an object may scan the whole output

_SHAPE = (
    'an answer is one line: {"request_id": …, "model": …, "targets": [{"id": …, "confidence": …}]}'
)
_UNKNOWN = (
    "if a handoff or the model changed, run `ai-requests` again; "
    "otherwise give the roots, `--model` and `--git-history` that it was given"
)


def read_answers(content: str, file: str, requests: Mapping[str, AiRequest]) -> list[CachedAnswer]:
    """Parse answers from JSON Lines. One invalid line rejects them all."""
    if content.lstrip().startswith(("[", "{\n")):
        message = "this is not JSON Lines: each answer is one object on one line"
        hint = "`jq -c '.[]'` converts a list of answers, and `jq -c .` indented ones"
        raise error(Code.BAD_ANSWER, message, Span(file, 1), hint)
    answers: list[CachedAnswer] = []
    faults: list[Diagnostic] = []
    lines: dict[str, int] = {}
    for number, line in enumerate(content.split("\n"), 1):
        # Files that were joined with `cat` keep their byte order marks.
        if not (line := line.removeprefix("\ufeff")).strip():
            continue
        span = Span(file, number)
        try:
            value = jsontext.parse(line, Code.BAD_ANSWER, file, _SHAPE, number)
            answers.append(answer := _checked(value, requests, span))
            if (first := lines.setdefault(answer.request_id, number)) != number:
                message = f"request {answer.request_id} is also answered on line {first}"
                raise error(Code.BAD_ANSWER, message, span, "keep one of the two lines")
        except GraphModelError as cause:
            faults += cause.diagnostics
            if len(faults) == MAX_FAULTS:
                break
    if faults:
        rest = f"; it was checked up to line {number}" if len(faults) == MAX_FAULTS else ""
        message = f"the whole file was rejected and the AI cache is unchanged{rest}"
        raise GraphModelError([*faults, Diagnostic(Code.BAD_ANSWER, message, None, None, "note")])
    return answers


def find_answer(output: str, request: AiRequest, model: str | None, program: str) -> CachedAnswer:
    """Take the last JSON object with `targets` in the output, since earlier ones are drafts.

    If there is none, look inside the other objects: a CLI may wrap what its model said. The
    answer's model is `model`, else the one that it names, else `program`.
    """
    objects = list(_objects(output))
    found = [text for text, value in objects if "targets" in value]
    if not found:
        wordings = [request.source.wording, *request.candidates]
        quoted = " ".join(mask(request.wordings[it].text) for it in wordings)
        inside = _enveloped([value for _, value in objects], ENVELOPE_DEPTH)
        found = [text for text in inside if text not in quoted]
    if not found:
        raise error(Code.BAD_ANSWER, "its output holds no JSON object with `targets`")
    value = {"request_id": request.id, "model": program}
    value |= jsontext.parse(found[-1], Code.BAD_ANSWER, program, _SHAPE)
    if value["request_id"] != request.id:
        raise error(Code.BAD_ANSWER, "its answer has the `request_id` of another request")
    return _checked(value | {"model": model} if model else value, {request.id: request}, None)


def _enveloped(value: Any, depth: int) -> Iterator[str]:
    """The objects with `targets` in a value or its strings. Not in an echoed request."""
    if not depth:
        return
    if isinstance(value, str) and "targets" in value:
        for text, inner in _objects(value):
            yield from [text] if "targets" in inner else _enveloped(inner, depth - 1)
    elif isinstance(value, dict) and "targets" in value:
        yield json.dumps(value)
    elif isinstance(value, list) or (isinstance(value, dict) and "rule_version" not in value):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _enveloped(inner, depth - 1)


def _objects(output: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield outermost objects only, so that an echoed record is never taken for an answer."""
    decoder, end, false_starts = json.JSONDecoder(strict=False), 0, 0
    while (start := output.find("{", end)) >= 0:
        try:
            value, end = decoder.raw_decode(output, start)
        except (ValueError, RecursionError):
            end, false_starts = start + 1, false_starts + 1
            if false_starts > MAX_FALSE_STARTS:
                raise error(Code.BAD_ANSWER, "its output is mostly broken JSON") from None
        else:
            yield output[start:end], value


def _checked(value: Any, requests: Mapping[str, AiRequest], span: Span | None) -> CachedAnswer:
    if problem := misfit("ai-answer", value):
        raise error(Code.BAD_ANSWER, f"invalid answer: {problem}", span, _SHAPE)
    if (request := requests.get(value["request_id"])) is None:
        message = f"unknown request {value['request_id']}: these handoffs do not ask it"
        raise error(Code.BAD_ANSWER, message, span, _UNKNOWN)
    targets: dict[str, float] = {}
    for target in value["targets"]:
        id = target["id"]
        if id not in request.candidates:
            message = f"target {id} is not among the request's candidates"
            raise error(Code.BAD_ANSWER, message, span, "copy an `id` from its `data.candidates`")
        if id in targets:
            raise error(Code.BAD_ANSWER, f"target {id} is named twice", span, "name it once")
        targets[id] = abs(float(target["confidence"]))  # abs turns -0.0 into 0.0
    return CachedAnswer(request.id, request.rule.id, value["model"], tuple(sorted(targets.items())))
