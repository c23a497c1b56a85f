"""`Target`: a graph as the public functions take it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

from graphmodel.engines.location import DEFAULT_NAMESPACE, Embedded, Held, Location, Server, locate
from graphmodel.files.paths import xdg_folder

__all__ = ["Embedded", "Location", "Server", "Target", "data_folder", "resolve"]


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
    def _held(self) -> Held:
        return Held()


def resolve(target: Target | None, *, create: bool = False, saved: bool = False) -> Location:
    target = target or Target()
    given = {each.name: getattr(target, each.name) for each in fields(Target)}
    return locate(**given, create=create, saved=saved, held=target._held)


def data_folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share")
