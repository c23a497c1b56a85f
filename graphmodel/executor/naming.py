"""The part of a handoff's ledger that serves links by name.

A *key* is a digest of a project, a node type and a name. A handoff's node carries
    _scope        the project within which its names hold
    _names        the key of each name that it gives a node, to find who holds a name
    _references   the keys that it refers to, to find it when a name comes or goes
    _naming       the rest of `Naming`
None of them is stored for a handoff without names and references.

An edge that references make carries `_stated`: who states it, and what it is without them.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from graphmodel.compiler.statements import STATED
from graphmodel.executor import tagged
from graphmodel.executor.ledger import Ledger, damaged, rank
from graphmodel.executor.store import StoredEdge, StoredNode
from graphmodel.extraction import citations
from graphmodel.extraction.facts import Facts, Props, Reference, Stood
from graphmodel.extraction.names import name_key
from graphmodel.files import slashed
from graphmodel.sources.places import directory_of

PROPERTIES = ("_scope", "_names", "_references", "_naming")
EVERY_PROJECT = ""


def key_of(scope: str, type: str, name: str) -> str:
    type = "" if name.startswith(citations.FILE) else type
    return sha256(f"{scope}\0{type}\0{name_key(name)}".encode()).hexdigest()[:16]


def limited_key(scope: str) -> str:
    """Finds a project's handoffs that state an edge under `acyclic` or `max_out`."""
    return key_of(scope, "", "")


class Holder(NamedTuple):
    key: str
    node: str
    line: int | None


@dataclass(frozen=True)
class Naming:
    """One handoff's names and references."""

    scope: str
    rank: str
    file: str  # for messages only
    holders: list[Holder]
    references: list[Reference]

    @staticmethod
    def of(facts: Facts) -> Naming:
        scope = facts.project_id or facts.collection_id
        holders = [Holder(key_of(scope, n.type, n.text), n.node, n.line) for n in facts.names]
        return Naming(scope, rank(facts), facts.file, holders, list(facts.references))

    def keys(self, reference: Reference) -> list[str]:
        """Those of the nodes that it may mean."""
        names = citations.names_sought(reference)
        return [key_of(self.scope, type, name) for name in names for type in reference.to]

    def watched_keys(self, reference: Reference) -> list[str]:
        """Those whose coming or going may change what it means."""
        file = citations.parse(reference.name).file if reference.cites else None
        files = (file, citations.whole_path(file)) if file else ()
        return [*self.keys(reference), *(key_of(self.scope, "", name) for name in files)]

    def is_file(self, name: str) -> bool:
        return key_of(self.scope, "", name) in self._held

    @cached_property
    def _held(self) -> frozenset[str]:
        return frozenset(holder.key for holder in self.holders)

    def dump(self, ledger: Ledger, limited: Set[str]) -> Props:
        """`limited` are the relationships with `acyclic` or `max_out`."""
        # A node is given by its place in the ledger, since every record may have several names.
        places = {id: place for place, id in enumerate(ledger.nodes)}
        holders = [[places[holder.node], holder.line] for holder in self.holders]
        keys = {key for reference in self.references for key in self.watched_keys(reference)}
        if any(reference.type in limited for reference in self.references):
            keys |= {limited_key(self.scope), limited_key(EVERY_PROJECT)}
        return {
            "_scope": self.scope,
            "_names": [holder.key for holder in self.holders],
            "_references": sorted(keys),
            "_naming": tagged.dumps([self.rank, holders, self.references]),
        }

    @staticmethod
    def load(node: StoredNode) -> Naming | None:
        props = node.props
        if "_naming" not in props:
            return None
        ledger = Ledger.load(node.id, props.get("_ledger"))
        try:
            order, places, stated = tagged.loads(props["_naming"])
            holders = zip(props.get("_names") or (), places, strict=True)
            return Naming(
                props["_scope"],
                order,
                _file(props["_folder"], ledger.path),
                [Holder(key, ledger.nodes[place], line) for key, (place, line) in holders],
                [_reference(Reference(*each)) for each in stated],
            )
        except (ValueError, TypeError, LookupError):
            raise damaged(node.id) from None


@dataclass
class Stated:
    """Why an edge exists. Where handoffs state it, their properties replace those of `beneath`."""

    by: dict[str, Any]  # for each claimant, its rank and the properties that it gives
    beneath: Props | None  # the edge as other rules make it, if they do

    @staticmethod
    def load(edge: StoredEdge) -> Stated:
        if STATED not in edge.props:
            return Stated({}, edge.props)
        try:
            by, beneath = tagged.loads(edge.props[STATED])
            return Stated({who: (str(r), dict(props)) for who, (r, props) in by.items()}, beneath)
        except (ValueError, TypeError, AttributeError):
            raise damaged(f"a {edge.type} edge") from None

    def settle(self) -> Props | None:
        """The edge's properties, or None if nothing makes it."""
        if not self.by:
            return self.beneath
        settled: Props = {}
        for _, props in sorted(self.by.values(), key=lambda claim: claim[0]):
            settled |= props
        return settled | {STATED: tagged.dumps([self.by, self.beneath])}


def _reference(loaded: Reference) -> Reference:
    return loaded._replace(stood=Stood(*loaded.stood)) if loaded.stood else loaded


def _file(folder: str, path: str) -> str:
    """A rolling file is its own collection, and `path` is then its name or a revision's."""
    name = unicodedata.normalize("NFC", os.path.basename(folder))
    rolling = path.partition("@")[0] == name
    return slashed.join(os.path.dirname(folder) if rolling else directory_of(folder), path)
