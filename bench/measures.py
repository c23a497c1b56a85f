"""What is measured. Every graph is checked against the embedded one before its time counts."""

from __future__ import annotations

import json
import shutil
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from bench import corpus, graphs
from bench.timing import COMMAND, ROOT, Run, interleaved, run

Figures = dict[str, float]
QUESTIONS = {
    "decisions": ("query", "decisions"),
    "failures": ("query", "failures"),
    "next": ("query", "next"),
    "about": ("query", "about", "main.py"),
    "changes": ("query", "changes", "--since", "2025-09-01"),
    "chain": ("query", "chain"),
    "client": ("query", "client", "Client 3"),
    "search": ("search", "revised limit"),
}


@dataclass
class Corpus:
    size: int
    folder: Path
    projects: list[Path] = field(init=False)
    digest: int = 0

    def __post_init__(self) -> None:
        self.projects = corpus.generate(self.folder / "projects", self.size)
        self.db, self.rows = self.folder / "graph.kgl", self.folder / "rows.json"

    def sync(self, *target: object, changed: int) -> Run:
        done = run(COMMAND, "sync", *self.projects, "--model", "memory", "--json", *target)
        assert json.loads(done.output)["handoffs"]["changed"] == changed, done.output
        return done


class Bench:
    def __init__(self, folder: Path, rounds: int, sizes: tuple[int, int, int]) -> None:
        self.rounds = rounds
        self.tiny, self.small, self.medium, self.large = (
            Corpus(size, folder / f"{i}") for i, size in enumerate((10, *sizes))
        )
        self.figures: Figures = {}
        self.edits = count(1)

    def take(self, title: str, measures: dict[str, Callable[[], float]], rounds: int = 0) -> None:
        print(title, file=sys.stderr)
        medians = interleaved(max(rounds, self.rounds), measures)
        self.figures |= {f"{title}: {name}": value for name, value in medians.items()}

    def start_up(self) -> None:
        def python(code: str) -> float:
            return run(sys.executable, "-c", code).seconds

        measures: dict[str, Callable[[], float]] = {
            "--help": lambda: run(COMMAND, "--help").seconds,
            "--help libraries": partial(python, "pass"),  # it needs none
            "validate-model": lambda: run(COMMAND, "validate-model").seconds,
            "validate-model libraries": partial(
                python, "import argparse, yaml, jsonschema, lark, re2"
            ),
        }
        self.take("start-up", measures, rounds=21)

    def embedded(self) -> None:
        peaks: dict[int, list[float]] = {}

        def cold(each: Corpus) -> float:
            each.db.unlink(missing_ok=True)
            done = each.sync("--db", each.db, changed=each.size)
            peaks.setdefault(each.size, []).append(done.megabytes)
            return done.seconds

        for each in (self.tiny, self.small, self.medium):
            cold(each)
            each.digest = graphs.write_rows(each.db, each.rows)
        measures: dict[str, Callable[[], float]] = {
            "kglite": partial(self._load, Path(sys.executable), "kglite", self.medium),
            "medium": partial(cold, self.medium),
            "large": partial(cold, self.large),
        }
        self.take("embedded cold", measures)
        self._peaks("embedded", peaks)
        self.large.digest = graphs.write_rows(self.large.db, self.large.rows)
        unchanged = {"tiny": self.tiny, "medium": self.medium, "large": self.large}
        self.take(
            "embedded unchanged",
            {n: partial(self._sync_time, c, ("--db", c.db), 0) for n, c in unchanged.items()},
            rounds=9,
        )
        self._ask("embedded", lambda each: ("--db", each.db))

    def neo4j(self, uri: str, driver: Any, peers: dict[str, Path]) -> None:
        pythons = {"floor": Path(sys.executable)} | {
            name: peers[name.split()[0]]
            for name in ("graphio create", "graphio merge", "cartography")
            if name.split()[0] in peers
        }

        def load(name: str, each: Corpus, *, cold: bool, check: bool = True) -> float:
            suffix = f"_{name.split()[0]}" if name.split()[0] in peers else ""
            if cold:
                graphs.clear(driver, suffix)
            if name == "graphmodel":
                seconds = float(run(sys.executable, "-m", "bench.ours", uri, *each.projects).output)
            else:
                seconds = self._load(pythons[name], name, each, uri)
            assert not check or graphs.stored_digest(driver, suffix) == each.digest, name
            return seconds

        cold = {n: partial(load, n, self.medium, cold=True) for n in ("graphmodel", *pythons)}
        for warm_up in (*cold.values(), cold["graphmodel"], cold["floor"]):
            warm_up()
        self.take("neo4j cold write", dict(cold), rounds=7)
        merging = [name for name in ("graphio merge", "cartography") if name in pythons]
        self.take(
            "neo4j reload medium", {n: partial(load, n, self.medium, cold=False) for n in merging}
        )
        for suffix in ("", *(f"_{peer}" for peer in peers)):
            graphs.clear(driver, suffix)
        self._neo4j_cold(uri, driver)
        # The large reload takes minutes, so only the peer that reloads fastest is run on it.
        fastest = min(merging, key=lambda name: self.figures[f"neo4j reload medium: {name}"])
        load(fastest.replace("merge", "create"), self.large, cold=True, check=False)
        self._neo4j_current(
            uri, driver, partial(load, fastest, self.large, cold=False, check=False)
        )
        assert graphs.stored_digest(driver, f"_{fastest.split()[0]}") == self.large.digest

    def _neo4j_cold(self, uri: str, driver: Any) -> None:
        peaks: dict[int, list[float]] = {}

        def cold(each: Corpus) -> float:
            graphs.clear(driver)
            done = each.sync("--uri", uri, changed=each.size)
            peaks.setdefault(each.size, []).append(done.megabytes)
            return done.seconds

        self.take(
            "neo4j cold", {"medium": partial(cold, self.medium), "large": partial(cold, self.large)}
        )
        self._peaks("neo4j", peaks)
        assert graphs.stored_digest(driver, "") == self.large.digest

    def _neo4j_current(self, uri: str, driver: Any, reload: Callable[[], float]) -> None:
        def target(each: Corpus) -> tuple[str, ...]:
            return "--uri", uri, *(() if each is self.large else ("--namespace", str(each.size)))

        def edited() -> float:
            round, files = next(self.edits), sorted(self.large.folder.glob("*/*/.handoff/*.md"))
            for file in (chosen := files[round % 100 :: 100]):
                corpus.edit(file, round)
            return self._sync_time(self.large, target(self.large), len(chosen))

        def import_one(each: Corpus) -> float:
            corpus.edit(file := each.projects[0] / ".handoff" / "HANDOFF-005.md", next(self.edits))
            done = run(COMMAND, "import", "--markdown", file, "--json", *target(each))
            assert json.loads(done.output)["handoffs"]["changed"] == 1
            return done.seconds

        unchanged = partial(self._sync_time, self.large, target(self.large), 0)
        edited()  # the statements of an update have not run yet
        self.take(
            "neo4j large", {"peer reload": reload, "unchanged": unchanged, "1% edited": edited}
        )
        for each in (self.small, self.medium):
            each.sync(*target(each), changed=each.size)
        sizes = {"small": self.small, "large": self.large}
        self.take(
            "neo4j import one", {n: partial(import_one, c) for n, c in sizes.items()}, rounds=9
        )
        # The edits must have left what a cold sync of the edited files gives.
        self.large.db.unlink()
        self.large.sync("--db", self.large.db, changed=self.large.size)
        both = (
            run(COMMAND, "snapshot", *t).output
            for t in (target(self.large), ("--db", self.large.db))
        )
        assert len(set(both)) == 1
        self._ask("neo4j", target)

    def _ask(self, engine: str, target: Callable[[Corpus], tuple[object, ...]]) -> None:
        def ask(question: tuple[str, ...], each: Corpus) -> float:
            patient = ("--timeout", 600) if question[0] == "query" else ()
            return run(COMMAND, *question, *patient, "--format", "json", *target(each)).seconds

        for name, question in QUESTIONS.items():
            sizes = {"medium": self.medium, "large": self.large}
            self.take(f"{engine} {name}", {n: partial(ask, question, c) for n, c in sizes.items()})

    def _peaks(self, engine: str, peaks: dict[int, list[float]]) -> None:
        for name, each in (("medium", self.medium), ("large", self.large)):
            self.figures[f"{engine} peak: {name}"] = statistics.median(peaks[each.size])

    def _sync_time(self, each: Corpus, target: tuple[object, ...], changed: int) -> float:
        return each.sync(*target, changed=changed).seconds

    def _load(self, python: Path, name: str, each: Corpus, *uri: str) -> float:
        return float(run(python, ROOT / "bench" / "loaders.py", name, each.rows, *uri).output)


def ceiling(folder: Path, uri: str, driver: Any, step: int = 1000, most: int = 16_000) -> int:
    """The most handoffs, to the nearest `step`, that one transaction takes on this server."""
    projects = corpus.generate(folder, most)
    fits, fails = 0, most + step
    while fails - fits > step:
        size = (fits + fails) // 2 // step * step
        try:
            run(
                COMMAND,
                "sync",
                *projects[: size // corpus.PER_PROJECT],
                "--model",
                "memory",
                "--uri",
                uri,
            )
            fits = size
        except RuntimeError as cause:
            if "G006" not in str(cause):
                raise
            fails = size
        print(f"  {size}: {'fits' if fits == size else 'does not fit'}", file=sys.stderr)
        graphs.clear(driver)
    shutil.rmtree(folder)
    return fits
