"""The other tools, each installed once into a folder of its own."""

from __future__ import annotations

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from bench.timing import ROOT

FOLDER = ROOT / ".cache" / "peers"
RELEASED = "0.2.0"
_PACKAGES = {
    "graphio": "graphio==0.23",
    "cartography": "cartography==0.143.0",
    RELEASED: f"git+{ROOT.as_uri()}@ce235978604a48a06f7e643d389f4aa96b4d632c",
}


def python(peer: str) -> Path:
    """Its environment has the same driver as ours."""
    path = FOLDER / peer / "bin" / "python"
    drivers = [f"{name}=={version(name)}" for name in ("neo4j", "neo4j-rust-ext")]
    _install(
        peer,
        [sys.executable, "-m", "venv", FOLDER / peer],
        [path, "-m", "pip", "install", "--quiet", _PACKAGES[peer], *drivers],
    )
    return path


def qmd() -> tuple[Path, Path]:
    """Node and qmd's command. Its scripts only prepare models, which `qmd search` does not use."""
    npm = "npm", "install", "--silent", "--prefix"
    _install(
        "qmd",
        [*npm, FOLDER / "node", "node@22"],
        [*npm, FOLDER / "qmd", "--ignore-scripts", "@tobilu/qmd@2.8.3"],
    )
    return FOLDER / "node/node_modules/node/bin/node", FOLDER / "qmd/node_modules/.bin/qmd"


def _install(peer: str, *commands: list[str | Path]) -> None:
    if not (done := FOLDER / peer / "installed").exists():
        print(f"installing {peer}", file=sys.stderr)
        for command in commands:
            subprocess.run(command, check=True)
        done.touch()
