import socket

import pytest

import graphmodel
from tests.support import Graph


@pytest.fixture
def down(monkeypatch):
    """A server that is down: its port is bound, so nobody else gets it, but does not listen."""
    monkeypatch.setenv("NEO4J_PASSWORD", "never-checked")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield Graph(graphmodel.Target(uri=f"bolt://127.0.0.1:{held.getsockname()[1]}"))
