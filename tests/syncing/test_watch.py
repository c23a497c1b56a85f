import threading
import time

from graphmodel.syncing.watch import watch
from tests.support import write_handoff


def test_a_saved_handoff_does_not_wait_for_the_interval(embedded, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["a"])
    results = watch(lambda: embedded.sync(tmp_path), [str(tmp_path)], None, None, 30)
    assert next(results).handoffs.changed == 1
    new = write_handoff(tmp_path / "new", 2, decisions=["b"])
    threading.Timer(0.5, new.rename, [tmp_path / ".handoff" / new.name]).start()
    started = time.monotonic()
    assert next(results).handoffs.changed == 1
    assert time.monotonic() - started < 20


def test_a_change_that_no_event_reports_is_found_at_the_interval(embedded, tmp_path):
    (tmp_path / "elsewhere.txt").write_text("## Decisions\n\n- a\n")
    (folder := tmp_path / ".handoff").mkdir()
    (folder / "HANDOFF-001.md").symlink_to(tmp_path / "elsewhere.txt")
    results = watch(lambda: embedded.sync(folder), [str(folder)], None, None, 0.05)
    next(results)
    threading.Timer(0.2, (tmp_path / "new.txt").replace, [tmp_path / "elsewhere.txt"]).start()
    (tmp_path / "new.txt").write_text("## Decisions\n\n- b\n")
    next(results)
    assert embedded.values("Decision", "text") == ["b"]


def test_a_run_without_news_is_not_reported(embedded, folder):
    write_handoff(folder, 1, decisions=["a"])
    (folder / "HANDOFF-002.md").write_text("# No records, so it gets a warning")
    runs = []

    def run():
        if len(runs) == 3:
            write_handoff(folder, 3, decisions=["b"])
        runs.append(embedded.sync(folder))
        return runs[-1]

    results = watch(run, [str(folder)], None, None, 0.01)
    assert [next(results), next(results)] == [runs[0], runs[3]]


def test_a_dry_run_is_reported_again_only_when_it_would_do_something_else(embedded, folder):
    write_handoff(folder, 1, decisions=["a"])
    runs = []

    def run():
        if len(runs) == 2:
            write_handoff(folder, 2, decisions=["b"])
        runs.append(embedded.sync(folder, dry_run=True))
        return runs[-1]

    results = watch(run, [str(folder)], None, None, 0.01)
    assert [next(results).handoffs.changed for _ in range(2)] == [1, 2]
