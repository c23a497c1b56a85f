"""Which graph a verb works on: the user's choice, then the environment, then the default."""

from __future__ import annotations

import ipaddress
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.files.paths import xdg_folder
from graphmodel.files.stamps import stamp
from graphmodel.files.text import is_storable

if TYPE_CHECKING:
    from graphmodel.compiler.dialects import Engine

DEFAULT_NAMESPACE = "spec-as-source/handoff/v1"
DEFAULT_URI = "bolt://127.0.0.1:7687"
_PLAIN, _TLS = ("bolt", "neo4j"), ("bolt+s", "neo4j+s")


@dataclass(frozen=True, kw_only=True)
class Target:
    """A graph: `uri` for Neo4j or `db` for an embedded file. With neither, the environment decides.

    `password` defaults to `NEO4J_PASSWORD`.
    """

    uri: str | None = field(default=None, repr=False)  # a mistaken URI may hold a password
    db: str | os.PathLike[str] | None = None
    namespace: str = DEFAULT_NAMESPACE
    user: str = "neo4j"
    database: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    allow_remote: bool = False


@dataclass(frozen=True)
class Embedded:
    path: Path
    namespace: str
    engine: Engine = "embedded"
    remote: bool = False

    def __str__(self) -> str:
        return str(self.path)

    def last_commit(self) -> str:
        """As `Engine.last_commit`, without loading the engine: each commit is a new file."""
        return str(stamp(self.path))


@dataclass(frozen=True)
class Server:
    uri: str
    namespace: str
    user: str
    database: str
    password: str | None = field(repr=False)
    remote: bool
    engine: Engine = "neo4j"

    def __str__(self) -> str:
        return self.uri if self.database == "neo4j" else f"{self.uri}/{self.database}"


Location = Embedded | Server


def resolve(target: Target | None, *, create: bool = False, saved: bool = False) -> Location:
    """Decide which graph is meant, without opening it.

    `create` allows a default embedded graph that does not exist yet. `saved` allows the password
    file. A missing password is not yet an error.
    """
    target = target or Target()
    names = target.namespace, target.user, target.database
    if not all(0 < len(name) <= 200 and name.isprintable() for name in names):
        message = "a namespace, user or database is 1 to 200 printable characters"
        raise error(Code.BAD_TARGET, message, None, f"the default namespace is {DEFAULT_NAMESPACE}")
    uri, db = target.uri, target.db
    if uri is not None and db is not None:
        raise error(Code.BAD_USAGE, "`--uri` and `--db` name two graphs", None, "give one of them")
    if uri is None and db is None:
        uri = os.environ.get("NEO4J_URI") or None
        db = None if uri else os.environ.get("GRAPHMODEL_DB") or None
    if db is not None:
        if not os.fspath(db) or "://" in os.fspath(db):
            raise error(Code.BAD_TARGET, "`--db` takes a file", None, "a server goes with `--uri`")
        return Embedded(Path(os.path.realpath(os.path.expanduser(db))), target.namespace)
    password = target.password or os.environ.get("NEO4J_PASSWORD") or None
    if saved and not password:
        password = _saved_password()
    if uri is None and not password:
        default = default_graph(target.namespace)
        if create or os.path.exists(default):
            return Embedded(Path(os.path.realpath(default)), target.namespace)
    uri, remote = _checked_uri(DEFAULT_URI if uri is None else uri, target.allow_remote)
    return Server(uri, target.namespace, target.user, target.database, password, remote)


def data_folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share")


def default_graph(namespace: str) -> Path:
    """Each namespace has its own file, because an id can exist only once in a file."""
    if namespace == DEFAULT_NAMESPACE:
        return data_folder() / "graph.kgl"
    from hashlib import sha256

    return data_folder() / f"graph-{sha256(namespace.encode()).hexdigest()[:12]}.kgl"


def _saved_password() -> str | None:
    for folder in (
        xdg_folder("XDG_CONFIG_HOME", ".config"),
        Path.home() / ".config/handoff-memory",
    ):
        try:
            text = (folder / "neo4j-password").read_text("utf-8-sig")
        except (OSError, UnicodeError):
            continue
        return text.removesuffix("\n") or None
    return None


def _checked_uri(uri: str, allow_remote: bool) -> tuple[str, bool]:
    """The URI in its normal form, and whether it leaves this machine. No error repeats it."""

    def refused(reason: str, hint: str = f"write it like {DEFAULT_URI}") -> GraphModelError:
        return error(Code.BAD_TARGET, f"the URI {reason}", None, hint)

    if "@" in uri:
        raise refused("holds credentials", "remove them; use `--user` and NEO4J_PASSWORD")
    try:
        parts = urlsplit(uri)
        host, port = parts.hostname, 7687 if parts.port is None else parts.port
        (host or "").encode("idna")  # raises for `a..b`, as the resolver would
    except ValueError:
        raise refused("has an invalid host or port") from None
    if parts.scheme not in (*_PLAIN, *_TLS):
        raise refused("must start with bolt://, neo4j://, bolt+s:// or neo4j+s://")
    if not host or not is_storable(uri) or parts.path.strip("/") or parts.query or parts.fragment:
        raise refused("must be a host and a port, and nothing more")
    remote = not _is_loopback(host)
    if remote and not allow_remote:
        raise refused(
            "is not on this machine", "add `--allow-remote`, with neo4j+s:// or bolt+s://"
        )
    if remote and parts.scheme not in _TLS:
        raise refused("is remote and not encrypted", "use neo4j+s:// or bolt+s://")
    # Routing follows the addresses that a server advertises, which need not be loopback or TLS.
    routed = allow_remote and parts.scheme in _TLS
    scheme = parts.scheme if routed else parts.scheme.replace("neo4j", "bolt")
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}", remote


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
