"""Reading on several cores gives what one core gives."""

import os
import sys
import time
from contextlib import closing

import pytest

import graphmodel
from graphmodel.child import Child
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
    inputs = [(tmp_path, os.getpid(), is_fatal)] * 20
    done = list(workers.share_out(who, inputs, 1, lambda *_: None))
    (helper,) = map(int, os.listdir(tmp_path))
    assert len(done) == 20 and (helper in done) != is_fatal
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)


def test_a_helpers_reading_is_the_same(embedded, example, tmp_path, monkeypatch):
    (example / "AGENTS.md").write_text("# Rules\n\n- Never deploy on Fridays.\n")
    (example / "HANDOFF.md").write_text("# Empty\n")
    alone = embedded.sync(example, model="memory")

    def all_apart(function, inputs, *_):
        with closing(Child(function)) as helper:
            helper.load()
            return list(map(helper.call, inputs))

    monkeypatch.setattr(workers, "share_out", all_apart)
    monkeypatch.setattr(reading, "FILES_PER_PART", 2)
    other = Graph(graphmodel.Target(db=tmp_path / "other.kgl"))
    apart = other.sync(example, model="memory")
    assert other.snapshot() == embedded.snapshot()
    assert set(apart.warnings) == set(alone.warnings) != set()


def test_each_output_comes_before_the_next_input_is_read():
    read = []
    outputs = workers.share_out(lambda n: read.append(n) or -n, [1, 2, 3], 0, lambda *_: None)
    assert (next(outputs), read) == (-1, [1])
    assert list(outputs) == [-2, -3]


def test_a_helper_runs_no_module_of_the_current_folder(tmp_path, monkeypatch):
    for name in ("random", "pickle", "signal", "graphmodel"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [folder for folder in sys.path if os.path.isabs(folder)])
    with closing(Child(abs)) as helper:
        helper.load()
        assert helper.call(-2) == 2
    assert not (tmp_path / "ran").exists()
