"""One problem does not stop the rest: what `sync` sets aside before it starts again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from graphmodel import git
from graphmodel.diagnostics import INVALID_INPUT, Code, Diagnostic, GraphModelError, Span
from graphmodel.files import disk, slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import escaped_path, unescaped_path
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.modelling.reader import AI_CACHE
from graphmodel.sources.discovery import discover
from graphmodel.sources.identity import IDENTITY_FILE
from graphmodel.sources.places import META_SUFFIX
from graphmodel.syncing.baseline import Baseline
from graphmodel.syncing.excluded import stored_at
from graphmodel.syncing.results import PartlySyncedError, WriteResult
from graphmodel.syncing.writer import Work

_OF_ONE_FILE = (Code.BOUNDARY, Code.DOCUMENT_KEY)  # these never hold back its neighbours


def written_by(sync: Callable[[], WriteResult]) -> WriteResult:
    """For a caller that looks at `errors` itself."""
    try:
        return sync()
    except PartlySyncedError as cause:
        return cause.result


@dataclass
class SetAside:
    """Whole roots or, with `keep_going`, as little as will do. What is stored of them stays."""

    roots: list[str]  # those that are left
    keep_going: bool
    all_or_nothing: bool
    paths: set[str] = field(default_factory=set)  # of files and folders in the roots that are left
    failed_roots: list[str] = field(default_factory=list)
    faults: list[Diagnostic] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)  # their files, by their names in faults

    def add(self, cause: GraphModelError, conventions: Conventions) -> None:
        """Raises all the faults if nothing is left to sync, or if no root is to blame."""
        if self.all_or_nothing:
            raise cause
        if cause.diagnostics[0].code is Code.NO_HANDOFFS:
            raise GraphModelError(self.faults or cause.diagnostics) from None
        self.faults += [fault for fault in cause.diagnostics if fault not in self.faults]
        places = {d.span.file for d in cause.diagnostics if d.span and d.severity == "error"}
        roots, paths = list(self.roots), set(self.paths)
        is_held = all(fault.code in _OF_ONE_FILE for fault in cause.diagnostics)
        for place in sorted(places) if is_held or cause.exit_code == INVALID_INPUT else ():
            place = unescaped_path(place)
            part = self.revisions.get(place) or _spoiled_by(place, conventions)
            if place in roots:
                self._drop([place])
            elif (self.keep_going or is_held) and part not in paths:
                self.paths.add(part)
            elif blamed := _blamed(roots, part, conventions):
                self._drop(blamed)
            elif git.top_of(part):  # a checkout that is read along with a root
                self.paths.add(part)
        if not self.roots or (roots, paths) == (self.roots, self.paths):
            raise GraphModelError(self.faults) from None

    def _drop(self, blamed: Iterable[str]) -> None:
        folders = [slashed.realpath(root) for root in blamed]
        failed = [r for r in self.roots if any(is_within(slashed.realpath(r), f) for f in folders)]
        self.roots = [root for root in self.roots if root not in failed]
        self.failed_roots += failed

    def keep_failed(self, baseline: Baseline, work: Work) -> Work:
        """Do not delete stored files that could not be read."""
        if not self.faults:
            return work
        request = replace(work.request, removed=set(work.request.removed) - self._kept(baseline))
        warnings = [warning for warning in work.warnings if not self._explains(warning)]
        return replace(work, request=request, warnings=warnings)

    def _kept(self, baseline: Baseline) -> set[str]:
        """The ids of the stored handoffs that must stay. A missing root may have moved."""
        roots = [slashed.realpath(root) for root in self.failed_roots if disk.exists(root)]
        # Which handoffs a folder holds cannot be told while it cannot be listed.
        closed = [path for path in self.paths if disk.isdir(path)]
        around = (at for at in baseline.by_address if any(is_within(p, at.folder) for p in closed))
        whole = {handoff.id for at in around for handoff in baseline.by_address[at]}
        return whole | stored_at([*roots, *self.paths], baseline)

    def _explains(self, warning: Diagnostic) -> bool:
        """Whether this calls a collection empty whose files were only set aside."""
        if warning.code is not Code.COLLECTION_GONE or not warning.span:
            return False
        folder = warning.span.file
        return any(is_within(path, folder) or is_within(folder, path) for path in self.paths)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The faults, and what they cost."""
        notes = []
        for root in self.failed_roots:
            message = "this root was left as it was; the others were synced"
            skippable = disk.isdir(root) and not self.keep_going
            hint = "`--keep-going` skips just the bad file" if skippable else None
            notes.append(Diagnostic(Code.SET_ASIDE, message, Span(root), hint, "note"))
        failed = [slashed.realpath(root) for root in self.failed_roots]
        for path in sorted(self.paths):
            if any(is_within(path, root) for root in failed):
                continue
            message = "this was skipped, and what the graph held of it is kept"
            hint = "fix it, or leave it out with `--exclude`"
            notes.append(
                Diagnostic(Code.SET_ASIDE, message, Span(escaped_path(path)), hint, "note")
            )
        return *self.faults, *notes


def _spoiled_by(path: str, conventions: Conventions) -> str:
    """The handoff that a fault at `path` spoils or, if it is in what they share, the collection."""
    folder, name = os.path.split(path)
    if name.endswith(META_SUFFIX):
        notes = (path.removesuffix(META_SUFFIX) + suffix for suffix in (".md", ".markdown"))
        return next(filter(disk.lexists, notes), path)
    if name in (IDENTITY_FILE, AI_CACHE):
        above, rolling = os.path.split(folder.removesuffix(".state"))
        is_state = conventions.places.rolling_files.match(rolling)
        return f"{os.path.dirname(above)}/{rolling}" if is_state else folder
    return path


def _blamed(roots: Sequence[str], path: str, conventions: Conventions) -> list[str]:
    """The roots that hold `path`, else those that reach it, as through a link."""

    def reaches(root: str) -> bool:
        try:
            collections = discover([root], Previews(conventions)).collections
        except GraphModelError:
            return True
        return any(is_within(path, c.folder) or path == c.top for c in collections)

    holding = [root for root in roots if is_within(path, slashed.realpath(root))]
    return holding or list(filter(reaches, roots))
