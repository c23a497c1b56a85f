"""Models and plans by name or file, and the model that a namespace remembers."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.plan import Plan, make_plan, restore_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest
from graphmodel.files import atomic, disk, jsontext, text
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.modelling.lowered import lowered
from graphmodel.text.exits import grade_by, graded
from graphmodel.validator.source import BUILT_IN, Given, ModelSource, missing_hint


@dataclass(frozen=True)
class ValidModel:
    version: str
    nodes: tuple[str, ...]
    relationships: tuple[str, ...]
    rules: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]


def validate_model(model: ModelLike = "default", *, strict: bool = False) -> ValidModel:
    """Check a bundled model or a model file. One `GraphModelError` lists all its faults."""
    warnings: list[Diagnostic] = []
    loaded = load_model(model, warnings)
    if strict and (kept := graded(warnings)[0]):
        raise GraphModelError(replace(each, severity="error") for each in kept)
    return ValidModel(
        irjson.model_version(loaded),
        tuple(node.id for node in loaded.nodes),
        tuple(relationship.id for relationship in loaded.relationships),
        tuple(rule.id for rule in loaded.rules),
        (*warnings, *ModelSource(source_name(model, real=False)).notes),
    )


def compile_model(
    model: ModelLike = "default",
    *,
    engine: Engine = "neo4j",
    out: StrPath | None = None,
) -> Plan:
    """The plan of a model for one engine. `plan.to_json()` is its canonical file, for `out`."""
    if engine not in DIALECTS:
        raise error(
            Code.BAD_USAGE, f"there is no engine `{engine}`", None, suggest(engine, DIALECTS)
        )
    plan = make_plan(load_model(model, []), engine)
    if out is not None:
        if out == model or os.fspath(out).lower().endswith((".yaml", ".yml", ".md")):
            message = f"{out} is named like a model or a handoff"
            raise error(Code.BAD_USAGE, message, None, "call the plan *.json")
        atomic.write(Path(out), plan.to_json().encode())
    return plan


def load_model(model: ModelLike | None, warnings: list[Diagnostic]) -> ir.Model:
    name = source_name(model, real=False)
    is_file = not isinstance(name, Given) and name not in BUILT_IN
    if is_file and not disk.lexists(os.path.expanduser(name)):
        hint = missing_hint(name, "give a bundled model, such as `base`, or a model file")
        raise error(Code.UNREADABLE, "there is no such model", Span(name), hint)
    loaded = lowered(name, warnings)
    grade_by(lambda _: loaded.warnings)
    return loaded


def source_name(model: ModelLike | None, *, real: bool) -> str:
    """Only a `str` can name a built-in model: `Path("memory")` is a file.

    A mapping has no `real` name, so a graph keeps to its stored copy, as for a plan.
    """
    if isinstance(model, Mapping):
        return "" if real else Given.of(model)
    if not isinstance(model, str | os.PathLike | None):
        message = f"a model is a name, a path or a dict, not a {type(model).__name__}"
        raise error(Code.BAD_USAGE, message, None, "a `Plan` goes with `plan=`")
    if model is None or (isinstance(model, str) and model in BUILT_IN):
        return model or "default"
    name = os.fspath(model)
    if real or name in BUILT_IN:
        return disk.abspath(os.path.expanduser(name))
    return name


def load_plan(plan: Plan | StrPath, engine: Engine | None, warnings: list[Diagnostic]) -> Plan:
    if isinstance(plan, Plan):
        return restore_plan(json.loads(plan.to_json()), "the plan", engine, warnings)
    return restore_plan(read_plan(os.fspath(plan), warnings), os.fspath(plan), engine, warnings)


def read_plan(file: str, warnings: list[Diagnostic]) -> Any:
    hint = "`graphmodel compile -o FILE` writes a plan; a model goes with `--model`"
    return jsontext.parse(text.read_text(file, warnings), Code.BAD_PLAN, file, hint)
