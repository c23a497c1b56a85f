"""Who signs in, why a server refuses, and what a read sees."""

import logging

import pytest
from neo4j.exceptions import Neo4jError

import graphmodel
from graphmodel.engines.failures import failure
from graphmodel.engines.target import resolve
from tests.support import EXAMPLE, RELEASE


@pytest.fixture
def user(neo4j):
    """Makes a second user, whose password is `second-password`."""
    with neo4j.driver() as driver:

        def make(change):
            cypher = f"CREATE OR REPLACE USER second SET PASSWORD 'second-password' CHANGE {change}"
            driver.execute_query(cypher, database_="system")

        yield make
        driver.execute_query("DROP USER second IF EXISTS", database_="system")


def test_the_server_is_the_release_that_was_asked_for(neo4j):
    kernel = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN *"
    assert neo4j.by_hand(kernel)[0]["versions"][0].startswith("5.26.") == (RELEASE == "5.26")
    if RELEASE != "5.26":
        assert neo4j.by_hand("LET cypher = 25 RETURN cypher") == [{"cypher": 25}]


def test_the_variables_that_aura_hands_out_count_and_flags_win(neo4j, user, cli, monkeypatch):
    user("NOT REQUIRED")
    monkeypatch.setenv("NEO4J_USERNAME", "second")
    monkeypatch.setenv("NEO4J_PASSWORD", "second-password")
    assert cli("snapshot", *neo4j.flags).code == 0
    monkeypatch.setenv("NEO4J_DATABASE", "a1b2c3")
    assert "has no database `a1b2c3`" in cli("snapshot", *neo4j.flags).err
    monkeypatch.setenv("NEO4J_USERNAME", "nobody")
    assert cli("snapshot", *neo4j.flags, "--user", "second", "--database", "neo4j").code == 0


def test_an_expired_password_is_not_called_wrong(neo4j, user, cli, monkeypatch):
    user("REQUIRED")
    monkeypatch.setenv("NEO4J_PASSWORD", "second-password")
    for verb in (["sync", EXAMPLE], ["query", "RETURN 1"], ["search", "slot"]):
        code, _, err = cli(*verb, *neo4j.flags, "--user", "second")
        assert code == 3 and "error[G022]" in err and "has expired" in err


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        ("ClientError.Security.Forbidden", "G023", "Écriture {refusée}"),
        ("ClientError.Security.AuthorizationExpired", "G004", "run it again"),
        ("TransientError.Security.AuthProviderTimeout", "G004", "temporary"),
        ("ClientError.Transaction.TransactionTimedOut", "G006", "--batch"),
        ("ClientError.Transaction.LockClientStopped", "G003", "db.transaction.timeout"),
        ("TransientError.Transaction.LockAcquisitionTimeout", "G004", "another writer"),
    ],
)
def test_a_failure_is_told_by_its_code_in_any_wording(status, code, words):
    """Community Edition has no roles or LDAP, so the driver is given the replies themselves."""
    where = resolve(graphmodel.Target(uri="bolt://127.0.0.1", password="never-sent"))
    reply = {"code": f"Neo.{status}", "message": "Écriture {refusée}"}
    (fault,) = failure(Neo4jError._hydrate_neo4j(**reply), where).diagnostics
    said = f"{fault.message} {fault.hint}"
    assert fault.code.id == code and words in said and "password" not in said.lower()


def test_each_transaction_waits_for_the_one_before(neo4j, caplog):
    caplog.set_level(logging.DEBUG, "neo4j")
    neo4j.sync(EXAMPLE, batch=4)
    after = caplog.text.partition("C: COMMIT")[2].splitlines()
    begun = [line for line in after if "C: BEGIN" in line]
    assert begun and all("'bookmarks': ['" in line for line in begun)
