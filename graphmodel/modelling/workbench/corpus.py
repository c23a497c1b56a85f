"""Documents under one model, and the graph that they give together, without any database."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.plan import make_plan
from graphmodel.compiler.roles import NodeNames
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, as_warnings
from graphmodel.engines.target import DEFAULT_NAMESPACE, IN_MEMORY, Embedded, Target
from graphmodel.extraction.constraints import check_among
from graphmodel.extraction.draft import external_key, keyed_id
from graphmodel.extraction.extract import Extractor
from graphmodel.extraction.facts import Edge, Facts, Lines, Link, Node, Props, Reference, name_key
from graphmodel.extraction.secrets import marks_in_facts, marks_in_handoff
from graphmodel.extraction.trail import Trail
from graphmodel.handoffs.handoff import Handoff
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import list_sources, read_sources
from graphmodel.modelling.keptout import keeping_out
from graphmodel.modelling.reader import MarkdownReader, nothing_found, set_finder
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection, discover
from graphmodel.store import database, links, names
from graphmodel.store.delta import whole_graph
from graphmodel.store.entry import EdgeKey, Request, supply
from graphmodel.store.models import ModelChoice, Remembered
from graphmodel.store.put import put
from graphmodel.store.store import Store
from graphmodel.text.exits import learn, shown

Key = str | EdgeKey  # of a node or an edge


class Sample(NamedTuple):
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
    def __init__(self, model: ir.Model, documents: Iterable[Sample]) -> None:
        self.model = model
        self.documents = sorted(documents, key=lambda each: each.facts.rank)
        self.labels = {node.id: sorted(node.labels) for node in model.nodes}
        self.items: dict[Key, Item] = {}
        # By rule, origin and folded name: a link's edge, or why it has none.
        self.links: dict[tuple[str, str, str], EdgeKey | Diagnostic] = {}
        with closing(database.in_memory()) as db:
            self._settle(Store(db, Embedded(IN_MEMORY, DEFAULT_NAMESPACE)))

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

    def _settle(self, store: Store) -> None:
        """The store decides what the graph holds. This adds which rule and line gave each part."""
        plan = make_plan(self.model, "embedded")
        supplied = [supply(plan, _telling(each.facts), Address("")) for each in self.documents]
        model = Remembered(plan.model_version, "", irjson.dumps(self.model))
        delta = put(store, ModelChoice(model), Request(supplied, is_batch=True), {})
        self.clashes = [fault for fault in delta.warnings if fault.code is Code.DOCUMENT_KEY]
        nodes, edges = whole_graph(store)
        given: list[tuple[Key, Sample, Node | Edge | Link | Reference]] = []
        for document in self.documents:
            facts = document.facts
            given += ((node.id, document, node) for node in (*facts.shared_nodes, *facts.nodes))
            given += ((edge[:3], document, edge) for edge in (*facts.edges, *facts.shared_edges))
            for link in reversed((*facts.links, *(facts.derived or ()))):  # the first wins
                stated = link.rule, link.source, name_key(link.reference)
                self.links[stated] = links.missing_target(link, facts.file, strict=False)
                for key in links.edges_of([link], links.present(store, [link])):
                    self.links[stated] = key
                    given.append((key, document, link))
            for reference in (it for it in facts.references if it.external):  # as if it were there
                type, span = self.model.node(reference.to[0]), document.span(reference.lines)
                id = keyed_id(type, matched := external_key(type, reference))
                ends = (id, reference.origin) if reference.incoming else (reference.origin, id)
                self.items[id] = Item(type.id, matched, reference.rule, span)
                joined = Item(reference.type, reference.props, reference.rule, span)
                self.items[reference.type, ends[0], ends[1]] = joined
        files = {each.handoff.id: each for each in self.documents}
        shown_as = {id: each.facts.file for id, each in files.items()}
        numbers = store.column("SELECT number FROM file")
        for file, reference, edge, fault, stub in names.outcomes(store, numbers, shown_as):
            if outcome := fault or edge:
                self.links[reference.rule, reference.origin, name_key(reference.name)] = outcome
            if edge and not fault:
                given.append((edge, files[file.id], reference))
                given += [(stub.id, files[file.id], stub)] if stub else []
        for part, document, made in given:
            own = made.props if isinstance(made, Node | Edge) else None  # if its key was taken
            props = nodes.get(part, made).props if isinstance(part, str) else edges.get(part, own)
            if props is not None:
                self.items[part] = Item(made.type, props, made.rule, document.span(made.lines))


def _telling(facts: Facts) -> Facts:
    """So that every reference without a target says so."""
    told = (it if it.missing == "stub" else it._replace(missing="warn") for it in facts.references)
    return replace(facts, references=tuple(told))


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
    found = discover(
        roots, Previews(reader.conventions), sets=set_finder(model, reader.conventions)
    )
    warnings += found.warnings
    corpus = Corpus(model, read_documents(reader, found.collections))
    warnings += corpus.clashes
    if needed and not corpus.documents:
        raise GraphModelError([*nothing_found(roots, model).diagnostics, *warnings])
    try:
        check_among(model, [each.facts for each in corpus.documents])
    except GraphModelError as cause:
        warnings += as_warnings(cause.diagnostics)
    return corpus


def read_documents(reader: MarkdownReader, collections: Iterable[Collection]) -> list[Sample]:
    """Of the worktrees of one project, the first that has a file gives it."""
    reader.extractor = tracer = Tracer(reader.model)
    documents: dict[str, Sample] = {}
    for collection in collections:
        cache = reader.ai_cache(collection) if collection.whole else None
        handoffs = [each for each in _handoffs(reader, collection) if each.id not in documents]
        for handoff, facts in zip(handoffs, reader.facts(collection, handoffs, cache), strict=True):
            documents[handoff.id] = Sample(handoff, facts, tracer.trails[handoff.id])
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
