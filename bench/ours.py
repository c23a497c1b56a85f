"""graphmodel's side of the cold write: ready-made facts to a committed graph, as `sync` does it.

python -m bench.ours URI PROJECT...
"""

from __future__ import annotations

import sys
import time

from graphmodel import Target
from graphmodel.engines.target import resolve
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import read_sources
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.discovery import discover
from graphmodel.store.entry import Request, supply
from graphmodel.syncing.fingerprints import list_collection
from graphmodel.syncing.writer import Options, Work, Writer


def main(uri: str, *projects: str) -> None:
    location = resolve(Target(uri=uri))
    writer = Writer(location, Options(model="memory"))
    assert writer.given
    reader = MarkdownReader(writer.given.plan.model, [])
    collections = discover(projects, Previews(reader.conventions)).collections
    supplied = []
    for collection in collections:
        listing = list_collection(reader, collection, (), writer, model="memory")
        handoffs = read_sources(collection, listing.to_read, reader.conventions, headers=True)
        for facts in reader.facts(collection, handoffs, None):
            fingerprint = listing.fingerprints[facts.handoff_id]
            supplied.append(supply(writer.given.plan, facts, collection.address, fingerprint))
    with writer.connected():  # imports the driver, which no contender is timed on
        started = time.perf_counter()
        writer.write(writer.baseline(handoffs=False), Work(Request(supplied)))
        print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
