"""`explain`: a model, a rule, a change of model, or what the rules make of one handoff."""

from __future__ import annotations

from typing import Literal

from graphmodel.compiler import explain as words
from graphmodel.compiler.compare import compare_models
from graphmodel.compiler.dialects import Engine
from graphmodel.compiler.meaning import meaning_of
from graphmodel.diagnostics import Code, error
from graphmodel.engines.target import Target
from graphmodel.files import bundled
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.modelling.load import compile_model, load_model
from graphmodel.modelling.workbench.trace import trace


def explain(
    model: ModelLike = "default",
    *,
    rule: str | None = None,
    handoff: StrPath | None = None,
    against: ModelLike | None = None,
    format: Literal["text", "mermaid"] = "text",
    engine: Engine = "neo4j",
    mask: bool = True,
    target: Target | None = None,
) -> str:
    """A model or `rule` in words, what it makes of a `handoff`, or its changes `against` one."""
    choices = (handoff is not None) + (against is not None) + (format != "text")
    if choices > 1 or (rule and against is not None):
        hint = "give one of `--handoff`, `--against` and `--format mermaid`"
        raise error(Code.BAD_USAGE, "these options ask for different explanations", None, hint)
    if handoff is not None:
        traced = trace(handoff, target=target, model=model, rule=rule)
        return "\n\n".join([traced.text_form(), *map(str, traced.warnings)]) + "\n"
    plan = compile_model(model, engine=engine)
    if against is not None:
        return compare_models(load_model(against, []), plan.model)
    if format == "mermaid":
        return words.mermaid(plan.model, rule)
    if rule:
        return words.explain_rule(plan, rule)
    return words.explain_model(plan, meaning_of(plan.model, bundled.meaning()))
