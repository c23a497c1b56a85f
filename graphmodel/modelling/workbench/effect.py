"""What a change of model does to the graph of the same notes, by rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from graphmodel.modelling.workbench.corpus import Corpus, Key
from graphmodel.modelling.workbench.outcomes import written

SAMPLES = 10  # of each kind of change
CHANGES = ("added", "removed", "changed")


@dataclass(frozen=True)
class Effect:
    """The rule is the one that makes a thing or, for one that is removed, that made it."""

    rule: str
    nodes: dict[str, int]  # added, removed and changed
    edges: dict[str, int]
    samples: tuple[dict[str, Any], ...]  # change, name, difference, file and line; nodes first


def effects(old: Corpus, new: Corpus) -> Iterator[Effect]:
    by_rule: dict[str, list[tuple[str, Key]]] = {
        rule.id: [] for rule in (*new.model.rules, *old.model.rules)
    }
    for key, item in new.items.items():
        if key not in old.items:
            by_rule[item.rule].append(("added", key))
        elif _differences(old, new, key):
            by_rule[item.rule].append(("changed", key))
    for key in (key for key in old.items if key not in new.items):
        by_rule[old.items[key].rule].append(("removed", key))
    for rule, found in by_rule.items():
        if found:
            counts = Counter((isinstance(key, str), change) for change, key in found)
            nodes, edges = ({c: counts[is_node, c] for c in CHANGES} for is_node in (True, False))
            yield Effect(rule, nodes, edges, tuple(_samples(old, new, found)))


def _samples(old: Corpus, new: Corpus, found: list[tuple[str, Key]]) -> Iterator[dict[str, Any]]:
    for change in CHANGES:
        corpus = old if change == "removed" else new
        keys = [key for each, key in found if each == change]
        for key in sorted(keys, key=lambda key: not isinstance(key, str))[:SAMPLES]:
            span = corpus.items[key].span
            yield {
                "change": change,
                "name": corpus.name(key),
                "difference": _differences(old, new, key) if change == "changed" else [],
                "file": span.file,
                "line": span.line,
            }


def _differences(old: Corpus, new: Corpus, key: Key) -> list[str]:
    before, after = (_state(corpus, key) for corpus in (old, new))
    return [
        f"{name} {written(before.get(name))} -> {written(after.get(name))}"
        for name in sorted(before.keys() | after.keys())
        if repr(before.get(name)) != repr(after.get(name))  # 1, 1.0 and true differ in a graph
    ]


def _state(corpus: Corpus, key: Key) -> dict[str, Any]:
    item = corpus.items[key]
    return (
        item.props | {":labels": corpus.labels[item.type]} if isinstance(key, str) else item.props
    )
