"""What the tests of the queue and of faults share: saved handoffs, and a look at the queue."""

import json
import subprocess
from pathlib import Path

from graphmodel import export
from graphmodel.engines.target import resolve
from graphmodel.sidecars.sidecar import sidecar_path
from graphmodel.syncing.queuefile import queue_of
from tests.support import COMMAND, Outcome, write_handoff


def save(folder, number, **content):
    """A handoff with its sidecar, as an agent leaves it."""
    content = {"decisions": [f"Decision {number}."], "date": "2026-01-01", **content}
    markdown = write_handoff(Path(folder, ".handoff"), number, **content)
    export(markdown)
    return markdown


def sidecars(*markdowns):
    return [str(sidecar_path(markdown)) for markdown in markdowns]


def queue_path(graph):
    return queue_of(resolve(graph.target)).path


def queued(graph):
    path = queue_path(graph)
    return json.loads(path.read_text())["pending"] if path.exists() else None


def enqueue(graph, *markdowns):
    """Write the queue file by hand, as a user who repairs it would."""
    path = queue_path(graph)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": 1, "pending": sidecars(*markdowns)}))
    return path


def files_under(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def start(*args, command=COMMAND, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, *map(str, args)], **pipes, **options)


def finish(process):
    try:
        out, err = process.communicate(timeout=180)
    finally:
        process.kill()
    assert "Traceback" not in err, err
    return Outcome(process.returncode, out, err)
