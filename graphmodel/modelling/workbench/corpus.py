"""Documents under one model, and the graph that they give together, without any database."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from graphmodel.compiler import ir
from graphmodel.compiler.roles import NodeNames
from graphmodel.diagnostics import Diagnostic, GraphModelError, Span, as_warnings
from graphmodel.engines.target import Target
from graphmodel.executor import links, names
from graphmodel.executor.changes import Request, Supplied
from graphmodel.executor.ledger import EdgeKey, rank
from graphmodel.extraction.constraints import check_among
from graphmodel.extraction.extract import Extractor
from graphmodel.extraction.facts import Facts, Lines, Link, Props, Reference
from graphmodel.extraction.names import name_key
from graphmodel.extraction.secrets import marks_in_facts, marks_in_handoff
from graphmodel.extraction.trail import Trail
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.sources import list_sources, read_sources
from graphmodel.modelling.keptout import keeping_out
from graphmodel.modelling.reader import MarkdownReader, no_handoffs, set_finder
from graphmodel.sources.discovery import Collection, discover
from graphmodel.text.exits import learn, shown

Key = str | EdgeKey  # of a node or an edge


class Document(NamedTuple):
    handoff: Handoff
    facts: Facts
    trail: Trail

    def span(self, lines: Lines) -> Span:
        return Span(self.handoff.file, lines[0] if lines else None)


class Item(NamedTuple):
    """A node or an edge, with the rule and the place of the newest document that gives it."""

    type: str
    props: Props
    rule: str
    span: Span


class Corpus:
    def __init__(self, model: ir.Model, documents: Iterable[Document]) -> None:
        self.model = model
        self.documents = sorted(documents, key=lambda each: rank(each.facts))
        self.labels = {node.id: sorted(node.labels) for node in model.nodes}
        self.items: dict[Key, Item] = {}
        # By rule, origin and folded name: a link's edge, or why it has none.
        self.links: dict[tuple[str, str, str], EdgeKey | Diagnostic] = {}
        for document in self.documents:
            facts = document.facts
            for node in (*facts.shared_nodes, *facts.nodes):
                self._add(node.id, node.type, node.props, node.rule, document.span(node.lines))
            for edge in (*facts.edges, *facts.shared_edges):
                self._add(edge[:3], edge.type, edge.props, edge.rule, document.span(edge.lines))
        nodes = {key for key in self.items if isinstance(key, str)}
        self._follow_paths(nodes)
        self._follow_names(nodes)

    def name(self, key: Key) -> str:
        """A node or an edge as Cypher would draw it."""
        if isinstance(key, str):
            return f"({self._names[key]})"
        return f"{self.name(key[1])}-[:{key[0]}]->{self.name(key[2])}"

    @cached_property
    def _names(self) -> dict[str, str]:
        found = ((id, item) for id, item in self.items.items() if isinstance(id, str))
        nodes = {id: (self.labels[item.type], shown(item.props)) for id, item in found}
        return NodeNames(self.model).of(nodes)

    def _add(self, key: Key, type: str, props: Props, rule: str, span: Span) -> None:
        old = self.items.get(key)
        self.items[key] = Item(type, old.props | props if old else props, rule, span)

    def _follow_paths(self, nodes: set[str]) -> None:
        for document in self.documents:
            facts = document.facts
            for link in reversed((*facts.links, *(facts.derived or ()))):  # the first wins
                stated = link.rule, link.source, name_key(link.reference)
                self.links[stated] = links.missing_target(link, facts.file, strict=False)
                for key in links.resolve([link], nodes):
                    self.links[stated] = key
                    self._add(key, link.type, link.props, link.rule, document.span(link.lines))

    def _follow_names(self, nodes: set[str]) -> None:
        def telling(references: Iterable[Reference]) -> tuple[Reference, ...]:
            return tuple(reference._replace(missing="warn") for reference in references)

        facts = (replace(d.facts, references=telling(d.facts.references)) for d in self.documents)
        request = Request([Supplied(each, "") for each in facts])
        edges = {key: item.props for key, item in self.items.items() if not isinstance(key, str)}
        files = {each.handoff.id: each for each in self.documents}
        for handoff, reference, outcome in names.outcomes(self.model, request, nodes, edges):
            self.links[reference.rule, reference.origin, name_key(reference.name)] = outcome
            if not isinstance(outcome, Diagnostic):
                props = {name: value for name, value in edges[outcome].items() if name[0] != "_"}
                span = files[handoff].span(reference.lines)
                self.items[outcome] = Item(reference.type, props, reference.rule, span)


class Tracer(Extractor):
    """Keeps the trail of each handoff that it extracts."""

    def __init__(self, model: ir.Model) -> None:
        super().__init__(model)
        self.trails: dict[str, Trail] = {}

    def extract(
        self, handoff: Handoff, derived: tuple[Link, ...] | None = None, trail: Trail | None = None
    ) -> Facts:
        self.trails[handoff.id] = trail = trail or Trail()
        facts = super().extract(handoff, derived, trail)
        learn(marks_in_handoff(handoff) | marks_in_facts(facts, handoff.text))
        return facts


def read_corpus(
    model: ir.Model,
    roots: Sequence[str],
    warnings: list[Diagnostic],
    *,
    needed: bool = True,
    target: Target | None = None,
) -> Corpus:
    """All that the model reads under `roots`. To find nothing is an error if it is `needed`."""
    reader = MarkdownReader(model, warnings)
    reader.conventions = keeping_out(reader.conventions, roots, target)
    found = discover(roots, reader.conventions, sets=set_finder(model, reader.conventions))
    warnings += found.warnings
    corpus = Corpus(model, read_documents(reader, found.collections))
    if needed and not corpus.documents:
        raise GraphModelError([*nothing_found(model, roots).diagnostics, *warnings])
    try:
        check_among(model, [each.facts for each in corpus.documents])
    except GraphModelError as cause:
        warnings += as_warnings(cause.diagnostics)
    return corpus


def nothing_found(model: ir.Model, roots: Sequence[str]) -> GraphModelError:
    [fault] = no_handoffs(roots).diagnostics
    if model.documents:
        sets = ", ".join(each.id for each in model.documents)
        hint = f"nor any file of {sets}, whose globs start at the repository's root"
        fault = replace(fault, hint=hint)
    return GraphModelError([fault])


def read_documents(reader: MarkdownReader, collections: Iterable[Collection]) -> list[Document]:
    """Of the worktrees of one project, the first that has a file gives it."""
    reader.extractor = tracer = Tracer(reader.model)
    documents: dict[str, Document] = {}
    for collection in collections:
        cache = reader.ai_cache(collection) if collection.whole else None
        handoffs = [each for each in _handoffs(reader, collection) if each.id not in documents]
        for handoff, facts in zip(handoffs, reader.facts(collection, handoffs, cache), strict=True):
            documents[handoff.id] = Document(handoff, facts, tracer.trails[handoff.id])
    return list(documents.values())


def _handoffs(reader: MarkdownReader, collection: Collection) -> Iterator[Handoff]:
    """A file with a fault is left out, as `sync` sets it aside."""
    conventions = reader.conventions_for(collection)
    for name in collection.files:
        try:
            sources = list_sources(replace(collection, files=(name,)), conventions)
            yield from read_sources(collection, sources, conventions, headers=True)
        except GraphModelError as cause:
            reader.warnings += as_warnings(cause.diagnostics)
