"""The copies that file-sync tools, editors and `git mergetool` leave beside a note."""

from __future__ import annotations

from collections.abc import Iterable

from graphmodel.sources.places import Places, is_markdown


def copies_among(names: Iterable[str], places: Places) -> set[str]:
    """Those of one folder's Markdown files that are a copy, by their name and their neighbours'."""
    files = sorted((name.rpartition(".")[0], name) for name in names if is_markdown(name))
    stems = {stem for stem, _ in files}
    copies = set()
    shorter: list[str] = []  # the stems that this one starts with
    for stem, name in files:
        while shorter and not stem.startswith(shorter[-1]):
            shorter.pop()
        # Copies are numbered from 2, so beside `Session 1`, `Session 2` is a note of its own.
        if places.conflict_marks.search(stem) or any(
            places.copy_endings.fullmatch(stem, len(original)) and f"{original} 1" not in stems
            for original in shorter
        ):
            copies.add(name)
        shorter.append(stem)
    return copies
