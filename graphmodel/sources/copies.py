"""The same collection in several checkouts of one project, shared out so that a note counts once.

One checkout leads, and gives all its notes. Each other gives only what is new: not what the lead
has or once had, since a checkout that is behind still holds steps that are long finished.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import slashed
from graphmodel.files.text import read_bytes
from graphmodel.git import Checkout, history, unless_refused
from graphmodel.markdown.private import Mark, marks_of
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection, Share
from graphmodel.sources.ids import derived_collection_id
from graphmodel.sources.places import MAX_HANDOFF_BYTES


@dataclass(eq=False)
class _CheckedOut:
    checkout: Checkout
    collection: Collection
    given: set[str] = field(default_factory=set)
    on_branch: set[str] = field(default_factory=set)
    renamed: set[str] = field(default_factory=set)
    marks: dict[str, frozenset[Mark]] = field(default_factory=dict)


class _CheckedOutFile(NamedTuple):
    copy: _CheckedOut
    name: str
    data: bytes | None  # None if it cannot be read, which the reading of it then reports

    @property
    def path(self) -> str:
        file = slashed.join(self.copy.collection.directory, self.name)
        return slashed.relpath(file, self.copy.checkout.top)


def lead_first(checkouts: Sequence[Checkout]) -> list[Checkout]:
    """The first leads, unless another is ahead of it on the same branch."""
    lead = checkouts[0]
    for other in checkouts[1:]:
        if not (other.linked or other.repository.shallow):
            with unless_refused():
                is_rival = other.branch == lead.branch and other.tip != lead.tip
                if is_rival and (not lead.tip or other.contains(lead.tip)):
                    lead = other
    return [lead, *(checkout for checkout in checkouts if checkout is not lead)]


def count_once(
    collections: Sequence[Collection], checkouts: Sequence[Checkout], home: str
) -> list[Collection]:
    """`checkouts` has the lead first. A collection that adds nothing is left out."""
    copies = [
        _CheckedOut(checkout, collection)
        for checkout in checkouts
        for collection in collections
        if collection.top == checkout.top
    ]
    _agree_on_ids(copies, home)
    if len(checkouts) == 1:
        return [copy.collection for copy in copies]
    assigner = _Assigner(checkouts[0])
    for copy in copies:
        for name in copy.collection.files:
            assigner.assign(copy, name)
    assigner.pass_on_marks(copies)
    return [
        replace(copy.collection, share=_share(copy, copies, checkouts))
        for copy in copies
        if _is_read(copy, checkouts)
    ]


def _is_read(copy: _CheckedOut, checkouts: Sequence[Checkout]) -> bool:
    """Of a rolling file that the lead has deleted, there is still the history."""
    return bool(copy.given) or (not copy.collection.files and copy.checkout is checkouts[0])


def _agree_on_ids(copies: Sequence[_CheckedOut], home: str) -> None:
    """A copy with no identity of its own takes another's, or else the one that it has at home."""
    lasting = {
        (_place(copy), copy.collection.set): copy.collection
        for copy in reversed(copies)
        if copy.collection.identity != "derived"
    }
    for copy in (copy for copy in copies if copy.collection.identity == "derived"):
        if other := lasting.get((_place(copy), copy.collection.set)):
            copy.collection = replace(copy.collection, id=other.id, identity=other.identity)
        else:
            at_home = slashed.normpath(slashed.join(home, _place(copy)))
            id = derived_collection_id(Address(at_home, copy.collection.set))
            copy.collection = replace(copy.collection, id=id)


class _Assigner:
    """Decides who gives each note. It asks git only about files that differ between checkouts."""

    def __init__(self, lead: Checkout) -> None:
        self._lead = lead
        self._holders: dict[tuple[str, str], _CheckedOutFile] = {}  # by collection id and name
        self._seen: dict[tuple[str, bytes | None], Checkout] = {}  # by file name and content
        self._versions = cache(_versions)

    def assign(self, copy: _CheckedOut, name: str) -> None:
        if copy.collection.set:
            self._assign_document(copy, name)
            return
        note = _CheckedOutFile(copy, name, _content(copy.collection, name))
        first = self._seen.setdefault((os.path.basename(name), note.data), copy.checkout)
        is_lead = copy.checkout is self._lead
        is_old = first is not copy.checkout and note.data is not None
        if not is_lead and (is_old or self._once_had(self._lead, note)):
            return
        key = copy.collection.id, name
        holder = self._holders.setdefault(key, note)
        same_branch = is_lead or _on_one_branch(copy.checkout, self._lead)
        on_branch = not same_branch
        if holder is not note:
            # A rolling file has a current version on each branch. Any other note has just one.
            has_one_version = same_branch or not copy.collection.rolling
            if self._once_had(holder.copy.checkout, note):
                return
            loses_history = copy.collection.rolling and copy.checkout.repository.shallow
            if has_one_version and not loses_history and self._once_had(copy.checkout, holder):
                holder.copy.given.discard(name)
                on_branch = on_branch and name in holder.copy.on_branch
                self._holders[key] = note
            elif not copy.collection.rolling and self._history(holder) & self._history(note):
                return  # one note, edited on both sides: a merge will settle it
            else:
                copy.renamed.add(name)
        copy.given.add(name)
        if on_branch:
            copy.on_branch.add(name)

    def pass_on_marks(self, copies: Sequence[_CheckedOut]) -> None:
        """What one checkout marks private is hidden in the others, unless they are past it."""
        for copy in copies:
            alike = [
                it for it in copies if it.collection.id == copy.collection.id and it is not copy
            ]
            for name in copy.collection.files:
                if not (
                    givers := [it for it in alike if name in it.given or it.collection.rolling]
                ):
                    continue
                note = _CheckedOutFile(copy, name, _content(copy.collection, name))
                for giver in givers:
                    marks = (marks_of(data) for data in self._unseen_by(giver, note))
                    if found := giver.marks.get(name, frozenset()).union(*marks):
                        giver.marks[name] = found

    def _unseen_by(self, other: _CheckedOut, note: _CheckedOutFile) -> Iterator[bytes | None]:
        """The versions of a note that may mark something, and that `other` never had."""
        is_marked = marks_of(note.data) and note.data != _content(other.collection, note.name)
        if is_marked and not self._once_had(other.checkout, note):
            yield note.data
        checkout = note.copy.checkout
        with unless_refused():  # a partial clone may lack the blobs
            if note.copy.collection.rolling and checkout.tip != other.checkout.tip:
                blobs = self._history(note) - self._history(note._replace(copy=other))
                yield from history.read_blobs(checkout, sorted(blobs)).values()

    def _assign_document(self, copy: _CheckedOut, name: str) -> None:
        """A document has one version: the lead's or, if the lead never had it, the first other."""
        note, is_lead = _CheckedOutFile(copy, name, None), copy.checkout is self._lead
        if self._holders.setdefault((copy.collection.id, name), note) is not note:
            return
        if is_lead or not self._versions(self._lead, name):
            copy.given.add(name)
            if not is_lead and not _on_one_branch(copy.checkout, self._lead):
                copy.on_branch.add(name)

    def _once_had(self, checkout: Checkout, note: _CheckedOutFile) -> bool:
        blobs = self._versions(
            checkout, note.path if note.copy.collection.set else _place(note.copy)
        ).get(note.path, ())
        return note.data is not None and any(history.is_blob(note.data, blob) for blob in blobs)

    def _history(self, note: _CheckedOutFile) -> set[str]:
        return set(self._versions(note.copy.checkout, _place(note.copy)).get(note.path, ()))


def _share(
    copy: _CheckedOut, copies: Sequence[_CheckedOut], checkouts: Sequence[Checkout]
) -> Share:
    branch = _label(copy.checkout)
    # Two clones may be on one branch, and a path must tell their versions apart.
    alike = [it for it in checkouts[1:] if _label(it).replace("/", "-") == branch.replace("/", "-")]
    number = alike.index(copy.checkout) + 1 if copy.checkout in alike else 1
    version = branch.replace("/", "-") + (f"-{number}" if number > 1 else "")
    alike_copies = [other for other in copies if other.collection.id == copy.collection.id]
    before = alike_copies[: alike_copies.index(copy)]
    return Share(
        left_out=frozenset(_nfc(name) for name in set(copy.collection.files) - copy.given),
        versions={_nfc(name): version for name in sorted(copy.renamed)},
        branches={_nfc(name): branch for name in sorted(copy.on_branch)},
        state_folders=tuple(it.collection.state_folder for it in alike_copies if it is not copy),
        earlier=tuple(it.checkout for it in before if _is_read(it, checkouts)),
        marks=copy.marks,
    )


def _versions(checkout: Checkout, place: str) -> dict[str, list[str]]:
    with unless_refused():
        return history.versions(checkout, place)
    return {}  # no note is shown to be old, so each is read


def _on_one_branch(one: Checkout, other: Checkout) -> bool:
    with unless_refused():
        return one.branch is not None and one.branch == other.branch
    return False


def _label(checkout: Checkout) -> str:
    """Its branch or, where it has none that is known, its folder's name."""
    name = os.path.basename(checkout.top)
    with unless_refused():
        name = checkout.branch or name
    return _nfc(os.fsencode(name).decode(errors="replace"))


def _place(copy: _CheckedOut) -> str:
    return slashed.relpath(copy.collection.folder, copy.checkout.top)


def _content(collection: Collection, name: str) -> bytes | None:
    with suppress(GraphModelError):
        data = read_bytes(slashed.join(collection.directory, name), MAX_HANDOFF_BYTES)
        return data.replace(b"\r\n", b"\n")  # each checkout may have its own line ends
    return None


def _nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)
