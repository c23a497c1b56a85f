"""The Cypher graph of an embedded store: a kglite file in `FILE.cypher/`, which is disposable.

It is named after the commit that it shows, and the plan brings it up to date when it is asked for.
Its rows are masked, since Cypher can cut a credential into pieces that no mask would recognise.
It must not keep text that the store has erased. So a write that erases any updates it if it was
asked for since the last such write, and otherwise deletes it.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Embedded
from graphmodel.files import atomic, bundled
from graphmodel.graphs.graph import not_installed
from graphmodel.store.store import Store
from graphmodel.text.exits import is_masking, masked

if TYPE_CHECKING:
    from graphmodel.engines.embedded import EmbeddedEngine
    from graphmodel.extraction.facts import Props

Read = Callable[[Callable[[Store], Any]], Any]


@dataclass(frozen=True)
class _View:
    """How the rows are shown. One file is kept, so another view starts from nothing."""

    marks: frozenset[str] | None  # None if nothing is masked

    @classmethod
    def of(cls, store: Store) -> _View:
        return cls(store.marks() if is_masking() else None)

    @property
    def suffix(self) -> str:
        if self.marks is None:
            return ".unmasked.kgl"
        masks = bundled.CREDENTIALS.read_bytes() + " ".join(sorted(self.marks)).encode()
        return f".{sha256(masks).hexdigest()[:12]}.kgl"

    def shown(self, props: Props) -> Props:
        return props if self.marks is None else masked(props, self.marks)


def current(location: Embedded, read: Read) -> EmbeddedEngine:
    """It is kept for the next query, unless another process has it or the folder is read-only."""
    with ExitStack() as held:
        may_save = False
        if not location.held:
            with suppress(GraphModelError, OSError):
                atomic.make_private_folder(_folder(location))
                held.enter_context(atomic.locked(_folder(location), wait=False))
                may_save = True
        engine: EmbeddedEngine = read(lambda store: _caught_up(location, store, may_save))
        if may_save:
            with suppress(OSError):
                _asked_for(location).touch(0o600)
        return engine


def drop_erased(location: Embedded, read: Read) -> None:
    """After a write, whether or not that changed anything: the last writer may have been killed."""

    def follow(store: Store) -> None:
        saved = _saved(location, store)
        if saved and saved[0] >= store.state.get("erased", 0):
            return _keep_only(location, saved[1], _asked_for(location))
        if saved and _asked_for(location).exists() and not store.empty:
            with suppress(GraphModelError):
                _caught_up(location, store, may_save=True)
        saved = _saved(location, store)
        return _keep_only(location, *(saved[1:] if saved and saved[0] == store.sequence else ()))

    if not location.held and _folder(location).is_dir():
        with atomic.locked(_folder(location)), atomic.writing(_folder(location)):
            read(follow)


def _caught_up(location: Embedded, store: Store, may_save: bool) -> EmbeddedEngine:
    try:
        from graphmodel.engines.embedded import EmbeddedEngine
    except ImportError as cause:
        raise not_installed(location, cause) from None
    from graphmodel.store.delta import touched_since

    engine = touched = None
    if (saved := _saved(location, store)) and (touched := touched_since(store, saved[0])):
        with suppress(GraphModelError, OSError):  # it is damaged, or has just been replaced
            loaded = EmbeddedEngine.load(saved[1])
            engine = loaded if loaded.is_of_this_release else None
    if engine and saved and saved[0] == store.sequence:
        return engine
    if not engine:
        engine, touched = EmbeddedEngine.empty(location.namespace), None
    engine = _applied(location, store, engine, touched)
    if may_save and store.sequence:
        with suppress(GraphModelError, OSError):
            file = _folder(location) / f"{store.commit}{_View.of(store).suffix}"
            engine.save(file)
            _keep_only(location, file)
    return engine


def _applied(
    location: Embedded, store: Store, engine: EmbeddedEngine, touched: Any
) -> EmbeddedEngine:
    """With what was `touched` since it was saved or, if that is None, with the whole graph."""
    from graphmodel.compiler.plan import make_plan
    from graphmodel.executor.apply import apply
    from graphmodel.executor.graph import CypherGraph
    from graphmodel.store import settle
    from graphmodel.store.changes import compare
    from graphmodel.store.delta import everything

    if not store.remembered:
        return engine
    plan, shown = make_plan(store.remembered.model, "embedded"), _View.of(store).shown
    with engine.changing() as transaction:
        graph = CypherGraph(transaction, location)
        parts = everything(store)
        if touched:
            parts = iter([(settle.nodes(store.db, touched[0]), settle.edges(store.db, touched[1]))])
        for nodes, edges in parts:
            nodes = {id: it._replace(props=shown(it.props)) for id, it in nodes.items()}
            edges = {key: shown(props) for key, props in edges.items()}
            old = (graph.nodes(touched[0]), graph.edges(touched[1])) if touched else ({}, ())
            engine.declare({*plan.node_properties}.union(*(it.props for it in nodes.values())))
            apply(plan, graph, compare(old[0], nodes, old[1], edges))
        graph.confirm()
    return engine


def _saved(location: Embedded, store: Store) -> tuple[int, Path] | None:
    """The commit that it shows, and its file."""
    if location.held:
        return None
    suffix = _View.of(store).suffix
    files = {it.name.removesuffix(suffix): it for it in _folder(location).glob(f"*{suffix}")}
    commits = enumerate(store.commits)
    return next(((store.sequence - age, files[it]) for age, it in commits if it in files), None)


def _keep_only(location: Embedded, *kept: Path) -> None:
    import shutil  # with its codecs, too slow for every hook

    for path in set(_folder(location).iterdir()).difference(kept):
        shutil.rmtree(path) if path.is_dir() else os.unlink(path)


def _folder(location: Embedded) -> Path:
    return Path(f"{location.file}.cypher")


def _asked_for(location: Embedded) -> Path:
    return _folder(location) / "asked-for"
