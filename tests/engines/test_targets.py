"""Which graph is chosen. `resolve` opens nothing, so these names are never connected to."""

import pytest

from graphmodel import GraphModelError, Target
from graphmodel.engines.target import resolve
from tests.support import codes

DEFAULT = "bolt://127.0.0.1:7687"


def test_the_first_match_wins(monkeypatch, home, tmp_path):
    graph = home / ".local/share/handoff-memory/graph.kgl"
    assert (str(resolve(None)), resolve(None).password) == (DEFAULT, None)
    assert str(resolve(None, create=True)) == str(graph)
    graph.parent.mkdir(parents=True)
    graph.touch()
    assert str(resolve(None)) == str(graph)

    file = home / ".config/handoff-memory/neo4j-password"
    file.parent.mkdir(parents=True)
    file.write_text(" spaces stay \n")
    assert str(resolve(None)) == str(graph)
    assert resolve(None, saved=True).password == " spaces stay "

    for name, value, chosen in (
        ("NEO4J_PASSWORD", "12345678", DEFAULT),
        ("GRAPHMODEL_DB", "~/mine.kgl", str(home / "mine.kgl")),
        ("NEO4J_URI", "bolt://localhost:1", "bolt://localhost:1"),
    ):
        monkeypatch.setenv(name, value)
        assert str(resolve(None)) == chosen
    assert str(resolve(Target(db=tmp_path / "g"))) == str(tmp_path / "g")
    server = resolve(Target(uri="bolt://127.0.0.1:2"))
    assert (server.uri, server.user, server.database) == ("bolt://127.0.0.1:2", "neo4j", "neo4j")


@pytest.mark.parametrize("name", ["NEO4J_USERNAME", "NEO4J_DATABASE"])
def test_a_bad_variable_is_named_and_stops_only_a_server(monkeypatch, tmp_path, name):
    monkeypatch.setenv(name, "neo4j\r")
    assert str(resolve(Target(db=tmp_path / "g"))) == str(tmp_path / "g")
    assert resolve(Target(uri=DEFAULT, user="u", database="d")).user == "u"
    with pytest.raises(GraphModelError, match=f"{name} is not .*CRLF"):
        resolve(Target(uri=DEFAULT))


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("bolt://localhost", "bolt://localhost:7687"),
        ("BOLT://127.0.0.1:1/", "bolt://127.0.0.1:1"),
        ("bolt://[::1]:1", "bolt://[::1]:1"),
        # Without routing, which would follow whatever address the server advertises.
        ("neo4j://127.0.0.1:1", "bolt://127.0.0.1:1"),
        ("neo4j+s://localhost:1", "bolt+s://localhost:1"),
    ],
)
def test_loopback_needs_no_flag(given, used):
    assert resolve(Target(uri=given)).uri == used


@pytest.mark.parametrize(
    ("uri", "allow_remote", "said"),
    [
        ("bolt://graph.invalid", False, "--allow-remote"),
        ("neo4j+s://localhost.invalid", False, "--allow-remote"),
        ("bolt://graph.invalid", True, "not encrypted"),
        ("bolt+ssc://graph.invalid", True, "must start with"),
        ("http://127.0.0.1:1", False, "must start with"),
        ("", False, "must start with"),
        ("bolt://neo4j:hunter22@127.0.0.1:1", False, "credentials"),
        ("bolt://neo4j:hunter22", False, "invalid host or port"),
        ("bolt://127.0.0.1:65536", False, "invalid host or port"),
        ("bolt+s://graph..invalid", True, "invalid host or port"),
        ("bolt://127.0.0.1:1/?password=hunter22", False, "nothing more"),
    ],
)
def test_other_uris_are_refused_and_never_repeated(uri, allow_remote, said):
    target = Target(uri=uri, allow_remote=allow_remote, password="hunter22")
    with pytest.raises(GraphModelError) as caught:
        resolve(target)
    assert (codes(caught), caught.value.exit_code) == (["G001"], 3)
    assert said in str(caught.value) and "hunter22" not in f"{caught.value} {target}"
