"""Reading on several cores gives what one core gives."""

import os
import time

import pytest

import graphmodel
from graphmodel.syncing import reading, workers
from tests.support import Graph


def who(marker):
    """Here it waits until a helper has done something."""
    folder, parent, is_fatal = marker
    if os.getpid() != parent:
        (folder / str(os.getpid())).touch()
        if is_fatal:
            os._exit(1)
    while not os.listdir(folder):
        time.sleep(0.01)
    time.sleep(0.05)
    return os.getpid()


@pytest.mark.parametrize("is_fatal", [False, True])
def test_helpers_share_the_work_and_a_dead_one_loses_none(tmp_path, is_fatal):
    done = workers.share_out(who, [(tmp_path, os.getpid(), is_fatal)] * 20, 1, lambda *_: None)
    (helper,) = map(int, os.listdir(tmp_path))
    assert len(done) == 20 and (helper in done) != is_fatal
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)


def test_a_helpers_reading_is_the_same(embedded, example, tmp_path, monkeypatch):
    (example / "AGENTS.md").write_text("# Rules\n\n- Never deploy on Fridays.\n")
    (example / "HANDOFF.md").write_text("# Empty\n")
    alone = embedded.sync(example, model="memory")

    def all_apart(function, inputs, *_):
        helper = workers._start()
        try:
            return [workers._ask(helper, each) for each in (function, *inputs)][1:]
        finally:
            workers._close(helper)

    monkeypatch.setattr(workers, "share_out", all_apart)
    monkeypatch.setattr(reading, "FILES_PER_PART", 2)
    other = Graph(graphmodel.Target(db=tmp_path / "other.kgl"))
    apart = other.sync(example, model="memory")
    assert other.snapshot() == embedded.snapshot()
    assert set(apart.warnings) == set(alone.warnings) != set()
