"""What a search must know of some files before they are read, parsed once for both."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from graphmodel.diagnostics import GraphModelError
from graphmodel.files import disk, slashed
from graphmodel.files.stamps import learned
from graphmodel.files.text import decode, read_bytes
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.metadata.dates import date_in_name
from graphmodel.handoffs.order import natural
from graphmodel.sources.places import MAX_HANDOFF_BYTES, NOTE_TITLE, WORD, is_briefing, meta_name
from graphmodel.sources.search import Find
from graphmodel.text.patterns import regex
from graphmodel.text.words import bare_label

if TYPE_CHECKING:
    from graphmodel.handoffs.document import ParsedFile

# Of each collection, so many handoffs are asked for the project's id, and so many more by their
# opening lines alone. Asking all would make one named file cost as much as its whole folder
# wherever no handoff states an id.
NEWEST_ASKED, OLDEST_ASKED, SKIMMED = 24, 8, 500
_OPENING_BYTES = 1500
WORDS_FOR_EACH_USE = 400  # a text that says "handoff" more often is about handoffs
_TITLE = regex(r"^# +(.*)", re.MULTILINE)
# Code, a path, and a note that speaks of itself or of its neighbours.
_NOT_PROSE = regex(r"`[^`\n]*`|[/.]\w\S*|[\w-]{0,40}[/.]\w|(?i:this|previous|last|next) \S+")
_NAMED_VALUE = regex(r"[\w *-]{0,12}[:：|](?![ *`]*[^\s/\\]*[/\\])")  # not `Project: /a/path`

# By the conventions' variant, the file, its bytes and those of its `.meta.yaml`.
Parsed = dict[tuple[str, str, bytes, bytes | None], "ParsedFile"]


class Previews:
    """The `Previewer` of a search. What it parses is left in `parsed`, for `read_sources`."""

    def __init__(self, conventions: Conventions, parsed: Parsed | None = None) -> None:
        self.conventions, self.places = conventions, conventions.places
        self._parsed = {} if parsed is None else parsed

    def has_records(self, file: str) -> bool:
        has_meta = disk.isfile(meta_name(file))
        find = partial(self._gives_records, file, has_meta)
        return learned(f"records in {file}", _with(file, has_meta), self.conventions.variant, find)

    def is_note(self, file: str, *, is_called_one: bool) -> bool:
        """Its title says that it is a handoff or, if it is called one, they are not its subject."""
        find = partial(self._reads_as_note, file, is_called_one)
        return learned(f"kind of {file}", [file], is_called_one, find) and self.has_records(file)

    def _reads_as_note(self, file: str, is_called_one: bool) -> bool:
        with suppress(GraphModelError):
            text = decode(read_bytes(file, MAX_HANDOFF_BYTES), file, [])
            if (title := _TITLE.search(text)) and NOTE_TITLE.match(title[1]):
                return True
            lines = filter(WORD.search, text.split("\n")) if is_called_one else ()
            uses = len(WORD.findall(_NOT_PROSE.sub("", "\n".join(lines))))
            return is_called_one and uses < max(2, len(text.split()) / WORDS_FOR_EACH_USE)
        return is_called_one  # so that reading it reports the fault

    def project_id(self, finds: Sequence[Find]) -> str | None:
        asked = sorted((file for find in finds for file in _asked(find)), reverse=True)
        return next(filter(None, (self._id_in(*file[2:]) for file in asked)), None)

    def _parse(self, file: str, data: bytes, has_meta: bool) -> ParsedFile:
        from graphmodel.handoffs.document import read_document

        meta = read_bytes(meta_name(file), MAX_HANDOFF_BYTES) if has_meta else None
        if (key := (self.conventions.variant, file, data, meta)) not in self._parsed:
            self._parsed[key] = read_document(data, meta, file, self.conventions, headers=True)
        return self._parsed[key]

    def _gives_records(self, file: str, has_meta: bool) -> bool:
        with suppress(GraphModelError):
            data = read_bytes(file, MAX_HANDOFF_BYTES) if not disk.isdir(file) else b""
            return bool(self._parse(file, data, has_meta).entries)
        return True  # so that reading it reports the fault

    def _id_in(self, file: str, has_meta: bool, skim: bool) -> str | None:
        find = partial(self._stated_by, file, has_meta, skim)
        given = self.conventions.variant, skim
        return learned(f"id in {file}", _with(file, has_meta), given, find)

    def _stated_by(self, file: str, has_meta: bool, skim: bool) -> str | None:
        with suppress(GraphModelError):
            data = read_bytes(file, MAX_HANDOFF_BYTES)
            if is_briefing(data) or (skim and not has_meta and not self._opens_with_id(data)):
                return None
            if has_meta or self._label.search(bare_label(decode(data, file, []))):
                stated = self._parse(file, data, has_meta).metadata.values
                return str(stated.get("project_id", "")) or None
        return None

    def _opens_with_id(self, data: bytes) -> bool:
        # Without its NULs, UTF-16 has its Latin keys in the clear.
        opening = data[:_OPENING_BYTES].replace(b"\0", b"").decode(errors="ignore").lower()
        return any(
            _NAMED_VALUE.match(opening, key.end())
            and not opening[: key.start()].rstrip(" *_`")[-1:].isalnum()
            for key in self._keys.finditer(opening)
        )

    @cached_property
    def _keys(self) -> re.Pattern[str]:
        field = self.conventions.fields["project_id"]
        names = {re.split(r"[\W_]", name.lower())[0] for name in (field.name, *field.aliases)}
        return re.compile("|".join(sorted(names)))

    @cached_property
    def _label(self) -> re.Pattern[str]:
        """Matches in any text that states a project id, and spares most others their parsing."""
        field = self.conventions.fields["project_id"]
        names = sorted(
            {re.split(r"[\W_]", bare_label(name))[0] for name in (field.name, *field.aliases)}
        )
        # After the key comes a colon, a table's border or, in a heading, the end of the line.
        return re.compile(f"(?:{'|'.join(names)})(?:.{{0,48}}?[:|]|.{{0,12}}\n)")


def _with(file: str, has_meta: bool) -> list[str]:
    return [file, meta_name(file)] if has_meta else [file]


def _asked(find: Find) -> Iterator[tuple[str, tuple[str, str], str, bool, bool]]:
    """Names stand in for dates: a clone has no modification times to go by."""
    files = sorted((date_in_name(name) or "", natural(name), name) for name in find.files)
    directory = slashed.join(find.directory, "")
    for age, (date, key, name) in enumerate(reversed(files)):
        skim = NEWEST_ASKED <= age < len(files) - OLDEST_ASKED
        if not skim or age < NEWEST_ASKED + SKIMMED:
            has_meta = bool(find.metas) and meta_name(name) in find.metas
            yield date, key, directory + name, has_meta, skim
