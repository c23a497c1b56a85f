"""One file's bytes to its records, sections and metadata, before it has a place or ids."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files.text import decode, read_text
from graphmodel.handoffs.body.outline import Outline, outline
from graphmodel.handoffs.body.passages import find_passages
from graphmodel.handoffs.body.records import FoundRecord, find_records
from graphmodel.handoffs.body.surroundings import add_surroundings
from graphmodel.handoffs.body.whole import with_whole_file_records
from graphmodel.handoffs.conventions import Conventions, HeadingRule
from graphmodel.handoffs.handoff import Evidence, Passage, Section, SkippedSection
from graphmodel.handoffs.metadata.checks import missing
from graphmodel.handoffs.metadata.evidence import weigh
from graphmodel.handoffs.metadata.fields import Metadata, Origin
from graphmodel.handoffs.metadata.header import (
    footer_statements,
    handoff_references,
    header_statements,
    prose_statements,
)
from graphmodel.handoffs.metadata.places import take_placed
from graphmodel.markdown.blocks import Kind, Markdown
from graphmodel.markdown.frontmatter import (
    StatedField,
    data_tree,
    frontmatter_tree,
    is_unclosed,
    salvage,
    split_frontmatter,
)
from graphmodel.markdown.markup import plain
from graphmodel.markdown.private import Mark, without_marked, without_private
from graphmodel.markdown.repairs import unwrapped
from graphmodel.sources.meta import meta_statements
from graphmodel.sources.places import DATA_SUFFIXES, handoff_number, meta_name


@dataclass(frozen=True, slots=True)
class ParsedFile:
    text: str
    entries: list[FoundRecord]
    sections: tuple[Section, ...]
    skipped: tuple[SkippedSection, ...]
    metadata: Metadata
    origin: Origin | None  # None: no frontmatter, no `.meta.yaml`, and headers were not read
    sibling: list[StatedField]  # all that the `.meta.yaml` states, declared or not
    warnings: tuple[Diagnostic, ...]
    title: str | None
    passages: tuple[Passage, ...]
    frontmatter_lines: int
    evidence: Evidence
    beside: dict[str, str]  # as in `Handoff`


def read_document(
    data: bytes,
    meta: bytes | None,
    file: str,
    conventions: Conventions,
    *,
    headers: bool,
    marks: Set[Mark] = frozenset(),
    data_file: str | None = None,
) -> ParsedFile:
    """`meta` is that of `data_file`, else the `.meta.yaml`. Only the last name of `file` counts.

    `marks` is what other versions of the file have marked private.
    """
    filename = file.rpartition("/")[2]
    warnings: list[Diagnostic] = []
    metadata = Metadata(conventions)
    text = public_text(data, file, marks, warnings)
    # The numbered format is ours to enforce. Any other convention is merely read.
    strict = not headers and handoff_number(filename) is not None
    if filename.lower().endswith(DATA_SUFFIXES):
        note, skip, has_frontmatter = text, len(text.removesuffix("\n").split("\n")), True
        metadata.take_tree(data_tree(text, file, warnings), "frontmatter", file)
    else:
        note = unwrapped(text)
        skip, has_frontmatter = _take_frontmatter(note, file, metadata, warnings, strict)
    sibling, beside = [], {}
    if meta is not None and data_file:
        beside[data_file] = stated = public_text(meta, data_file, marks, warnings)
        metadata.take_tree(data_tree(stated, data_file, warnings), "meta_yaml", data_file)
    elif meta is not None:
        meta_file = meta_name(file)
        stated = without_private(decode(meta, meta_file, warnings), meta_file, warnings)
        sibling = meta_statements(stated, meta_file)
        metadata.take(sibling, "meta_yaml", meta_file, strict=True)

    vocabulary = conventions.vocabulary
    markdown = Markdown(note, file, skip, lambda title: vocabulary.meaning(title).bare)
    warnings += markdown.warnings
    titled = {it.type for it in conventions.added if it.in_title and it.unit in ("item", "row")}
    root = outline(markdown.blocks, vocabulary, titled)
    for entry in conventions.added:  # one that says nothing but its sets is for their whole files
        if entry == HeadingRule(entry.type, (), (), in_title=True):
            for part in (it for it in root.parts if it.meaning.type is None):
                part.meaning = part.meaning._replace(type=entry.type)
    entries, skipped = find_records(markdown, root, conventions)
    evidence = Evidence()
    if headers:
        take_placed(metadata, markdown, file)
        if any(not field.path for field in conventions.fields.values()):
            metadata.take(header_statements(markdown, root, conventions), "header", file)
    if headers and "date" in conventions.fields:
        _take_from_prose(metadata, markdown, root, file)
        evidence = weigh(metadata, markdown, root, entries, filename, conventions)
    if errors := [d for d in metadata.diagnostics if d.severity == "error"]:
        raise GraphModelError(errors)

    add_surroundings(markdown, root, entries)
    origin: Origin | None = "header" if headers else None
    if has_frontmatter or meta is not None:
        origin = "frontmatter" if has_frontmatter else "meta_yaml"
    title = next((plain(p.heading.lead) for p in root.descendants() if p.heading.level == 1), None)
    roles = conventions.roles if conventions.has_roles else None
    return ParsedFile(
        text,
        with_whole_file_records(entries, markdown, root, conventions, title or filename),
        tuple([Section(p.heading.lead, p.heading.start, p.end) for p in root.descendants()]),
        tuple(skipped),
        metadata,
        origin,
        sibling,
        (*warnings, *metadata.diagnostics, *missing(metadata, next(iter(beside), file))),
        title,
        find_passages(text, root, entries, roles) if conventions.has_sections else (),
        skip,
        evidence,
        beside,
    )


def public_text(data: bytes, file: str, marks: Set[Mark], warnings: list[Diagnostic]) -> str:
    return without_marked(without_private(decode(data, file, warnings), file, warnings), marks)


def text_of(file: str) -> str | None:
    """A note without its private text, or None if it cannot be read here."""
    try:
        return without_private(read_text(file, []), file, [])
    except GraphModelError:
        return None


def _take_frontmatter(
    text: str, file: str, metadata: Metadata, warnings: list[Diagnostic], strict: bool
) -> tuple[int, bool]:
    """How many lines the frontmatter takes up, and whether there is one."""
    frontmatter = split_frontmatter(text)
    try:
        if frontmatter is None:
            if is_unclosed(text):
                message, hint = "the frontmatter never ends", "close it with a `---` line"
                raise error(Code.BAD_METADATA, message, Span(file, 1), hint)
            return 0, False
        tree = frontmatter_tree(frontmatter, file)
    except GraphModelError as cause:
        if strict or cause.diagnostics[0].code is Code.LIMIT:
            raise
        warnings += (replace(fault, severity="warning") for fault in cause.diagnostics)
        if frontmatter is None or "\n## " in frontmatter.text:  # the `---` was a rule further down
            return 0, False
        tree = salvage(frontmatter, file)
    metadata.take_tree(tree, "frontmatter", file, strict=strict)
    return frontmatter.last_line, True


def _take_from_prose(metadata: Metadata, markdown: Markdown, root: Outline, file: str) -> None:
    """The date and the predecessor, where no header line states them."""
    if not {"date", "continues"} <= metadata.values.keys():
        metadata.take(prose_statements(root, metadata.conventions), "header", file)
    if "continues" not in metadata.values:
        named = [s for s in handoff_references(markdown) if metadata.field_of(s) == "continues"]
        metadata.take(named, "header", file)
    if "date" not in metadata.values:
        metadata.guess_date(_opening_lines(root), file.rpartition("/")[2])
        dated = [s for s in footer_statements(markdown) if metadata.field_of(s) == "date"]
        metadata.take(dated, "header", file)


def _opening_lines(root: Outline) -> Iterator[tuple[str, int]]:
    """The title, a short line under it and the first heading: where a bare date may stand."""
    for index, part in enumerate(root.descendants()):
        if index == 2:
            return
        yield part.heading.lead, part.heading.start
        for block in part.blocks[:1] if index == 0 else ():
            if block.kind is Kind.PARAGRAPH and len(block.lead) <= 80 and "`" not in block.lead:
                yield block.lead, block.start
