"""The three ways to cite a record: its place, its short id, and a quotation of its opening words.

Each is stored as a name that starts with `@`. The names of a place and of a quotation only narrow
the search, and `executor/citations.py` chooses among the records that hold them.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple, Protocol, TypeVar
from zlib import crc32

from graphmodel.extraction import paths
from graphmodel.extraction.facts import NodeName, Reference
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.text.credentials import mask
from graphmodel.text.patterns import regex
from graphmodel.text.words import fold

T = TypeVar("T")

OWN = "@"
SHORT_IDS = "short_ids"  # in a handoff's bookkeeping, those of its records with credentials
FILE = "@file "  # a name of the document itself, whatever its node type
IN_FILE = "@in "  # a name of every record that may yet be reworded

_OPENING = 8  # letters: the shortest quotation of a longer record
_QUOTES = tuple("\"'“‘„«「")
_NO_LETTER = regex(r"[\W_]+")
_SHORT_ID = regex(r"r-[0-9a-f]{8}", re.IGNORECASE)
_PLACE = regex(r"(?:\.?/)?(.+?)(?::|#L)([0-9]+)(?:[-–:]L?[0-9]+)?:?")
_COMMIT = regex(r"(@[0-9a-f]{7})[0-9a-f]*$")


class Citation(NamedTuple):
    name: str  # that the record holds
    file: str | None = None  # a name that its document must hold
    quotation: str | None = None  # the `letters` with which its text must start


class CitedLine(NamedTuple):
    file: str
    line: int
    commit: str | None = None


class Citable(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def line(self) -> int | None: ...
    @property
    def short_id(self) -> str | None: ...


C = TypeVar("C", bound=Citable)


def short_id(text: str) -> str:
    """From the text alone, so that it is equal in every clone and for every verbatim repeat."""
    return f"r-{sha256(text.encode()).hexdigest()[:8]}"


def letters(text: str) -> str:
    """Equal for texts that differ in case, accents, spacing, punctuation or emphasis."""
    return _NO_LETTER.sub("", fold(text))


def sketch(text: str) -> list[int]:
    """Mostly shared by two wordings of a text, and too coarse to give the text back.

    It could give back a credential, to someone who has the rest.
    """
    opening = letters(mask(text))[:200]
    return sorted({crc32(opening[i : i + 3].encode()) % 2048 for i in range(len(opening))})


def path_and_line(written: str) -> tuple[str, int | None]:
    """Of `PATH`, `PATH:LINE`, or a place as an editor or a forge gives it."""
    place = _PLACE.fullmatch(written)
    return (written[: place.end(1)], int(place[2][:9])) if place else (written, None)


def cited(written: str, files: Mapping[C, str]) -> list[C]:
    """The records that a citation may mean today. `files` gives each record's file."""
    if quotation := parse(written).quotation:
        texts = {record: letters(record.text) for record in files if record.short_id}
        whole = [record for record in texts if texts[record] == quotation]
        return whole or [record for record in texts if texts[record].startswith(quotation)]
    path, line = path_and_line(written)
    if line is None:
        return [record for record in files if record.short_id == written.lower()]
    return in_cited_file(path, {it: file for it, file in files.items() if it.line == line})


def in_cited_file(path: str, files: Mapping[T, str]) -> list[T]:
    """The keys of the file that has this whole path, or else of all whose path ends with it."""
    wanted = _comparable(path)
    paths = {key: _comparable(file) for key, file in files.items()}
    whole = [key for key in paths if paths[key] == wanted]
    return whole or [key for key in paths if paths[key].endswith(wanted)]


def _comparable(path: str) -> str:
    """With one `/` in front, and a commit as short as git prints it."""
    path = unicodedata.normalize("NFC", path.replace("\\", "/"))
    return "/" + _COMMIT.sub(r"\1", path.removeprefix("./").removeprefix("/"))


def place_of(written: str) -> CitedLine | None:
    """Of a citation by a line of a working file, or of a revision."""
    if not (place := None if written.startswith(_QUOTES) else _PLACE.fullmatch(written)):
        return None
    file, line = place[1].replace("\\", "/"), int(place[2][:9])
    if commit := _COMMIT.search(file):
        return CitedLine(file[: commit.start()], line, commit[0][1:])
    return CitedLine(file, line)


def names_sought(reference: Reference) -> list[str]:
    """One of these is held by whichever node a reference means."""
    if reference.folder is not None:
        return [paths.END + paths.sought(reference.name, reference.folder)[0], reference.name]
    if reference.stood and (place := place_of(reference.name)):
        return [f"@id {reference.stood.short_id}", IN_FILE + place.file.rpartition("/")[2]]
    return [parse(reference.name).name if reference.cites else reference.name]


def parse(written: str) -> Citation:
    """What has none of the three forms is a name from `known_as`."""
    if written.startswith(_QUOTES):
        quotation = letters(written)
        return Citation(f"@text {quotation[:_OPENING]}", quotation=quotation)
    if _SHORT_ID.fullmatch(written):
        return Citation(f"@id {written}")
    if place := _PLACE.fullmatch(written):
        file = _COMMIT.sub(r"\1", place[1].replace("\\", "/"))
        return Citation(f"@at {file.rpartition('/')[2]}:{place[2]}", file=FILE + file)
    return Citation(written)


def names_of(
    handoff: Handoff, type: str, records: Iterable[tuple[str, Record]]
) -> Iterator[NodeName]:
    """`type` is the node type of the document, and each record comes with its own."""
    path = f"{handoff.source_directory or '.'}/{handoff.path}".removeprefix("./")
    steps = _COMMIT.sub(r"\1", path).split("/")
    # The briefing and the page leave out leading folders.
    for start in range(len(steps)):
        yield NodeName(handoff.id, type, FILE + "/".join(steps[start:]))
    yield NodeName(handoff.id, type, whole_path(FILE + "/".join(steps)))
    for node_type, record in records:
        text, line = record.text, record.line_start
        opening = letters(text[:40])
        opening = (opening if len(opening) > _OPENING else letters(text))[:_OPENING]
        yield NodeName(record.id, node_type, f"@at {steps[-1]}:{line}", line)
        yield NodeName(record.id, node_type, f"@id {short_id(text)}", line)
        yield NodeName(record.id, node_type, f"@text {opening}", line)
        if not handoff.commit:
            yield NodeName(record.id, node_type, IN_FILE + steps[-1], line)


def whole_path(file: str) -> str:
    """The name of the document that has no folder in front of `file`."""
    return f"{FILE}/{file.removeprefix(FILE)}"
