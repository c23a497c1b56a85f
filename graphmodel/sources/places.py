"""Which names of files and folders mean a handoff. Pure: nothing here looks at a disk."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from typing import Any

from graphmodel.files import bundled
from graphmodel.sources.exclusions import Exclusions
from graphmodel.text.patterns import regex

META_SUFFIX = ".meta.yaml"
DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
SIDECAR_SUFFIX = ".graph.json"
FACTS_SUFFIX = ".facts.json"
MAX_HANDOFF_BYTES = 4 * 2**20
BRIEFING_MARK = "<!-- graphmodel briefing"

_LISTS = ("code_files", "project_files", "usual_parents")
_EXPRESSIONS = ("subject_files", "conflict_marks", "copy_endings")
_WORD = r"hand[-_ ]?o(?:ff|ver)"
WORD = regex(_WORD, re.IGNORECASE)
# A title that says what its file is, and not what it is about.
NOTE_TITLE = regex(
    rf"(?i)\W*(?:(?:session|agent|context)[ -])?{_WORD}(?: notes?| summary)?"
    r"\s*(?:[:：|(#—–\d]|- |$)"
)
# File names with nothing but the word and a number or date, and with neither after some words.
ONLY_NUMBERED = regex(rf"(?i)(?=.*\d)[\W\d_]*(?:session[\W\d_]*)?{_WORD}[\W\d_]*\.\w+$")
UNDATED = regex(rf"(?i)\D+[-_. ]{_WORD}\D*$")
_MARKDOWN = (".md", ".markdown")
_NUMBERED = regex(r"HANDOFF-(\d{1,18})\.md", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Places:
    """`places` of the conventions. A list of globs matches a whole name, in any letter case."""

    folders: re.Pattern[str]
    flat_folders: re.Pattern[str]
    archive_folders: re.Pattern[str]
    rolling_files: re.Pattern[str]
    other_files: re.Pattern[str]
    pointers: re.Pattern[str]
    hidden_folders: re.Pattern[str]
    never_walked: re.Pattern[str]
    doubtful_folders: re.Pattern[str]
    package_parents: re.Pattern[str]
    template_folders: re.Pattern[str]
    definition_folders: re.Pattern[str]
    scratch_folders: re.Pattern[str]
    note_folders: re.Pattern[str]
    tool_folders: re.Pattern[str]
    dependency_folders: re.Pattern[str]
    topic_folders: re.Pattern[str]
    subject_files: re.Pattern[str]
    conflict_marks: re.Pattern[str]
    copy_endings: re.Pattern[str]
    code_files: tuple[str, ...]
    project_files: tuple[str, ...]
    rolling_names: tuple[str, ...]
    usual_parents: tuple[str, ...]
    excluded: Exclusions = field(default_factory=Exclusions)

    @classmethod
    def of(cls, data: Mapping[str, Sequence[str]]) -> Places:
        values: dict[str, Any] = {"rolling_names": tuple(data["rolling_files"])}
        for key, entries in data.items():
            if key in _LISTS:
                values[key] = tuple(entries)
            elif key in _EXPRESSIONS:
                values[key] = regex("|".join(entries))
            else:
                values[key] = regex("|".join(map(translate, entries)), re.IGNORECASE)
        return cls(**values)

    def may_be_handoff(self, name: str) -> bool:
        """For a file in a folder of handoffs."""
        if not is_markdown(name) or name[0] == ".":
            return False
        return not self.other_files.match(name) or bool(self.subject_files.fullmatch(name))

    def is_named(self, name: str) -> bool:
        """Whether a file or a folder has the word in its name."""
        return bool(WORD.search(name))

    def is_walked(self, path: str) -> bool:
        """Whether a search that has reached the parent of this folder goes into it.

        `path` starts below the search's root, so that a hidden folder can be named.
        """
        *above, name = path.split("/")
        parent = above[-1] if above else ""
        if parent[:1] == "." and not self.folders.match(name):
            known = self.is_for_notes(parent) or self.is_named(parent)
            if not (known or self.archive_folders.match(name)) or self.tool_folders.match(name):
                return False
        if "plugins" in above and self.definition_folders.match(name) and parent != "plugins":
            return False
        if self.never_walked.match(name) or self.template_folders.match(name):
            return False
        if self.doubtful_folders.match(name):
            return bool(self.package_parents.match(parent) or self.archive_folders.match(name))
        return not self.conflict_marks.search(name)

    def is_topic(self, name: str) -> bool:
        """Whether a subfolder of a handoff folder may hold more of its handoffs."""
        if self.archive_folders.match(name):
            return True
        if name[:1] in "." or self.never_walked.match(name) or self.template_folders.match(name):
            return False
        if self.conflict_marks.search(name):
            return False
        return not self.doubtful_folders.match(name) or bool(self.topic_folders.match(name))

    def is_for_notes(self, name: str) -> bool:
        """Whether a folder's name says that it holds the project's own notes."""
        kinds = self.folders, self.note_folders, self.hidden_folders, self.archive_folders
        usual = any(name in parent.split("/") for parent in self.usual_parents)
        return usual or any(kind.match(name) for kind in kinds)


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


@cache
def built_in_places() -> Places:
    return Places.of(bundled.conventions()["places"])


def is_markdown(name: str) -> bool:
    return name.lower().endswith(_MARKDOWN)


def handoff_number(name: str) -> int | None:
    """The number in `HANDOFF-NNN.md`."""
    match = _NUMBERED.fullmatch(name)
    return int(match[1]) if match else None


def meta_name(name: str, data: str = "") -> str:
    """`HANDOFF-001.md` has its recovered metadata in `HANDOFF-001.meta.yaml`, or a set's `data`."""
    if data:
        folder, slash, own = name.rpartition("/")
        return folder + slash + data.replace("*", own.rpartition(".")[0] or own)
    return (name.rpartition(".")[0] or name) + META_SUFFIX


def is_briefing(data: bytes) -> bool:
    # Dropping NULs and byte order marks makes the test hold for UTF-16 as well.
    start = data[:128].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return start.startswith(BRIEFING_MARK.encode())
