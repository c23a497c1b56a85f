"""Links by name: a reference has its edge while exactly one node of the project holds the name.

A write resolves the references of its own files, and of those that watch a name that came, went
or moved. Under `acyclic` or `max_out` it resolves all of the project's, since order decides.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from graphmodel.compiler import roles
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.extraction import paths
from graphmodel.extraction.constraints import left_out
from graphmodel.extraction.facts import Node, Reference, stub_id
from graphmodel.files import slashed
from graphmodel.sources.address import Address
from graphmodel.store import links
from graphmodel.store.citations import Candidates, Holder
from graphmodel.store.delta import Delta
from graphmodel.store.entry import (
    EVERY_PROJECT,
    EdgeKey,
    EdgeRow,
    NodeRow,
    Request,
    dumps,
    joined,
    key_of,
    limited_key,
    load_references,
    loads,
    sought_keys,
    watched_keys,
)
from graphmodel.store.models import Remembered
from graphmodel.store.settle import NAMED
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.store.tables import replace_rows
from graphmodel.text.credentials import mask


class Referrer(NamedTuple):
    number: int
    id: str
    scope: str
    rank: str
    collection: str
    name: str


class Resolution(NamedTuple):
    file: Referrer
    reference: Reference
    edge: EdgeKey | None  # the one that it makes, or that a limit left out
    fault: Diagnostic | None
    stub: Node | None = None  # at which the edge ends


def resolve(delta: Delta, files: Set[int], moved: Set[int], request: Request | None) -> None:
    """Make these files' edges those of their references. `moved` are the keys that changed."""
    store, files = delta.store, files | _limits_at_stake(delta, files)
    supplied = {each.file.id: each.facts.file for each in request.supplied} if request else {}
    found = outcomes(store, files, supplied)
    edges: dict[int, dict[EdgeKey, EdgeRow]] = {number: {} for number in sorted(files)}
    stubs: dict[int, dict[str, NodeRow]] = {number: {} for number in edges}
    labels = cache(lambda of, type: joined(store.models.of(of).model.node(type).labels))
    for file, reference, edge, fault, stub in found:
        if edge and not fault:
            made = edges[file.number]
            props = reference.props | loads(made[edge][-1]) if edge in made else reference.props
            made[edge] = *edge, file.rank, dumps(props)
            if stub and stub.id not in stubs[file.number]:
                row = stub.id, labels(file.collection, stub.type), file.rank, dumps(stub.props)
                stubs[file.number][stub.id] = row
    replace_rows(store.db, "node", {-number: it.values() for number, it in stubs.items()})
    written = replace_rows(store.db, "edge", {n: it.values() for n, it in edges.items()}, NAMED)
    changed = {row[2:5] for row in written}
    if not request or request.is_batch:
        return
    # Warn about a stored link only if this write changes its target.
    faults = [
        replace(fault, severity="error") if _is_refused(reference, fault, request) else fault
        for file, reference, edge, fault, _ in found
        if fault
        and (
            file.id in supplied
            or edge in changed
            or not moved.isdisjoint(watched_keys(file.scope, reference))
        )
    ]
    if errors := [fault for fault in faults if fault.severity == "error"]:
        raise GraphModelError(errors)
    delta.warnings += dict.fromkeys(faults)


def standing_faults(store: Store) -> list[Diagnostic]:
    """A warning for each stored link that has no edge. This resolves every one."""
    found = outcomes(store, store.column("SELECT file FROM outgoing WHERE refs <> '[]'"), {})
    return list(dict.fromkeys(each.fault for each in found if each.fault))


def outcomes(store: Store, files: Collection[int], shown_as: dict[str, str]) -> list[Resolution]:
    """Of these files' references, from the oldest on. `shown_as` names files by their ids."""
    rows = store.db.execute(
        "SELECT number, id, scope, rank, collection_id, name, refs "
        "FROM outgoing JOIN file ON number = file "
        f"WHERE file {AMONG} AND refs <> '[]' ORDER BY rank",
        (listed(files),),
    )
    resolver = _Resolver(store, shown_as)
    found = [
        resolver.outcome(file, reference)
        for *fields, text in list(rows)
        for file in [Referrer(*fields)]
        for reference in load_references(text)
        if not reference.external
    ]
    return list(resolver.within_limits(found))


def stub_for(scope: str, reference: Reference) -> Node:
    """The same node for every reference of a project that misses one name."""
    name, (type,) = reference.name, reference.to
    name = name if reference.folder is None else paths.sought(name, reference.folder)[0]
    id = stub_id(scope, type, name)
    return Node(id, type, {"name": name, "stub": True}, reference.rule, reference.lines)


def _is_refused(reference: Reference, fault: Diagnostic, request: Request) -> bool:
    return fault.code is Code.DANGLING_LINK and reference.missing == "error" and not request.lenient


def _limits_at_stake(delta: Delta, files: Set[int]) -> set[int]:
    """Which edges a limit leaves out depends on all that are stated, so all are settled."""
    store = delta.store
    if delta.is_first:
        return set()
    relationships = (r for it in store.models.in_use for r in it.model.named_relationships)
    named = [r.id for r in relationships if r.acyclic or r.max_out]
    stating = store.column(
        f"SELECT DISTINCT scope FROM watch JOIN file ON number = file "
        f"WHERE key = ? AND file {AMONG}",
        limited_key(EVERY_PROJECT),
        listed(files),
    )
    scopes = {*stating, *delta.limited_scopes}
    # Edges of other rules count towards a limit too, and belong to no project.
    if store.column(
        delta.touched("edge", "1", f"layer < {NAMED} AND type {AMONG}"), *[listed(named)] * 2
    ):
        scopes.add(EVERY_PROJECT)
    return set(
        store.column(f"SELECT file FROM watch WHERE key {AMONG}", listed(map(limited_key, scopes)))
    )


class _Resolver:
    def __init__(self, store: Store, shown_as: dict[str, str]) -> None:
        self._store, self._shown_as = store, shown_as
        self._holders = cache(self._find_holders)
        self._candidates = cache(lambda *keys: Candidates(self._holders(*keys), self._record))
        self._at_path = cache(self._find_at_path)
        self._files_named = cache(self._find_files)
        self._record = cache(self._read_record)
        self._path = cache(self._find_path)
        self._location = cache(self._find_location)
        self._text_names = cache(self._find_text_names)

    def outcome(self, file: Referrer, reference: Reference) -> Resolution:
        found = self._meant(file, reference)
        if len(found) > 1:
            return self._ambiguous(file, reference, found.values())
        if reference.folder is not None and reference.origin in found:
            return Resolution(file, reference, None, None)
        stub = (
            stub_for(file.scope, reference) if reference.missing == "stub" and not found else None
        )
        if found or stub:
            origin, (other,) = reference.origin, [stub.id] if stub else found
            source, target = (other, origin) if reference.incoming else (origin, other)
            return Resolution(file, reference, (reference.type, source, target), None, stub)
        if reference.missing == "ignore":
            return Resolution(file, reference, None, None)
        what = f"but no {' or '.join(reference.to)} of this project has that name"
        hint = "correct the name, or sync the file that has it; the edge then appears"
        if reference.cites:
            hint = "copy its `short_id` from an answer, or quote its first words"
        return self._fault(Resolution(file, reference, None, None), Code.DANGLING_LINK, what, hint)

    def _meant(self, file: Referrer, reference: Reference) -> Mapping[str, Holder]:
        if reference.folder is not None:
            return self._by_path(file, reference, reference.folder)
        candidates = self._candidates(*sought_keys(file.scope, reference))
        if not reference.cites:
            return candidates.holders
        cited = candidates.cited(reference, file.rank, partial(self._files_named, file.scope))
        return {node: candidates.holders[node] for node in cited}

    def _by_path(self, file: Referrer, reference: Reference, folder: str) -> Mapping[str, Holder]:
        path, found = self._at_path(file.scope, reference.name, folder, *reference.to)
        if len(found) < 2:
            return found
        fits = {n: paths.fit(self._path(it.file), path, file.name) for n, it in found.items()}
        best = max(fits.values())
        return {node: found[node] for node in found if fits[node] == best}

    def within_limits(self, found: list[Resolution]) -> Iterator[Resolution]:
        models = self._store.models
        limited = links.limited_types(*models.in_use)
        stated: dict[Remembered, list[EdgeKey]] = {}
        for each in found:
            if each.edge and each.edge[0] in limited:
                stated.setdefault(models.of(each.file.collection), []).append(each.edge)
        refused: dict[tuple[Remembered, EdgeKey | None], str] = {}
        for model, edges in stated.items():
            for type, relationship in links.limited_types(model).items():
                if pairs := [edge[1:] for edge in edges if edge[0] == type]:
                    ends = {end for pair in pairs for end in pair}
                    fixed = links.reachable(self._store, type, ends)
                    for pair, why in left_out(relationship, fixed, pairs).items():
                        refused[model, (type, *pair)] = why
        hint = "correct this or another link, or loosen the relationship in the model"
        for each in found:
            if refused and (problem := refused.get((models.of(each.file.collection), each.edge))):
                each = self._fault(
                    each, Code.LINK_LEFT_OUT, f"which {problem}, so it makes no edge", hint
                )
            yield each

    def _ambiguous(
        self, file: Referrer, reference: Reference, found: Iterable[Holder]
    ) -> Resolution:
        holders = sorted(str(Span(self._location(each.file), each.line)) for each in found)
        what = f"a name that {len(holders)} nodes share, so it makes no edge"
        shown = ", ".join(holders[:4]) + (", …" if len(holders) > 4 else "")
        hint = f"use a name that only one of these has: {shown}"
        return self._fault(Resolution(file, reference, None, None), Code.AMBIGUOUS_NAME, what, hint)

    def _fault(self, outcome: Resolution, code: Code, what: str, hint: str) -> Resolution:
        reference = outcome.reference
        span = Span(self._location(outcome.file.number), next(iter(reference.lines), None))
        message = f"{reference.type} names `{mask(reference.name)}`, {what}"
        return outcome._replace(fault=warning(code, message, span, hint))

    def _find_at_path(
        self, scope: str, target: str, folder: str, *types: str
    ) -> tuple[str, Mapping[str, Holder]]:
        """How the path ends, and the nodes that a link from this folder may mean."""

        def holders(name: str) -> Mapping[str, Holder]:
            return self._holders(*[key_of(scope, type, name) for type in types])

        path, is_whole = paths.sought(target, folder)
        found = holders(paths.END + path)
        if is_whole or len(found) > 1:
            exact = filter(None, map(holders, paths.wholes(target, folder)))
            found = next(exact, {} if is_whole else found)
        return path, found if found or is_whole else holders(target)

    def _find_holders(self, *keys: int) -> Mapping[str, Holder]:
        """Of a node's several names, the first counts."""
        select = "SELECT node, file, rank, line FROM name JOIN file ON number = file WHERE key = ?"
        rows = [row for key in keys for row in self._store.db.execute(select, (key,))]
        rows.sort(key=lambda row: (row[2], row[3] or 0), reverse=True)
        return {node: Holder(file, rank, line) for node, file, rank, line in rows}

    def _find_files(self, scope: str, name: str) -> set[int]:
        return {it.file for it in self._holders(key_of(scope, "", name)).values()}

    def _read_record(self, node: str) -> tuple[str, str]:
        select = "SELECT labels, props, model_version FROM node n JOIN file f ON f.number = file"
        select += " WHERE n.id = ?"
        labels, text, version = self._store.db.execute(f"{select} LIMIT 1", (node,)).get
        props = loads(text)
        return labels, next((str(props[n]) for n in self._text_names(version) if n in props), "")

    def _find_text_names(self, version: str) -> list[str | None]:
        rules = self._store.model(version).record_rules
        return [roles.property_storing(rule.node, "record.text") for rule in rules]

    def _find_path(self, file: int) -> str:
        return str(self._store.column("SELECT name FROM file WHERE number = ?", file)[0])

    def _find_location(self, file: int) -> str:
        select = "SELECT id, folder, set_name, path FROM file WHERE number = ?"
        id, folder, set, path = self._store.db.execute(select, (file,)).get
        return self._shown_as.get(id) or slashed.join(Address(folder, set).directory, path)
