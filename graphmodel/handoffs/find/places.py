"""Which names of files and folders mean a handoff. Pure: nothing here looks at a disk."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import translate

from graphmodel.handoffs.find.exclusions import Exclusions

META_SUFFIX = ".meta.yaml"
SIDECAR_SUFFIX = ".graph.json"
FACTS_SUFFIX = ".facts.json"
BRIEFING_MARK = "<!-- graphmodel briefing"

_MARKDOWN = (".md", ".markdown")
_NUMBERED = re.compile(r"HANDOFF-(\d{1,18})\.md", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Places:
    """Each pattern matches a whole name, in any letter case."""

    folders: re.Pattern[str]
    flat_folders: re.Pattern[str]
    rolling_files: re.Pattern[str]
    loose_files: re.Pattern[str]
    other_files: re.Pattern[str]
    pointers: re.Pattern[str]
    hidden_folders: re.Pattern[str]
    never_walked: re.Pattern[str]
    tool_folders: re.Pattern[str]
    topic_folders: re.Pattern[str]
    code_files: tuple[str, ...]
    project_files: tuple[str, ...]
    rolling_names: tuple[str, ...]
    usual_parents: tuple[str, ...]
    excluded: Exclusions = field(default_factory=Exclusions)

    @classmethod
    def of(cls, data: Mapping[str, Sequence[str]]) -> Places:
        def names(key: str) -> re.Pattern[str]:
            return re.compile("|".join(map(translate, data[key])), re.IGNORECASE)

        return cls(
            names("folders"),
            names("flat_folders"),
            names("rolling_files"),
            names("loose_files"),
            names("other_files"),
            names("pointers"),
            names("hidden_folders"),
            names("never_walked"),
            names("tool_folders"),
            names("topic_folders"),
            tuple(data["code_files"]),
            tuple(data["project_files"]),
            tuple(data["rolling_files"]),
            tuple(data["usual_parents"]),
        )

    def may_be_handoff(self, name: str) -> bool:
        """For a file in a folder of handoffs."""
        return is_markdown(name) and name[0] != "." and not self.other_files.match(name)

    def is_walked(self, path: str) -> bool:
        """Whether a search that has reached the parent of this folder goes into it.

        `path` starts below the search's root, so that a hidden folder can be named.
        """
        above, _, name = path.rpartition("/")
        parent = above.rpartition("/")[2]
        if parent[:1] == "." and not self.folders.match(name):
            known = self.hidden_folders.match(parent) or self.folders.match(parent)
            if not known or self.tool_folders.match(name):
                return False
        return not self.never_walked.match(name)

    def is_topic(self, name: str) -> bool:
        """Whether a subfolder of a handoff folder may hold more of its handoffs."""
        if name[:1] in ".":
            return False
        return not self.never_walked.match(name) or bool(self.topic_folders.match(name))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(_MARKDOWN)


def handoff_number(name: str) -> int | None:
    """The number in `HANDOFF-NNN.md`."""
    match = _NUMBERED.fullmatch(name)
    return int(match[1]) if match else None


def meta_name(name: str) -> str:
    """`HANDOFF-001.md` has its recovered metadata in `HANDOFF-001.meta.yaml`."""
    return (name.rpartition(".")[0] or name) + META_SUFFIX


def is_briefing(data: bytes) -> bool:
    # Dropping NULs and byte order marks makes the test hold for UTF-16 as well.
    start = data[:128].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return start.startswith(BRIEFING_MARK.encode())
