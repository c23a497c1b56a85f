"""Stable ids: version 5 UUIDs, equal on every machine. Changing one renames stored nodes."""

from hashlib import sha1

from graphmodel.sources.address import Address

_ROOT = bytes.fromhex("6f1c2b0e5d7a4e38a1b94c0d8e7f2a65")
_VARIANT = dict(zip("0123456789abcdef", "89ab" * 4, strict=True))


def stable_id(*parts: str) -> str:
    """`uuid.uuid5` of the parts joined by NUL, written out because it is five times as fast."""
    h = sha1(_ROOT + "\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()
    return f"{h[:8]}-{h[8:12]}-5{h[13:16]}-{_VARIANT[h[16]]}{h[17:20]}-{h[20:32]}"


def derived_collection_id(address: Address) -> str:
    return stable_id("collection", str(address))


def set_id(remote: str, set: str) -> str:
    return stable_id("documents", remote, set)


def handoff_id(collection_id: str, path: str) -> str:
    return stable_id("handoff", collection_id, path)


def session_id(collection_id: str, path: str) -> str:
    return stable_id("session", collection_id, path)


def record_id(handoff: str, type: str, text: str, occurrence: int) -> str:
    """`occurrence` counts earlier records of the same type and text in the handoff, from 0."""
    return stable_id("record", handoff, type, str(occurrence), text)


def lineage_id(collection_id: str, type: str, text: str) -> str:
    return stable_id("lineage", collection_id, type, text)
