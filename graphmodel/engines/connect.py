"""Opening the engine that a location names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from graphmodel.diagnostics import Code, error
from graphmodel.engines.engine import Engine
from graphmodel.engines.target import Embedded, Location


@contextmanager
def open_engine(location: Location) -> Iterator[Engine]:
    """Open an engine, importing only that one because each import is slow."""
    engine: Engine
    try:
        if isinstance(location, Embedded) and location.held:
            from graphmodel.engines.inmemory import InMemoryEngine

            engine = InMemoryEngine(location)
        elif isinstance(location, Embedded):
            from graphmodel.engines.embedded import EmbeddedEngine

            engine = EmbeddedEngine(location)
        else:
            from graphmodel.engines.server import ServerEngine

            engine = ServerEngine(location)
    except ImportError as cause:
        message = f"the {location.engine} engine's package does not load: {cause}"
        hint = "install graphmodel again, with its dependencies"
        raise error(Code.UNREACHABLE, message, None, hint) from None
    try:
        yield engine
    finally:
        engine.close()
