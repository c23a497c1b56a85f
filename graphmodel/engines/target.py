"""A graph as the user names it, a `Target`, to where it is, a `Location`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Any, Literal, NamedTuple

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.engines.uri import DEFAULT_URI, checked_uri
from graphmodel.files.paths import xdg_folder

DEFAULT_NAMESPACE = "spec-as-source/handoff/v1"
IN_MEMORY = ":memory:"

# From all holdings and the settings, the collections that a reader needs pulled from a server.
Wanted = Callable[[Any, Any], Collection[str]]


@dataclass(frozen=True, kw_only=True)
class Target:
    """A graph: `uri` for Neo4j or `db` for an embedded file. With neither, the environment decides.

    `db=":memory:"` is a graph without a file, which lasts as long as this object. `user`,
    `database` and `password` default to `NEO4J_USERNAME`, `NEO4J_DATABASE` and `NEO4J_PASSWORD`.
    """

    uri: str | None = field(default=None, repr=False)  # a mistaken URI may hold a password
    db: str | os.PathLike[str] | None = None
    namespace: str = DEFAULT_NAMESPACE
    user: str | None = None
    database: str | None = None
    password: str | None = field(default=None, repr=False)
    allow_remote: bool = False

    @cached_property
    def _held(self) -> InMemory:
        return InMemory()


class InMemory:
    """A store in memory."""

    def __init__(self) -> None:
        self.db: Any = None  # its connection, once it has a commit
        self.lock = RLock()


class Embedded(NamedTuple):
    file: str
    namespace: str
    engine: Literal["embedded"] = "embedded"
    remote: bool = False
    held: InMemory | None = None  # in place of the file

    def __str__(self) -> str:
        return self.file

    @property
    def path(self) -> Path:
        return Path(self.file)


class Server(NamedTuple):
    uri: str
    namespace: str
    user: str
    database: str
    password: str | None
    remote: bool
    engine: Literal["neo4j"] = "neo4j"
    wanted: Wanted | None = None

    def __str__(self) -> str:
        return self.uri if self.database == "neo4j" else f"{self.uri}/{self.database}"

    def __repr__(self) -> str:  # without the password
        return f"Server({self})"


Location = Embedded | Server


def cache_file(location: Location, kind: str) -> str:
    """Beside an embedded graph, and for a server in the user's cache folder.

    Raises `RuntimeError` where there is no such place.
    """
    if isinstance(location, Embedded):
        if location.held:
            raise RuntimeError("a graph in memory has no files")
        return f"{location.file}.{kind}"
    name = repr([location.uri, location.database, location.namespace])
    folder = xdg_folder("XDG_CACHE_HOME", ".cache")
    return str(folder / kind / sha256(name.encode()).hexdigest()[:32])


def replica_file(location: Server) -> str | None:
    """None for a user without a home."""
    try:
        return cache_file(location, "replica")
    except RuntimeError:
        return None


def resolve(target: Target | None, *, create: bool = False, saved: bool = False) -> Location:
    """Decide which graph is meant: the user's choice, then the environment, then the default.

    `create` allows a default embedded graph that does not exist yet. `saved` allows the password
    file. A missing password is not yet an error.
    """
    target = target or Target()
    uri, db, namespace = target.uri, target.db, target.namespace
    user, database = target.user, target.database
    if not all(_is_name(name) for name in (namespace, user, database) if name is not None):
        message = "a namespace, user or database is 1 to 200 printable characters"
        raise _refused(message, f"the default namespace is {DEFAULT_NAMESPACE}")
    if uri is not None and db is not None:
        raise error(Code.BAD_USAGE, "`--uri` and `--db` name two graphs", None, "give one of them")
    if uri is None and db is None:
        uri = os.environ.get("NEO4J_URI") or None
        db = None if uri else os.environ.get("GRAPHMODEL_DB") or None
    if db == IN_MEMORY:  # only as a `str`: `Path(":memory:")` is a file
        return Embedded(IN_MEMORY, namespace, held=target._held)
    if db is not None:
        if not os.fspath(db) or "://" in os.fspath(db):
            raise _refused("`--db` takes a file", "a server goes with `--uri`")
        return Embedded(os.path.realpath(os.path.expanduser(db)), namespace)
    password = target.password or os.environ.get("NEO4J_PASSWORD") or None
    if saved and not password:
        password = _saved_password()
    if uri is None and not password:
        default = default_graph(namespace)
        if create or os.path.exists(default):
            return Embedded(os.path.realpath(default), namespace)
    uri, remote = checked_uri(DEFAULT_URI if uri is None else uri, target.allow_remote)
    user, database = user or _variable("NEO4J_USERNAME"), database or _variable("NEO4J_DATABASE")
    return Server(uri, namespace, user, database, password, remote)


def data_folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share")


def default_graph(namespace: str) -> str:
    """Each namespace has its own file, because an id can exist only once in a file."""
    name = "graph.kgl"
    if namespace != DEFAULT_NAMESPACE:
        name = f"graph-{sha256(namespace.encode()).hexdigest()[:12]}.kgl"
    return str(data_folder() / name)


def _is_name(text: str) -> bool:
    return 0 < len(text) <= 200 and text.isprintable()


def _variable(name: str) -> str:
    """Read only for a server, so that another program's value cannot stop an embedded graph."""
    if not _is_name(value := os.environ.get(name) or "neo4j"):
        hint = "if it comes from a file, save that with LF line ends, not CRLF"
        raise _refused(f"{name} is not 1 to 200 printable characters", hint)
    return value


def _saved_password() -> str | None:
    usual = os.path.expanduser("~/.config/handoff-memory")
    for folder in (xdg_folder("XDG_CONFIG_HOME", ".config"), usual):
        try:
            with open(os.path.join(folder, "neo4j-password"), encoding="utf-8-sig") as file:
                return file.read().removesuffix("\n") or None
        except (OSError, UnicodeError):
            continue
    return None


def _refused(message: str, hint: str) -> GraphModelError:
    return error(Code.BAD_TARGET, message, None, hint)
