"""`import-saved`, `import-pending`, and what other verbs do to the queue."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphmodel
from graphmodel import import_pending, import_saved
from tests.saves import (
    enqueue,
    files_under,
    finish,
    queue_path,
    queued,
    save,
    sidecars,
    start,
)
from tests.support import Graph, codes, write_handoff


def holds_only_a_cache(home):
    return {path.name for path in home.iterdir()} <= {".cache"}


def stored(graph):
    return graph.values("HandoffDocument", "filename")


def test_a_saved_handoff_is_imported_and_leaves_the_queue(graph, cli, tmp_path):
    handoff = save(tmp_path, 1)
    sources = files_under(tmp_path)
    code, out, err = cli("import-saved", handoff, *graph.flags)
    assert (code, err) == (0, "")
    assert out.endswith(f"imported: {sidecars(handoff)[0]}\npending: 0\n")
    assert "da importare" not in out
    assert graph.values("Decision", "text") == ["Decision 1."]
    assert queued(graph) == []
    assert files_under(tmp_path) == sources


def test_with_the_server_down_a_save_is_durable_and_succeeds(down, cli, tmp_path, monkeypatch):
    first, second = save(tmp_path, 1), save(tmp_path, 2)
    sources = files_under(tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("alias").symlink_to(".handoff")
    for name in (first, ".handoff/../.handoff/HANDOFF-002.md", "alias/HANDOFF-001.md"):
        code, out, err = cli("import-saved", name, *down.flags)
        assert code == 0
        assert "da importare" in out and "imported" not in out
        assert "warning[G003]: ServiceUnavailable" in err
    assert "pending: 2 in " in out
    assert json.loads(queue_path(down).read_text()) == {
        "version": 1,
        "pending": sidecars(first, second),
    }
    assert cli("import-pending", *down.flags).code == 3
    assert queued(down) == sidecars(first, second)
    assert files_under(tmp_path) == sources


def test_without_a_password_the_default_queue_file_is_used(cli, tmp_path, home):
    handoff = save(tmp_path, 1)
    code, out, err = cli("import-saved", handoff)
    assert code == 0 and "da importare" in out and "G002" in err
    queue = home / ".local/state/handoff-memory/pending-imports.json"
    assert json.loads(queue.read_text())["pending"] == sidecars(handoff)
    assert not (home / ".local/share").exists()


def test_without_the_driver_the_save_stays_pending(down, tmp_path):
    handoff = save(tmp_path, 1)
    script = "import sys; sys.modules['neo4j'] = None; import graphmodel.__main__"
    command = [sys.executable, "-c", script]
    code, out, err = finish(start("import-saved", handoff, *down.flags, command=command))
    assert code == 0 and "da importare" in out and "does not load" in err
    assert queued(down) == sidecars(handoff)
    assert finish(start("import", handoff.parent, *down.flags, command=command)).code == 3


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda md, sidecar: sidecar.unlink(), "`graphmodel export` writes it"),
        (lambda md, sidecar: sidecar.write_text("{"), "invalid JSON"),
        (lambda md, sidecar: (sidecar.unlink(), sidecar.mkdir()), "not a sidecar"),
        (lambda md, sidecar: md.unlink(), "no such file"),
        (lambda md, sidecar: (md.unlink(), md.mkdir()), "not a Markdown file"),
    ],
)
def test_invalid_input_exits_1_and_queues_nothing(down, cli, tmp_path, home, spoil, said):
    handoff = save(tmp_path, 1)
    spoil(handoff, Path(*sidecars(handoff)))
    code, out, err = cli("import-saved", handoff, *down.flags)
    assert (code, out) == (1, "")
    assert said in err and "HANDOFF-001" in err
    assert holds_only_a_cache(home)


def test_the_next_save_retries_the_backlog(graph, tmp_path):
    old, new = save(tmp_path / "a", 1), save(tmp_path / "b", 2)
    enqueue(graph, old)
    result = import_saved(new, target=graph.target)
    assert (list(result.imported), result.pending) == (sidecars(old, new), ())
    assert result.written.handoffs.changed == 2
    assert stored(graph) == ["HANDOFF-001.md", "HANDOFF-002.md"]


def test_an_empty_queue_needs_no_server_and_is_not_created(down, cli, home):
    assert cli("import-pending", *down.flags) == (0, f"{down.target.uri}\npending: 0\n", "")
    assert holds_only_a_cache(home)


def test_a_failing_entry_stays_and_holds_back_no_other(graph, cli, tmp_path):
    good = [save(tmp_path / f"good{n}", n) for n in (1, 2, 3)]
    moved, broken = save(tmp_path / "moved", 4), save(tmp_path / "broken", 5)
    absent = save(tmp_path / "orphan", 6)
    orphan = save(tmp_path / "orphan", 7, continues=absent.name)
    enqueue(graph, moved, good[0], orphan, good[1], broken, good[2])
    (tmp_path / "moved").rename(tmp_path / "away")
    Path(*sidecars(broken)).write_text("[]")
    Path(*sidecars(absent)).unlink()
    sources = files_under(tmp_path)

    code, out, err = cli("import-pending", *graph.flags)
    assert code == 3 and "pending: 3 in " in out
    assert err.count("warning[G021]") == 3
    assert "restore it" in err and "[G010]" in err and "[H020]" in err
    assert stored(graph) == [handoff.name for handoff in good]
    assert queued(graph) == sidecars(moved, orphan, broken)
    assert files_under(tmp_path) == sources  # no sidecar was made again

    (tmp_path / "away").rename(tmp_path / "moved")
    assert list(import_pending(target=graph.target).imported) == sidecars(moved)


@pytest.mark.parametrize(("spoilt", "code"), [("graph.kgl", "G007"), ("model.yaml", "M001")])
def test_a_fault_that_is_no_entry_s_is_told_once(embedded, tmp_path, spoilt, code):
    model = embedded.target.db.with_name("model.yaml")
    model.write_text("extends: default\n")
    handoffs = [save(tmp_path, number) for number in (1, 2, 3)]
    embedded.sync(tmp_path, model=model)
    enqueue(embedded, *handoffs)
    model.with_name(spoilt).write_text("nodes: [")
    assert codes(import_pending(target=embedded.target)) == [code]
    assert queued(embedded) == sidecars(*handoffs)


def test_a_linked_handoff_is_saved_by_its_real_sidecar(embedded, tmp_path):
    handoff = save(tmp_path / "real", 1)
    (tmp_path / "latest.md").symlink_to(handoff)
    result = import_saved(tmp_path / "latest.md", target=embedded.target)
    assert list(result.imported) == sidecars(handoff)


def test_predecessors_come_by_continues_and_in_no_other_way(graph, tmp_path):
    save(tmp_path, 1)
    save(tmp_path, 2, continues="HANDOFF-001.md")
    Path(*sidecars(save(tmp_path, 3))).write_text("not JSON, and never read")
    last = save(tmp_path, 4, continues="HANDOFF-002.md")
    assert import_saved(last, target=graph.target).pending == ()
    assert graph.edges("CONTINUES") == [
        ("HANDOFF-002.md", "HANDOFF-001.md"),
        ("HANDOFF-004.md", "HANDOFF-002.md"),
    ]
    assert len(stored(graph)) == 3


def test_a_v1_sidecar_selects_no_predecessor(embedded, tmp_path, cli):
    for number in (1, 2):
        handoff = write_handoff(tmp_path / ".handoff", number, decisions=["Keep it."])
    assert cli("export", handoff.parent).code == 0
    import_saved(handoff, target=embedded.target)
    assert stored(embedded) == ["HANDOFF-002.md"]


def test_a_local_predecessor_governs_and_derived_edges_stay(graph, example, cli):
    graph.sync(example)
    derived = graph.edges("SUPERSEDES"), graph.edges("RESOLVED_BY")
    first = example / ".handoff/HANDOFF-001.md"
    first.write_text(first.read_text() + "\n## Decisions\n\n- Added afterwards.\n")
    assert cli("export", example).code == 0
    assert import_saved(example / ".handoff/HANDOFF-008.md", target=graph.target).pending == ()
    assert "Added afterwards." in graph.values("Decision", "text")
    assert all(derived) and (graph.edges("SUPERSEDES"), graph.edges("RESOLVED_BY")) == derived


def test_an_absent_predecessor_must_be_stored_and_gets_no_placeholder(graph, tmp_path):
    first = save(tmp_path / "one", 1)
    second = save(tmp_path / "one", 2, continues=first.name)
    clone = Path(shutil.copytree(tmp_path / "one", tmp_path / "two"), ".handoff", first.name)
    Path(*sidecars(first)).unlink()
    result = import_saved(second, target=graph.target)
    assert (list(result.pending), codes(result)) == (sidecars(second), ["G021"])
    assert graph.snapshot() == ""
    assert import_saved(clone, target=graph.target).pending == ()
    assert graph.edges("CONTINUES") == [(second.name, first.name)]


def test_a_broken_predecessor_leaves_a_valid_save_pending(embedded, cli, tmp_path):
    first = save(tmp_path, 1)
    second = save(tmp_path, 2, continues=first.name)
    Path(*sidecars(first)).write_text("{}")
    code, out, err = cli("import-saved", second, *embedded.flags)
    assert code == 0 and "da importare" in out and sidecars(first)[0] in err
    assert queued(embedded) == sidecars(second)


def test_a_cycle_of_predecessors_ends(embedded, tmp_path):
    save(tmp_path, 1)
    second = save(tmp_path, 2, continues="HANDOFF-001.md")
    save(tmp_path, 1, continues="HANDOFF-002.md")
    assert list(import_saved(second, target=embedded.target).pending) == sidecars(second)


def test_of_two_clones_of_a_handoff_the_later_save_wins(embedded, tmp_path):
    old = save(tmp_path / "a", 1)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    enqueue(embedded, old, save(tmp_path / "b", 1, decisions=["Newer."]))
    assert import_pending(target=embedded.target).pending == ()
    assert embedded.values("Decision", "text") == ["Newer."]


def test_a_dry_run_shows_the_change_and_writes_nothing(graph, cli, tmp_path, home):
    code, out, _ = cli("import-saved", save(tmp_path, 1), "--dry-run", *graph.flags)
    assert code == 0 and "+ node Decision Decision 1." in out and "would import" in out
    assert graph.snapshot() == "" and holds_only_a_cache(home)
    enqueue(graph, save(tmp_path, 2))
    before = files_under(home)
    assert cli("import-pending", "--dry-run", "--json", *graph.flags).json["changes"]
    assert graph.snapshot() == "" and files_under(home) == before


def test_json_is_the_write_result_with_the_queue(embedded, cli, tmp_path):
    handoff = save(tmp_path, 1)
    written = cli("import", handoff.parent, "--json", *embedded.flags).json
    assert written["nodes"]["created"] == 4
    embedded.clear()
    assert cli("import-saved", handoff, "--json", *embedded.flags).json == written | {
        "queue": str(queue_path(embedded)),
        "saved": sidecars(handoff)[0],
        "imported": sidecars(handoff),
        "pending": [],
        "warnings": [],
    }


def test_each_graph_and_namespace_has_its_own_queue(embedded, down, tmp_path):
    handoff = save(tmp_path, 1)
    others = [
        Graph(dataclasses.replace(down.target, namespace="other")),
        Graph(dataclasses.replace(down.target, database="other")),
        embedded,
    ]
    import_saved(handoff, target=down.target)
    assert [queued(other) for other in others] == [None] * 3
    import_saved(handoff, target=embedded.target)
    assert queued(down) == sidecars(handoff)
    for uri in ("bolt://127.0.0.1:7687", "neo4j://localhost"):  # only named, never connected to
        assert queue_path(Graph(graphmodel.Target(uri=uri))).name == "pending-imports.json"


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_the_password_file_serves_the_queue_verbs_only(
    neo4j, neo4j_server, cli, tmp_path, home, monkeypatch, ending
):
    file = home / ".config/handoff-memory/neo4j-password"
    file.parent.mkdir(parents=True)
    file.write_bytes((neo4j_server[1] + ending).encode())
    monkeypatch.setenv("NEO4J_PASSWORD", "")
    first, second = save(tmp_path, 1), save(tmp_path, 2)
    assert cli("import-saved", first, "--json", *neo4j.flags).json["pending"] == []
    enqueue(neo4j, second)
    assert cli("import-pending", *neo4j.flags).code == 0
    assert cli("status", "--json", *neo4j.flags).json["graph"]["handoffs"] == 2
    for verb in ("import", "rebuild"):
        code, _, err = cli(verb, first.parent, *neo4j.flags)
        assert code == 3 and "NEO4J_PASSWORD is not set" in err


def test_the_variable_comes_before_the_password_file(neo4j, tmp_path, home):
    file = home / ".config/handoff-memory/neo4j-password"
    file.parent.mkdir(parents=True)
    file.write_text("an outdated password\n")
    assert import_saved(save(tmp_path, 1), target=neo4j.target).pending == ()


@pytest.mark.parametrize("content", [b"", b"\n", b"\xff\xfe", None])
def test_an_empty_or_unreadable_password_file_leaves_work_pending(
    down, tmp_path, home, monkeypatch, content
):
    monkeypatch.delenv("NEO4J_PASSWORD")
    file = home / ".config/handoff-memory/neo4j-password"
    file.parent.mkdir(parents=True)
    file.mkdir() if content is None else file.write_bytes(content)
    result = import_saved(save(tmp_path, 1), target=down.target)
    assert (len(result.pending), codes(result)) == (1, ["G002"])


def test_an_explicit_import_acknowledges_only_what_it_was_given(graph, cli, tmp_path):
    given, waiting, unqueued = (save(tmp_path, n) for n in (1, 2, 3))
    enqueue(graph, given, waiting)
    assert cli("import", *sidecars(given, unqueued), *graph.flags).code == 0
    assert queued(graph) == sidecars(waiting)
    assert stored(graph) == [given.name, unqueued.name]


def test_an_explicit_import_creates_no_queue(embedded, cli, tmp_path, home):
    assert cli("import", save(tmp_path, 1).parent, *embedded.flags).code == 0
    assert holds_only_a_cache(home)


def test_a_failed_import_acknowledges_nothing(down, cli, tmp_path):
    handoff = save(tmp_path, 1)
    enqueue(down, handoff)
    assert cli("import", handoff.parent, *down.flags).code == 3
    assert queued(down) == sidecars(handoff)


def test_other_verbs_acknowledge_nothing(embedded, cli, tmp_path):
    handoff = save(tmp_path, 1)
    enqueue(embedded, handoff)
    assert cli("extract", tmp_path).code == cli("validate", handoff.parent).code == 0
    for verb in (["rebuild"], ["reconcile"], ["import", "--facts"], ["import", "--dry-run"]):
        assert cli(*verb, handoff.parent, *embedded.flags).code == 0
        assert queued(embedded) == sidecars(handoff)


@pytest.mark.parametrize(
    "spoil", [lambda queue: queue.write_text("{"), lambda queue: queue.parent.chmod(0o755)]
)
def test_a_bad_queue_only_warns_an_explicit_import(embedded, cli, tmp_path, home, spoil):
    handoff = save(tmp_path, 1)
    spoil(enqueue(embedded, handoff))
    before = files_under(home)
    code, _, err = cli("import", handoff.parent, *embedded.flags)
    assert code == 0 and "warning[G020]" in err
    assert stored(embedded) == [handoff.name] and files_under(home) == before


@pytest.mark.parametrize(("more", "warned"), [("", False), ("\n## Decisions\n\n- Later.\n", True)])
def test_a_sidecar_older_than_its_records_is_reported(embedded, cli, tmp_path, more, warned):
    handoff = save(tmp_path, 1)
    handoff.write_text(handoff.read_text() + more)
    os.utime(sidecars(handoff)[0], (1, 1))
    code, out, err = cli("import-saved", handoff, *embedded.flags)
    assert (code, "imported" in out, "warning[H025]" in err) == (0, True, warned)


def test_the_password_is_in_no_argument_list_output_or_file(down, cli, tmp_path, home, monkeypatch):
    handoff, password = save(tmp_path, 1), os.environ["NEO4J_PASSWORD"]
    subprocess.run(["git", "init", "-q", home], check=True)  # so that the queue has to ask git
    (home / ".gitignore").write_text(".local/\n")
    started, start = [], subprocess.Popen.__init__

    def recording(process, arguments, *more, **options):
        started.append(arguments)
        start(process, arguments, *more, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", recording)
    verbs = ["import-saved", handoff], ["import-pending"], ["import", handoff.parent], ["status"]
    outcomes = [cli(*verb, *down.flags, *form) for verb in verbs for form in ([], ["--json"])]
    assert started and all("G003" in outcome.err for outcome in outcomes)
    assert password not in repr((started, outcomes, files_under(home), files_under(tmp_path)))
