"""A folder's AI cache, applied after the reading: to the files that were read, and to stored ones.

What the answers give a file depends on all the others, so it is no part of reading that file. Its
digest ends the stored fingerprint, and a file is amended when that digest differs. The store keeps
the last ranking, so that what has not changed is neither read nor ranked again.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from msgspec import msgpack

from graphmodel.compiler import ir
from graphmodel.diagnostics import Diagnostic
from graphmodel.files.stamps import learned
from graphmodel.handoffs.sources import learned_of, list_sources, read_sources
from graphmodel.modelling.reader import AI_CACHE, MarkdownReader
from graphmodel.store.entry import Amendment, Supplied, pack
from graphmodel.store.store import StoredFile
from graphmodel.syncing import notices
from graphmodel.syncing.fingerprints import DERIVED, Listing, about_of
from graphmodel.syncing.writer import Writer

if TYPE_CHECKING:  # an idle `sync` loads no AI code
    from graphmodel.ai.request_ids.notes import AiNote
    from graphmodel.ai.request_ids.requests import RuleRequests


@dataclass
class CacheApplier:
    """Applies the caches of one pass to what that has read."""

    writer: Writer
    stored: Mapping[str, StoredFile]  # none, for a verb that trusts no fingerprint
    supplied: dict[str, Supplied]
    notes: Mapping[str, AiNote]  # of the supplied files
    amendments: list[Amendment] = field(default_factory=list)
    rankings: dict[str, bytes | None] = field(default_factory=dict)  # by folder; None drops one

    def apply(self, reader: MarkdownReader, listing: Listing) -> None:
        collection, data = listing.collection, listing.ai_cache
        if collection.set or listing.left_out:
            return
        if data is None or listing.history or not listing.fingerprints:
            self.rankings[collection.folder] = None
            return
        ids, sources = sorted(listing.fingerprints), _source_digests(reader, listing)
        now = {id: self._fingerprint(id).partition(DERIVED)[2] for id in ids}
        wanted = cache(lambda: self._give(reader, listing, data, sources, now))
        given = listing.context, sha256(data).hexdigest(), _digest((sources, ids, collection.whole))
        if learned(f"answers of {collection.folder}", (), given, wanted) != _digest(now):
            wanted()

    def _give(
        self,
        reader: MarkdownReader,
        listing: Listing,
        data: bytes,
        sources: Mapping[str, str],
        now: Mapping[str, str],
    ) -> str:
        """Make the listed files hold what the answers give them. Returns what `now` then is."""
        from graphmodel.ai.collection import apply_cache

        collection, digests, warnings = listing.collection, dict(now), list[Diagnostic]()
        surveys, notes = self._survey(reader, listing, sources)
        file = str(collection.state_folder / AI_CACHE)
        derived = apply_cache(data, file, reader.model, surveys, warnings, history=False)
        warned = self.writer.abouts(notices.KEY)
        for note in (it for it in notes if it.id in now):
            links = derived.links.get(note.id, [])
            checked = {it.id: derived.checked_by.get(it.id) for it in note.records}
            # Beside files that were not listed, the store may refuse an edge that later fits.
            digests[note.id] = _digest((links, checked, repr(warnings), collection.whole))
            if digests[note.id] != now[note.id]:
                read = self._fingerprint(note.id).partition(DERIVED)[0]
                fields: dict[str, Any] = {"fingerprint": f"{read}{DERIVED}{digests[note.id]}"}
                if warnings or note.id in warned:
                    fields["about"] = notices.with_those_of_ai(self._about(note.id), warnings)
                nodes = {id: {ir.CHECKED_BY.name: rules} for id, rules in checked.items()}
                self._amend(Amendment({note.id: nodes}, {note.id: fields}, None, {note.id: links}))
                reader.warnings += warnings if note.id in self.supplied else ()
            warnings = []  # the first file holds those of the collection
        return _digest(digests)

    def _survey(
        self, reader: MarkdownReader, listing: Listing, sources: Mapping[str, str]
    ) -> tuple[Sequence[RuleRequests], Sequence[AiNote]]:
        from graphmodel.ai.request_ids.notes import notes_of
        from graphmodel.ai.request_ids.requests import KeptRanking, surveys_of

        folder, context = listing.collection.folder, listing.context
        kept = self.writer.read(lambda store: store.ranking(folder)) if self.stored else None
        read, earlier = dict[str, str](), KeptRanking()
        if kept and kept.startswith(context.encode()):
            read, earlier = msgpack.decode(
                kept[len(context) :], type=tuple[dict[str, str], KeptRanking]
            )
        notes = {it.id: it for it in earlier.notes if read[it.id] == sources.get(it.id)}
        notes |= {id: self.notes[id] for id in listing.fingerprints.keys() & self.notes}
        read = {id: sources[id] for id in notes}
        if lacking := sources.keys() - notes.keys():
            whole, conventions = reader.whole(listing.collection), reader.conventions
            files = [it for it in list_sources(whole, conventions) if it.id in lacking]
            handoffs = read_sources(whole, files, conventions, headers=True)
            notes |= {it.id: it for it in notes_of(reader.model, handoffs)}
            read |= {it.id: it.digest[:32] for it in files}
        surveys, ranking = surveys_of(reader.model, notes.values(), earlier)
        self.rankings[folder] = context.encode() + msgpack.encode((read, ranking))
        return surveys, ranking.notes

    def _fingerprint(self, id: str) -> str:
        return (self.supplied[id].file if id in self.supplied else self.stored[id]).fingerprint

    def _about(self, id: str) -> Mapping[str, Any]:
        return self.supplied[id].file.about if id in self.supplied else about_of(self.writer, id)

    def _amend(self, amendment: Amendment) -> None:
        (id,) = amendment.fields
        if each := self.supplied.get(id):
            file, rows = amendment.applied_to(each.entry)
            self.supplied[id] = each._replace(file=file, packed=pack(rows))
        else:
            self.amendments.append(amendment)


def _source_digests(reader: MarkdownReader, listing: Listing) -> dict[str, str]:
    """By id, also of the handoffs that no root names, or that another checkout gives."""
    collection, whole = listing.collection, reader.whole(listing.collection)
    left_out = collection.share.left_out
    listed = {name for name in collection.files if normalize("NFC", name) not in left_out}
    rest = replace(whole, files=tuple(name for name in whole.files if name not in listed))

    def of_rest() -> dict[str, str]:
        return {it.id: it.digest[:32] for it in list_sources(rest, reader.conventions)}

    digests = learned_of(rest, "rest", listing.context, of_rest)
    return digests | {id: it.partition(":")[0] for id, it in listing.fingerprints.items()}


def _digest(value: object) -> str:
    return sha256(msgpack.encode(value, order="deterministic")).hexdigest()[:16]
