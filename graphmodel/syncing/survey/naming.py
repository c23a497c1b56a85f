"""Giving each project names that no other in the graph has, whether stated or its folder's."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence, Set

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files.slashed import folded
from graphmodel.sources.address import Address
from graphmodel.sources.register import Registration, by_top, is_elsewhere
from graphmodel.syncing.survey.families import Family
from graphmodel.syncing.survey.reach import Reach
from graphmodel.syncing.writer import Writer

Claims = dict[Family, dict[str, str]]  # the names that each would have alone, by their folded form
Stated = dict[Address, set[str]]  # the names that single notes were found to state


def name_projects(reach: Reach, staying: Set[Address], stated: Stated, writer: Writer) -> Claims:
    """`staying` has the collections that keep stored handoffs. A renamed project is read again."""
    entries, touched = by_top(reach.entries), reach.touched()
    claims = _claims(reach, staying, entries, stated, writer.project_names())
    present = {it for it in reach.families.values() if it in claims}
    claimants: dict[str, list[Family]] = {}
    for family in sorted(claims, key=lambda it: it.home):
        family.names = dict(entry.names) if (entry := entries.get(family.home)) else {}
        for name in claims[family]:
            claimants.setdefault(name, []).append(family)
    before = {family: dict(family.names) for family in present}
    at_stake = {name for it in touched if it in claims for name in (*claims[it], *it.names)}
    for family in present:
        family.names = {name: it for name, it in family.names.items() if name not in at_stake}
    for name in sorted(at_stake):
        parties = _parties(name, claimants.get(name, ()), reach, entries)
        if len(parties) < 2:
            continue
        leads = {party[0].home: party[0] for party in parties}
        remotes = {home: _origin(it, entries) for home, it in leads.items()}
        longer = _told_apart(remotes, {home: claims[it][name] for home, it in leads.items()})
        for party in parties:
            for family in party:
                entry = entries.get(family.home)
                if family in present:
                    family.names[name] = longer[party[0].home]
                elif not (is_elsewhere(family.home) or (entry and (entry.origin or entry.names))):
                    reach.warnings.append(_may_have_moved(family.home))
    for family in present:
        if family.names != before[family]:
            reach.widen(family, family.tops)
    return claims


def _told_apart(remotes: Mapping[str, str | None], name_of: Mapping[str, str]) -> dict[str, str]:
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


def _claims(
    reach: Reach,
    staying: Set[Address],
    entries: Mapping[str, Registration],
    stated: Stated,
    stored: Mapping[Address, Set[str]],
) -> Claims:
    claims: Claims = {}
    for family, collections in reach.giving().items():
        project = reach.project_of(family, collections)
        project.set_name(family.folder_name, {})
        names = sorted(
            name
            for it in collections
            for name in (project.id(it.address), *stated.get(it.address, ()))
        )
        claims[family] = {folded(name): name for name in names}
    gone: dict[str, Family] = {}
    for address in sorted(staying, key=str):
        top, names = reach.owners[address], sorted(stored.get(address, ()))
        # Only where its notes state several names can a folder that is read have other ones.
        is_read = address in reach.collections and len(names) < 2
        if is_read or not any(handoff.fingerprint for handoff in reach.stored[address]):
            continue
        entry = entries.get(top)
        home = entry.project if entry else top
        here = None if reach.is_replaced(top) else reach.families.get(top)
        own = claims.setdefault(here or gone.setdefault(home, Family(home)), {})
        shorter = {long: short for short, long in entry.names.items()} if entry else {}
        for name in names:
            short = shorter.get(name, name)
            ending = name[-len(short) :]
            own.setdefault(folded(short), ending if folded(ending) == short else short)
    return claims


def _parties(
    name: str,
    families: Sequence[Family],
    reach: Reach,
    entries: Mapping[str, Registration],
) -> list[list[Family]]:
    """Those that may share the name, in groups.

    They are clones on other machines, copies with one identity file, and notes outside git,
    which have nothing but a name to be known by. Two plain folders of that name are two projects.
    """
    if len(families) < 2:
        return []
    plain = [it for it in families if not _is_in_git(it, entries)]
    namesakes = [it for it in plain if folded(it.folder_name) == name]
    giving, is_shared = reach.giving(), any(is_elsewhere(it.home) for it in families)
    parties: list[tuple[set[str], list[Family]]] = []
    for family in families:
        marks = {it.id for it in giving.get(family, ())}
        if family not in giving:
            marks = {reach.stored[it][0].collection_id for it, _ in reach.stored_in(family.tops)}
        if family.repositories and not is_shared:  # a fork has the original's identity files
            marks = set()
        if (origin := _origin(family, entries)) and not os.path.isabs(origin):
            marks.add(origin)
        if family in plain and (len(namesakes) < 2 or family not in namesakes):
            marks.add(name)
        if party := next((it for it in parties if it[0] & marks), None):
            party[0].update(marks)
            party[1].append(family)
        else:
            parties.append((marks, [family]))
    return [members for _, members in parties]


def _is_in_git(family: Family, entries: Mapping[str, Registration]) -> bool:
    entry = entries.get(family.home)
    return bool(family.repositories or (entry and entry.birth))


def _origin(family: Family, entries: Mapping[str, Registration]) -> str | None:
    return family.remote or (entry.origin if (entry := entries.get(family.home)) else None)


def _may_have_moved(home: str) -> Diagnostic:
    message = "this project is gone, and nothing shows whether it is the one of the same name"
    hint = "if it moved, `graphmodel forget` with this path removes the old copy"
    return warning(Code.COLLECTION_GONE, message, Span(home), hint)
