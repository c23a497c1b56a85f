"""What is stored beside a handoff's facts, so that the newest can be told without the files."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import Any

from graphmodel.handoffs.handoff import Evidence, Handoff
from graphmodel.handoffs.metadata.names import is_archived
from graphmodel.sources.address import Address
from graphmodel.sources.discovery import Collection


def about_order(handoff: Handoff, collection: Collection) -> dict[str, Any]:
    """For `Supplied.about`."""
    evidence = handoff.evidence
    # Outside git, the stored directory is only the folder's last name.
    if collection.repository is None and _is_archived(collection, handoff.path):
        evidence = evidence._replace(archived=True)
    if handoff.commit:
        evidence = Evidence(parts=evidence.parts, archived=evidence.archived)
    stored = evidence.to_json()
    return {"order": stored} if stored else {}


class Archives:
    """The file names in each project's archives. An unchanged sync never looks for them."""

    def __init__(self, collections: Sequence[Collection]) -> None:
        self._projects: dict[str, list[Collection]] = defaultdict(list)
        for collection in collections:
            self._projects[collection.project.root].append(collection)

    def beside(self, collection: Collection) -> set[str]:
        return {
            os.path.basename(name)
            for other in self._projects[collection.project.root]
            for name in other.files
            if _is_archived(other, name)
        }

    def by_address(self, addresses: Set[Address]) -> dict[Address, set[str]]:
        collections = (it for theirs in self._projects.values() for it in theirs)
        return {it.address: self.beside(it) for it in collections if it.address in addresses}


def _is_archived(collection: Collection, path: str) -> bool:
    return is_archived(f"{collection.directory.removeprefix(collection.project.root)}/{path}")
