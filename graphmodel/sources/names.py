"""Names that tell apart projects whose folders are called alike."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping

from graphmodel.files.slashed import folded


def told_apart(remotes: Mapping[str, str | None], name_of: Mapping[str, str]) -> dict[str, str]:
    """For each home, `owner/name`: by its remote's owner, else by the fewest folders above it.

    The result depends only on which projects there are, not on the order in which they came.
    """
    owners = {
        home: remote.split("/")[-2]
        for home, remote in remotes.items()
        if remote and remote.count("/") >= 2 and not os.path.isabs(remote)
    }
    counts = Counter(owners.values())
    prefixes = {home: owner for home, owner in owners.items() if counts[owner] == 1}
    taken = set(map(folded, prefixes.values()))
    for home in remotes.keys() - prefixes.keys():
        others = [other for other in remotes if other != home]
        for depth in range(1, home.count("/")):
            prefix = _above(home, depth)
            if folded(prefix) not in {*taken, *(folded(_above(it, depth)) for it in others)}:
                prefixes[home] = prefix
                break
    names = {home: f"{prefix}/{name_of[home]}" for home, prefix in prefixes.items()}
    # `Shop` beside `shop` in one folder: only a number can tell them apart.
    for number, home in enumerate(sorted(remotes.keys() - names.keys()), 1):
        names[home] = f"{name_of[home]}-{number}"
    return {home: os.fsencode(name).decode(errors="replace") for home, name in names.items()}


def _above(home: str, depth: int) -> str:
    return "/".join(home.split("/")[1:-1][-depth:])
