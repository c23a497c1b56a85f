"""Warnings that outlast the run that gave them, so that `status` and a later `sync` repeat them.

A handoff's own are stored with it, and go when it is next read. Those of the search, such as what
it skipped, are stored by root, and go when that root is next synced.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span
from graphmodel.extraction.facts import Facts
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.files.text import is_storable
from graphmodel.handoffs.handoff import UniqueValue
from graphmodel.handoffs.metadata.checks import duplicates
from graphmodel.handoffs.references import file_name
from graphmodel.store.entry import WARNINGS
from graphmodel.store.links import missing_target
from graphmodel.store.store import StoredFile
from graphmodel.text.credentials import mask

KEY = WARNINGS
UNIQUE = "unique"
_ROOT = "warnings of "
_CODES = {code.id: code for code in Code}


def about(
    facts: Facts, warnings: Iterable[Diagnostic], present: Set[str], archived: Set[str]
) -> dict[str, Any]:
    """For `Supplied.about`. `present` has the ids of the handoffs beside this one, and
    `archived` the file names in its project's archives.
    """
    stored = [_encode(warning) for warning in warnings]
    for link in facts.links:
        if present.isdisjoint(link.targets) and file_name(link.reference) not in archived:
            # It holds until one of them is in the graph.
            fault = missing_target(link, facts.file, strict=False)
            stored.append(_encode(fault) | {"until": list(link.targets)})
    return {KEY: stored} if stored else {}


def with_those_of_ai(about: Mapping[str, Any], warnings: Iterable[Diagnostic]) -> dict[str, Any]:
    """In place of the ones that it has."""
    stored = [it for it in about.get(KEY, ()) if it["code"][0] != "A"] + [*map(_encode, warnings)]
    return {name: it for name, it in {**about, KEY: stored}.items() if it or name != KEY}


def of_handoffs(
    abouts: Mapping[str, Mapping[str, Any]], wanted: Set[str], present: Set[str]
) -> list[Diagnostic]:
    """The stored warnings of the handoffs `wanted`, in a graph that has those `present`."""
    entries = [entry for id in abouts.keys() & wanted for entry in abouts[id].get(KEY, ())]
    return _decode(entry for entry in entries if present.isdisjoint(entry.get("until", ())))


def of_unique(abouts: Iterable[Mapping[str, Any]]) -> Iterator[Diagnostic]:
    """The values that several of these files have, though the model makes them `unique`."""
    return duplicates(UniqueValue(*it) for about in abouts for it in about.get(UNIQUE, ()))


def root_settings(
    settings: Mapping[str, Any], roots: Iterable[str], diagnostics: Sequence[Diagnostic]
) -> dict[str, Any]:
    """For `Work.settings`: what is stored for the places under `roots` becomes `diagnostics`."""
    folders = list(filter(is_storable, map(slashed.realpath, roots)))
    stored = {
        root: [entry for entry in entries if not any(is_within(entry["file"], f) for f in folders)]
        for root, entries in _by_root(settings)
    }
    for diagnostic in diagnostics:
        file = diagnostic.span.file if diagnostic.span else ""
        if (root := next((f for f in folders if is_within(file, f)), None)) and is_storable(file):
            stored.setdefault(root, []).append(_encode(diagnostic))
    changed = {_ROOT + root: entries or None for root, entries in stored.items()}
    return {name: value for name, value in changed.items() if value != settings.get(name)}


def of_roots(settings: Mapping[str, Any], handoffs: Sequence[StoredFile]) -> list[Diagnostic]:
    """Leaves out the roots of which the graph holds nothing, such as a forgotten project."""
    folders = {handoff.folder for handoff in handoffs}
    return _decode(
        entry
        for root, entries in _by_root(settings)
        if any(is_within(folder, root) or is_within(root, folder) for folder in folders)
        for entry in entries
    )


def _by_root(settings: Mapping[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    return ((name.removeprefix(_ROOT), v) for name, v in settings.items() if name.startswith(_ROOT))


def _encode(diagnostic: Diagnostic) -> dict[str, Any]:
    """Without the excerpt, and masked: a message may quote the user's text."""
    entry = diagnostic.to_json() | {"message": mask(diagnostic.message)}
    entry |= {key: mask(entry[key]) for key in ("hint", "key_path") if entry[key]}
    if diagnostic.severity != "note":
        del entry["severity"]
    return {key: value for key, value in entry.items() if value is not None}


def _decode(entries: Iterable[Mapping[str, Any]]) -> list[Diagnostic]:
    found = []
    for entry in sorted(entries, key=lambda it: (it.get("file", ""), it.get("line", 0), str(it))):
        if code := _CODES.get(entry["code"]):  # a later release may have more codes
            place = entry.get("line"), entry.get("column"), 1, entry.get("key_path")
            span = Span(entry["file"], *place) if "file" in entry else None
            severity = entry.get("severity", "warning")
            found.append(Diagnostic(code, entry["message"], span, entry.get("hint"), severity))
    return found
