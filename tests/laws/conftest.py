import pytest

from graphmodel.files import stamps


@pytest.fixture(autouse=True)
def short_tick(monkeypatch):
    """So that `sync` comes to trust the stamps of files within one example."""
    monkeypatch.setattr(stamps, "TICK_NANOSECONDS", 25 * 10**6)
