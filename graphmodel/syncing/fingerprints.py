"""Which handoffs need reading. A fingerprint covers all that a handoff's facts depend on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize
from zlib import crc32

from graphmodel import git
from graphmodel.compiler.drops import drop_columns
from graphmodel.diagnostics import Diagnostic, GraphModelError, gathering
from graphmodel.files import bundled
from graphmodel.files.stamps import learned
from graphmodel.handoffs.revisions import History, Revision, read_history
from graphmodel.handoffs.sources import (
    Source,
    fetch_blobs,
    learned_of,
    list_revisions,
    list_sources,
)
from graphmodel.handoffs.thinning import Lines
from graphmodel.markdown.private import marks_of
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.discovery import Collection
from graphmodel.sources.places import meta_name
from graphmodel.store.store import StoredFile
from graphmodel.store.tables import file_of
from graphmodel.syncing.history import (
    Earlier,
    StoredRevision,
    past_of,
    removed_for_privacy,
    showing,
    with_commits,
)
from graphmodel.syncing.writer import Writer

DERIVED = "="  # in a stored fingerprint, before the digest of what an AI cache gave the file

_LAST = "the last"
_LOTS = {200: 32, 30: 8}  # more files than that are stamped in so many lots
# Code that runs only after the facts are made. All other code counts, so none can be forgotten.
_SHAPES_NO_FACTS = (
    *("agents", "ai_verbs", "answers", "briefing", "cli"),
    *("engines", "page", "searching", "sidecars"),
)


@dataclass(frozen=True)
class Listing:
    """One collection's files, digested and not yet parsed."""

    collection: Collection
    history: bool
    ai_cache: bytes | None
    fingerprints: Mapping[str, str]  # of the selected handoffs, by id
    to_read: Sequence[Source]
    earlier: Earlier | None = None  # in a history, the revisions whose records' fates may change
    # A request is ranked among all revisions, so no answer is found while some cannot be read.
    derived_stay: frozenset[str] = frozenset()
    warnings: Sequence[Diagnostic] = ()
    came: Lines | None = None  # what is new in the first revision to read; None if all is
    left_out: int = 0  # files that need reading too, in a later step
    context: str = ""  # the digest of all that its files' facts depend on, other than themselves


class _Lot(NamedTuple):
    fingerprints: Mapping[str, str]
    to_read: Sequence[Source]


def list_collection(
    reader: MarkdownReader,
    collection: Collection,
    stored: Sequence[StoredFile],
    writer: Writer,
    *,
    model: str,
) -> Listing:
    """`stored` are the graph's files whose fingerprints count. `model` is the model's version.

    No file of a lot is read if files with the same stamps are known to have given those.
    """
    ai_cache = reader.ai_cache(collection)
    context = _context(collection, model, str(ai_cache is None))

    def listed(files: Collection, theirs: dict[str, str], lot: str) -> _Lot:
        listing = cache(lambda: _digested(reader, files, theirs, context))
        known = learned_of(files, lot, context, lambda: _digest_all(listing().fingerprints))
        return _Lot(theirs, ()) if known == _digest_all(theirs) else listing()

    lots, faults = [], list[Diagnostic]()
    for lot in _lots(collection, stored):
        with gathering(faults):
            lots.append(listed(*lot))
    if faults:
        raise GraphModelError(faults)
    fingerprints = {id: it for lot in lots for id, it in lot.fingerprints.items()}
    to_read = sorted((it for lot in lots for it in lot.to_read), key=lambda it: it.location)
    keeps_lessons = (
        collection.rolling and collection.repository and _keeps_lessons(reader, ai_cache)
    )
    for source in to_read if keeps_lessons else ():
        past = past_of([about_of(writer, source.id)])
        source.past = with_commits(past, collection, reader.conventions.places.excluded)
    return Listing(collection, False, ai_cache, fingerprints, to_read, context=context)


def _lots(
    collection: Collection, stored: Sequence[StoredFile]
) -> Iterator[tuple[Collection, dict[str, str], str]]:
    """Each with its stored fingerprints and its name. A file's name alone says which it is in."""
    count = max((lots for few, lots in _LOTS.items() if len(collection.files) > few), default=1)
    files: list[list[str]] = [[] for _ in range(count)]
    theirs: list[dict[str, str]] = [{} for _ in range(count)]
    for name in collection.files:
        files[crc32(normalize("NFC", name).encode()) % count].append(name)
    for file in stored:
        theirs[crc32(file.name.encode()) % count][file.id] = file.fingerprint.partition(DERIVED)[0]
    for at, names in enumerate(files):
        metas = collection.metas and {meta_name(name, collection.data) for name in names}
        lot = replace(collection, files=tuple(names), metas=collection.metas & metas)
        yield lot, theirs[at], f"{at}/{count}"


def _digested(
    reader: MarkdownReader, collection: Collection, stored: Mapping[str, str], context: str
) -> _Lot:
    listed = list_sources(collection, reader.conventions)
    sources = [source for source in listed if collection.gives(source.key)]
    fingerprints = {source.id: f"{source.digest[:32]}:{context}" for source in sources}
    return _Lot(fingerprints, [it for it in sources if stored.get(it.id) != fingerprints[it.id]])


def _keeps_lessons(reader: MarkdownReader, ai_cache: bytes | None) -> bool:
    """Cached answers are about the records that the files have."""
    return bool(reader.model.lasting_types) and ai_cache is None


def list_history(
    reader: MarkdownReader,
    collection: Collection,
    trusted: Sequence[StoredFile],
    writer: Writer,
    revisions: Callable[[], Sequence[StoredRevision]],
    *,
    model: str,
    strict: bool,
    most: int | None,
) -> Listing:
    """The same for a rolling file's revisions. `revisions` gives those that the graph has.

    A repository that git refuses gives a warning and the working copy, unless `strict`.
    A stored revision that git cannot give again goes if it shows what is now private.
    After the `most` earliest that need reading, all revisions but the last are left out.
    """
    assert collection.repository
    working, ai_cache = list_sources(collection, reader.conventions), reader.ai_cache(collection)
    everything, stored = cache(revisions), {file.id: file.fingerprint for file in trusted}
    exposed: set[str] = set()

    def usable() -> list[StoredRevision]:
        return [each for each in everything() if each.handoff.id not in exposed]

    def listing(whole: History, without: Set[str] = frozenset()) -> Listing:
        history, sources = list_revisions(collection, working, whole, writer.stamp_cache, without)
        if history.kept and sources and (marks := sources[0].marks | marks_of(sources[0].data)):
            unreadable = usable()[: len(history.kept)]
            exposed.update(writer.read(lambda it: showing(it, collection, unreadable, marks)))
        sources = [source for source in sources if collection.gives(source.key)]
        kept = [each.handoff for each in usable()[: len(history.kept)]] if history.kept else []
        given = [model]
        if ai_cache is not None:  # requests are ranked among whole revisions, so all are read again
            given += sha256(ai_cache).hexdigest(), *(source.digest for source in sources)
        context = _context(collection, *given)
        fingerprints = _chained(sources, context, kept[-1].path if kept else None)
        same = [stored.get(source.id) == fingerprints[source.id] for source in sources]
        start = len(sources) if all(same) else same.index(False)
        is_resumable = ai_cache is None and drop_columns(reader.model) is not None
        can_wait = most and not without and (is_resumable or not stored)
        if can_wait and (later := sources[start:][most:-1]):
            return replace(listing(whole, {it.path for it in later}), left_out=len(later))
        if not (all(same) or is_resumable):
            start = 0
        # Reading starts at one that was stored after the same revision, so it is known what came.
        if 0 < start < len(sources):
            id = sources[start].id
            if not stored.get(id, "").startswith(fingerprints[id].partition("+")[0]):
                start -= 1
        to_read = sources[start:]
        came = about_of(writer, to_read[0].id).get("came") if to_read and (start or kept) else None
        if (
            to_read
            and _keeps_lessons(reader, ai_cache)
            and (end := to_read[-1].link)
            and not end.deleted
        ):
            last = (id for id, it in stored.items() if it.rstrip("?").endswith(_digest(_LAST)))
            to_read[-1].past = past_of(about_of(writer, id) for id in last)
        fetch_blobs(collection, to_read)
        earlier = None
        if (kept or start) and (to_read or not sources):
            earlier = Earlier(history, kept, sources[:start])
        fingerprints |= {handoff.id: handoff.fingerprint for handoff in kept}
        stay = frozenset(each.handoff.id for each in (usable() if kept and ai_cache else ()))
        return Listing(
            collection, True, ai_cache, fingerprints, to_read, earlier, stay, history.warnings, came
        )

    def in_graph() -> list[Revision]:
        return [each.revision for each in usable()]

    def attempt(repository: Path) -> Listing:
        excluded = reader.conventions.places.excluded
        try:
            return listing(read_history(repository, collection.folder, in_graph, excluded))
        except git.GitError as refusal:
            if strict:
                raise
            return listing(History(kept=in_graph(), warnings=(refusal.as_warning(),)))

    found = attempt(collection.repository)
    if not exposed:
        return found
    found = attempt(collection.repository)
    return replace(
        found, warnings=[*found.warnings, removed_for_privacy(collection.folder, len(exposed))]
    )


def about_of(writer: Writer, id: str) -> Mapping[str, Any]:
    found = writer.read(lambda store: file_of(store, id))
    return found[1].about if found else {}


def _chained(sources: Sequence[Source], context: str, kept: str | None) -> dict[str, str]:
    """Each covers whether the revision before is ours too and, after a `+`, the next or none.

    So whatever happens to the end of a history, the revision before that is read again.
    """
    following = [*(source.digest for source in sources[1:]), _LAST]
    earlier = [kept, *(source.path for source in sources)]
    return {
        source.id: f"{source.digest[:32]}:{_digest(f'{context}{before}')}+{_digest(after)}"
        for before, source, after in zip(earlier, sources, following, strict=False)
    }


def _context(collection: Collection, *given: str) -> str:
    parts = [learned("code", (), None, _code_digest), *given, str(collection.address)]
    parts += map(str, collection.share.branches.items())
    parts += map(str, sorted(collection.project.longer_names.items()))
    return _digest("\0".join(parts))


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _digest_all(fingerprints: Mapping[str, str]) -> str:
    return _digest("".join(sorted(id + it for id, it in fingerprints.items())))


@cache
def _code_digest() -> str:
    """Facts depend on the code that reads, so a release that changes it reads everything again."""
    packages = (p for p in bundled.PACKAGE.iterdir() if p.name not in _SHAPES_NO_FACTS)
    digest = sha256(bundled.CONVENTIONS.read_bytes() + bundled.CREDENTIALS.read_bytes())
    for path in sorted(path for package in packages for path in package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
