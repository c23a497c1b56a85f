"""Timing whole processes, interleaved, and the environments that the peers run in."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("graphmodel")
PEERS = {"graphio": "graphio==0.23", "cartography": "cartography==0.143.0"}
RELEASED = "0.2.0"
_INSTALLS = PEERS | {RELEASED: f"git+{ROOT.as_uri()}@ce235978604a48a06f7e643d389f4aa96b4d632c"}


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str
    cpu_seconds: float  # user and system, with the processes that it started


def run(*command: object) -> Run:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        # A child's peak memory starts at its parent's, so a small launcher stands in between.
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        code = subprocess.run(launcher, stdout=out, stderr=err, cwd=ROOT).returncode
        out.seek(0)
        err.seek(0)
        if code:
            spent = time.perf_counter() - started
            raise RuntimeError(f"{command[:3]} failed after {spent:.0f} s:\n{err.read().decode()}")
        output, _, last = out.read().decode().rstrip("\n").rpartition("\n")
    seconds, peak, cpu = map(float, last.split())
    return Run(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output, cpu)


_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print()
print(time.perf_counter() - started, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(bool(status))
"""


def interleaved(rounds: int, measures: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    """The median of each measure, taken in turn so that a slow spell falls on all of them."""
    samples: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(rounds):
        for name, measure in measures.items():
            samples[name].append(measure())
    for name, values in samples.items():
        print(f"  {name}: {' '.join(f'{value:.3f}' for value in values)}", file=sys.stderr)
    return {name: statistics.median(values) for name, values in samples.items()}


def peer_python(peer: str, folder: Path) -> Path | None:
    """The peer's own environment, with the same driver as ours. None if it does not install."""
    python, done = folder / peer / "bin" / "python", folder / peer / "installed"
    if not done.exists():
        drivers = [f"{name}=={version(name)}" for name in ("neo4j", "neo4j-rust-ext")]
        print(f"installing {peer}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder / peer], check=True)
        install = [os.fspath(python), "-m", "pip", "install", "--quiet", _INSTALLS[peer], *drivers]
        if subprocess.run(install).returncode:
            print(f"{peer} does not install here, so it is left out", file=sys.stderr)
            return None
        done.touch()
    return python
