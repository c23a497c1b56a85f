"""A second server, to be starved, stopped and killed."""

import os
import resource
import signal
import sys
from pathlib import Path

import pytest

import graphmodel
from tests.faults.relay import COMMIT, FIRST_EDGES, count, relayed
from tests.faults.spare import PASSWORD, REMOTE, Spare
from tests.saves import files_under, finish, start
from tests.support import RELEASE, ROOT, write_handoff


@pytest.fixture(scope="module")
def spare_home(neo4j_tools, tmp_path_factory):
    with Spare(tmp_path_factory.mktemp("spare")) as spare:
        yield spare


@pytest.fixture(params=["neo4j"])  # so that `-k "not neo4j"` leaves these out
def spare(spare_home, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    spare_home.start()
    return spare_home


def test_a_remote_server_is_written_over_tls(spare, change, cli, example, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(spare.certificate))
    for scheme in ("bolt+s", "neo4j+s"):
        change.undo(spare.graph)
        remote = ["--uri", f"{scheme}://{REMOTE}:{spare.port}"]
        code, _, err = cli("import", change.new, *remote)
        assert code == 3 and "--allow-remote" in err and spare.graph.snapshot() == change.before
        assert cli("import", change.new, *remote, "--allow-remote").code == 0
        assert spare.graph.snapshot() == change.after
    (example / ".handoff/graph-project-id").unlink()
    code, _, err = cli("sync", example, *remote, "--allow-remote")
    assert code == 1 and "graph-project-id" in err


def test_a_routed_read_starts_from_the_leaders_bookmark(spare, change, monkeypatch, caplog):
    monkeypatch.setenv("SSL_CERT_FILE", str(spare.certificate))
    change.undo(spare.graph)
    (bookmark,) = spare.graph.last_commit()
    caplog.set_level("DEBUG", "neo4j")
    routed = graphmodel.Target(uri=f"neo4j+s://{REMOTE}:{spare.port}", allow_remote=True)
    assert graphmodel.snapshot(target=routed) == change.before
    reads = [line for line in caplog.messages if "C: BEGIN" in line and "'mode': 'r'" in line]
    assert reads and all(bookmark in line for line in reads)


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
@pytest.mark.parametrize(("host", "trusted"), [(REMOTE, False), ("127.0.1", True)])
def test_a_certificate_must_be_trusted_and_name_the_host(
    spare, change, cli, monkeypatch, scheme, host, trusted
):
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(spare.certificate))
    uri = f"{scheme}://{host}:{spare.port}"
    code, _, err = cli("import", change.new, "--uri", uri, "--allow-remote")
    assert code == 3 and "error[G003]" in err and "certificate" in err


def test_exhausted_memory_is_tried_once_and_its_advice_works(
    spare, change, cli, embedded, tmp_path
):
    for n in range(1, 61):
        decisions = [f"Decision {i} of handoff {n}. {'x' * 12_000}" for i in range(10)]
        write_handoff(tmp_path / ".handoff", n, decisions=decisions)
    change.undo(spare.graph)
    rebuild = "rebuild", "--markdown", tmp_path
    with relayed(spare.graph, b"SET c._locked", count) as relay:
        code, _, err = cli(*rebuild, *relay.graph.flags)
    assert code == 3 and "error[G006]" in err and "--batch" in err and "heap" in err
    assert relay.hits == 1 and spare.graph.snapshot() == change.before
    assert cli(*rebuild, "--batch", 4, *spare.graph.flags).code == 0
    embedded.sync(tmp_path)
    assert spare.graph.snapshot() == embedded.snapshot()
    assert cli("forget", tmp_path, "--batch", 4, *spare.graph.flags).code == 0
    assert spare.graph.snapshot() == ""


def test_a_server_stopped_mid_transaction_starts_again_with_the_old_graph(spare, change, cli):
    def stop(*_):
        spare.process.terminate()
        spare.process.wait()

    change.undo(spare.graph)
    with relayed(spare.graph, FIRST_EDGES, stop) as relay:
        code, _, err = cli("rebuild", change.new, *relay.graph.flags)
    assert code == 3 and "error[G003]" in err and "nothing was committed" in err
    spare.start()
    assert spare.graph.snapshot() == change.before


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process")
def test_after_a_full_disk_and_a_kill_the_documented_command_brings_it_back(spare, change, cli):
    def fill_disk(*_):
        resource.prlimit(spare.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        return True

    change.undo(spare.graph)
    with relayed(spare.graph, COMMIT, fill_disk) as relay:
        code, _, err = cli("import", change.new, *relay.graph.flags)
    assert code == 3 and "error[G005]" in err and "log" in err
    assert cli("import", change.new, *spare.graph.flags).code == 3
    spare.process.kill()
    spare.process.wait()

    command = [sys.executable, ROOT / "runtime/local_neo4j.py"]
    # The variable sets the password of a new folder only, so the first one must still work.
    environment = os.environ | {
        "NEO4J_PASSWORD": "changed later",
        "NEO4J_BOLT_PORT": f"{spare.port}",
    }
    server = start(
        "--home",
        spare.home,
        "--release",
        RELEASE,
        "--heap",
        "512m",
        command=command,
        env=environment,
    )
    try:
        assert spare.graph.target.uri in server.stdout.readline()
        assert spare.graph.snapshot() == change.before
        assert cli("import", change.new, *spare.graph.flags).code == 0
        assert spare.graph.snapshot() == change.after
        (java,) = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        seen = [Path(f"/proc/{java}/{part}").read_bytes() for part in ("cmdline", "environ")]
    finally:
        server.send_signal(signal.SIGTERM)
        outcome = finish(server)
    assert outcome == (0, "", "") and not Path(f"/proc/{java}").exists()
    for data in (*seen, *files_under(spare.home).values()):
        assert PASSWORD.encode() not in data and b"changed later" not in data
