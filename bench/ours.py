"""graphmodel's side of the cold write: ready-made facts to a committed graph, as `sync` does it.

python -m bench.ours URI PROJECT...
"""

from __future__ import annotations

import sys
import time

from graphmodel import Target
from graphmodel.engines.connect import open_engine
from graphmodel.engines.target import resolve
from graphmodel.executor.changes import Request
from graphmodel.handoffs.find.discovery import discover
from graphmodel.ingest.writer import Options, Work, Writer
from graphmodel.modelling.reader import MarkdownReader


def main(uri: str, *projects: str) -> None:
    location = resolve(Target(uri=uri))
    writer = Writer(location, Options(model="memory"))
    assert writer.given
    reader = MarkdownReader(writer.given.model, [])
    collections = discover(projects, reader.conventions).collections
    supplied = [each for collection in collections for each in reader.changed(collection, {})[1]]
    with open_engine(location):  # imports the driver, which no contender is timed on
        started = time.perf_counter()
        writer.run(lambda model, store, warnings: Work(Request(supplied)))
        print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
