"""Timing whole processes, in turn, and in a home of their own."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("graphmodel")
ROUNDS = 5

# All that a timed process is given, so that none finds the user's graph, server or agents.
ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "LANG", "TMPDIR") if name in os.environ}

Measures = Mapping[str, Callable[[], float]]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # user and system, with the processes that it started
    output: str


def run(*command: object, cwd: Path = ROOT, input: str = "") -> Run:
    words, before = list(map(str, command)), _cpu_of_children()
    started = time.perf_counter()
    done = subprocess.run(
        words, input=input, capture_output=True, text=True, cwd=cwd, env=ENVIRONMENT
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{' '.join(words[:4])} failed:\n{done.stderr[-2000:]}")
    return Run(seconds, _cpu_of_children() - before, done.stdout)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def new_home(folder: Path) -> None:
    ENVIRONMENT["HOME"] = tempfile.mkdtemp(dir=folder)


def settle() -> None:
    time.sleep(2)  # until then, `sync` trusts no file's stamp


def medians(measures: Measures, budget: float = 3) -> dict[str, float]:
    """Taken in turn, so that a slow spell falls on all. Each stops at `budget` seconds."""
    samples: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(ROUNDS):
        for name, measure in measures.items():
            if sum(samples[name]) < budget:
                samples[name].append(measure())
    for name, values in samples.items():
        print(f"  {name}: {' '.join(f'{value:.3f}' for value in values)}", file=sys.stderr)
    return {name: statistics.median(values) for name, values in samples.items()}
