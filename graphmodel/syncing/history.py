"""The stored revisions of a rolling file: what they are, and what a later change does to them.

A revision's facts depend on those after the next only through `dropped_in` and `dropped_on`. So
earlier revisions are not read again: those two are set on the record that began the run.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, starmap
from typing import Any, NamedTuple

from graphmodel import git
from graphmodel.compiler import ir
from graphmodel.compiler.drops import DropColumns, drop_columns
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.extraction.facts import Facts, Props
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.handoffs.history import UNCOMMITTED, Drops, Event, drops_before, quotable
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.revisions import History, Revision, is_complete, read_history
from graphmodel.handoffs.sources import Past, Source, fetch_blobs
from graphmodel.handoffs.thinning import Thinned
from graphmodel.markdown.private import Mark, without_marked
from graphmodel.sources.discovery import Collection, Discovery, collection_of
from graphmodel.sources.exclusions import Exclusions
from graphmodel.sources.places import MAX_HANDOFF_BYTES
from graphmodel.store.entry import Amendment, joined
from graphmodel.store.reads import Reads
from graphmodel.store.store import Store, StoredFile
from graphmodel.store.tables import file_of

_ID_OR_DATE = re.compile(r"[0-9a-f-]{36}|^\d{4}-\d\d-\d\d")


class StoredRevision(NamedTuple):
    handoff: StoredFile
    revision: Revision


def abouts(sources: Sequence[Source], thinned: Sequence[Thinned]) -> dict[str, dict[str, Any]]:
    """By id, what is stored with each revision, so that the ones around it need not be read."""
    found: dict[str, dict[str, Any]] = {}
    for at, (source, (_, came, carried)) in enumerate(zip(sources, thinned, strict=True)):
        if source.blob and (link := source.link):
            about = found[source.id] = {"revision": [source.blob, link.previous]}
            about |= {"made": link.made.date, "came": came}
            if carried:  # a working copy keeps its id when it changes
                later = sources[at + 1]
                about["carried"] = [later.id, "" if later.blob else later.digest[:32], carried]
    return found


def about_past(source: Source, handoff: Handoff) -> dict[str, Any]:
    """What the next `Past` starts from. Git can give a commit's own records again."""
    if not source.past:
        return {}
    seen = (it for it in quotable(handoff) if not (source.blob and it.line_start))
    rows = [[it.type, it.text, it.section, it.line_start] for it in seen]
    return {"past": [rows, source.past.commit]}


def past_of(abouts: Iterable[Mapping[str, Any]]) -> Past:
    rows, commit = next((it["past"] for it in abouts if "past" in it), ((), None))
    return Past(
        [Record("", type, text, at, line, line) for type, text, at, line in rows], (), commit
    )


def with_commits(past: Past, collection: Collection, excluded: Exclusions) -> Past:
    """Those since it was stored, up to the size of one note. A deletion ends its lessons."""
    assert collection.repository
    with git.unless_refused():
        made = read_history(collection.repository, collection.folder, tuple, excluded).committed
        commits = [it.made.commit for it in made]
        start = commits.index(past.commit) + 1 if past.commit in commits else 0
        anew = max((at + 1 for at, it in enumerate(made) if it.deleted), default=0)
        seen = past.seen if anew < start or not (past.commit or anew) else ()
        wanted = made[max(start, anew) :]
        sources = [Source("", it.key, collection.folder, "", None, blob=it.blob) for it in wanted]
        fetch_blobs(collection, sources)
        sizes = accumulate(len(it.data or b"") for it in reversed(sources))
        too_many = sum(size > MAX_HANDOFF_BYTES for size in sizes)
        return Past(seen, sources[too_many:], commits[-1] if commits else None)
    return past


def with_unseen(
    found: Discovery, roots: Sequence[str], histories: Set[str], conventions: Conventions
) -> Discovery:
    """Add the deleted files that have a stored history, where git cannot see back to them."""
    unseen, excluded = [], conventions.places.excluded
    for file in sorted(histories - {collection.folder for collection in found.collections}):
        if os.path.isabs(file) and any(is_within(file, slashed.realpath(root)) for root in roots):
            repository = None if disk.lexists(file) else git.top_of(os.path.dirname(file))
            if repository and not (excluded.covers(file) or is_complete(repository, file)):
                unseen.append(
                    replace(collection_of(file, Previews(conventions)), files=(), whole=True)
                )
    empty = (
        r
        for r in found.empty_roots
        if not any(is_within(c.folder, slashed.realpath(r)) for c in unseen)
    )
    return found._replace(collections=(*found.collections, *unseen), empty_roots=tuple(empty))


def stored_revisions(store: Store, collection: Collection) -> list[StoredRevision]:
    """The committed revisions that the graph has of a rolling file, oldest first."""

    def has_moved_here(handoff: StoredFile) -> bool:
        """Another checkout that is still there looks after its own revisions."""
        takes_over = handoff.collection_id == collection.id and not collection.share.earlier
        return takes_over and not disk.isdir(os.path.dirname(handoff.folder))

    handoffs = {
        handoff.id: handoff
        for handoff in store.handoffs()
        if handoff.folder == collection.folder or has_moved_here(handoff)
    }
    found: dict[str, StoredRevision] = {}
    earlier: dict[str, list[str]] = {}
    for id, handoff in sorted(handoffs.items()):
        if handoff.history and (commit := handoff.commit_id):
            _, file = file_of(store, id) or (0, None)
            about = file.about if file else {}
            blob, previous = about.get("revision", (None, None))
            made = Event(commit, about.get("made"))
            revision = Revision(handoff.key, blob, made, is_whole="carried" not in about)
            found[handoff.path] = StoredRevision(handoff, revision)
            earlier[handoff.path] = [previous] if previous else []
    try:
        order = list(TopologicalSorter(earlier).static_order())
    except CycleError:  # an interrupted `--batch` can leave two histories mixed
        order = list(found)
    # Where a revision was taken out, the run that follows it comes after the history's first.
    starts: dict[str, str] = {}
    for path in order:
        before = next(iter(earlier.get(path, ())), path)
        starts[path] = starts.get(before, before)
    order.sort(key=lambda path: (starts[path] not in found, starts[path]))
    return [found[path] for path in order if path in found]


def showing(
    store: Store, collection: Collection, revisions: Sequence[StoredRevision], marks: Set[Mark]
) -> set[str]:
    """The ids of those stored revisions that show what has since been marked private."""
    project = collection.project_id()

    def shows(name: str, value: object) -> bool:
        if isinstance(value, list):
            return any(shows(name, each) for each in value)
        if not isinstance(value, str):
            return False
        is_label = " " not in value and (project in value or _ID_OR_DATE.search(value))
        return not is_label and without_marked(value, marks) != value

    nodes = Reads(store).all_nodes([each.handoff.id for each in revisions])
    return {file for file, _, _, props in nodes if any(starmap(shows, props.items()))}


def removed_for_privacy(file: str, count: int) -> Diagnostic:
    message = f"{count} stored revision(s) held text that is now private, and were removed"
    hint = "this clone cannot read them; after `git fetch --unshallow` they return without it"
    return warning(Code.GIT, message, Span(file), hint)


def keeping_derived(extracted: Sequence[Facts], ids: Set[str]) -> list[Facts]:
    """With the facts of the handoffs `ids` saying nothing of `ai` rules, so stored edges stay."""
    return [replace(it, derived=None) if it.handoff_id in ids else it for it in extracted]


class Earlier(NamedTuple):
    """The stored revisions before the first that is read again."""

    history: History
    kept: Sequence[StoredFile]  # those of `history.kept`
    unchanged: Sequence[Source]  # after them


def amendment(
    store: Store,
    model: ir.Model,
    folder: str,
    earlier: Earlier,
    later: Sequence[tuple[Source, Handoff]],
) -> Amendment:
    """What the `later` revisions, which have been read, change in the earlier ones."""
    links = [source.link for source in earlier.unchanged if source.link]
    deleted = links[-1].deleted if links else earlier.history.kept_deleted
    drops = drops_before([(handoff, s.link) for s, handoff in later if s.link], deleted)
    ids = [*(handoff.id for handoff in earlier.kept), *(source.id for source in earlier.unchanged)]
    changes: dict[str, dict[str, Props]] = {}
    rules = (rule for rule in model.record_rules if rule.outlives_rewrite)
    lasting = {joined(model.node(rule.node.type).labels) for rule in rules}
    for columns in drop_columns(model) or ():
        for handoff, node, props in _new_drops(store, columns, ids, earlier, drops, lasting):
            changes.setdefault(handoff, {})[node] = props
    fields = {h.id: {"folder": folder} for h in earlier.kept if h.folder != folder}
    if changes and earlier.kept:
        # Its fingerprint names what followed it, and it cannot be read again to get a new one.
        last = earlier.kept[-1]
        fields.setdefault(last.id, {})["fingerprint"] = last.fingerprint.partition(":")[0]
    return Amendment(changes, fields, later[0][0].id if later else None)


def _new_drops(
    store: Store,
    columns: DropColumns,
    ids: Sequence[str],
    earlier: Earlier,
    drops: Drops,
    lasting: Set[str],
) -> Iterator[tuple[str, str, Props]]:
    """A run of copies is settled if it ended among the earlier revisions. Others follow `drops`."""
    copies = [
        (handoff, node, props[columns.lineage], props.get(columns.commits[0]), labels in lasting)
        for handoff, node, labels, props in Reads(store).all_nodes(ids)
        if columns.lineage in props and (not columns.labels or labels == joined(columns.labels))
    ]
    links = [source.link for source in earlier.unchanged if source.link]
    settled = {event.commit for link in links for event in (link.made, link.deleted) if event}
    commits = {commit for _, _, _, commit, _ in copies if commit and commit != UNCOMMITTED}
    unsettled = {None, UNCOMMITTED, *earlier.history.not_among_kept(commits - settled)}
    ending = drops.otherwise and drops.otherwise.commit
    for handoff, node, lineage, stored, lasts in copies:
        # The first of the later revisions was read before, and what it dropped then is stored.
        outlived = lasts and (stored is None or (bool(links) and stored != ending))
        commit, date = drops.of(lineage, outlived) or (None, None)
        if stored in unsettled and stored != commit:
            props = dict.fromkeys(columns.commits, commit) | dict.fromkeys(columns.dates, date)
            yield handoff, node, props
