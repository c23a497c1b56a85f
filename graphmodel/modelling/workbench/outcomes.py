"""What a rule made of something or why it did not, in words and with the values that decided."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from graphmodel.compiler import ir
from graphmodel.compiler.explain import show
from graphmodel.extraction.evaluate import Bindings, evaluator
from graphmodel.extraction.facts import Lines
from graphmodel.files.jsontext import plain
from graphmodel.modelling.workbench.attempts import Attempt
from graphmodel.text import exits

# From the furthest from a hit to the nearest. From `group` on, they concern a hit.
Stage = Literal[
    "document", "record", "field", "from_rule", "sections", "text", "regex", "skip", "group",
    "when", "ref", "answers", "link", "made", "null", "lost",
]  # fmt: skip
STAGES: tuple[Stage, ...] = get_args(Stage)

WIDTH = 70
_CONSTANT = re.compile(r"'(?:[^']|'')*'")


@dataclass(frozen=True)
class Outcome:
    rule: str
    stage: Stage
    message: str
    lines: Lines = ()  # the first and the last of each place
    values: Mapping[str, Any] = field(default_factory=dict)  # by expression
    hint: str | None = None

    @property
    def is_of_a_hit(self) -> bool:
        return STAGES.index(self.stage) >= STAGES.index("group")

    def told(self) -> list[str]:
        """The message, and under it the values and the hint."""
        details = [f"{name} = {written(value)}" for name, value in self.values.items()]
        first = self.message if self.stage == "made" else f"{self.stage}: {self.message}"
        return [first, *(f"  {each}" for each in (*details, self.hint) if each)]


def short(text: str, width: int = WIDTH) -> str:
    """A user's text on one line, for output that may well go to a CI log."""
    text = " ".join(exits.shown(text).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def safe(value: Any) -> Any:
    """As JSON, with credentials masked."""
    return plain(exits.shown(value))


def written(value: Any) -> str:
    text = json.dumps(safe(value), ensure_ascii=False)
    return text if len(text) <= 2 * WIDTH else text[: 2 * WIDTH - 1] + "…"


def spelled(expr: ir.Expr) -> str:
    """With long constants cut, since a regular expression has its named parts written out."""
    return _CONSTANT.sub(
        lambda found: found[0] if len(found[0]) <= 40 else f"{found[0][:30]}…'", show(expr)
    )


def values_in(expr: ir.Expr, bindings: Bindings) -> dict[str, Any]:
    """Each name in an expression and each call of a function, innermost first, with its value."""
    values: dict[str, Any] = {}
    for arg in expr.args if isinstance(expr, ir.Call) else ():
        values |= values_in(arg, bindings)
    if ir.names_in(expr) and (isinstance(expr, ir.Name) or expr.type.base != "bool"):
        values[spelled(expr)] = safe(evaluator(expr)(bindings))
    return values


def stopped(rule: ir.Rule, attempt: Attempt) -> Outcome:
    """Of an attempt that has a `stop`."""
    hit, bindings = f"`{short(attempt.text)}`", attempt.bindings
    when = (
        (rule.sections and rule.sections.when) if isinstance(rule, ir.DocumentRule) else rule.when
    )
    if attempt.stop == "when" and when:
        while isinstance(when, ir.Call) and when.function == "and":
            when = next(part for part in when.args if not evaluator(part)(bindings))
        message = f"{hit} fails {spelled(when)}"
        return Outcome(rule.id, "when", message, attempt.lines, values_in(when, bindings))
    if attempt.stop == "ref" and ir.has_lookup(rule) and rule.to:
        what = "only its own node" if evaluator(rule.to.name)(bindings) else "nothing"
        values = values_in(rule.to.name, bindings)
        return Outcome(rule.id, "ref", f"{hit} names {what}", attempt.lines, values)
    group = rule.group if isinstance(rule, ir.PatternRule) else 0
    return Outcome(rule.id, "group", f"{hit} matches, but group {group} is empty", attempt.lines)
