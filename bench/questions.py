"""A question about one project, when that is alone in the graph and when it is one of many."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from bench.timing import COMMAND, interleaved, run

QUESTIONS = {
    "next": ("next",),
    "about": ("about", "main.py"),
    "decisions": ("decisions",),
    "failures": ("failures",),
    "changes": ("changes", "--since", "2025-09-01"),
}
Target = Sequence[object]  # the options that name a graph


def measure(project: Path, alone: Target, among: Target, rounds: int) -> dict[str, float]:
    """Medians of seconds, by question and graph. Both graphs must give the same rows."""
    print("questions", file=sys.stderr)
    run(COMMAND, "sync", project, "--model", "memory", *alone)
    answers: dict[str, set[str]] = {name: set() for name in QUESTIONS}

    def ask(name: str, target: Target) -> float:
        done = run(COMMAND, "query", *QUESTIONS[name], "--project", project.name, "--json", *target)
        answers[name].add(done.output)
        return done.seconds

    measures = {
        f"{name}: {graph}": partial(ask, name, target)
        for name in QUESTIONS
        for graph, target in (("alone", alone), ("among", among))
    }
    figures = interleaved(rounds, measures)
    for name, given in answers.items():
        assert len(given) == 1 and given != {"[]"}, f"`{name}` gave other rows, or none"
    return figures


def table(engines: Mapping[str, Mapping[str, float]], handoffs: int) -> str:
    titles = "".join(f" {name}, alone | among {handoffs:,} | ratio |" for name in engines)
    lines = [f"| question |{titles}", "|---" * (1 + 3 * len(engines)) + "|"]
    for name in QUESTIONS:
        times = ((it[f"{name}: alone"], it[f"{name}: among"]) for it in engines.values())
        cells = "".join(f" {a:.2f} s | {b:.2f} s | {b / a:.1f}× |" for a, b in times)
        lines.append(f"| `{name}` |{cells}")
    return "\n".join(lines)
