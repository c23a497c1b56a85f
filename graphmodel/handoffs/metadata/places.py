"""`from`: a field in the document's own header lines, table or section."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmodel.handoffs.body.headings import HEADER
from graphmodel.handoffs.conventions import key_of
from graphmodel.handoffs.metadata.fields import Metadata
from graphmodel.markdown.blocks import Markdown
from graphmodel.markdown.frontmatter import StatedField
from graphmodel.markdown.statements import StatedText, of_body

_COLON = re.compile("[:：]")
_OF_THE_WHOLE = {"summary", "overview"}  # their sub-sections are the document's own


def take_placed(metadata: Metadata, markdown: Markdown, file: str) -> None:
    """The first of a field's places that states it decides. Frontmatter is already taken."""
    meaning = metadata.conventions.vocabulary.meaning
    statements: list[StatedText] = []
    for name, field in metadata.conventions.fields.items():
        for place in field.places:
            if place == "frontmatter":
                if name in metadata.values:
                    break
                continue
            statements = statements or [
                it._replace(headings=tuple(h for h in it.headings if meaning(h).type != HEADER))
                for it in of_body(markdown)
            ]
            if metadata.take_placed(field, list(_stated(metadata, name, place, statements)), file):
                break


def _stated(
    metadata: Metadata, name: str, place: str, statements: list[StatedText]
) -> Iterator[StatedField]:
    def is_key(text: str) -> bool:
        entry = metadata.conventions.keys.get(key_of(text))
        return entry is not None and entry[0].name == name

    for text, line, headings, is_row, lead in statements:
        key, *value = _COLON.split(text, 1)
        if place == "section":
            if headings and is_key(headings[-1]) and {*map(key_of, headings[:-1])} <= _OF_THE_WHOLE:
                yield StatedField(name, text, line)
        elif not headings and is_row == (place == "table"):
            if value and is_key(key):
                yield StatedField(name, value[0].strip(), line)
            elif lead and is_key(lead):
                yield StatedField(name, text, line)
