"""A question about one project, when that is alone in the graph and when it is one of many.

`python -m bench.questions [HANDOFFS]` measures the embedded engine. With `--uri` it measures that
server too, in two namespaces of its own, which it empties afterwards.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench import corpus
from bench.timing import COMMAND, interleaved, run

QUESTIONS = {
    "next": ("next",),
    "about": ("about", "main.py"),
    "decisions": ("decisions",),
    "failures": ("failures",),
    "changes": ("changes", "--since", "2025-09-01"),
}
Target = Sequence[object]  # the options that name a graph


def measure(project: str, alone: Target, among: Target, rounds: int) -> dict[str, float]:
    """Medians of seconds, by question and graph. Both graphs must give the same rows."""
    answers: dict[str, set[str]] = {name: set() for name in QUESTIONS}

    def ask(name: str, target: Target) -> float:
        done = run(COMMAND, "query", *QUESTIONS[name], "--project", project, "--json", *target)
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


def table(engine: str, figures: dict[str, float], handoffs: int) -> str:
    lines = [f"| {engine} | alone | among {handoffs:,} handoffs | ratio |", "|---|---|---|---|"]
    for name in QUESTIONS:
        alone, among = figures[f"{name}: alone"], figures[f"{name}: among"]
        lines.append(f"| `{name}` | {alone:.2f} s | {among:.2f} s | {among / alone:.1f}× |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.questions", description=__doc__)
    parser.add_argument("handoffs", type=int, nargs="?", default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--uri", help="a Neo4j server; its password is in NEO4J_PASSWORD")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        projects = corpus.generate(folder / "projects", args.handoffs)
        graphs = {"alone": projects[:1], "among": projects}
        engines: dict[str, list[Target]] = {
            "embedded": [("--db", folder / f"{name}.kgl") for name in graphs]
        }
        if args.uri:
            engines["Neo4j"] = [("--uri", args.uri, "--namespace", f"bench-{it}") for it in graphs]
        for engine, (alone, among) in engines.items():
            print(engine, file=sys.stderr)
            for target, roots in zip((alone, among), graphs.values(), strict=True):
                run(COMMAND, "sync", *roots, "--model", "memory", "--batch", 500, *target)
            figures = measure(projects[0].name, alone, among, args.rounds)
            print(table(engine, figures, args.handoffs), end="\n\n")
            for target, roots in zip((alone, among), graphs.values(), strict=True):
                for root in roots if engine != "embedded" else ():
                    run(COMMAND, "forget", root.name, *target)


if __name__ == "__main__":
    main()
