"""`FILE:LINE` cites the record that stood there when the citation was committed. Git says which."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.extraction import citations
from graphmodel.extraction.facts import Facts, Reference, Stood
from graphmodel.files import slashed
from graphmodel.files.text import decode, read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.sources.places import MAX_HANDOFF_BYTES
from graphmodel.text.credentials import Quote, marks_of, mask

Files = dict[str, str]  # the blob of each path
Records = dict[int, tuple[str, str]]  # by line, each as written and as a server holds it


class CitedPlaces:
    """For one repository. `conventions_at` gives those of a path from its root."""

    def __init__(self, repository: Path, conventions_at: Callable[[str], Conventions]) -> None:
        self._checkout, self._conventions_at = git.Checkout(repository), conventions_at
        self._versions = cache(self._read_versions)
        self._first_commits = cache(self._find_first_commits)
        self._files_at = cache(lambda commit: git.history.files_at(self._checkout, commit))
        self._files_when_written = cache(self._find_files_when_written)
        self._records = cache(self._read_records)

    def pin(self, facts: Facts, file: str, commit: str | None, text: str | None = None) -> Facts:
        """`facts` are those of `file` at `commit`, or of its working copy.

        A citation that is not committed means what the graph holds at that place. With the file's
        `text` it means what this checkout holds, which may be another version.
        """
        path = slashed.relpath(file, self._checkout.top)
        references, uncommitted = [], False
        for reference in facts.references:
            place = citations.place_of(reference.name) if reference.cites else None
            if place and place.commit:
                # The graph may hold that record only in other revisions. Git may lack the commit.
                with suppress(GraphModelError):
                    reference = _pinned(
                        reference, place, self._files_at(place.commit), self._records
                    )
            elif place:
                first = None
                # If git refuses, or an old version is no text, the working files decide.
                with suppress(GraphModelError), git.unless_refused():
                    if first := self._first_commits(file, reference.name).get(commit):
                        files = self._files_when_written(first, path, reference.name)
                        reference = _pinned(reference, place, files, self._records)
                    elif text is not None and self._checkout.tip:
                        files = self._files_at(self._checkout.tip) | {path: ""}
                        working = partial(self._working_records, {path: text.encode()})
                        reference = _pinned(reference, place, files, working)
                uncommitted = uncommitted or not first
            references.append(reference)
        return replace(facts, references=tuple(references), awaits_commit=uncommitted)

    def _find_files_when_written(self, commit: str, path: str, written: str) -> Files:
        """A squash or a rebase puts a citation among lines that its writer never saw."""
        files = self._files_at(git.history.original(self._checkout, commit, path, written))
        if blob := files.get(path):
            data = git.history.read_blobs(self._checkout, [blob])[blob]
            if _pattern_of(written).search(decode(data, path, [])):
                return files
        return self._files_at(commit)

    def _find_first_commits(self, file: str, written: str) -> dict[str | None, str | None]:
        """For each commit of the file, and None for HEAD, that since which it has the citation."""
        citation = _pattern_of(written)
        found: dict[str | None, str | None] = {}
        first = None
        for commit, text in self._versions(file):
            first = (first or commit) if citation.search(text) else None
            found[commit] = found[None] = first
        return found

    def _read_versions(self, file: str) -> list[tuple[str, str]]:
        path = slashed.relpath(file, self._checkout.top)
        changes = git.history.revisions(self._checkout, path).changes
        blobs = git.history.read_blobs(self._checkout, [it.blob for it in changes if it.blob])
        return [(it.commit, decode(blobs[it.blob], file, []) if it.blob else "") for it in changes]

    def _read_records(self, path: str, blob: str) -> Records:
        return self._records_in(path, git.history.read_blobs(self._checkout, [blob])[blob])

    def _working_records(self, unsaved: dict[str, bytes], path: str, _: str) -> Records:
        data = unsaved.get(path) or read_bytes(Path(self._checkout.top, path), MAX_HANDOFF_BYTES)
        return self._records_in(path, data)

    def _records_in(self, path: str, data: bytes) -> Records:
        from graphmodel.handoffs.document import read_document

        document = read_document(data, None, path, self._conventions_at(path), headers=True)
        quotes = [Quote(it.text, (it.first.start, it.end)) for it in document.entries]
        marks = frozenset(marks_of(document.text, quotes))
        return {lines[0]: (text, mask(text, marks)) for text, lines in quotes}


def _pattern_of(written: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(written)}(?![0-9])")


def _pinned(
    reference: Reference,
    place: citations.CitedLine,
    files: Files,
    records_of: Callable[[str, str], Records],
) -> Reference:
    named = [path for path in files if f"/{path}".endswith(f"/{place.file}")]
    if place.file in files:
        named = [place.file]
    notes = [records_of(path, files[path]) for path in named]
    notes = [records for records in notes if place.line in records] or notes[:1]
    if len(notes) != 1:  # git does not have the file, or the name fits several
        return reference
    if place.commit and place.line not in notes[0]:
        return reference
    others = dict(notes[0])
    text, masked = others.pop(place.line, ("", ""))
    ids = sorted({citations.short_id(it) for forms in others.values() for it in forms})
    stood = Stood(citations.short_id(text), citations.sketch(masked), ids)
    return reference._replace(stood=stood)
