import time

import pytest


@pytest.fixture(autouse=True)
def fast_clock(monkeypatch):
    """`sync` trusts a file's stamp after two seconds. So it comes to that within one example."""
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 1_975 * 10**6)
