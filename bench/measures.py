"""What is measured. Every graph is checked against the embedded one before its time counts."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from bench import corpus, graphs
from bench.timing import COMMAND, RELEASED, ROOT, Run, interleaved, run

Figures = dict[str, float]
SIZES = {"small": 100, "medium": 1000, "half": 5000, "large": 10_000}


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

    def sync_cold(self) -> Run:
        self.db.unlink(missing_ok=True)
        shutil.rmtree(f"{self.db}.cypher", ignore_errors=True)
        return self.sync("--db", self.db, changed=self.size)


class Bench:
    def __init__(self, folder: Path, rounds: int, sizes: Mapping[str, int]) -> None:
        self.rounds = rounds
        self.small, self.medium, self.half, self.large = (
            Corpus(sizes[name], folder / name) for name in SIZES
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

        def validate() -> float:  # a new model each time, since one that has passed is remembered
            file = self.small.folder / "model.yaml"
            file.write_text(
                f"extends: default\nheadings: {{decision: [Rule {next(self.edits)}]}}\n"
            )
            return run(COMMAND, "validate-model", file).seconds

        measures: dict[str, Callable[[], float]] = {
            "--help": lambda: run(COMMAND, "--help").seconds,
            "--help libraries": partial(python, "import click"),
            "validate-model": validate,
            "validate-model libraries": partial(
                python, "import chardet, click, jsonschema, lark, re2, yaml"
            ),
        }
        self.take("start-up", measures, rounds=21)

    def embedded(self) -> None:
        for name in SIZES:
            done = (each := getattr(self, name)).sync_cold()
            self.figures[f"embedded first: {name}"] = done.seconds
            self.figures[f"embedded peak: {name}"] = done.megabytes
            self.figures[f"embedded file: {name}"] = each.db.stat().st_size / 2**20
        self.medium.digest = graphs.write_rows(self.medium.db, self.medium.rows)
        measures: dict[str, Callable[[], float]] = {
            "kglite": partial(self._load, Path(sys.executable), "kglite", self.medium),
            "medium": lambda: self.medium.sync_cold().seconds,
        }
        self.take("embedded cold", measures)

        def unchanged(each: Corpus) -> float:
            return each.sync("--db", each.db, changed=0).seconds

        def edited(each: Corpus) -> float:
            corpus.edit(each.projects[0] / ".handoff" / "HANDOFF-005.md", next(self.edits))
            return each.sync("--db", each.db, changed=1).seconds

        both = {"small": self.small, "half": self.half}
        self.take("embedded unchanged", {n: partial(unchanged, c) for n, c in both.items()}, 9)
        self.take("embedded edited", {n: partial(edited, c) for n, c in both.items()}, 5)

    def cypher_after_edit(self, released: Path) -> None:
        """A sync of one edit and then a Cypher query, by us and by the `released` command."""
        each = self.half
        file = each.projects[0] / ".handoff" / "HANDOFF-005.md"
        count_it = "MATCH (n:HandoffRecord) WHERE n.text STARTS WITH $start RETURN count(n) AS n"

        def both(command: Path, db: Path) -> float:
            corpus.edit(file, round := next(self.edits))
            synced = run(command, "sync", *each.projects, "--model", "memory", "--db", db)
            start = f"start=Revised in round {round}:"
            asked = run(command, "query", count_it, "--param", start, "--json", "--db", db)
            assert json.loads(asked.output) == [{"n": 1}], asked.output
            return synced.seconds + asked.seconds

        measures: dict[str, Callable[[], float]] = {
            RELEASED: partial(both, released, each.folder / "released.kgl"),
            "ours": partial(both, COMMAND, each.db),
        }
        for warm_up in measures.values():
            warm_up()
        self.take("embedded Cypher", measures)

    def wiki(self, vault: Path) -> None:
        """One new note in a copy of a real vault, under the model `wiki`."""
        shutil.copytree(vault, (root := self.small.folder / "wiki") / "vault")
        sync = partial(run, COMMAND, "sync", root, "--model", "wiki", "--db", root / "graph.kgl")
        sync()
        (root / "vault" / "A new note.md").write_text("# A new note\n\nSee [[Dataview]].\n")
        self.figures["embedded peak: wiki"] = sync().megabytes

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

        def whole() -> float:
            graphs.clear(driver)
            return self.medium.sync("--uri", uri, changed=self.medium.size).seconds

        cold = {n: partial(load, n, self.medium, cold=True) for n in ("graphmodel", *pythons)}
        for warm_up in cold.values():  # each graph is checked here, and not again
            warm_up()
        timed: dict[str, Callable[[], float]] = {
            n: partial(it, check=False) for n, it in cold.items()
        }
        self.take("neo4j cold write", timed | {"sync": whole})
        merging = [name for name in ("graphio merge", "cartography") if name in pythons]
        reloads = {n: load(n, self.medium, cold=False) for n in merging}
        for suffix in ("", *(f"_{peer}" for peer in peers)):
            graphs.clear(driver, suffix)

        # The large reload takes minutes, so only the peer that reloads fastest is run on it.
        fastest, large = min(reloads, key=reloads.__getitem__), self.large
        large.digest = graphs.write_rows(large.db, large.rows)
        large.sync("--uri", uri, "--batch", 2000, changed=large.size)
        assert graphs.stored_digest(driver, "") == large.digest
        load(fastest.replace("merge", "create"), large, cold=True, check=False)
        self._neo4j_current(uri, partial(load, fastest, large, cold=False, check=False))
        assert graphs.stored_digest(driver, f"_{fastest.split()[0]}") == large.digest

    def _neo4j_current(self, uri: str, reload: Callable[[], float]) -> None:
        large = self.large

        def unchanged() -> float:
            return large.sync("--uri", uri, changed=0).seconds

        def edited() -> float:
            round, files = next(self.edits), sorted(large.folder.glob("*/*/.handoff/*.md"))
            for file in (chosen := files[round % 100 :: 100]):
                corpus.edit(file, round)
            return large.sync("--uri", uri, changed=len(chosen)).seconds

        edited()  # the statements of an update have not run yet
        # The reload commits to the same database, so the sync after it must ask the graph again.
        measures = {"peer reload": reload, "after it": unchanged, "unchanged": unchanged}
        self.take("neo4j large", measures | {"1% edited": edited})
        large.sync("--db", large.db, changed=(self.rounds + 1) * len(large.projects))
        both = (run(COMMAND, "snapshot", *it).output for it in (("--uri", uri), ("--db", large.db)))
        assert len(set(both)) == 1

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
