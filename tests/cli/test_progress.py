"""Long work as a person sees it: on a real terminal, and stopped by a real Ctrl-C."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from graphmodel.cli import terminal
from graphmodel.compiler.statements import common_statements
from tests.support import write_handoff

pty = pytest.importorskip("pty")

# The command, which stands still where it first calls a function.
STALLED = """
import pkgutil, sys, time
from graphmodel.cli import program
from graphmodel.syncing import reading, workers

reading.BYTES_PER_HELPER, reading.FILES_PER_PART, workers.spare_cores = 1, 1, lambda: 1
if place := sys.argv.pop(1):
    owner, _, name = place.rpartition(".")
    stall = lambda *_, **__: (print("stalled", file=sys.stderr), time.sleep(600))
    setattr(pkgutil.resolve_name(owner), name, stall)
sys.exit(program())
"""


@contextmanager
def interrupted(place, *arguments):
    """Gives a function that waits for a pattern on the screen. Ctrl-C follows the block."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", STALLED, place, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=theirs,
        start_new_session=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    screen, latest = "", time.monotonic() + 60

    def shown(pattern):
        nonlocal screen
        while not re.search(pattern, screen, re.DOTALL):
            assert select.select([ours], [], [], 60)[0] and time.monotonic() < latest, screen
            screen += os.read(ours, 4096).decode()

    try:
        yield shown
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30) == (b"", None) and process.returncode == 130
        shown("interrupted\r\n")
        assert re.search(r"\r +\rinterrupted\r\n$", screen) and "Traceback" not in screen
        with pytest.raises(ProcessLookupError):  # no helper is left
            os.killpg(process.pid, 0)
    finally:
        with process, suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        os.close(ours)
        os.close(theirs)


@pytest.fixture
def notes(graph, tmp_path):
    """One is in the graph, and two are not."""
    write_handoff(folder := tmp_path / ".handoff", 1, decisions=["Round once."])
    graph.sync(folder)
    for number in (2, 3):
        write_handoff(folder, number, decisions=[f"Keep {number} copies."])
    return folder


@pytest.mark.parametrize(
    ("place", "line"),
    [
        ("graphmodel.syncing.reading._extract", "reading [01]/2"),
        ("graphmodel.store.store.Store.keep_stamps", "(preparing|indexing) [0-9]+/[0-9]+"),
    ],
)
def test_ctrl_c_leaves_the_old_graph(graph, notes, place, line):
    before = graph.snapshot()
    with interrupted(place, "sync", notes, *graph.flags) as shown:
        shown(rf"stalled.*\r({line}) \(\d+ s\)")
    assert graph.snapshot() == before
    assert graph.sync(notes).handoffs.changed == 2


def test_ctrl_c_does_not_wait_for_another_writer(neo4j, tmp_path):
    write_handoff(folder := tmp_path / ".handoff", 1, decisions=["Round once."])
    neo4j.sync(folder)
    write_handoff(folder, 2, decisions=["Round twice."])
    [lock] = (it.cypher for it in common_statements("neo4j") if it.name == "lock")
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with neo4j.driver() as driver, driver.session() as other, other.begin_transaction() as held:
        held.run(lock, namespace=neo4j.target.namespace).consume()
        with interrupted("", "sync", folder, *neo4j.flags) as shown:
            shown(r"\(\d+ s\)")
            while not driver.execute_query(waiting).records:
                time.sleep(0.1)
    assert neo4j.sync(folder).handoffs.changed == 1


def test_work_that_counts_nothing_shows_its_time(embedded, example):
    embedded.sync(example)
    count = "MATCH (n) RETURN count(n)"
    with interrupted("graphmodel.executor.apply._steps", "query", count, *embedded.flags) as shown:
        shown(r"stalled.*\rquerying \(\d+ s\)")
    assert embedded.entries()


def test_there_is_no_progress_without_a_terminal(capsys):
    with terminal.progress() as advance:
        assert advance is None


@pytest.mark.parametrize(
    "falling",
    [
        "type('Doomed', (), {'__del__': ctrl_c})()",
        "type('New', (), {'it': type('Named', (), {'__set_name__': ctrl_c})()})",
    ],
)
def test_a_ctrl_c_that_python_would_drop_or_wrap_still_ends_the_command(falling):
    program = f"""
import signal, sys
from graphmodel import cli
signal.signal(signal.SIGINT, signal.default_int_handler)
ctrl_c = lambda *_: signal.raise_signal(signal.SIGINT)
cli._run = lambda _: [{falling}, (lambda: 0)()][1]
sys.exit(cli.program())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 130 and "Traceback" not in done.stderr
