"""A collection to its sources, which are cheap to list, and sources to handoffs."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Container, MutableMapping, Sequence, Set
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files import slashed
from graphmodel.files.stamps import T, learned
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.handoffs.history import (
    UNCOMMITTED,
    ChainPlace,
    Event,
    chain,
    goes_on,
    quotable,
    with_lessons,
)
from graphmodel.handoffs.metadata.checks import unique_values
from graphmodel.handoffs.previews import Parsed, Previews
from graphmodel.handoffs.revisions import History, read_history
from graphmodel.handoffs.skimming import skim
from graphmodel.markdown.private import Mark, marks_of
from graphmodel.sources import ids
from graphmodel.sources.address import FileKey
from graphmodel.sources.discovery import Collection, collection_of
from graphmodel.sources.identity import envelope_of
from graphmodel.sources.places import MAX_HANDOFF_BYTES, is_briefing, meta_name
from graphmodel.sources.sets import SetFinder

if TYPE_CHECKING:  # an idle `sync` loads no parser
    from graphmodel.handoffs.document import ParsedFile


class Past(NamedTuple):
    """The versions of a rolling file that lead up to a source, and that the graph will not hold."""

    seen: Sequence[Record]  # of the one that was last read
    revisions: Sequence[Source] = ()  # those committed since
    commit: str | None = None  # the last that changed the file


@dataclass(slots=True)
class Source:
    """A handoff before it is parsed."""

    id: str
    key: FileKey
    location: str  # `file`, without the cost of a `Path`
    digest: str  # of all that the handoff depends on, other than code, conventions and options
    data: bytes | None = field(repr=False)  # None until a revision's `blob` is fetched
    meta: bytes | None = field(default=None, repr=False)
    blob: str | None = None
    link: ChainPlace | None = None
    warnings: tuple[Diagnostic, ...] = ()
    marks: frozenset[Mark] = field(default=frozenset(), repr=False)  # of later or other versions
    past: Past | None = field(default=None, repr=False)

    @property
    def path(self) -> str:
        return str(self.key)

    @property
    def file(self) -> Path:
        return Path(self.location)


def list_sources(
    collection: Collection, conventions: Conventions, *, git_history: bool = False
) -> list[Source]:
    """The selected handoffs by path, or a rolling file's revisions from the oldest."""
    context = _context(collection)
    sources = []
    faults: list[Diagnostic] = []
    for name in collection.files:
        try:
            source = _source(collection, name, context)
        except GraphModelError as cause:
            faults += _faults(cause, collection, f"{collection.directory}/{name}")
            continue
        if not is_briefing(source.data or b""):
            sources.append(source)
    if faults:
        raise GraphModelError(faults)
    if git_history and collection.rolling:
        history = History()
        if collection.repository:
            history = read_history(
                collection.repository, collection.folder, tuple, conventions.places.excluded
            )
        history, sources = list_revisions(collection, sources, history)
        if sources:
            sources[-1].warnings = history.warnings
    return sources


def learned_of(collection: Collection, lot: str, given: object, find: Callable[[], T]) -> T:
    """`stamps.learned`, for an answer that follows from `given` and what `list_sources` lists."""
    share, directory = collection.share, collection.directory
    names = [*collection.files, *sorted(collection.metas)]
    place = _context(collection), directory, names, sorted(share.left_out), share.versions
    marks = {name: _digest_of(its) for name, its in share.marks.items()}
    files = (f"{directory}/{name}" for name in names)
    return learned(f"{collection.address!r} {lot}", files, (given, place, marks), find)


def list_revisions(
    collection: Collection,
    working: Sequence[Source],
    history: History,
    known: MutableMapping[str, str] | None = None,
    without: Container[str] = (),
) -> tuple[History, list[Source]]:
    """The sources of a rolling file from the oldest, and its history up to the working copy.

    A digest covers a revision and its place, but not the later ones that decide its records' fates.
    Of those it covers what they mark private. `known` keeps which blobs mark nothing.
    The chain passes over the revisions whose paths are in `without`, but their marks hold.
    """
    history, is_edited = history.ending_in(working[0].data if working else None)
    sources, events = [], []
    for key, blob, made, deleted, _ in history.committed:
        id = ids.handoff_id(collection.id, str(key))
        sources.append(Source(id, key, collection.folder, "", None, blob=blob))
        events.append((made, deleted))
    if is_edited:
        sources.append(replace(working[0]))
        events.append((Event(UNCOMMITTED, None), None))
    _pass_marks_back(collection, sources, {} if known is None else known)
    events = [it for it, source in zip(events, sources, strict=True) if source.path not in without]
    sources = [source for source in sources if source.path not in without]
    context = _context(collection)
    previous, gap = history.kept[-1].path if history.kept else None, history.kept_deleted
    for position, (source, (made, deleted)) in enumerate(zip(sources, events, strict=True)):
        source.link = ChainPlace(position, made, previous, deleted)
        state = source.path, source.blob, source.digest, made, previous, gap, deleted
        source.digest = sha256(f"{context}{state}".encode()).hexdigest()
        previous, gap = source.path, deleted
    return history, sources


def _pass_marks_back(
    collection: Collection, sources: Sequence[Source], known: MutableMapping[str, str]
) -> None:
    """Give each revision what the later ones, and the other checkouts, mark private."""
    key = f"unmarked {collection.folder}"
    unmarked = set(known.get(key, "").split())
    fetch_blobs(collection, [source for source in sources if source.blob not in unmarked])
    marks: frozenset[Mark] = frozenset().union(*collection.share.marks.values())
    digest, plain = _digest_of(marks), []
    for source in reversed(sources):
        source.marks, source.digest = marks, source.digest + digest
        if not (own := marks_of(source.data)):
            plain += [source.blob] if source.blob else []
        elif not own <= marks:
            marks |= own
            digest = _digest_of(marks)
    known[key] = " ".join(plain)


def _digest_of(marks: Set[Mark]) -> str:
    return sha256(repr(sorted(marks)).encode()).hexdigest() if marks else ""


def fetch_blobs(collection: Collection, sources: Sequence[Source]) -> None:
    """Give each committed revision its `data`."""
    wanted = [(source, source.blob) for source in sources if source.blob and source.data is None]
    if collection.repository and wanted:
        blobs = git.history.read_blobs(
            git.Checkout(collection.repository), [blob for _, blob in wanted]
        )
        for source, blob in wanted:
            source.data = blobs[blob]


def read_sources(
    collection: Collection,
    sources: Sequence[Source],
    conventions: Conventions,
    *,
    headers: bool,
    parsed: Parsed | None = None,
) -> list[Handoff]:
    """The handoffs of `sources`, in their order. The faults of all files are raised together."""
    fetch_blobs(collection, sources)
    handoffs = []
    faults: list[Diagnostic] = []
    for source in sources:
        try:
            if source.blob or conventions.is_lenient:
                handoffs.append(_read_revision(collection, source, conventions))
            else:
                handoffs.append(
                    _read(collection, source, conventions, headers or bool(source.link), parsed)
                )
        except GraphModelError as cause:
            faults += _faults(cause, collection, source.location)
    if faults:
        raise GraphModelError(faults)
    return _chained(collection, sources, handoffs, conventions)


def skim_revisions(
    collection: Collection,
    sources: Sequence[Source],
    conventions: Conventions,
    parsed: Parsed | None = None,
) -> list[Handoff]:
    """As `read_sources` for one history, but sections that its neighbours have may be `unread`."""
    from graphmodel.handoffs.document import public_text

    fetch_blobs(collection, sources)
    links = [source.link for source in sources if source.link]

    def text_of(at: int) -> str:
        source = sources[at]
        try:
            is_small = len(data := source.data or b"") <= MAX_HANDOFF_BYTES
            return public_text(data, source.location, source.marks, []) if is_small else ""
        except GraphModelError:
            return ""

    def read(at: int, text: str | None) -> Handoff:
        source = sources[at] if text is None else replace(sources[at], data=text.encode())
        if source.blob:
            return _read_revision(collection, source, conventions)
        return _read(collection, source, conventions, headers=True, parsed=parsed)

    def is_followed(at: int, earlier: Handoff, later: Handoff) -> bool:
        return goes_on((earlier, links[at]), (later, links[at + 1]))

    return _chained(
        collection, sources, skim(len(sources), text_of, read, is_followed), conventions
    )


def _chained(
    collection: Collection, sources: Sequence[Source], read: list[Handoff], conventions: Conventions
) -> list[Handoff]:
    lasting = conventions.lasting
    chained = chain([(h, s.link) for h, s in zip(read, sources, strict=True) if s.link], lasting)
    read = [chained.get(handoff.path, handoff) for handoff in read]
    if sources and (past := (last := sources[-1]).past):
        seen = past.seen
        for source in past.revisions:
            revision = _read_revision(collection, source, conventions)
            seen = quotable(with_lessons(revision, seen, lasting, marks_of(source.data)))
        held = {(it.type, it.text) for revision in read[:-1] for it in revision.records}
        read[-1] = with_lessons(read[-1], seen, lasting, last.marks | marks_of(last.data), held)
    return read


def read_file(
    path: str | os.PathLike[str],
    conventions: Conventions,
    *,
    headers: bool = True,
    sets: SetFinder | None = None,
    of_set: Callable[[str], Conventions] | None = None,
) -> Handoff:
    """Any Markdown file as a handoff, with the ids that it has in its collection."""
    read_bytes(path, MAX_HANDOFF_BYTES)  # so that a fault names the path as it was given
    collection = collection_of(path, Previews(conventions), sets)
    if collection.set and of_set:
        conventions = of_set(collection.set)
    return _read(collection, _source(collection, collection.files[0], ""), conventions, headers)


def _faults(cause: GraphModelError, collection: Collection, file: str) -> list[Diagnostic]:
    """One in a `data` file is the document's too, which must not be stored without its fields."""
    faults = list(cause.diagnostics)
    if collection.data and any(it.span and it.span.file != file for it in faults):
        faults.append(Diagnostic(Code.BAD_DATA, "the data of this document is faulty", Span(file)))
    return faults


def _context(collection: Collection) -> str:
    project_id = collection.project_id()
    return f"{collection.id}\0{collection.source_directory}\0{project_id}\0"


def _source(collection: Collection, name: str, context: str) -> Source:
    location = f"{collection.directory}/{name}"
    normal = unicodedata.normalize("NFC", name)
    key = FileKey(normal, branch=collection.share.versions.get(normal))
    data = read_bytes(location, MAX_HANDOFF_BYTES)
    digest = sha256(f"{context}{key}\0{len(data)}\0".encode() + data)
    meta = None
    if collection.metas and meta_name(name, collection.data) in collection.metas:
        meta = read_bytes(meta_name(location, collection.data), MAX_HANDOFF_BYTES)
        digest.update(b"\0" + meta)
    marks = collection.share.marks.get(name, frozenset())
    digest.update(_digest_of(marks).encode())
    id = ids.handoff_id(collection.id, str(key))
    return Source(id, key, location, digest.hexdigest(), data, meta, marks=marks)


def _read(
    collection: Collection,
    source: Source,
    conventions: Conventions,
    headers: bool,
    parsed: Parsed | None = None,
) -> Handoff:
    from graphmodel.handoffs.document import read_document

    data, previewed = source.data or b"", None
    if parsed and headers and not (source.marks or collection.data):
        previewed = parsed.pop((conventions.variant, source.location, data, source.meta), None)
    document = previewed or read_document(
        data,
        source.meta,
        source.location,
        conventions,
        headers=headers,
        marks=source.marks,
        data_file=meta_name(source.location, collection.data) if collection.data else None,
    )
    if document.sibling:
        file = meta_name(source.location)
        if (stated := envelope_of(document.sibling, file)) not in (None, collection.id):
            message = f"its identity is {stated}, but that of its collection is {collection.id}"
            hint = "make `identity.project_uuid` and `graph-project-id` agree across the folder"
            raise error(Code.BAD_PROJECT_IDENTITY, message, Span(file), hint)
    return _handoff(collection, source, document, source.location)


def _read_revision(collection: Collection, source: Source, conventions: Conventions) -> Handoff:
    """Nobody can correct a commit, so one that cannot be read is a warning and an empty link."""
    from graphmodel.handoffs.document import read_document

    file, data = f"{collection.directory}/{source.path}", source.data or b""
    try:
        if len(data) > MAX_HANDOFF_BYTES:
            message = f"this revision has {len(data):,} bytes; the limit is {MAX_HANDOFF_BYTES:,}"
            raise error(Code.LIMIT, message, Span(file))
        data = b"" if is_briefing(data) else data
        document = read_document(data, None, file, conventions, headers=True, marks=source.marks)
    except GraphModelError as cause:
        empty = read_document(b"", None, file, conventions, headers=True)
        hint = "this revision gives no records"
        warnings = tuple(replace(d, severity="warning", hint=hint) for d in cause.diagnostics)
        handoff = _handoff(collection, source, replace(empty, warnings=warnings), file)
        return replace(handoff, text=None)
    return _handoff(collection, source, document, file)


def _handoff(collection: Collection, source: Source, document: ParsedFile, file: str) -> Handoff:
    records = []
    seen: dict[tuple[str, str], int] = {}
    for entry in document.entries:
        type, text = key = entry.type, entry.text
        occurrence = seen[key] = seen.get(key, -1) + 1
        id = ids.record_id(source.id, type, text, occurrence)
        where = entry.section, entry.first.start, entry.end
        records.append(
            Record(
                id, type, text, *where, headings=entry.headings, done=entry.done, cells=entry.cells
            )
        )
    metadata, origin = document.metadata, document.origin
    values, title = metadata.values, document.title
    if collection.set:  # a document has no predecessor, and does not name its project
        values = {name: values[name] for name in values if name not in ("continues", "project_id")}
        titles = (it.value for it in metadata.stated if it.key == "title")
        title = title or next((it for it in titles if isinstance(it, str)), None)
    project_id = source_collection = profile = None
    if origin:
        stated = str(values.get("project_id") or "")
        project_id = collection.project_id(stated)
        values = {**values, "project_id": project_id} if stated else values
        place = os.path.basename(collection.folder) if collection.rolling else ""
        source_collection = slashed.normpath(f"{project_id}/{collection.source_directory}/{place}")
        for key_name, value, _ in document.sibling:
            if key_name == "source_collection" and isinstance(value, str):
                source_collection = value
        profile = "native" if origin == "frontmatter" else "historical"
    return Handoff(
        id=source.id,
        session_id=ids.session_id(collection.id, source.path),
        collection_id=collection.id,
        key=source.key,
        file=file,
        records=tuple(records),
        metadata=values,
        metadata_lines=metadata.lines,
        project_id=project_id,
        source_directory=collection.source_directory if origin else None,
        source_collection=source_collection,
        metadata_profile=profile,
        metadata_origin=origin,
        header_fields=tuple(metadata.from_header),
        set=collection.set,
        title=title,
        text=document.text,
        sections=document.sections,
        passages=document.passages,
        frontmatter_lines=document.frontmatter_lines,
        skipped=document.skipped,
        warnings=(*document.warnings, *source.warnings),
        evidence=document.evidence,
        unique=tuple(unique_values(metadata, collection.id, source.key.name)),
        beside=document.beside,
    )
