"""Checks that pip finds a wheel of every dependency on each system that the README names.

Left alone, pip takes the newest release and compiles it if it has no wheel. With `--only-binary`
it would fall back to an older release and hide that. So the releases are chosen first.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from functools import cache
from importlib.metadata import requires

from packaging.requirements import Requirement

PYTHONS = ("3.10", "3.14")
GLIBC = ("manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29)))
# By `sys_platform` and `platform_machine`, the wheels' tags.
SYSTEMS = {
    ("linux", "x86_64"): tuple(f"{tag}_x86_64" for tag in GLIBC),
    ("linux", "aarch64"): tuple(f"{tag}_aarch64" for tag in GLIBC),
    ("darwin", "arm64"): ("macosx_13_0_arm64",),
    ("darwin", "x86_64"): ("macosx_13_0_x86_64",),
    ("win32", "AMD64"): ("win_amd64",),
}
EXTRAS = ("mcp",)


def requirements(python: str, system: str, machine: str) -> tuple[str, ...]:
    """pip would evaluate their markers for this machine."""
    there = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    return tuple(
        f"{it.name}{it.specifier}"
        for it in map(Requirement, requires("graphmodel") or ())
        if not it.marker or any(it.marker.evaluate(there | {"extra": name}) for name in EXTRAS)
    )


@cache
def releases(python: str, wanted: tuple[str, ...]) -> list[str]:
    """Those that need a wheel for each system."""
    dry_run = ("install", "--dry-run", "--ignore-installed", "--target=unused", "--report=-")
    done = pip(python, SYSTEMS["linux", "x86_64"], *dry_run, *wanted)
    done.check_returncode()
    return [
        "{name}=={version}".format(**it["metadata"])
        for it in json.loads(done.stdout)["install"]
        if not it["download_info"]["url"].endswith("-none-any.whl")
    ]


def pip(python: str, tags: tuple[str, ...], *arguments: str) -> subprocess.CompletedProcess[bytes]:
    flags = ("--quiet", "--only-binary=:all:", f"--python-version={python}")
    command = [sys.executable, "-m", "pip", *arguments, *flags, *(f"--platform={t}" for t in tags)]
    return subprocess.run(command, stdout=subprocess.PIPE)


def main() -> int:
    missing = 0
    with tempfile.TemporaryDirectory() as folder:
        for python in PYTHONS:
            for system, tags in SYSTEMS.items():
                chosen = releases(python, requirements(python, *system))
                done = pip(python, tags, "download", "--no-deps", f"--dest={folder}", *chosen)
                print(*system, python, "lacks a wheel" if done.returncode else "ok", flush=True)
                missing += bool(done.returncode)
    return missing


if __name__ == "__main__":
    sys.exit(main())
