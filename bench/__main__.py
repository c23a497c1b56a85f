"""Run the benchmark and print its tables. bench/README.md has the method."""

from __future__ import annotations

import argparse
import compileall
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from bench import generated, real, report, verbs
from bench.timing import ROOT, new_home

SECTIONS = "wiki", "proposals", "handoffs", "search", "cold", "current", "ceiling", "ai", "verbs"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--repos", type=Path, required=True, help="holds each OWNER+NAME/repo")
    parser.add_argument("--released", type=Path, help="0.2.0's command (default: from git)")
    parser.add_argument("--tiny", action="store_true", help="only try the benchmark itself")
    args = parser.parse_args()
    if unknown := set(args.sections).difference(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    return args


def measure(args: argparse.Namespace, folder: Path) -> int:
    """Gives the number of sections that failed. The others still print."""
    chosen, repos = args.sections or SECTIONS, args.repos.resolve()
    released = args.released and args.released.resolve()
    unit, most = (10, 10) if args.tiny else (1000, None)
    medium = generated.Corpus(folder / "medium", unit)
    large = generated.Corpus(folder / "large", 10 * unit)
    edited = large if "current" in chosen else None
    by_verb: list[report.Row] = []

    def every_verb(place: Path) -> Iterable[report.Row]:
        by_verb.extend(verbs.rows(place, (5, 6) if args.tiny else (10, 500)))
        return ()

    # `current` edits the large corpus, and needs the server and the peers of `cold`.
    sections: dict[str, Callable[[Path], Iterable[report.Row]]] = {
        "wiki": lambda place: real.wiki(place, repos, most),
        "proposals": lambda place: real.proposals(place, repos, most),
        "handoffs": lambda place: real.handoffs(place, repos, most, released),
        "search": lambda _: generated.search(large),
        "current" if edited else "cold": lambda it: generated.on_a_server(it, medium, edited),
        "ceiling": lambda place: generated.ceiling(place, 6 * unit),
        "ai": lambda _: generated.ai_cache(unit),
        "verbs": every_verb,
    }
    rows: list[report.Row] = []
    failed = 0
    for name in filter(chosen.__contains__, sections):
        print(name, file=sys.stderr)
        (place := folder / name).mkdir()
        new_home(place)
        started = time.monotonic()
        try:
            for row in sections[name](place):
                rows.append(row)
        except Exception:
            traceback.print_exc()
            failed += 1
        print(f"  took {time.monotonic() - started:.0f} s", file=sys.stderr)
    print(*(report.table(it) for it in (rows and [report.TARGETS, *rows], by_verb) if it), sep="\n")
    return failed


def main() -> int:
    args = arguments()
    compileall.compile_dir(ROOT / "graphmodel", quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        return 1 if measure(args, Path(scratch).resolve()) else 0


sys.exit(main())
