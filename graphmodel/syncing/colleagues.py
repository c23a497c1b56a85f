"""Whose write wins, where several clones of a repository write to one graph.

The rule: a clone changes a file only if it has seen what the graph holds of it. The register has
the commit from which each clone last wrote, and a file's folder says which clone that was. So a
clone that lacks such a commit writes only the files that it has changed since the two parted, and
replaces another's version only if its own history has had it, as after a squash or a rebase, or
if the main line has changed the file since.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from typing import Any

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import disk, slashed
from graphmodel.files.text import read_bytes
from graphmodel.git.positions import Kinship, has_merged_since, standing, touched_since
from graphmodel.sources.exclusions import Exclusions
from graphmodel.sources.places import meta_name
from graphmodel.sources.register import Registration, innermost
from graphmodel.store.entry import Amendment, File, Request
from graphmodel.store.store import Store
from graphmodel.store.tables import file_of
from graphmodel.syncing.survey.families import Family

CONTENT = "content"
_DIGITS = 16
_UNKNOWN = "unknown"  # earlier releases stored none


def about(data: bytes | None, meta: bytes | None = None) -> dict[str, Any]:
    """For `Supplied.about`: a version of a file, as any clone would know it."""
    parts = (it.replace(b"\r\n", b"\n") for it in (data, meta) if it is not None)
    return {CONTENT: "".join(sha256(it).hexdigest()[:_DIGITS] for it in parts)}


@dataclass
class _PathChange:
    """What a request does to one path. A rolling file has several stored revisions."""

    checkout: git.Checkout
    path: str
    writer: str | None = None  # the home of the other clone that last wrote it
    old: list[File] = field(default_factory=list)
    new: list[File] = field(default_factory=list)
    is_ours: bool = False  # this clone last wrote it


class Colleagues:
    """The clones of one project that the graph has heard from, and that are not here."""

    def __init__(self, family: Family, others: Mapping[str, Registration]) -> None:
        self.family, self._others = family, others
        self._lead = family.lead_first[0]
        self._homes = {top: home for home, it in others.items() for top in (home, *it.worktrees)}
        self.tops = [*self._homes, *family.tops]
        self.staying = set(others)  # those that the register must go on remembering
        self._standing, self._touched = cache(self._stand), cache(touched_since)
        self._files_at = cache(git.history.files_at)

    def here(self, path: str) -> str | None:
        """A path of another clone, as this one has it."""
        top = innermost(path, self._homes)
        return top and self._lead.top + path[len(top) :]

    def has_older(self, file: str) -> bool:
        """Whether this clone's copy of a file that the graph does not hold may be outdated."""
        for checkout in self.family.checkouts:
            if checkout.top == git.top_of(os.path.dirname(file)):
                is_behind = any(self._standing(checkout, it).is_behind for it in self._others)
                return is_behind or not self._is_news(checkout, slashed.relpath(file, checkout.top))
        return False

    def without_rollbacks(
        self, request: Request, excluded: Exclusions, store: Store
    ) -> tuple[Request, list[Diagnostic]]:
        """And a warning that names the files which stay as they are."""
        ids = (it.id for it in store.handoffs() if innermost(it.folder, self.tops))
        stored = [found[1] for id in ids if (found := file_of(store, id))]
        edits = [it for it in self._edits(request, stored) if not it.is_ours]
        edits = [it for it in edits if not excluded.covers(f"{it.checkout.top}/{it.path}")]
        same = [it for it in edits if it.old and _content(it.old) == _content(it.new)]
        unread = [it for it in edits if not it.new and self._was_not_read(it)]
        decided = set(map(id, [*same, *unread]))
        standings = {home: self._standing(self._lead, home) for home in self._others}
        versions = {file.model_version for edit in edits for file in edit.new}
        versions -= {file.model_version for file in stored}
        is_remodelled = bool(versions) and not any(it.is_behind for it in standings.values())
        held = [it for it in edits if id(it) not in decided and not self._wins(it, is_remodelled)]

        self.staying = {
            home for home, it in standings.items() if it.is_behind or (held and not it.has_it)
        }
        # To write the same text again makes it this clone's, which could then take it back.
        idle = [it for it in same if it.writer in self.staying and not is_remodelled]
        left = {file.id for it in (*held, *unread, *idle) for file in (*it.old, *it.new)}
        self.staying |= {it.writer for it in (*held, *unread) if it.writer}
        request = replace(
            request,
            supplied=[it for it in request.supplied if it.file.id not in left],
            removed=set(request.removed) - left,
            amendments=[it for it in request.amendments if left.isdisjoint(_amended(it))],
        )
        return request, [_held(self._lead.top, sorted({it.path for it in held}))] if held else []

    def _edits(self, request: Request, stored: Sequence[File]) -> Iterator[_PathChange]:
        checkouts = {it.top: it for it in self.family.checkouts}
        edits: dict[tuple[str, str | None], _PathChange] = {}

        def edit_of(file: File, top: str) -> _PathChange:
            whole = file.folder if file.history else f"{file.address.directory}/{file.name}"
            path = slashed.relpath(whole, top)
            return edits.setdefault(
                (path, file.branch), _PathChange(checkouts.get(top, self._lead), path)
            )

        for file in (it.file for it in request.supplied):
            if (top := git.top_of(file.address.directory)) and top in checkouts:
                edit_of(file, top).new.append(file)
        for file in stored:
            if top := innermost(file.folder, self.tops):
                (edit := edit_of(file, top)).old.append(file)
                edit.writer = self._homes.get(top, edit.writer)
                edit.is_ours = edit.writer is None
        touched = request.touched
        return (it for it in edits.values() if it.new or any(old.id in touched for old in it.old))

    def _wins(self, edit: _PathChange, is_remodelled: bool) -> bool:
        checkout, path = edit.checkout, edit.path
        if not edit.writer:  # another model may select a file that has long been there
            return is_remodelled or self._is_news(checkout, path)
        theirs = self._standing(checkout, edit.writer)
        if theirs.is_behind or not self._is_news(checkout, path, beside=edit.writer):
            return False
        position, base = self._others[edit.writer].position, theirs.base
        if position and not base:  # a shallow clone cannot look at that commit
            blob = self._files_at(checkout, "HEAD").get(path)
            base = checkout.tip if position.has_draft_of(path, blob) else None
        is_changed = self._has_changed(checkout, path, base)
        if theirs.has_it:  # what that clone had not committed stays until this one has news
            return is_changed or self._has_had(edit)
        if is_changed and base and position and has_merged_since(checkout, path, position.time):
            return True
        return is_changed and self._has_had(edit)

    def _is_news(self, checkout: git.Checkout, path: str, beside: str | None = None) -> bool:
        """Whether it has changed here since this clone parted from each commit that it lacks.

        `beside` is a clone that holds the file. Only one that is further on can have removed it.
        """
        standings = (self._standing(checkout, home) for home in self._others if home != beside)
        lacked = (it for it in standings if (it.is_behind if beside else not it.has_it))
        return all(self._has_changed(checkout, path, it.base) for it in lacked)

    def _has_changed(self, checkout: git.Checkout, path: str, base: str | None) -> bool:
        if base is None:
            return True
        for name in (path, meta_name(path)):
            blob, file = self._files_at(checkout, base).get(name), f"{checkout.top}/{name}"
            if name in self._touched(checkout, base) or bool(blob) != disk.isfile(file):
                return True
            if blob and not git.history.is_blob(read_bytes(file), blob):
                return True
        return False

    def _has_had(self, edit: _PathChange) -> bool:
        blobs = git.history.versions(edit.checkout, edit.path).get(edit.path, ())
        if _content(edit.old) == _UNKNOWN:
            return bool(blobs)
        texts = git.history.read_blobs(edit.checkout, blobs).values()
        return any(_content(edit.old).startswith(about(text)[CONTENT]) for text in texts)

    def _was_not_read(self, edit: _PathChange) -> bool:
        """Whether the run gave no such file only because it did not look, or git left it out."""
        file = f"{edit.checkout.top}/{edit.path}"
        is_there = any(disk.lexists(unicodedata.normalize(it, file)) for it in ("NFC", "NFD"))
        return "." not in self.family.reached if is_there else edit.path in self._sparse

    @cached_property
    def _sparse(self) -> set[str]:
        return set(git.index.left_out(self._lead, "."))

    def _stand(self, checkout: git.Checkout, home: str) -> Kinship:
        position = self._others[home].position
        return standing(checkout, position) if position else Kinship(checkout.tip, has_it=True)


def _content(files: Sequence[File]) -> str:
    """That of the working copy, or else of the last revision."""
    earlier = {file.about.get("revision", (None, None))[1] for file in files}
    last = min(files, key=lambda it: (bool(it.commit_id), it.path in earlier), default=None)
    return str(last.about.get(CONTENT, _UNKNOWN)) if last else ""


def _amended(amendment: Amendment) -> set[str]:
    return {*amendment.nodes, *amendment.fields}


def _held(top: str, paths: Sequence[str]) -> Diagnostic:
    names = ", ".join(paths[:5]) + ", …" * (len(paths) > 5)
    message = (
        f"another clone wrote from a commit or an edit that this one lacks, so {len(paths)} "
        f"file(s) were left as the graph has them: {names}"
    )
    hint = "`git pull`, with `--unshallow` if need be; `graphmodel reconcile` rewinds on purpose"
    return warning(Code.CLONE_BEHIND, message, Span(top), hint)
