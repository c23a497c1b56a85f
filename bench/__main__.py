"""Run the benchmark, print its tables, and write its figures and chart under `--out`."""

from __future__ import annotations

import argparse
import compileall
import json
import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import neo4j

from bench import history, hooks, questions, report, search
from bench.measures import SIZES, Bench, ceiling
from bench.timing import PEERS, RELEASED, ROOT, peer_python
from runtime.local_neo4j import running

COMPOSE_HEAP = "2g"


@contextmanager
def server(home: Path, heap: str, page_cache: str) -> Iterator[tuple[str, Any]]:
    password = os.environ["NEO4J_PASSWORD"] = secrets.token_urlsafe(16)
    settings = {"server.memory.pagecache.size": page_cache}
    steady = [f"-Xms{heap}", "-XX:+AlwaysPreTouch"]  # so no contender pays for the heap's growth
    with (
        running(home, password, heap=heap, settings=settings, java_options=steady) as up,
        neo4j.GraphDatabase.driver(
            up.uri, auth=("neo4j", password), notifications_min_severity="OFF"
        ) as driver,
    ):
        yield up.uri, driver


def with_graphs(bench: Bench, sizes: Mapping[str, int], out: Path, *, whole: bool) -> None:
    small, large, figures, rounds = bench.small, bench.large, bench.figures, bench.rounds
    project, asked = large.projects[0], {}
    bench.start_up()
    bench.embedded()
    if released := peer_python(RELEASED, ROOT / ".cache" / "peers"):
        bench.cypher_after_edit(released.with_name("graphmodel"))
    if whole:
        pythons = {peer: peer_python(peer, ROOT / ".cache" / "peers") for peer in PEERS}
        with server(large.folder / "neo4j", "6g", "3g") as (uri, driver):
            bench.neo4j(uri, driver, {peer: p for peer, p in pythons.items() if p})
            alone = "--uri", uri, "--namespace", "alone"
            asked["Neo4j"] = questions.measure(project, alone, ("--uri", uri), rounds)
            figures |= search.neo4j(small, large, rounds, uri)
        (out / "performance.svg").write_text(report.chart(figures, sizes))
    own = "--db", large.folder / "alone.kgl"
    asked["embedded"] = questions.measure(project, own, ("--db", large.db), rounds)
    figures |= search.embedded(small, large, rounds, with_peer=whole)
    print(report.table(figures, sizes), end="\n\n")
    print(questions.table(asked, large.size), end="\n\n")
    print(search.table(figures, small.size, large.size), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=4, default=[*SIZES.values()], metavar="N")
    parser.add_argument("--rounds", type=int, default=3)
    parts = ["embedded", "history", "hooks", "ceiling"]
    parser.add_argument("--only", choices=parts, help="one part")
    parser.add_argument("--out", type=Path, default=ROOT / ".cache" / "bench")
    parser.add_argument("--wiki", type=Path, help="a checkout of obsidian-community/obsidian-hub")
    args = parser.parse_args()
    sizes = dict(zip(SIZES, args.sizes, strict=True))
    args.out.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(ROOT / "graphmodel", quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for kind in ("CACHE", "CONFIG", "DATA"):  # so that nothing goes into the user's home
            os.environ[f"XDG_{kind}_HOME"] = str(folder / kind.lower())
        if args.only == "ceiling":
            with server(folder / "neo4j", COMPOSE_HEAP, "512m") as (uri, driver):
                fits = ceiling(folder / "projects", uri, driver)
            print(f"One transaction takes {fits:,} handoffs on a heap of {COMPOSE_HEAP}.")
        if args.only in (None, "embedded"):
            bench = Bench(folder, args.rounds, sizes)
            try:
                if args.wiki:
                    bench.wiki(args.wiki)
                with_graphs(bench, sizes, args.out, whole=not args.only)
            finally:
                (args.out / "figures.json").write_text(json.dumps(bench.figures, indent=1))
        if args.only in (None, "history"):
            print(history.table(history.measure(folder, max(args.rounds, 5))), end="\n\n")
        if args.only in (None, "hooks"):
            print(hooks.table(hooks.measure(folder / "hooks", sizes["medium"])))


main()
