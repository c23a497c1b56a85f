"""`compile --check`: whether a saved plan still has the IR that its model compiles to."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from difflib import unified_diff

from graphmodel.compiler.compare import compare_models
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.plan import require_plan, restore_plan
from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.modelling.load import compile_model, read_plan


@dataclass(frozen=True)
class PlanCheck(JsonResult):
    """`summary` and `difference` are empty for a plan that is `current`."""

    current: bool
    engine: Engine
    model_version: str
    summary: str  # what the change does to a graph, or how the plan is damaged
    difference: str  # unified, from the saved plan to the current one
    warnings: tuple[Diagnostic, ...] = ()


def check_plan(
    plan: StrPath,
    *,
    model: ModelLike = "default",
    engine: Engine | None = None,
) -> PlanCheck:
    """Compare a plan file's IR with `model`. `engine` defaults to the file's.

    A plan of another release is recompiled first, with a note, as it is for a write.
    """
    warnings: list[Diagnostic] = []
    file = os.fspath(plan)
    saved = require_plan(read_plan(file, warnings), file)
    engine = engine or next((name for name in DIALECTS if name == saved.get("engine")), "neo4j")
    wanted = compile_model(model, engine=engine)
    try:
        restored = restore_plan(saved, file, None, warnings)
    except GraphModelError as damage:
        summary = damage.diagnostics[0].message
    else:
        summary = compare_models(restored.model, wanted.model)
        # Another release's statements follow from the IR too, so they are no difference.
        saved = json.loads(restored.to_json()) | {"model_version": saved.get("model_version")}
    before, after = (
        json.dumps(each, ensure_ascii=False, sort_keys=True, indent=1).split("\n")
        for each in (saved, json.loads(wanted.to_json()))
    )
    lines = list(unified_diff(before, after, file, "the model", lineterm=""))
    summary = summary if lines else ""
    difference = "".join(f"{line}\n" for line in lines)
    return PlanCheck(not lines, engine, wanted.model_version, summary, difference, tuple(warnings))
