"""What a failure of Neo4j or its driver means for the user. Status codes decide, never wording."""

from __future__ import annotations

import re
import shlex

from neo4j import exceptions

from graphmodel.compiler.translation.tokens import refused
from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines import freequery
from graphmodel.engines.target import Server
from graphmodel.files import bundled

_TOO_LONG_TO_INDEX = "22NBH"  # a GQL status; 5.26 gives only ExecutionFailed
_SHORTEN = "keep it under 8 kB, or take it out of the model's `index` and drop that index"

_READ_ONLY = (
    Code.NO_PRIVILEGE,
    "{where} takes no writes; nothing was committed: {detail}",
    "on a cluster, use neo4j+s:// with `--allow-remote`, which finds the leader",
)

# By the last part of a status code.
_REFUSALS = {
    "Unauthorized": (
        Code.NO_PASSWORD,
        "{name}: {where} refused the user {user}",
        "check `--user` or NEO4J_USERNAME, and NEO4J_PASSWORD; 3 failures lock the user for 5 s",
    ),
    "CredentialsExpired": (
        Code.PASSWORD_EXPIRED,
        "the password of {user} on {where} is right, but has expired",
        "set a new one, as `cypher-shell --change-password` does, and put it in NEO4J_PASSWORD",
    ),
    "Forbidden": (
        Code.NO_PRIVILEGE,
        "{user} is signed in to {where}, but lacks a privilege; nothing was committed: {detail}",
        "ask for the role `reader` to read, or `architect` to sync",
    ),
    "AuthenticationRateLimit": (
        Code.NO_PASSWORD,
        "{where} has locked the user {user} after several wrong passwords",
        "wait 5 s, and check `--user` and NEO4J_PASSWORD",
    ),
    "NotALeader": _READ_ONLY,
    "ForbiddenOnReadOnlyDatabase": _READ_ONLY,
    "WriteOnReadOnlyAccessDatabase": _READ_ONLY,
    "TransactionTimedOut": (
        Code.TOO_LARGE,
        "the transaction took longer than {where} allows; nothing was committed",
        "commit in parts with `--batch 500` or less, or raise `db.transaction.timeout`",
    ),
    "LockAcquisitionTimeout": (
        Code.DATABASE,
        "another writer held a lock for longer than {where} waits; nothing was committed",
        "run it again, or raise `db.lock.acquisition.timeout`",
    ),
}


def failure(
    cause: exceptions.Neo4jError | exceptions.DriverError, where: Server
) -> GraphModelError:
    name, code = type(cause).__name__, getattr(cause, "code", None) or ""
    title = code.rpartition(".")[2]
    stopping = any(word in code for word in ("Unavailable", "Terminated", "LockClientStopped"))
    if isinstance(cause, exceptions.DriverError) or stopping:
        compose = shlex.join(["docker", "compose", "-f", str(bundled.COMPOSE), "up", "-d"])
        hint = f"start Neo4j, as `{compose}` does, or use `--db FILE`, which needs no server"
        if "+s://" in where.uri:  # under routing, the driver does not say which it was
            hint = (
                "check that the server is up and speaks TLS, with a certificate for this "
                "name that this machine trusts; SSL_CERT_FILE names other authorities"
            )
        message = f"{name}: cannot reach {where}; nothing was committed"
        if title in ("Terminated", "LockClientStopped"):
            message = f"{where} ended the transaction; nothing was committed"
            hint = "it is stopping, or an operator or `db.transaction.timeout` did; run it again"
        return error(Code.UNREACHABLE, message, None, hint)
    detail = cause.message.replace(where.password or "\0", "***")
    if title in _REFUSALS:
        kind, message, hint = _REFUSALS[title]
        message = message.format(name=name, where=where, user=where.user, detail=detail)
        return error(kind, message, None, hint)
    if "Memory" in code:
        message = f"the transaction does not fit the memory of {where}; nothing was committed"
        hint = "commit in parts with `--batch 500` or less, or give Neo4j a larger heap"
        return error(Code.TOO_LARGE, message, None, hint)
    if title == "DatabaseNotFound":
        message = f"{where.uri} has no database `{where.database}`"
        return error(Code.BAD_TARGET, message, None, "check `--database` or NEO4J_DATABASE")
    if cause.find_by_gql_status(_TOO_LONG_TO_INDEX):
        message = f"a value is too long for an index; nothing was committed: {detail[:400]}"
        return error(Code.DATABASE, message, None, _SHORTEN)
    hint = "see the server's log, then run it again"
    if cause.is_retryable():
        hint = "the server calls this temporary; run it again"
    if title == "ExecutionFailed":
        hint = f"if a value is too long for an index, {_SHORTEN}; else {hint}"
    message = f"{name}: {where} refused the work; nothing was committed: {detail[:400]}"
    return error(Code.DATABASE, message, None, hint)


def of_free_query(cause: exceptions.Neo4jError, where: Server, timeout: float) -> GraphModelError:
    if "TransactionTimedOut" in cause.code or "Terminated" in cause.code:
        return freequery.timed_out(timeout)
    if "Memory" in cause.code:
        message = f"the query does not fit the memory of {where}"
        return error(Code.TOO_LARGE, message, None, "narrow it, or add a LIMIT")
    if "AccessMode" in cause.code:
        return refused("write")
    if ".ClientError.Statement." in cause.code:
        # its position would count the EXPLAIN before the query
        return freequery.invalid(re.split(r" \(line \d+, column", cause.message)[0])
    return failure(cause, where)
