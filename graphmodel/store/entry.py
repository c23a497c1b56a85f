"""One file's facts as the store's rows, and a request to put some in and take others out."""

from __future__ import annotations

import json
import pickle
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import msgspec

from graphmodel.compiler import ir, roles
from graphmodel.compiler.plan import Plan
from graphmodel.extraction import citations
from graphmodel.extraction.facts import Facts, Link, Props, Reference, name_key
from graphmodel.files import slashed
from graphmodel.sources.address import Address, FileKey

EVERY_PROJECT = ""
# In `about`: the sections of a document whose model makes none, for `search` and `show`.
TEXT = "sections"
WARNINGS = "warnings"  # in `about`; only these may name a folder
NO_LINKS, NO_REFERENCES = "[[],[]]", "[]"

_LIKE_A_DATE = re.compile(rb'"[0-9]{4}-[0-9]{2}-[0-9]{2}["T]')

EdgeKey = tuple[str, str, str]  # type, source, target
NodeRow = tuple[str, str, str | None, str]  # id, labels, rank, properties
EdgeRow = tuple[str, str, str, str | None, str]  # type, source, target, rank, properties
NameRow = tuple[int, str, int | None]  # key, node, line
_Links = tuple[list[Link], list[Link]]


class File(NamedTuple):
    id: str
    collection_id: str
    folder: str  # with `set_name`, the `Address` that it was last read from
    path: str  # its `key`, as it is printed
    project: str | None
    fingerprint: str  # `<source digest>:<digest of all else>`; empty unless from Markdown
    model_version: str
    history: bool  # whether its collection is read with its git history
    set_name: str | None
    name: str
    commit_id: str | None
    branch: str | None
    scope: str  # within which its names hold
    rank: str  # of the files that give a property a value, the greatest wins
    header_fields: Sequence[str]
    about: Mapping[str, Any]  # what was learned of it beyond the model's facts, as JSON values

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set_name)

    @property
    def key(self) -> FileKey:
        return FileKey(self.name, self.commit_id, self.branch)

    @property
    def location(self) -> str:
        return slashed.join(self.address.directory, self.name)


class Rows(NamedTuple):
    nodes: Sequence[NodeRow] = ()  # its own node first
    edges: Sequence[EdgeRow] = ()
    names: Sequence[NameRow] = ()
    links: str = NO_LINKS  # those that it states, and those that `ai` rules derived
    references: str = NO_REFERENCES
    sought: Sequence[int] = ()  # the keys of the names that its references may mean


class FileEntry(NamedTuple):
    file: File
    rows: Rows

    @property
    def node(self) -> str:
        """The id of its own."""
        return self.rows.nodes[0][0] if self.rows.nodes else self.file.id


class Supplied(NamedTuple):
    """A large request holds many, so the rows are packed."""

    file: File
    facts: Facts  # only what a request is checked by: its links, and its edges under a limit
    packed: bytes

    @property
    def address(self) -> Address:
        return self.file.address

    @property
    def entry(self) -> FileEntry:
        return FileEntry(self.file, Rows(*pickle.loads(self.packed)))


class Amendment(NamedTuple):
    """New values for stored files that are not supplied, by their ids."""

    nodes: Mapping[str, Mapping[str, Props]]  # by node; None removes a property
    fields: Mapping[str, Mapping[str, Any]]  # of `File`
    cause: str | None  # the supplied file that must be committed with it
    derived: Mapping[str, Sequence[Link]] = {}  # in place of the links that `ai` rules gave

    def applied_to(self, entry: FileEntry) -> FileEntry:
        (file, rows), nodes = entry, list(entry.rows.nodes)
        changes = self.nodes.get(file.id, {})
        for place, (id, labels, rank, text) in enumerate(nodes):
            if id in changes:
                props = {k: v for k, v in (loads(text) | changes[id]).items() if v is not None}
                nodes[place] = id, labels, rank, dumps(props)
        if file.id in self.derived:
            rows = rows._replace(links=dump_links(load_links(rows.links)[0], self.derived[file.id]))
        return FileEntry(file._replace(**self.fields.get(file.id, {})), rows._replace(nodes=nodes))


@dataclass(frozen=True)
class Request:
    """`update` touches only what the named files assert or asserted. `reconcile` also removes
    what no file asserts. `rebuild` trusts nothing stored: the namespace becomes `supplied`.
    """

    supplied: Sequence[Supplied] = ()
    removed: Collection[str] = ()
    mode: Literal["update", "reconcile", "rebuild"] = "update"
    # Sidecars and facts promise that a predecessor exists; Markdown often names a deleted one.
    strict: bool = False
    amendments: Sequence[Amendment] = ()
    # By file and reference, the links to an archived note. They have no edge, but are not missing.
    archived: Collection[tuple[str, str]] = ()
    # Whether a name with `missing: error` may go missing, as when its folder is forgotten.
    lenient: bool = False
    # A part of a request that was checked as a whole. Until the rest follows, a link may be
    # missing or a limit broken.
    is_batch: bool = False

    @cached_property
    def named(self) -> frozenset[str]:
        """The ids of the files that are supplied or removed."""
        return frozenset({*(each.file.id for each in self.supplied), *self.removed})

    @cached_property
    def touched(self) -> frozenset[str]:
        """The same, and those that are amended."""
        return self.named.union(*({*it.nodes, *it.fields} for it in self.amendments))


def supply(
    plan: Plan,
    facts: Facts,
    address: Address,
    fingerprint: str = "",
    history: bool = False,
    about: Mapping[str, Any] | None = None,
) -> Supplied:
    model, scope = plan.model, facts.project_id or facts.collection_id
    order = facts.rank
    labels = {node.id: joined(node.labels) for node in model.nodes}
    limited = {r.id for r in model.relationships if r.acyclic or r.max_out}
    named = [each for each in facts.references if not each.external]
    sought = {key for each in named for key in watched_keys(scope, each)}
    if any(each.type in limited for each in named):
        sought |= {limited_key(scope), limited_key(EVERY_PROJECT)}
    rows = Rows(
        [(n.id, labels[n.type], None, dumps(n.props)) for n in facts.nodes]
        + [(n.id, labels[n.type], order, dumps(n.props)) for n in facts.shared_nodes],
        [(e.type, e.source, e.target, None, dumps(e.props)) for e in facts.edges]
        + [(e.type, e.source, e.target, order, dumps(e.props)) for e in facts.shared_edges],
        [(key_of(scope, type, text), node, line) for node, type, text, line in facts.names],
        dump_links(facts.links, facts.derived or ()),
        dumps(facts.references),
        sorted(sought),
    )
    file = File(
        facts.handoff_id,
        facts.collection_id,
        address.folder,
        facts.path,
        facts.project_id or project_in(model, [facts.nodes[0].props, facts.shared_nodes[0].props]),
        fingerprint,
        facts.model_version or plan.model_version,
        history,
        address.set,
        *facts.key,
        scope,
        order,
        list(facts.header_fields),
        about or {},
    )
    checked = replace(
        facts,
        nodes=(),
        shared_nodes=(),
        edges=tuple(edge for edge in facts.edges if edge.type in limited),
        shared_edges=tuple(edge for edge in facts.shared_edges if edge.type in limited),
        names=(),
        references=(),
    )
    return Supplied(file, checked, pack(rows))


def pack(rows: Rows) -> bytes:
    return pickle.dumps(tuple(rows))


def project_in(model: ir.Model, nodes: Sequence[Props]) -> str | None:
    """The project's name, from the properties of a file's node and of its project's."""
    makes = *model.document.files, model.document.project
    names = [roles.property_storing(made, "project.project_id") for made in makes]
    return next((str(props[name]) for props in nodes for name in names if name in props), None)


def joined(labels: Collection[str]) -> str:
    return ":".join(sorted(labels))


@lru_cache(maxsize=2**16)  # many links name the same page
def key_of(scope: str, type: str, name: str) -> int:
    """A name of a node type in a project. Stored graphs hold these, and not the names."""
    type = "" if name.startswith(citations.FILE) else type
    digest = sha256(f"{scope}\0{type}\0{name_key(name)}".encode()).digest()
    return int.from_bytes(digest[:8], "big", signed=True)


def limited_key(scope: str) -> int:
    """Watched by a project's files that state an edge under `acyclic` or `max_out`."""
    return key_of(scope, "", "")


def sought_keys(scope: str, reference: Reference) -> list[int]:
    """Those of the nodes that it may mean."""
    names = citations.names_sought(reference)
    return [key_of(scope, type, name) for name in names for type in reference.to]


def watched_keys(scope: str, reference: Reference) -> list[int]:
    """Those whose coming or going may change what it means."""
    keys = sought_keys(scope, reference)
    if reference.cites and (file := citations.parse(reference.name).file):
        keys += key_of(scope, "", file), key_of(scope, "", citations.whole_path(file))
    return keys


def dump_links(links: Sequence[Link], derived: Sequence[Link]) -> str:
    def stored(link: Link) -> Sequence[Any]:
        return link._replace(lines=(), reference="") if link.incoming else link[:5]

    return dumps([[*map(stored, links)], [*map(stored, derived)]])


def load_links(text: str) -> _Links:
    return ([], []) if text == NO_LINKS else msgspec.convert(loads(text), _Links)


def load_references(text: str) -> list[Reference]:
    return msgspec.convert(loads(text), list[Reference])


def dumps(value: Any) -> str:
    """Canonical JSON. A date is `{"$date": "2026-03-01"}`: no property holds a map."""
    data = _encode(value)
    # msgspec writes a date as a text, and has no hook for it.
    return (_encode(_tagged(value)) if _LIKE_A_DATE.search(data) else data).decode()


def loads(text: str) -> Any:
    return _decode(text) if '{"$date' in text else msgspec.json.decode(text)


def _tagged(value: Any) -> Any:
    if isinstance(value, date):
        return {"$datetime" if isinstance(value, datetime) else "$date": value.isoformat()}
    if isinstance(value, dict):
        return {name: _tagged(it) for name, it in value.items()}
    return list(map(_tagged, value)) if isinstance(value, list | tuple) else value


def _untag(entry: dict[str, Any]) -> Any:
    if "$date" in entry:
        return date.fromisoformat(entry["$date"])
    return datetime.fromisoformat(entry["$datetime"]) if "$datetime" in entry else entry


_encode = msgspec.json.Encoder(order="deterministic").encode
_decode = json.JSONDecoder(object_hook=_untag).decode
