"""`search` as whole processes: in a large graph, against a small one, bare Python and qmd."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from bench.measures import Corpus, Figures
from bench.timing import COMMAND, ROOT, interleaved, run

QUESTIONS = {
    "a word": "encoding",
    "two words": "socket timeout",
    "a path": "src/main.py",
    "a sentence": "Why does the decoder return an empty string at the end of the file?",
}
ROWS = 20  # our default
ROUNDS = 11  # at least; a search is short
QMD, NODE = "@tobilu/qmd@2.8.3", "node@22"
LIMITS = {"small": 1.5, "bare Python": 8, "qmd": 1 / 4}

Target = Sequence[object]  # the options that name a graph
Measures = dict[str, Callable[[], float]]


def embedded(small: Corpus, large: Corpus, rounds: int, *, with_peer: bool) -> Figures:
    """Medians of seconds. It leaves qmd out if that does not install."""
    others: Measures = {"bare Python": lambda: run(sys.executable, "-c", "pass").seconds}
    if with_peer and (qmd := _installed_qmd(ROOT / ".cache" / "peers")):
        others |= _qmd_searches(qmd, large)
    targets = {"small": (small, ("--db", small.db)), "large": (large, ("--db", large.db))}
    return _measured("embedded", targets, others, rounds)


def neo4j(small: Corpus, large: Corpus, rounds: int, uri: str) -> Figures:
    """The large graph is that of the default namespace."""
    own = "--uri", uri, "--namespace", "small"
    return _measured("Neo4j", {"small": (small, own), "large": (large, ("--uri", uri))}, {}, rounds)


def table(figures: Figures, small: int, large: int) -> str:
    head = f"at {large:,} | at {small:,} | ratio (≤ 1.5) | bare starts (≤ 8) | qmd | speed (≥ 4)"
    lines = [f"| `search` | {head} |", f"{'|---' * 7}|"]
    for engine in ("embedded", "Neo4j"):
        title = f"search {engine}"
        if f"{title}: a word, large" not in figures:
            continue
        for name in QUESTIONS:
            ours, few = (figures[f"{title}: {name}, {size}"] for size in ("large", "small"))
            bare, qmd = figures.get(f"{title}: bare Python"), figures.get(f"{title}: {name}, qmd")
            cells = (
                f"{engine}, {name}",
                _milliseconds(ours),
                _milliseconds(few),
                _ratio(ours / few, LIMITS["small"]),
                _ratio(ours / bare, LIMITS["bare Python"]) if bare else "",
                _milliseconds(qmd) if qmd else "",
                _ratio(ours / qmd, LIMITS["qmd"]) if qmd else "",
            )
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def _ratio(ratio: float, limit: float) -> str:
    """A limit under 1 is a multiple of the other's speed."""
    shown = f"{1 / ratio if limit < 1 else ratio:.2f}×"
    return shown if ratio <= limit else f"**{shown}, missed**"


def _measured(
    engine: str, targets: Mapping[str, tuple[Corpus, Target]], others: Measures, rounds: int
) -> Figures:
    def search(words: str, target: Target) -> float:
        done = run(COMMAND, "search", words, "--project", "*", "--json", *target)
        assert json.loads(done.output), f"no rows for `{words}`"
        return done.seconds

    print(f"search {engine}", file=sys.stderr)
    for each, target in targets.values():  # this writes nothing to a graph that is there already
        run(COMMAND, "sync", *each.projects, "--model", "memory", "--batch", 2000, *target)
    ours: Measures = {
        f"{name}, {size}": partial(search, words, target)
        for name, words in QUESTIONS.items()
        for size, (_, target) in targets.items()
    }
    figures = interleaved(max(rounds, ROUNDS), ours | others)
    return {f"search {engine}: {name}": seconds for name, seconds in figures.items()}


def _installed_qmd(folder: Path) -> tuple[Path, Path] | None:
    """Node and qmd's command."""
    if not (done := folder / "qmd" / "installed").exists():
        print("installing qmd", file=sys.stderr)
        # qmd's scripts only prepare its language models, which `qmd search` does not use.
        installs = (folder / "node", NODE), (folder / "qmd", "--ignore-scripts", QMD)
        npm = shutil.which("npm")
        if not npm or any(
            subprocess.run([npm, "install", "--silent", "--prefix", *map(str, it)]).returncode
            for it in installs
        ):
            print("qmd does not install here, so it is left out", file=sys.stderr)
            return None
        done.touch()
    return folder / "node/node_modules/node/bin/node", folder / "qmd/node_modules/.bin/qmd"


def _qmd_searches(qmd: tuple[Path, Path], large: Corpus) -> Measures:
    notes = large.folder / "for-qmd"  # it skips hidden folders
    for project in large.projects:
        shutil.copytree(project / ".handoff", notes / project.name)
    added = run(*qmd, "collection", "add", notes, "--name", "notes").output
    assert f"{large.size} new" in added, added

    def search(name: str) -> float:
        done = run(*qmd, "search", QUESTIONS[name], "--json", "-n", ROWS)
        # It finds nothing for many a path or sentence. That time counts all the same.
        assert json.loads(done.output) or name != "a word", "qmd gave no rows"
        return done.seconds

    return {f"{name}, qmd": partial(search, name) for name in QUESTIONS}
