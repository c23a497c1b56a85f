"""What `runtime/local_neo4j.py` refuses. `tests/faults/test_server.py` runs it for real."""

import os
import socket
import sys

from runtime import local_neo4j
from tests.saves import finish, start
from tests.support import ROOT


def run(home, port, **variables):
    command = [sys.executable, ROOT / "runtime/local_neo4j.py"]
    return finish(
        start("--home", home, "--port", port, command=command, env=os.environ | variables)
    )


def test_it_names_a_missing_tool(tmp_path):
    code, _, err = run(tmp_path / "data", local_neo4j.free_port(), PATH=str(tmp_path))
    assert code == 3 and "Java 17" in err


def test_there_is_no_default_password(neo4j_tools, tmp_path):
    for password in ("", "short"):
        code, _, err = run(tmp_path / "data", local_neo4j.free_port(), NEO4J_PASSWORD=password)
        assert code == 3 and "NEO4J_PASSWORD" in err and "short" not in err
    assert not list(tmp_path.iterdir())


def test_a_taken_port_is_refused(neo4j_tools, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = run(tmp_path, taken.getsockname()[1], NEO4J_PASSWORD="12345678")
    assert code == 3 and "--port" in err


def test_a_port_out_of_range_is_a_usage_error(tmp_path):
    for port in (0, 65536):
        code, _, err = run(tmp_path, port)
        assert code == 2 and "--port" in err
