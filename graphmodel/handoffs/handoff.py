"""A handoff as every later stage sees it, whether it came from Markdown or from a sidecar."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from graphmodel.diagnostics import Diagnostic
from graphmodel.sources.address import FileKey
from graphmodel.text.words import bare_label

MetadataValue = str | int | float | bool | list[str]


class Record(NamedTuple):
    id: str
    type: str
    text: str
    section: str  # the heading as written
    line_start: int
    line_end: int
    # In the git history of a rolling file: what records of equal type and text share, and the
    # commit (with its date) at which this unbroken run of them left the file.
    lineage: str | None = None
    dropped_in: str | None = None
    dropped_on: str | None = None
    headings: tuple[str, ...] = ()  # above it, outermost first
    done: bool = False  # ticked or struck out
    cells: tuple[tuple[str, str], ...] = ()  # of a table row: each column's heading and text

    def cell(self, column: str) -> str | None:
        """Whatever the case, emphasis or emoji of the column's heading. An empty cell is None."""
        wanted = bare_label(column)
        return next((text for name, text in self.cells if bare_label(name) == wanted), "") or None


class Section(NamedTuple):
    """A heading and everything under it, sub-sections included."""

    heading: str
    line_start: int
    line_end: int


class Passage(NamedTuple):
    """A heading and its own lines, up to the next one: what a model calls a section."""

    headings: tuple[str, ...]  # outermost first; none for what stands above the first
    role: str | None  # one under `roles` in conventions.yaml, or a record type
    line_start: int
    line_end: int
    text: str  # those lines as written, with credentials masked


class SkippedSection(NamedTuple):
    heading: str
    line: int
    reason: str


class DatedPart(NamedTuple):
    """Lines of a file that have a date or a session number of their own."""

    start: int  # 0 for the lines outside every other part
    end: int
    date: str | None
    rank: int  # higher is later; equal where that cannot be told
    session: bool  # a whole session's notes, and not one dated section


class Evidence(NamedTuple):
    """What helps to find the newest handoff, and is in no model."""

    moment: str | None = None  # `date` with a time that stands elsewhere in the header
    numeric_date: str | None = None  # a date in the header with the year last, as written
    branch: str | None = None
    archived: bool = False
    parts: tuple[DatedPart, ...] = ()
    replaced_date: str | None = None  # what `date` was before its correction; empty for none

    def to_json(self) -> dict[str, Any]:
        stored = self._replace(replaced_date=None)._asdict()
        return {name: value for name, value in stored.items() if value}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Evidence:
        known = {name: data[name] for name in Evidence._fields if name in data}
        known["parts"] = tuple(map(DatedPart._make, data.get("parts", ())))
        return Evidence(**known)


Placed = Sequence[tuple[int, tuple[Any, ...]]]  # first lines, in order, and what stands there


class Contents(NamedTuple):
    """A revision's records and passages, by what makes them the same in another revision."""

    records: Placed
    passages: Placed

    @staticmethod
    def of(handoff: Handoff) -> Contents:
        records = [(it.line_start, (it.type, it.text)) for it in handoff.records]
        passages = []
        for headings, role, line, _, text in handoff.passages:
            # A title that gives the day would make every section new in each revision.
            is_titled = len(headings) > 1 and headings[0] == handoff.title
            passages.append(
                (line, (is_titled, headings[1:] if is_titled else headings, role, text))
            )
        for first, unread in handoff.unread:
            records += [(first + line, key) for line, key in unread.records]
            passages += [(first + line, key) for line, key in unread.passages]
        return Contents(sorted(records, key=itemgetter(0)), sorted(passages, key=itemgetter(0)))


class UniqueValue(NamedTuple):
    """A value that no other document of the collection may have, and where it is written."""

    collection: str
    field: str
    value: str
    document: str
    file: str
    line: int | None


@dataclass(frozen=True, slots=True)
class Handoff:
    id: str
    session_id: str  # of the synthetic session: one a handoff
    collection_id: str  # the technical project id
    key: FileKey
    file: str  # where it was read from, for messages only: no fact may depend on it
    records: tuple[Record, ...]
    # Declared fields by canonical name, each of its declared type; a null value is absent.
    # `date` is ISO 8601 at the precision that was written.
    metadata: Mapping[str, MetadataValue] = field(default_factory=dict)
    metadata_lines: Mapping[str, int] = field(default_factory=dict)
    # These five are None for a v1 handoff: no frontmatter, no `.meta.yaml`, headers off.
    project_id: str | None = None  # canonical
    source_directory: str | None = None
    source_collection: str | None = None
    metadata_profile: str | None = None
    metadata_origin: str | None = None
    header_fields: tuple[str, ...] = ()  # those that only header lines or the file's name gave
    set: str | None = None  # the document set that owns the file; None for a handoff
    title: str | None = None
    commit: str | None = None  # for a committed revision of a rolling file
    text: str | None = None  # the whole document; a sidecar does not carry it
    sections: tuple[Section, ...] = ()
    passages: tuple[Passage, ...] = ()  # only where the conventions have `roles`
    frontmatter_lines: int = 0
    skipped: tuple[SkippedSection, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    evidence: Evidence = field(default_factory=Evidence)
    # Of a revision: the sections that were skimmed, with their first lines. And, once it is
    # thinned, `text` with only the lines in which patterns are sought.
    unread: tuple[tuple[int, Contents], ...] = ()
    searched: str | None = None
    unique: tuple[UniqueValue, ...] = ()
    beside: Mapping[str, str] = field(default_factory=dict)  # the text of its `data` file, by path

    @property
    def all_text(self) -> str:
        return "\n".join([self.text or "", *self.beside.values()])

    @property
    def path(self) -> str:
        return str(self.key)

    @property
    def filename(self) -> str:
        return self.key.name.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.filename.rpartition(".")[0] or self.filename
