"""A request into the tables. Only rows that differ are written, and so only those are touched."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from graphmodel.compiler import ir
from graphmodel.diagnostics import (
    Code,
    Diagnostic,
    GraphModelError,
    Span,
    as_warnings,
    error,
    warning,
)
from graphmodel.store import keys, links, names
from graphmodel.store.delta import Delta
from graphmodel.store.entry import (
    NO_LINKS,
    NO_REFERENCES,
    Amendment,
    File,
    FileEntry,
    Request,
    Rows,
    Supplied,
    dumps,
    limited_key,
    load_links,
    loads,
)
from graphmodel.store.models import ModelChoice
from graphmodel.store.settle import GIVEN
from graphmodel.store.store import AMONG, Store, listed
from graphmodel.store.tables import entry_of, file_of, insert, order_nodes, replace_rows
from graphmodel.text.credentials import SECRETS

FILES_AT_A_TIME = 100

_COLUMNS = ", ".join((*File._fields, "own"))
_NOTHING_SAID = {(NO_LINKS, NO_REFERENCES)}


def put(
    store: Store,
    choice: ModelChoice,
    request: Request,
    settings: Mapping[str, Any],
    progress: Callable[[int, int], None] | None = None,
) -> Delta:
    """`settings` are set by name, or removed where they are None. Raises if it is refused."""
    edit = Edit(store)
    removed = {h.id for h in store.handoffs()} if request.mode == "rebuild" else {*request.removed}
    if store.empty and not request.supplied:
        return edit.delta
    store.keep_models(store.models.after(choice, (id for id, _ in store.versions())))
    edit.remove(removed.difference(each.file.id for each in request.supplied))
    for start in range(0, len(request.supplied), FILES_AT_A_TIME):
        some = request.supplied[start : start + FILES_AT_A_TIME]
        edit.put(*(_keeping_derived(edit, request, each) for each in some))
        if progress:
            progress(start + len(some), len(request.supplied))
    edit.amend(request.amendments)
    if request.strict:
        _check_identities(edit.delta, request)
    if edit.lost_derived:
        message = (
            f"sidecars carry no derived edges, so this rebuild drops {edit.lost_derived} of them"
        )
        hint = "`graphmodel sync`, or `extract` and `import --facts`, brings them back"
        edit.delta.warnings.append(warning(Code.LESS_THAN_STORED, message, None, hint))
    merged = {**store.settings, **settings}
    return edit.finish({name: it for name, it in merged.items() if it is not None}, request)


class Edit:
    def __init__(self, store: Store) -> None:
        self.store, self.delta = store, Delta(store)
        self._names: set[int] = set()  # the keys of those that came, went or moved
        self._remodelled: set[int] = set()  # the files whose model is another
        self._has_secrets = False
        self.lost_derived = 0  # edges that a rebuild from sidecars drops
        self._changes_before = store.db.total_changes()

    def remove(self, ids: Iterable[str]) -> None:
        files = dict(filter(None, (file_of(self.store, id) for id in sorted(ids))))
        self._replace({number: FileEntry(file, Rows()) for number, file in files.items()})
        self.store.db.executemany(
            "DELETE FROM edge WHERE file = ?; DELETE FROM file WHERE number = ?;"
            "DELETE FROM node WHERE file = -?",  # its stubs
            [(number,) * 3 for number in files],
        )
        self.delta.removed_by_number |= files

    def put(self, *entries: FileEntry) -> None:
        db, by_id = self.store.db, {entry.file.id: entry for entry in entries}
        select, ids = f"SELECT id, number FROM file WHERE id {AMONG}", (listed(by_id),)
        stored = dict(db.execute(select, ids))
        new = [entry for id, entry in by_id.items() if id not in stored]
        insert(db, f"file ({_COLUMNS})", list(map(_file_row, new)))
        self.delta.edited.update(entry.file.id for entry in new)
        for id in stored:
            self._update(by_id[id])
        numbers = dict(db.execute(select, ids))
        self.delta.files |= {id: numbers[id] for id in by_id}
        self._replace({numbers[id]: entry for id, entry in by_id.items()})
        for id, number in stored.items():
            order_nodes(db, number, by_id[id].rows.nodes)

    def _update(self, entry: FileEntry) -> None:
        (file, rows), values = entry, _file_row(entry)
        found, marks = file_of(self.store, file.id), ", ".join("?" * len(values))
        assert found
        number, old = found
        update = f"UPDATE file SET ({_COLUMNS}) = ({marks}) WHERE number = ?"
        differs = f"({_COLUMNS}) IS NOT ({marks})"
        self.store.db.execute(f"{update} AND {differs}", (*values, number, *values))
        sources = {it.fingerprint.partition(":")[0] for it in (old, file)}
        if len(sources) > 1 and all(sources):
            self.delta.edited.add(file.id)
        if old.model_version != file.model_version:
            self._remodelled.add(number)
        if old.scope != file.scope:
            self.delta.limited_scopes.add(old.scope)
        if old.rank != file.rank:  # which decides between two that hold a name
            self._names.update(key for key, _, _ in rows.names)
        self._has_secrets |= SECRETS in old.about

    def amend(self, amendments: Iterable[Amendment]) -> None:
        entries: dict[str, FileEntry] = {}
        for amendment in amendments:
            for id in sorted({*amendment.nodes, *amendment.fields}):
                if entry := entries.get(id) or entry_of(self.store, id):
                    entries[id] = amendment.applied_to(entry)
                if len(entries) == FILES_AT_A_TIME:
                    self.put(*entries.values())
                    entries.clear()
        self.put(*entries.values())

    def finish(self, settings: Mapping[str, Any], request: Request | None = None) -> Delta:
        """Without a `request` the entries come from a graph, so nothing is refused."""
        store, delta = self.store, self.delta
        self._one_file_for_each_key(request)
        moved = set() if delta.is_first else set(store.column(delta.touched("node", "id")))
        moved |= {*delta.files, *(file.id for file in delta.removed)} if moved else set()
        links.resolve(delta, self._watching(moved))
        if request and not request.is_batch:
            delta.warnings += links.check_targets(store, request)
        links.check_limits(delta, request, self._remodelled)
        names.resolve(delta, self._watching(self._names), self._names, request)
        if self._has_secrets:
            abouts = store.abouts(SECRETS).values()
            store.assign("marks", sorted({mark for about in abouts for mark in about[SECRETS]}))
        store.assign("settings", json.loads(json.dumps(settings)))
        delta.has_changes = store.db.total_changes() != self._changes_before
        if delta.has_changes and len(store.models.all) > 1:
            store.keep_models(store.models.needed_by(store.versions()))
        delta.close()
        return delta

    def _one_file_for_each_key(self, request: Request | None) -> None:
        """In a part of a write, or a pull, the other file is one that has yet to be removed."""
        refused: list[Diagnostic] = []
        for ids, faults in keys.clashes(self.delta, request.supplied if request else ()):
            if request and not request.is_batch:
                refused += faults
            else:
                self.delta.warnings += as_warnings(faults)
                self.remove(sorted(ids, key=lambda id: id not in self.delta.files)[1:])
        if refused:
            raise GraphModelError(refused)

    def _replace(self, entries: Mapping[int, FileEntry]) -> None:
        db, rows = self.store.db, {number: entry.rows for number, entry in entries.items()}
        self._has_secrets |= any(SECRETS in file.about for file, _ in entries.values())
        replace_rows(db, "node", {number: it.nodes for number, it in rows.items()})
        replace_rows(db, "edge", {number: it.edges for number, it in rows.items()}, GIVEN)
        said = {number: {(it.links, it.references)} for number, it in rows.items()}
        replace_rows(db, "outgoing", {number: it - _NOTHING_SAID for number, it in said.items()})
        moved = replace_rows(db, "name", {number: it.names for number, it in rows.items()})
        if not self.delta.is_first:
            self._names.update(key for _, key, _, _ in moved)
        moved = replace_rows(db, "watch", {number: _watched(it) for number, it in rows.items()})
        limited = {(n, limited_key(it.file.scope)): it.file.scope for n, it in entries.items()}
        self.delta.limited_scopes.update(limited[row] for row in limited.keys() & moved)

    def _watching(self, watched: Set[Any]) -> set[int]:
        """The files that were put, and those that watch one of these keys."""
        watching = self.store.column(f"SELECT file FROM watch WHERE key {AMONG}", listed(watched))
        return {*self.delta.files.values(), *watching}


def _file_row(entry: FileEntry) -> tuple[Any, ...]:
    file, own = entry.file, None if entry.node == entry.file.id else entry.node
    return *file[:-2], dumps(file.header_fields), dumps(file.about), own


def _watched(rows: Rows) -> Iterable[tuple[Any]]:
    targets = {id for each in load_links(rows.links) for link in each for id in link.targets}
    return zip((*sorted(targets), *rows.sought))


def _keeping_derived(edit: Edit, request: Request, supplied: Supplied) -> FileEntry:
    """A sidecar says nothing of `ai` rules, so what they derived and judged stays."""
    entry, facts = supplied.entry, supplied.facts
    if edit.delta.is_first or (entry.file.fingerprint and facts.derived is not None):
        return entry
    if not (old := entry_of(edit.store, entry.file.id)):
        return entry
    model = edit.store.models.of(entry.file.collection_id).model
    rules = {(rule.id, rule.edge.type) for rule in model.ai_rules}
    owned = {id for id, *_ in entry.rows.nodes}
    derived = [
        link
        for link in load_links(old.rows.links)[1]
        if link.source in owned and (link.props.get(ir.DERIVED_MARK), link.type) in rules
    ]
    if request.mode == "rebuild":
        edit.lost_derived += len(derived) if facts.derived is None else 0
        return entry
    if not entry.file.fingerprint:
        edit.delta.warnings += _lost_header_fields(old.file, supplied)
    if (old.file.collection_id, old.file.path) != (facts.collection_id, facts.path):
        what = f"the handoff {old.file.path} of project {old.file.collection_id}"
        raise conflict(entry.file.id, facts.file, what)
    if facts.derived is not None:
        return entry
    name, judges = ir.CHECKED_BY.name, {id for id, _ in rules}
    checked = {id: judges.intersection(loads(it).get(name, ())) for id, *_, it in old.rows.nodes}
    nodes = {id: {name: sorted(theirs)} for id, theirs in checked.items() if theirs}
    return Amendment({old.file.id: nodes}, {}, None, {old.file.id: derived}).applied_to(entry)


def _lost_header_fields(old: File, supplied: Supplied) -> list[Diagnostic]:
    if not (lost := set(old.header_fields) - set(supplied.facts.fields)):
        return []
    message = f"this drops {', '.join(sorted(lost))}, read from the handoff's header lines"
    hint = "export or extract with `--headers` to keep them; `graphmodel sync` restores them"
    return [warning(Code.LESS_THAN_STORED, message, Span(supplied.facts.file), hint)]


def _check_identities(delta: Delta, request: Request) -> None:
    """Sidecars and facts state their ids. One that a file owns can be in no other."""
    clashes = delta.store.db.execute(
        f"SELECT n.id, f.id, n.labels, other.labels FROM {delta.new_rows('node')} n "
        "JOIN node other ON other.id = n.id AND other.file <> n.file "
        "JOIN file f ON f.number = n.file WHERE n.rank IS NULL OR other.rank IS NULL LIMIT 1"
    )
    for id, file, labels, stored in list(clashes):
        what = "a part of another handoff" if labels == stored else f"a node labelled {stored}"
        raise conflict(id, next(s.facts.file for s in request.supplied if s.file.id == file), what)


def conflict(id: str, file: str | None, what: str) -> GraphModelError:
    message = f"the id {id} is already stored as {what}; nothing was committed"
    hint = "export the handoff again, or use `graphmodel rebuild` if the graph is wrong"
    return error(Code.STORED_CONFLICT, message, Span(file) if file else None, hint)
