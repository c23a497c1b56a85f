"""What the rules looked at on the way to one handoff's facts. Only the workbench asks for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from graphmodel.extraction.evaluate import Bindings
from graphmodel.extraction.facts import Lines


class TrailText(NamedTuple):
    """One text that a pattern rule reads."""

    source: str  # the id of the node at which the edges start
    text: str
    line: int | None  # on which it starts; None for the value of an expression
    cites: Lines | None  # what each match cites; None for its own line
    holders: Mapping[int, str] = {}  # by line, the records that take the place of `source`

    def source_at(self, lines: Lines) -> str:
        return self.holders.get(lines[0], self.source) if self.holders else self.source


class Hit(NamedTuple):
    """A record, section, value or match that a rule put to its `when`."""

    rule: str
    starts: tuple[str, ...]  # the nodes at which its edges would start
    lines: Lines
    kept: bool
    bindings: Bindings  # as they were then


@dataclass
class Trail:
    texts: list[tuple[str, TrailText]] = field(default_factory=list)  # with the rule that read each
    hits: list[Hit] = field(default_factory=list)  # in running order
