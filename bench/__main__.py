"""Run the benchmark, print its table, and write its figures and chart under `--out`."""

from __future__ import annotations

import argparse
import compileall
import json
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import neo4j

from bench import history, report
from bench.measures import SIZES, Bench, ceiling
from bench.timing import PEERS, ROOT, peer_python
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=4, default=[*SIZES.values()], metavar="N")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["embedded", "history", "ceiling"], help="one part")
    parser.add_argument("--out", type=Path, default=ROOT / ".cache" / "bench")
    args = parser.parse_args()
    sizes = dict(zip(SIZES, args.sizes, strict=True))
    args.out.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(ROOT / "graphmodel", quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.only == "ceiling":
            with server(folder / "neo4j", COMPOSE_HEAP, "512m") as (uri, driver):
                fits = ceiling(folder / "projects", uri, driver)
            print(f"One transaction takes {fits:,} handoffs on a heap of {COMPOSE_HEAP}.")
            return
        if args.only == "history":
            print(history.table(history.measure(folder, max(args.rounds, 5))))
            return
        bench = Bench(folder, args.rounds, sizes)
        try:
            bench.start_up()
            bench.embedded()
            if not args.only:
                pythons = {peer: peer_python(peer, ROOT / ".cache" / "peers") for peer in PEERS}
                with server(folder / "neo4j", "6g", "3g") as (uri, driver):
                    bench.neo4j(uri, driver, {peer: p for peer, p in pythons.items() if p})
                (args.out / "performance.svg").write_text(report.chart(bench.figures, sizes))
        finally:
            (args.out / "figures.json").write_text(json.dumps(bench.figures, indent=1))
    print(report.table(bench.figures, sizes))


main()
