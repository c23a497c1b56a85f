"""Models and plans by name or file, and the model that a namespace remembers."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.plan import Plan, make_plan, restore_plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest
from graphmodel.files import jsontext, text
from graphmodel.files.paths import StrPath
from graphmodel.modelling.lowered import lowered
from graphmodel.validator.source import BUILT_IN


@dataclass(frozen=True)
class ValidModel:
    version: str
    nodes: tuple[str, ...]
    relationships: tuple[str, ...]
    rules: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]


def validate_model(model: StrPath = "default", *, strict: bool = False) -> ValidModel:
    """Check `default`, `memory` or a model file. One `GraphModelError` lists all its faults."""
    warnings: list[Diagnostic] = []
    loaded = load_model(model, warnings)
    if strict and warnings:
        raise GraphModelError(replace(each, severity="error") for each in warnings)
    return ValidModel(
        irjson.model_version(loaded),
        tuple(node.id for node in loaded.nodes),
        tuple(relationship.id for relationship in loaded.relationships),
        tuple(rule.id for rule in loaded.rules),
        tuple(warnings),
    )


def compile_model(model: StrPath = "default", *, engine: Engine = "neo4j") -> Plan:
    """The plan of a model for one engine. `plan.to_json()` is its canonical file."""
    if engine not in DIALECTS:
        raise error(
            Code.BAD_USAGE, f"there is no engine `{engine}`", None, suggest(engine, DIALECTS)
        )
    return make_plan(load_model(model, []), engine)


def load_model(model: StrPath | None, warnings: list[Diagnostic]) -> ir.Model:
    name = source_name(model, real=False)
    if name not in BUILT_IN and not os.path.lexists(os.path.expanduser(name)):
        hint = suggest(name, BUILT_IN)
        hint = hint if hint.startswith("did") else "give `default`, `memory` or a model file"
        raise error(Code.UNREADABLE, "there is no such model", Span(name), hint)
    return lowered(name, warnings)


def source_name(model: StrPath | None, *, real: bool) -> str:
    """Only a `str` can name a built-in model: `Path("memory")` is a file."""
    if model is None or (isinstance(model, str) and model in BUILT_IN):
        return model or "default"
    name = os.fspath(model)
    if real or name in BUILT_IN:
        return os.path.abspath(os.path.expanduser(name))
    return name


def load_plan(plan: Plan | StrPath, engine: Engine | None, warnings: list[Diagnostic]) -> Plan:
    file = "the plan" if isinstance(plan, Plan) else os.fspath(plan)
    content = plan.to_json() if isinstance(plan, Plan) else text.read_text(plan, warnings)
    hint = "`graphmodel compile -o FILE` writes a plan; a model goes with `--model`"
    return restore_plan(jsontext.parse(content, Code.BAD_PLAN, file, hint), file, engine, warnings)
