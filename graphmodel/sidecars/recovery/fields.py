"""A historical handoff's metadata. The first source with a value decides each field.

These are frontmatter; the manifest, for `project_id`; the classification, unless a header gives the
track; header lines; a date in the name or title; and a statement in the body. Conflicts give null.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from graphmodel.handoffs.body.outline import outline
from graphmodel.handoffs.conventions import Conventions, key_of
from graphmodel.handoffs.document import read_document
from graphmodel.handoffs.handoff import MetadataValue
from graphmodel.handoffs.metadata.fields import Metadata
from graphmodel.handoffs.metadata.header import footer_statements, header_statements
from graphmodel.markdown.blocks import Kind, Markdown
from graphmodel.markdown.frontmatter import StatedField, split_frontmatter

# In a body, only a field's first few spellings count: `Updated:` may be about anything.
_EXPLICIT_RANKS = 3
_LABELLED = re.compile(r"\s*(?:[-*+]\s+)?([^:：`]{1,48})[:：](?:\*\*|__)?\s*(\S.{0,200})")
_CONTINUES = re.compile(
    r"(?:^[\s>*_-]*|\b(?:this|questo) (?:handoff|session|sessione) )"
    r"(?:continues(?: from)?|continued from|continuation of|continua da)"
    r"[\s*_`\[]+(HANDOFF-\d+(?:\.md)?)\b",
    re.IGNORECASE,
)


@dataclass
class Recovered:
    native: set[str]  # the fields that frontmatter gives, which nothing may override
    has_frontmatter: bool
    values: dict[str, MetadataValue] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    nulls: dict[str, str] = field(default_factory=dict)  # why each null field is null

    def set(self, name: str, value: MetadataValue, origin: str, line: int | None = None) -> None:
        self.values[name], self.origins[name] = value, origin
        self.nulls.pop(name, None)
        if line:
            self.lines[name] = line

    def unset(self, name: str, reason: str) -> None:
        del self.values[name], self.origins[name]
        self.nulls[name] = reason


def recover_fields(
    data: bytes, file: str, conventions: Conventions, labels: Mapping[str, MetadataValue]
) -> Recovered:
    """`labels` is the classification. Any `.meta.yaml` is ignored, so reruns give one result."""
    document = read_document(data, None, file, conventions, headers=True)
    read = document.metadata
    found = Recovered(read.values.keys() - read.from_header, document.origin == "frontmatter")
    frontmatter = split_frontmatter(document.text)
    markdown = Markdown(document.text, file, frontmatter.last_line if frontmatter else 0)
    root = outline(markdown.blocks, conventions.vocabulary)
    header = {read.field_of(s): s for s in reversed(header_statements(markdown, root, conventions))}
    closing = {statement.line for statement in footer_statements(markdown)}
    body = _body_values(markdown, conventions)
    for name in conventions.fields:
        if name in found.native:
            continue
        stated = body.get(name, [])
        if name in labels and not (name == "track" and name in read.values):
            found.set(name, labels[name], "classification")
        elif name in read.values:
            line = read.lines.get(name)
            origin = "body" if name not in header and line in closing else "header"
            found.set(name, read.values[name], origin, line)
        elif said := header.get(name):
            found.nulls[name] = f"line {said.line} gives no usable value: {str(said.value)[:60]}"
        elif len(stated) > 1:
            found.nulls[name] = f"lines {stated[0][1]} and {stated[1][1]} disagree"
        elif stated:
            found.set(name, stated[0][0], "body", stated[0][1])
        else:
            found.nulls[name] = "not stated"
    return found


def _body_values(
    markdown: Markdown, conventions: Conventions
) -> dict[str, list[tuple[MetadataValue, int]]]:
    """For each field, the different values that the body states, with the first line of each."""
    found: dict[str, list[tuple[MetadataValue, int]]] = {}
    for statement in _body_statements(markdown, conventions):
        alone = Metadata(conventions)
        alone.take([statement], "header", markdown.file)
        for name, value in alone.values.items():
            known = found.setdefault(name, [])
            if all(_bare(value) != _bare(other) for other, _ in known):
                known.append((value, statement.line))
    return found


def _body_statements(markdown: Markdown, conventions: Conventions) -> Iterator[StatedField]:
    code = {n for b in markdown.blocks if b.kind is Kind.CODE for n in range(b.start, b.end + 1)}
    for block in markdown.blocks:
        if block.kind not in (Kind.PARAGRAPH, Kind.ITEM) or block.quoted:
            continue
        for number in range(block.start, block.end + 1):
            line = markdown.lines[number][:1000]
            if number in code or line.lstrip().startswith(("```", "~~~")):
                break
            if sentence := _CONTINUES.search(line):
                yield StatedField("continues", sentence[1], number)
            elif pair := _LABELLED.fullmatch(line):
                key = key_of(pair[1])
                rank = conventions.keys[key][1] if key in conventions.keys else _EXPLICIT_RANKS
                if rank < _EXPLICIT_RANKS or key in conventions.operator_keys:
                    yield StatedField(pair[1], pair[2].rstrip(), number)


def _bare(value: MetadataValue) -> MetadataValue:
    return value.removesuffix(".md") if isinstance(value, str) else value
