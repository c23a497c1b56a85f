"""One more commit on a growing HANDOFF.md that is read with `--git-history`."""

from __future__ import annotations

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from bench.timing import COMMAND, Run, run

LENGTHS = 50, 500  # commits before the one that is timed
FIRST_LENGTHS, FIRST_TARGET = (150, 300), 2.4
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]


def measure(folder: Path, rounds: int) -> dict[str, float]:
    """Medians of CPU seconds and of peak megabytes, by measure and length of history."""
    print("git history", file=sys.stderr)
    files = {length: GrowingFile(folder / f"history-{length}", length) for length in LENGTHS}
    samples: dict[str, list[float]] = {}
    for _ in range(rounds):
        for length, file in files.items():
            adds, drops = file.one_more("adds"), file.one_more("drops")
            taken = {
                "adds": adds.cpu_seconds,
                "drops": drops.cpu_seconds,
                "peak": max(adds.megabytes, drops.megabytes),
            }
            for name, value in taken.items():
                samples.setdefault(f"history {name}: {length}", []).append(value)
    for length in FIRST_LENGTHS:
        file = GrowingFile(folder / f"history-{length}", length)
        samples[f"history first: {length}"] = [file.first_sync().cpu_seconds for _ in range(rounds)]
    for branch in ("adds", "drops"):
        files[LENGTHS[0]].check(branch)
    return {name: statistics.median(values) for name, values in samples.items()}


def table(figures: dict[str, float]) -> str:
    short, long = LENGTHS
    lines = [f"| one more commit | after {short} | after {long} | ratio |", "|---|---|---|---|"]
    for name, title, form in (
        ("adds", "that adds a decision", "{:.2f} s"),
        ("drops", "that also drops the oldest", "{:.2f} s"),
        ("peak", "peak memory", "{:.0f} MB"),
    ):
        first, second = (figures[f"history {name}: {length}"] for length in LENGTHS)
        cells = title, form.format(first), form.format(second), f"{second / first:.1f}×"
        lines.append(f"| {' | '.join(cells)} |")
    half, whole = (figures[f"history first: {length}"] for length in FIRST_LENGTHS)
    first_syncs = (
        f"{half:.2f} s for {FIRST_LENGTHS[0]} commits and {whole:.2f} s for {FIRST_LENGTHS[1]}"
    )
    ratio = f"{whole / half:.1f}× (target {FIRST_TARGET}×)"
    return "\n".join([*lines, "", f"A first `sync` takes {first_syncs}: {ratio}."])


class GrowingFile:
    """A repository in which each commit adds a decision and replaces the next step.

    Its graph is synced to the branch `main`. Each other branch is one commit ahead of that.
    """

    def __init__(self, folder: Path, commits: int) -> None:
        self.repository, self.synced, self.db = folder / "shop", folder / "a.kgl", folder / "b.kgl"
        self.repository.mkdir(parents=True)
        chance = random.Random(1)
        lines = [_decision(chance, number) for number in range(commits + 1)]
        stream = [_commit("main", number, lines[: number + 1]) for number in range(commits)]
        stream.append(_commit("adds", commits, lines, parent="main"))
        stream.append(_commit("drops", commits, lines[1:], parent="main"))
        self._git("init", "--quiet")
        self._git("fast-import", "--quiet", input="".join(stream))
        self.first_sync()

    def first_sync(self) -> Run:
        self.synced.unlink(missing_ok=True)
        return self._sync("main", self.synced)

    def one_more(self, branch: str) -> Run:
        shutil.copy(self.synced, self.db)
        done = self._sync(branch, self.db)
        assert json.loads(done.output)["nodes"]["created"], done.output
        return done

    def check(self, branch: str) -> None:
        """The graph after one more commit must be what a first sync gives."""
        self.one_more(branch)
        (fresh := self.db.with_name("fresh.kgl")).unlink(missing_ok=True)
        self._sync(branch, fresh)
        assert len({run(COMMAND, "snapshot", "--db", db).output for db in (self.db, fresh)}) == 1

    def _sync(self, branch: str, db: Path) -> Run:
        self._git("checkout", "--quiet", "--force", branch)
        options = "--git-history", "--model", "memory", "--json"
        return run(COMMAND, "sync", self.repository, *options, "--db", db)

    def _git(self, *arguments: str, input: str = "") -> None:
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", str(self.repository), *arguments]
        subprocess.run(command, input=input, env=environment, text=True, check=True)


def _decision(chance: random.Random, number: int) -> str:
    words = " ".join("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(8))
    return f"- Keep {words} in `src/m{number % 40:02}.py`\n"


def _commit(branch: str, number: int, decisions: list[str], parent: str = "") -> str:
    """In the language of `git fast-import`."""
    text = f"# Handoff\n\n## Decisions\n\n{''.join(decisions)}\n## Next Steps\n\n- Ship {number}\n"
    return (
        f"commit refs/heads/{branch}\n"
        f"committer bench <bench@example.invalid> {1_750_000_000 + 3600 * number} +0000\ndata 0\n"
        + (f"from refs/heads/{parent}\n" if parent else "")
        + f"M 100644 inline HANDOFF.md\ndata {len(text)}\n{text}\n"
    )
