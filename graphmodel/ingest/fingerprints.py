"""Which handoffs need reading. A fingerprint covers all that a handoff's facts depend on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from graphmodel.files import bundled
from graphmodel.handoffs.find.discovery import Collection
from graphmodel.handoffs.sources import Source, list_sources
from graphmodel.modelling.reader import MarkdownReader

# Code that runs only after the facts are made. All other code counts, so none can be forgotten.
_SHAPES_NO_FACTS = ("agents", "ai", "cli", "engines", "recall", "sidecars")


@dataclass(frozen=True)
class Listing:
    """One collection's files, digested and not yet parsed."""

    collection: Collection  # the whole of it, if there is an AI cache
    history: bool
    ai_cache: bytes | None
    fingerprints: Mapping[str, str]  # of the selected handoffs, by id
    to_read: Sequence[Source]


def list_collection(
    reader: MarkdownReader,
    collection: Collection,
    stored: Mapping[str, str],
    *,
    history: bool,
    model: str,
) -> Listing:
    """`stored` has the graph's fingerprints by id. `model` is the model's version and epoch."""
    selected = everything = list_sources(collection, reader.conventions, git_history=history)
    context = f"{_code_digest()}\0{model}\0{collection.folder}\0{history}"
    if (ai_cache := reader.ai_cache(collection)) is not None:
        if not collection.whole:
            collection = reader.whole(collection)
            everything = list_sources(collection, reader.conventions, git_history=history)
        context += "\0".join([sha256(ai_cache).hexdigest(), *(s.digest for s in everything)])
    suffix = sha256(context.encode()).hexdigest()[:16]
    fingerprints = {source.id: f"{source.digest[:32]}:{suffix}" for source in selected}
    to_read = [source for source in selected if stored.get(source.id) != fingerprints[source.id]]
    # Derived edges and a history's lineages depend on every handoff of the collection.
    if to_read and (history or ai_cache is not None):
        to_read = everything
    return Listing(collection, history, ai_cache, fingerprints, to_read)


@cache
def _code_digest() -> str:
    """Facts depend on the code that reads, so a release that changes it reads everything again."""
    packages = (p for p in bundled.PACKAGE.iterdir() if p.name not in _SHAPES_NO_FACTS)
    digest = sha256(bundled.CONVENTIONS.read_bytes())
    for path in sorted(path for package in packages for path in package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
