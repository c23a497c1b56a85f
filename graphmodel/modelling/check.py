"""`compile --check`: whether a saved plan is still the one that its model compiles to."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any

from graphmodel.compiler import irjson
from graphmodel.compiler.compare import compare_models
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.plan import require_plan
from graphmodel.diagnostics import Diagnostic
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.modelling.load import compile_model, read_plan


@dataclass(frozen=True)
class PlanCheck:
    """`summary` and `difference` are empty for a plan that is `current`."""

    current: bool
    engine: Engine
    contract: bool
    model_version: str
    summary: str  # what the change does to a graph, in words
    difference: str  # unified, from the saved plan to the current one
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [each.to_json() for each in self.warnings]}


def check_plan(
    plan: StrPath,
    *,
    model: ModelLike = "default",
    engine: Engine | None = None,
    contract: bool | None = None,
) -> PlanCheck:
    """Compare a plan file with `model`, as JSON. `engine` and `contract` default to the file's."""
    warnings: list[Diagnostic] = []
    file = os.fspath(plan)
    saved = require_plan(read_plan(file, warnings), file)
    engine = engine or next((name for name in DIALECTS if name == saved.get("engine")), "neo4j")
    contract = "contract" in saved if contract is None else contract
    wanted = compile_model(model, engine=engine, contract=contract)
    before, after = (
        json.dumps(each, ensure_ascii=False, sort_keys=True, indent=1).split("\n")
        for each in (saved, json.loads(wanted.to_json()))
    )
    lines = list(unified_diff(before, after, file, "the model", lineterm=""))
    summary = ""
    if lines:
        with suppress(ValueError, LookupError, StopIteration):  # its IR was edited by hand
            summary = compare_models(irjson.decode(saved["ir"]), wanted.model)
    difference = "".join(f"{line}\n" for line in lines)
    return PlanCheck(
        not lines, engine, contract, wanted.model_version, summary, difference, tuple(warnings)
    )
