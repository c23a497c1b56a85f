"""A plan: one model's IR and every statement for one engine, and the file that holds them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.feeding import feed_statements
from graphmodel.compiler.indexes import create_indexes
from graphmodel.compiler.statements import (
    Statement,
    common_statements,
    model_statements,
    node_columns,
)
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error

FORMAT = "graphmodel-plan"
FORMAT_VERSION = 3  # the earlier ones have fewer keys, and decode alike
GENERATOR = 3  # raise it with any change to the statements, so that stored plans are recompiled


@dataclass(frozen=True)
class Plan:
    engine: Engine
    model: ir.Model
    statements: tuple[Statement, ...]

    @cached_property
    def model_version(self) -> str:
        return irjson.model_version(self.model)

    @property
    def node_properties(self) -> list[str]:
        """Every property that a node may get: the embedded engine's schema."""
        columns = (
            c.name for node in self.model.nodes for c in node_columns(self.model, node, self.engine)
        )
        return sorted({"namespace", *columns})

    def to_json(self) -> str:
        """Canonical: the same model gives the same bytes."""
        return json.dumps(_document(self), ensure_ascii=False, sort_keys=True, indent=1) + "\n"


def make_plan(model: ir.Model, engine: Engine) -> Plan:
    own = *create_indexes(model, engine), *model_statements(model, engine)
    fed = feed_statements() if engine == "neo4j" else ()
    return Plan(engine, model, (*common_statements(engine), *fed, *own))


def require_plan(data: Any, file: str) -> dict[str, Any]:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        hint = "`graphmodel compile -o FILE` writes one; a model goes with `--model`"
        raise error(Code.BAD_PLAN, "this is not a graphmodel plan", Span(file), hint)
    version = data.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        message = f"the plan has format {version}; this release reads up to {FORMAT_VERSION}"
        raise error(Code.NEWER_FORMAT, message, Span(file), "upgrade, or compile it again")
    return data


def restore_plan(data: Any, file: str, engine: Engine | None, notes: list[Diagnostic]) -> Plan:
    """The plan in a file. Its statements are never trusted: they must be those of its IR."""

    def damaged(reason: str) -> GraphModelError:
        hint = "write it again with `graphmodel compile -o FILE`; edit the model, not the plan"
        return error(Code.BAD_PLAN, f"the plan is damaged: {reason}", Span(file), hint)

    data = require_plan(data, file)
    version, generator = data.get("format_version"), data.get("generator")
    if version not in range(1, FORMAT_VERSION + 1) or type(generator) is not int:
        raise damaged("it does not state its versions")
    if data.get("engine") not in list(DIALECTS):
        raise damaged("it names no engine")
    if engine and data["engine"] != engine:
        message = f"the plan is for the {data['engine']} engine, and the target is {engine}"
        raise error(Code.WRONG_ENGINE, message, Span(file), f"compile with `--engine {engine}`")
    if data.get("ir_sha256") != irjson.digest(data.get("ir")):
        raise damaged("its IR does not match its digest")
    try:
        plan = make_plan(irjson.decode(data["ir"]), data["engine"])
    except (ValueError, LookupError, RuntimeError, StopIteration) as cause:
        raise damaged(f"its IR is invalid ({cause})") from None
    if (version, generator) != (FORMAT_VERSION, GENERATOR):
        message = "the plan comes from another release, so it was recompiled from its IR"
        hint = "`graphmodel compile` writes a current one"
        notes.append(Diagnostic(Code.PLAN_RECOMPILED, message, Span(file), hint, "note"))
    elif data != (expected := _document(plan)):
        key = min(k for k in data.keys() | expected.keys() if data.get(k) != expected.get(k))
        raise damaged(f"`{key}` is not what its IR compiles to")
    return plan


def _document(plan: Plan) -> dict[str, Any]:
    encoded = irjson.encode(plan.model)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "generator": GENERATOR,
        "engine": plan.engine,
        "model_version": plan.model_version,
        "ir": encoded,
        "ir_sha256": irjson.digest(encoded),
        "node_properties": plan.node_properties,
        "statements": [
            {"name": s.name, "stage": s.stage, "cypher": s.cypher, "parameters": dict(s.parameters)}
            for s in plan.statements
        ],
    }
