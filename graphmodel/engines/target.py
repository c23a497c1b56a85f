"""`Target`: a graph as the public functions take it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from graphmodel.engines.location import DEFAULT_NAMESPACE, Embedded, Location, Server, locate
from graphmodel.files.paths import xdg_folder

__all__ = ["Embedded", "Location", "Server", "Target", "data_folder", "resolve"]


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


def resolve(target: Target | None, *, create: bool = False, saved: bool = False) -> Location:
    return locate(**vars(target or Target()), create=create, saved=saved)


def data_folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share")
