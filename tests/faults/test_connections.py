"""A server that is down, is something else, or is cut off. No path shows the password."""

import dataclasses
import logging

import pytest

import graphmodel
from graphmodel import import_pending, import_saved, status
from graphmodel.engines.target import resolve
from tests.faults.relay import COMMIT, FIRST_EDGES, count, cut, deliver_and_cut, relayed
from tests.saves import enqueue, files_under, finish, queued, save, sidecars, start
from tests.support import codes

SECRET = "s3cret-of-the-test"


@pytest.mark.parametrize("verb", ["import", "rebuild"])
def test_a_server_that_is_down_exits_3_with_its_error_class(down, cli, change, verb):
    sources = files_under(change.new)
    code, out, err = cli(verb, change.new, *down.flags)
    assert (code, out) == (3, "")
    assert "error[G003]: ServiceUnavailable" in err and "nothing was committed" in err
    assert cli("validate", change.new).code == 0 and files_under(change.new) == sources


def test_a_long_backlog_costs_one_connection_attempt(monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    with relayed(None) as relay:
        enqueue(relay.graph, *(tmp_path / f"absent/HANDOFF-{n}.md" for n in range(2000)))
        result = import_saved(save(tmp_path, 1), target=relay.graph.target)
    # With no G021: not one file of the backlog was looked at.
    assert (relay.connections, len(result.pending), codes(result)) == (1, 2001, ["G003"])


def test_a_sound_backlog_is_one_transaction(neo4j, change):
    with relayed(neo4j, COMMIT, count) as relay:
        enqueue(relay.graph, *sorted(change.new.glob("*.md")))
        assert import_pending(target=relay.graph.target).pending == ()
    assert relay.hits == 1 and neo4j.snapshot() == change.after


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 400 Bad Request\r\n\r\n",
        b"SSH-2.0-x\r\n",
        b"\0\0\0\0",
        b"\0",
        b"\0\0\4\5\0\2no\0\0",
    ],
)
def test_another_kind_of_server_is_an_error(cli, monkeypatch, tmp_path, answer):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    handoff = save(tmp_path, 1)

    def reply(client, _):
        client.sendall(answer)
        client.shutdown(1)
        while client.recv(65536):
            pass

    with relayed(None, at=reply) as relay:
        code, _, err = cli("import", handoff.parent, *relay.graph.flags)
        assert code == 3 and "error[G003]" in err
        assert cli("import-saved", handoff, *relay.graph.flags).code == 0


def test_a_cut_before_the_commit_commits_nothing(neo4j, change, cli):
    change.undo(neo4j)
    with relayed(neo4j, FIRST_EDGES) as relay:
        code, _, err = cli("rebuild", change.new, *relay.graph.flags)
    assert code == 3 and "error[G003]" in err and "nothing was committed" in err
    assert relay.hits == 1 and neo4j.snapshot() == change.before


@pytest.mark.parametrize(("at", "left"), [(cut, "before"), (deliver_and_cut, "after")])
def test_a_cut_at_the_commit_is_reported_as_unknown(neo4j, change, cli, at, left):
    change.undo(neo4j)
    with relayed(neo4j, COMMIT, at) as relay:
        code, out, err = cli("import", change.new, *relay.graph.flags)
    assert (code, out) == (3, "")
    assert "error[G005]" in err and "unknown" in err and "nothing" not in err
    assert relay.hits == 1 and neo4j.snapshot() == getattr(change, left)
    assert cli("import", change.new, *neo4j.flags).code == 0 and neo4j.snapshot() == change.after


def test_an_unknown_outcome_keeps_the_save_pending(neo4j, tmp_path):
    handoff = save(tmp_path, 1)
    with relayed(neo4j, COMMIT, deliver_and_cut) as relay:
        assert codes(import_saved(handoff, target=relay.graph.target)) == ["G005"]
        assert queued(relay.graph) == sidecars(handoff)
        committed = neo4j.snapshot()
        assert import_pending(target=relay.graph.target).pending == ()
    assert committed and neo4j.snapshot() == committed


def test_a_cut_between_batches_says_how_many_were_committed(neo4j, change, cli):
    with relayed(neo4j, COMMIT, lambda *_: relay.hits != 2) as relay:
        code, _, err = cli("import", change.new, "--batch", 10, *relay.graph.flags)
        assert code == 3 and "1 of 3 batches were committed" in err
        assert len(neo4j.nodes("HandoffDocument")) == 10
        assert cli("import", change.new, "--batch", 10, *relay.graph.flags).code == 0
    assert neo4j.snapshot() == change.after


def test_no_error_path_shows_or_stores_the_password(
    neo4j, neo4j_server, cli, tmp_path, home, monkeypatch, caplog
):
    """The password comes from its file or from the API, where the terminal's masking is blind."""
    password, handoff = neo4j_server[1], save(tmp_path, 1)
    monkeypatch.delenv("NEO4J_PASSWORD")
    caplog.set_level(logging.DEBUG)
    shown = []
    with relayed(neo4j) as at_commit, relayed(None) as closing:
        with_credentials = neo4j.target.uri.replace("//", f"//neo4j:{password}@")
        for expected, target in {
            "G001": dataclasses.replace(neo4j.target, database="absent"),
            "G002": dataclasses.replace(neo4j.target, user="nobody"),
            "G003": closing.graph.target,
            "G005": at_commit.graph.target,
        }.items():
            target = dataclasses.replace(target, password=password)
            with pytest.raises(graphmodel.GraphModelError) as caught:
                graphmodel.import_handoffs(handoff.parent, target=target)
            assert codes(caught) == [expected]
            results = import_saved(handoff, target=target), status(target=target)
            shown += map(repr, (caught.value, caught.value.__context__, resolve(target), *results))
        shown += map(str, (*files_under(home).values(), *files_under(tmp_path).values()))

        file = home / ".config/handoff-memory/neo4j-password"
        file.parent.mkdir(parents=True)
        file.write_text(password)
        for arguments in (
            at_commit.graph.flags,
            [*closing.graph.flags, "--json"],
            ["--uri", with_credentials],
            ["--db", with_credentials],
            ["--uri", f"{neo4j.target.uri}?password={password}"],
            [*neo4j.flags, "--password", password],
            [*neo4j.flags, f"--password={password}"],
        ):
            outcome = cli("import-saved", save(tmp_path, 2), *arguments)
            assert outcome.err
            shown += outcome[1:]
    assert "LOGON" in caplog.text
    assert not [text for text in (*shown, caplog.text) if password in text]


def test_a_wrong_password_is_tried_once_and_not_shown(neo4j, tmp_path, monkeypatch):
    with relayed(neo4j, SECRET.encode(), count) as relay, monkeypatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", SECRET)
        enqueue(relay.graph, *(save(tmp_path, number) for number in range(1, 6)))
        code, out, err = finish(start("import-pending", *relay.graph.flags))
    assert code == 3 and "G002" in err and SECRET not in out + err
    assert relay.hits == 1  # three would lock the user out
    assert neo4j.snapshot() == ""
