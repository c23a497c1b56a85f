"""Checks that pip finds a wheel of every dependency on each system that the README names.

Left alone, pip takes the newest release and compiles it if it has no wheel. With `--only-binary`
it would fall back to an older release and hide that. So the releases are chosen first.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import requires
from typing import Any

from packaging.requirements import Requirement

PYTHONS = ("3.10", "3.14")  # for 3.15, google-re2 has a wheel from macOS 15 on
GLIBC = ("manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29)))
# By `sys_platform` and `platform_machine`, the wheels' tags.
SYSTEMS = {
    ("linux", "x86_64"): tuple(f"{tag}_x86_64" for tag in GLIBC),
    ("linux", "aarch64"): tuple(f"{tag}_aarch64" for tag in GLIBC),
    ("darwin", "arm64"): ("macosx_13_0_arm64",),
    ("darwin", "x86_64"): ("macosx_13_0_x86_64",),
    ("win32", "AMD64"): ("win_amd64",),
}


def applying(lines: Iterable[str], there: dict[str, str]) -> tuple[str, ...]:
    """pip would evaluate the markers of these requirements for this machine."""
    return tuple(
        f"{it.name}{it.specifier}"
        for it in map(Requirement, lines)
        if not it.marker or it.marker.evaluate(there)
    )


@cache
def releases(python: str, wanted: tuple[str, ...]) -> list[dict[str, Any]]:
    dry_run = ("install", "--dry-run", "--ignore-installed", "--target=unused", "--report=-")
    done = pip(python, SYSTEMS["linux", "x86_64"], *dry_run, *wanted)
    done.check_returncode()
    return list(json.loads(done.stdout)["install"])


def to_check(python: str, system: str, machine: str) -> list[str]:
    """The releases that are not pure Python, and what any release needs on that system alone."""
    linux = {"python_version": python, "sys_platform": "linux", "platform_system": "Linux"}
    name = {"win32": "Windows"}.get(system, system.title())
    there = linux | {"sys_platform": system, "platform_system": name, "platform_machine": machine}
    chosen = releases(python, applying(requires("graphmodel") or (), there | {"extra": "mcp"}))
    needs = [line for it in chosen for line in it["metadata"].get("requires_dist", ())]
    compiled = (it for it in chosen if not it["download_info"]["url"].endswith("-none-any.whl"))
    return [
        *("{name}=={version}".format(**it["metadata"]) for it in compiled),
        *sorted({*applying(needs, there)} - {*applying(needs, linux)}),
    ]


def pip(python: str, tags: tuple[str, ...], *arguments: str) -> subprocess.CompletedProcess[bytes]:
    flags = ("--quiet", "--only-binary=:all:", f"--python-version={python}")
    command = [sys.executable, "-m", "pip", *arguments, *flags, *(f"--platform={t}" for t in tags)]
    return subprocess.run(command, stdout=subprocess.PIPE)


def lacking(python: str) -> int:
    """How many of the systems lack a wheel. pip says which."""
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        for system, tags in SYSTEMS.items():
            wanted = to_check(python, *system)
            done = pip(python, tags, "download", "--no-deps", f"--dest={folder}", *wanted)
            verdict = "lacks a wheel" if done.returncode else f"has all {len(wanted)}"
            print(f"{' '.join(system)}, Python {python}: {verdict}", flush=True)
            count += bool(done.returncode)
    return count


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        sys.exit(sum(pool.map(lacking, PYTHONS)))
