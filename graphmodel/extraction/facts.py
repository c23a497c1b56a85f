"""What one handoff asserts. A null property is absent; `id` and `namespace` are not in `props`."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphmodel.diagnostics import Diagnostic
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.sources.address import FileKey
from graphmodel.sources.ids import stable_id

Props = dict[str, Any]
Lines = tuple[int, ...]  # first and last line of each place that gave it; empty for none


class Node(NamedTuple):
    id: str
    type: str
    props: Props
    rule: str
    lines: Lines = ()


class Edge(NamedTuple):
    type: str
    source: str
    target: str
    props: Props
    rule: str
    lines: Lines = ()


class Link(NamedTuple):
    """An edge into another handoff of the collection. It exists while one of `targets` does."""

    type: str
    source: str
    targets: tuple[str, ...]  # ids, best first
    props: Props
    rule: str
    lines: Lines = ()
    reference: str = ""  # as the handoff wrote it
    incoming: bool = False

    def ends(self, target: str) -> tuple[str, str]:
        return (target, self.source) if self.incoming else (self.source, target)


class NodeName(NamedTuple):
    """One of the names by which a reference finds a node."""

    node: str
    type: str
    text: str
    line: int | None = None


class Stood(NamedTuple):
    """The record at a cited place when that was committed. Its text may since be private."""

    short_id: str
    sketch: Sequence[int]  # by which it is known after a rewording
    beside: Sequence[str]  # the short ids of its file's other records


class Reference(NamedTuple):
    """An edge to whichever node of the project has a name, or from it if `incoming`."""

    type: str
    origin: str  # the end that states it
    name: str
    to: Sequence[str]  # the node types among which the name is looked up
    props: Props
    rule: str
    lines: Lines = ()
    missing: str = "warn"
    incoming: bool = False
    cites: bool = False  # `name` may also be a record's place, short id or opening words
    stood: Stood | None = None
    folder: str | None = None  # of the file that states it, where `name` is first of all a path
    external: bool = False  # someone else's node, whose key's values `name` lists in JSON


class DocumentKey(NamedTuple):
    """By which a document is known, in place of its path."""

    text: str  # as a message gives it
    line: int | None
    is_given: bool


@dataclass(frozen=True, slots=True)
class Facts:
    """Each node appears once, and so does each (type, source, target)."""

    handoff_id: str
    collection_id: str
    key: FileKey
    date: str | None
    file: str  # for messages only
    nodes: tuple[Node, ...]  # that this handoff alone owns, its own node first
    shared_nodes: tuple[Node, ...]  # that other handoffs may assert too
    edges: tuple[Edge, ...]  # with an owned end
    shared_edges: tuple[Edge, ...]  # between two shared nodes
    links: tuple[Link, ...]
    # From `ai` rules. None where the input does not say, so that stored ones are left alone.
    derived: tuple[Link, ...] | None = None
    fields: tuple[str, ...] = ()  # the metadata fields that have a value
    header_fields: tuple[str, ...] = ()  # those of them that came from header lines
    warnings: tuple[Diagnostic, ...] = ()  # of the extraction; no file or graph keeps them
    model_version: str | None = None  # as a facts file states it; it may be an earlier release's
    project_id: str | None = None  # canonical: names hold within it, or else within the collection
    names: tuple[NodeName, ...] = ()
    references: tuple[Reference, ...] = ()
    awaits_commit: bool = False  # a commit will fix the meaning of a place that it cites
    keyed: DocumentKey | None = None  # its own node then has another id than `handoff_id`

    @property
    def path(self) -> str:
        return str(self.key)

    @property
    def rank(self) -> str:
        return rank(self.date, self.path, self.collection_id)


def rank(day: str | None, path: str, collection_id: str) -> str:
    """Of the files that give a property a value, the one with the greatest rank wins."""
    return f"{instant(day)}\t{path}\t{collection_id}"


def name_key(name: str) -> str:
    """Equal for spellings that differ in case, in white space or in how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def stub_id(project: str, type: str, name: str) -> str:
    return stable_id("stub", project, type, name_key(name))


def as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]
