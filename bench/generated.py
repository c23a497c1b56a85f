"""The generated handoffs: Neo4j beside its peers and the floor, `search`, and the AI cache."""

from __future__ import annotations

import json
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

import neo4j

from bench import corpus, graphs, peers, report
from bench.timing import COMMAND, ENVIRONMENT, ROOT, Run, medians, new_home, run, settle
from runtime.local_neo4j import running

QUESTIONS = "encoding", "socket timeout", "src/main.py", "Why does the decoder return nothing?"
PEERS = "graphio create", "graphio merge", "cartography"
COMPOSE_HEAP = "2g"
PROJECTS_AT_ONCE = 25  # which fit in one transaction


class Corpus:
    def __init__(self, folder: Path, size: int) -> None:
        self.folder, self.size = folder, size

    @cached_property
    def projects(self) -> list[Path]:
        return corpus.generate(self.folder / "projects", self.size)

    @cached_property
    def db(self) -> Path:
        self.sync("--db", db := self.folder / "graph.kgl", changed=self.size)
        return db

    @cached_property
    def rows(self) -> Path:
        graphs.write_rows(self.db, rows := self.folder / "rows.json")
        return rows

    def sync(self, *target: object, changed: int) -> Run:
        done = run(COMMAND, "sync", *self.projects, "--model", "memory", "--json", *target)
        assert json.loads(done.output)["handoffs"]["changed"] == changed, done.output
        return done


def search(large: Corpus) -> Iterator[report.Row]:
    qmd, db = peers.qmd(), large.db
    for project in large.projects:  # qmd skips hidden folders
        shutil.copytree(project / ".handoff", large.folder / "for-qmd" / project.name)
    added = run(*qmd, "collection", "add", large.folder / "for-qmd", "--name", "notes").output
    assert f"{large.size} new" in added, added

    def ask(words: str, command: tuple[object, ...], *options: object) -> float:
        done = run(*command, "search", words, "--json", *options)
        # qmd finds nothing for many a path or sentence. That time counts all the same.
        assert json.loads(done.output) or (command == qmd and words != QUESTIONS[0]), words
        return done.seconds

    measures = {}
    for words in QUESTIONS:
        measures[f"ours: {words}"] = partial(ask, words, (COMMAND,), "--project", "*", "--db", db)
        measures[f"qmd: {words}"] = partial(ask, words, qmd, "-n", 20)
    taken = [*medians(measures).values()]
    ours, theirs = (sum(taken[first::2]) / len(QUESTIONS) for first in (0, 1))
    yield report.speed(f"`search` among {large.size:,} notes", ours, "qmd", theirs, 2)


def ai_cache(size: int) -> Iterator[report.Row]:
    few, many = (
        json.loads(run(sys.executable, "-m", "tests.ai_verbs.measure", notes).output)[
            "sync of one more handoff, CPU s"
        ]
        for notes in (size // 10, size)
    )
    measure = f"with an AI cache, one more note at {size:,}"
    yield report.time(measure, many, f"at {size // 10:,}", few, 3)


def on_a_server(folder: Path, medium: Corpus, large: Corpus | None) -> Iterator[report.Row]:
    with Server.started(folder, "6g", "3g") as server:
        yield from _cold(server, medium)
        if large:
            yield from _current(server, medium, large)


def ceiling(folder: Path, wanted: int) -> Iterator[report.Row]:
    """It tries the target, and then half of it."""
    fits = f"under {wanted // 2:,}"
    with Server.started(folder, COMPOSE_HEAP, "512m") as server:
        for size in (wanted, wanted // 2):
            try:
                Corpus(folder / str(size), size).sync("--uri", server.uri, changed=size)
                fits = f"{size:,}"
                break
            except RuntimeError as cause:
                if "G006" not in str(cause):
                    raise
    measure = "Neo4j, notes in one transaction on a 2 GB heap"
    yield measure, fits, "", "", f"{wanted:,}", report.met(fits == f"{wanted:,}")


class Server:
    def __init__(self, uri: str, driver: Any) -> None:
        self.uri, self.driver = uri, driver

    @staticmethod
    @contextmanager
    def started(folder: Path, heap: str, page_cache: str) -> Iterator[Server]:
        password = secrets.token_urlsafe(16)
        settings = {"server.memory.pagecache.size": page_cache}
        steady = [f"-Xms{heap}", "-XX:+AlwaysPreTouch"]  # so nobody pays for the heap's growth
        with (
            running(
                folder / "db", password, heap=heap, settings=settings, java_options=steady
            ) as up,
            neo4j.GraphDatabase.driver(
                up.uri, auth=("neo4j", password), notifications_min_severity="OFF"
            ) as driver,
        ):
            ENVIRONMENT["NEO4J_PASSWORD"] = password
            try:
                yield Server(up.uri, driver)
            finally:
                del ENVIRONMENT["NEO4J_PASSWORD"]
                up.process.kill()  # its data is thrown away

    def load(self, loader: str, each: Corpus, *, cold: bool = True) -> float:
        python = peers.python(loader.split()[0]) if loader in PEERS else sys.executable
        if cold:
            graphs.clear(self.driver, _suffix(loader))
        return float(run(python, ROOT / "bench" / "loaders.py", loader, each.rows, self.uri).output)

    def check(self, loader: str, each: Corpus) -> None:
        assert graphs.stored_digest(self.driver, _suffix(loader)) == graphs.digest(each.db), loader


def _cold(server: Server, medium: Corpus) -> Iterator[report.Row]:
    whole: list[float] = []

    def ours() -> float:
        graphs.clear(server.driver)
        medium.folder.mkdir(exist_ok=True)
        new_home(medium.folder)  # without the replica
        run(COMMAND, "validate-model", "memory")
        arguments = *medium.projects, "--model", "memory", "--uri", server.uri
        done = run(sys.executable, "-m", "bench.inside", "write", *arguments)
        whole.append(done.seconds)
        return float(done.output)

    measures: dict[str, Callable[[], float]] = {"ours": ours}
    measures |= {it: partial(server.load, it, medium) for it in ("floor", *PEERS)}
    warm_up = {}
    for name, measure in measures.items():
        warm_up[name] = measure()
        server.check(name, medium)
    fastest = min(PEERS, key=warm_up.__getitem__)
    taken = medians({name: measures[name] for name in ("ours", "floor", fastest)}, budget=7)
    title, floor = f"Neo4j, cold write of {medium.size:,} notes", taken["floor"]
    yield report.time(title, taken["ours"], "the floor", floor, 1.1)
    yield report.time("the same", taken["ours"], fastest, taken[fastest], 1)
    synced = sorted(whole[1:])[(len(whole) - 1) // 2]
    yield report.time("the whole cold `sync`", synced, "the floor", floor, 1.6)


def _current(server: Server, medium: Corpus, large: Corpus) -> Iterator[report.Row]:
    fastest = min(PEERS[1:], key=lambda peer: server.load(peer, medium, cold=False))
    for loader in ("ours", *PEERS[1:]):
        graphs.clear(server.driver, _suffix(loader))
    server.load(fastest.replace("merge", "create"), large)
    reload = server.load(fastest, large, cold=False)
    for start in range(0, len(large.projects), PROJECTS_AT_ONCE):
        some = large.projects[start : start + PROJECTS_AT_ONCE]
        run(COMMAND, "sync", *some, "--model", "memory", "--uri", server.uri)
    assert graphs.size(server.driver, "") == graphs.size(server.driver, _suffix(fastest))
    files, rounds = sorted(large.folder.glob("projects/*/.handoff/*.md")), count(1)

    def sync(changed: int) -> float:
        return large.sync("--uri", server.uri, changed=changed).seconds

    def edited() -> float:
        for file in (chosen := files[(round := next(rounds)) :: 100]):
            corpus.edit(file, round)
        return sync(len(chosen))

    edited()  # the statements of an update have not run yet
    [after_edits] = medians({"1% edited": edited}, budget=6).values()
    settle()
    sync(0)
    [idle] = medians({"nothing changed": partial(sync, 0)}).values()
    peer = f"{fastest}'s reload", reload
    yield report.speed(f"Neo4j, {large.size:,} notes, 1% edited", after_edits, *peer, 25)
    yield report.speed("the same, nothing changed", idle, *peer, 40)


def _suffix(loader: str) -> str:
    return f"_{loader.split()[0]}" if loader in PEERS else ""
