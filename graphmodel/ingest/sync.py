"""`sync`, and the Markdown form of the other write verbs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from graphmodel.compiler import ir, irjson
from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.changes import Request, Supplied
from graphmodel.executor.results import WriteResult
from graphmodel.executor.store import Store, StoredHandoff
from graphmodel.facts.constraints import check_among
from graphmodel.files.paths import Paths, StrPath, as_list
from graphmodel.files.text import unreadable
from graphmodel.handoffs import ids
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.find.discovery import Collection, discover
from graphmodel.ingest.writer import Options, Progress, Work, Writer
from graphmodel.modelling.reader import MarkdownReader, no_handoffs


def sync(
    roots: Paths,
    *,
    target: Target | None = None,
    model: StrPath | None = None,
    plan: Plan | StrPath | None = None,
    git_history: bool | None = None,
    prune: bool = False,
    dry_run: bool = False,
    batch: int | None = None,
    progress: Progress | None = None,
) -> WriteResult:
    """Import what changed under `roots`, and remove the handoffs whose files are gone.

    `model` and `git_history` default to what the graph was built with. `prune` also removes
    collections whose whole folder is empty or missing.
    """
    writer = Writer(resolve(target, create=True), Options(model, plan, dry_run, batch, progress))
    return MarkdownInput(as_list(roots), "sync", git_history, prune, progress).write(writer)


@dataclass(frozen=True)
class MarkdownInput:
    roots: Sequence[str]
    verb: Literal["sync", "import", "reconcile", "rebuild"]
    git_history: bool | None = None
    prune: bool = False
    progress: Progress | None = None

    def write(self, writer: Writer) -> WriteResult:
        # A deleted rolling file may live on in git, and a missing folder may be there to prune.
        if not (self.prune or (self.git_history is not False and self._names_a_file())):
            for root in self.roots:
                try:
                    os.stat(root)
                except OSError as cause:
                    raise unreadable(root, cause) from None
        return writer.run(self._prepare)

    def _names_a_file(self) -> bool:
        return any(
            r.lower().endswith(".md") and os.path.isdir(os.path.dirname(r) or ".")
            for r in self.roots
        )

    def _prepare(self, model: ir.Model, store: Store, warnings: list[Diagnostic]) -> Work:
        reader = MarkdownReader(model, warnings, store.epoch(irjson.model_version(model)))
        histories = store.histories()
        stored: dict[str, list[StoredHandoff]] = {}
        for handoff in store.handoffs() if self.verb in ("sync", "reconcile") else ():
            stored.setdefault(handoff.folder, []).append(handoff)
        roots = [r for r in self.roots if os.path.lexists(r) or not self._prunes(r, stored)]
        remembered = self.git_history is None and bool(histories) and histories.__contains__
        found = discover(roots, reader.conventions, git_history=self.git_history or remembered)
        warnings += found.warnings
        supplied: list[Supplied] = []
        present: set[str] = set()
        counts: dict[str, int] = {}
        removed: set[str] = set()
        faults: list[Diagnostic] = []
        for done, collection in enumerate(found.collections):
            if self.progress:
                self.progress("reading collections", done, len(found.collections))
            here = stored.get(collection.folder, [])
            known = {h.id: h.fingerprint for h in here} if self.verb == "sync" else {}
            try:
                _check_identity(collection, store)
                history = self._with_history(collection, histories)
                selected, changed = reader.changed(collection, known, history=history)
            except GraphModelError as cause:
                faults += cause.diagnostics
                continue
            present.update(selected)
            supplied += changed
            if selected:
                counts[collection.folder] = len(selected)
                stored.pop(collection.folder, None)
                removed.update(h.id for h in here if collection.whole)
        if faults:
            raise GraphModelError(faults)
        kept = []
        for left in self._left_behind(stored, found.collections, present, reader.conventions):
            if self.prune:
                removed.update(handoff.id for handoff in left)
            else:
                kept.append(_kept(left))
        if not present and not self.prune:
            raise GraphModelError([*no_handoffs(self.roots).diagnostics, *kept])
        warnings += [*kept, *_empty_roots(found.empty_roots)]
        check_among(model, [each.facts for each in supplied])
        mode = "update" if self.verb in ("sync", "import") else self.verb
        removed = (removed | provisional(supplied, store)) - present
        return Work(Request(supplied, removed, mode), len(present) - len(supplied), counts)

    def _with_history(self, collection: Collection, histories: set[str]) -> bool:
        stored = collection.folder in histories or collection.id in histories
        wanted = collection.rolling and (stored if self.git_history is None else self.git_history)
        if wanted and stored and collection.repository is None:
            message = "the graph holds this file's git history, but it is in no git repository"
            hint = "restore `.git`, or drop the history with `--no-git-history`"
            raise error(Code.GIT, message, Span(collection.folder), hint)
        return wanted and collection.repository is not None

    def _left_behind(
        self,
        stored: dict[str, list[StoredHandoff]],
        found: Sequence[Collection],
        present: set[str],
        conventions: Conventions,
    ) -> Iterator[list[StoredHandoff]]:
        """By folder, the handoffs whose folder is gone: under a root, or one that has moved."""
        moved = {collection.id for collection in found if collection.whole}
        for folder, handoffs in stored.items():
            left = [handoff for handoff in handoffs if handoff.id not in present]
            ours = handoffs[0].collection_id in moved or any(
                _is_under(folder, r) for r in self.roots
            )
            if left and ours and _has_vanished(folder, conventions):
                yield left

    def _prunes(self, root: str, stored: dict[str, list[StoredHandoff]]) -> bool:
        return self.prune and any(_is_under(folder, root) for folder in stored)


def _has_vanished(folder: str, conventions: Conventions) -> bool:
    """Asked of the folder itself: that a search from a root did not reach it proves nothing."""
    try:
        os.stat(folder)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError as cause:
        raise unreadable(folder, cause) from None
    return all(c.folder != folder for c in discover([folder], conventions).collections)


def provisional(supplied: Sequence[Supplied], store: Store) -> set[str]:
    """The same handoffs as `sync` stored them before their folder had an identity."""
    if store.empty:
        return set()
    derived = {folder: ids.derived_collection_id(folder) for folder in {s.folder for s in supplied}}
    old = {ids.handoff_id(derived[each.folder], each.facts.path) for each in supplied}
    return set(store.nodes(old - {each.facts.handoff_id for each in supplied}))


def _is_under(folder: str, root: str) -> bool:
    return f"{folder}/".startswith(os.path.realpath(root).rstrip("/") + "/")


def _check_identity(collection: Collection, store: Store) -> None:
    if store.location.remote and collection.identity == "derived":
        message = "a remote graph needs an identity that is the same on every machine"
        hint = f"put a new UUID in {collection.state_folder / 'graph-project-id'} and commit it"
        raise error(Code.BAD_PROJECT_IDENTITY, message, Span(collection.folder), hint)


def _kept(handoffs: Sequence[StoredHandoff]) -> Diagnostic:
    message = f"this is empty or missing; its {len(handoffs)} stored handoff(s) were kept"
    hint = "`sync --prune` or `graphmodel forget` removes them"
    return warning(Code.COLLECTION_GONE, message, Span(handoffs[0].folder), hint)


def _empty_roots(roots: Sequence[str]) -> list[Diagnostic]:
    if not roots:
        return []
    message = f"no handoffs in {', '.join(roots)}"
    return [Diagnostic(Code.NO_HANDOFFS, message, None, None, "note")]
