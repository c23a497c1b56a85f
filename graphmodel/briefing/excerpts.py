"""What a note says, item by item: its records, and the blocks of its sections that are in none."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from graphmodel.answers.memory import RecalledRecord, RecalledSection
from graphmodel.answers.timeline import RecalledHandoff
from graphmodel.briefing import prose
from graphmodel.handoffs.handoff import DatedPart
from graphmodel.markdown.blocks import Block, Kind, Markdown
from graphmodel.text.excerpts import one_line, shortened
from graphmodel.text.sentences import sentences

HEADER, OTHER = "header", "other"  # roles: of a note's opening, and of a section that has none
LONGEST_SUBJECT = 110
TITLE_WORDS = 5
STOCK = 2  # a heading that is used more often comes from a template
_HEADER_LINE = re.compile(r"\W*[\w /-]{2,30}[*_]*[:：]")
_ORNAMENT = re.compile(r"^\d+[.)] |^<(?=[\w-]+>$)|(?<=\w)>$")
_WORD = re.compile(r"[^\W\d_]+")
_CAPTION = re.compile(r"[:：][*_]*$")


@dataclass(eq=False)
class Excerpt:
    handoff: RecalledHandoff | None  # None for the row of a query
    line: int | None
    text: str
    role: str | None  # of its section, or its record type
    subject: str = ""  # the sub-heading or caption without which it may be misread
    place: int = 0  # among those of its section
    section: int = 0  # the line on which that starts
    is_header: bool = False  # it stands above the first heading after the title
    chapter: str = ""  # the heading above that of its section

    @staticmethod
    def of(record: RecalledRecord) -> Excerpt:
        return Excerpt(record.handoff, record.line, record.text, record.type)

    @property
    def kind(self) -> str:
        return HEADER if self.is_header else self.role or OTHER

    @cached_property
    def pieces(self) -> list[prose.Piece]:
        return prose.pieces_of(self.text)

    @property
    def part(self) -> DatedPart | None:
        return self.handoff.part_at(self.line or 0) if self.handoff else None


def texts_of(excerpts: Iterable[Excerpt]) -> Iterator[str]:
    return (piece.text for excerpt in excerpts for piece in excerpt.pieces)


class Excerpts:
    """Of one project. A section is parsed when it is first needed."""

    def __init__(self, sections: Sequence[RecalledSection]) -> None:
        self._sections: dict[RecalledHandoff, list[RecalledSection]] = defaultdict(list)
        for section in sections:
            self._sections[section.handoff].append(section)
        named = {(s.handoff, s.headings[-1].casefold()) for s in sections if s.headings}
        self._uses = Counter(heading for _, heading in named)
        self._roles = {(it.handoff, it.role, *it.headings) for it in sections}
        self._parsed: dict[RecalledSection, list[Excerpt]] = {}

    def size(self, handoff: RecalledHandoff) -> int:
        return sum(len(section.text) for section in self._sections[handoff])

    def roles(self, handoff: RecalledHandoff) -> set[str | None]:
        return {section.role for section in self._sections[handoff]}

    def title(self, handoff: RecalledHandoff) -> Excerpt | None:
        """If it says more than whose note this is."""
        for it in self._sections[handoff][:2]:
            is_title = len(it.headings) == 1 and it.text.startswith("# ") and not it.role
            if is_title and len(_WORD.findall(it.headings[0])) >= TITLE_WORDS:
                return Excerpt(handoff, it.line, it.headings[0], None, is_header=True)
        return None

    def of_record(self, record: RecalledRecord) -> Excerpt:
        found = Excerpt.of(record)
        sections = self._sections[record.handoff]
        if at := bisect_right(sections, record.line or 0, key=lambda section: section.line or 0):
            if sections[at - 1].line == record.line:  # a sub-heading with its body
                found.text = re.sub(r"^(.*[^\s.:：。?!])\n", r"\1:\n", record.text, count=1)
                found.text = re.sub(r"^\d+[.)] ", "", found.text)
            else:
                blocks = self._of_section(sections[at - 1])
                at = bisect_left(blocks, record.line or 0, key=lambda block: block.line or 0)
                if at < len(blocks) and blocks[at].line == record.line:
                    found.subject = blocks[at].subject
        return found

    def beside(self, handoff: RecalledHandoff, records: Sequence[RecalledRecord]) -> list[Excerpt]:
        """The blocks that none of the handoff's `records` holds."""
        held = {
            n for it in records if it.line for n in range(it.line, (it.last_line or it.line) + 1)
        }
        blocks = (it for section in self._sections[handoff] for it in self._of_section(section))
        return [it for it in blocks if it.line not in held]

    def _of_section(self, section: RecalledSection) -> list[Excerpt]:
        if section not in self._parsed:
            self._parsed[section] = found = list(self._blocks(section))
            for place, excerpt in enumerate(found):
                excerpt.place = place
        return self._parsed[section]

    def _blocks(self, section: RecalledSection) -> Iterator[Excerpt]:
        handoff, text = section.handoff, section.text
        is_header = not section.headings or (len(section.headings) == 1 and text.startswith("# "))
        is_header = is_header and not section.role and section in self._sections[handoff][:2]
        heading = "" if is_header else self._heading(section)
        if is_header and text.startswith(("---\n", "+++\n")):
            closing = re.compile(r"(?m)^(?:---|\+\+\+)\s*?$").search(text, 4)
            skip = text.count("\n", 0, closing.end()) + 1 if closing else 0
        else:
            skip = 0
        markdown = Markdown(text, handoff.file, skip)
        for start, body, names in _captioned(markdown, is_header):
            if body.startswith("```") and not (heading or names) and section.headings:
                names = [section.headings[-1]]
            subject = ": ".join(filter(None, map(_as_subject, [heading, *names])))
            if any(map(str.isalnum, body)):
                line = (section.line or 1) + start - 1
                place = 0, section.line or 0, is_header, "".join(section.headings[1:][-2:-1])
                yield Excerpt(handoff, line, body, section.role, subject, *place)

    def _heading(self, section: RecalledSection) -> str:
        """Empty if it says no more than the briefing's own heading will."""
        if not section.headings:
            return ""
        heading = section.headings[-1]
        is_under_its_role = (section.handoff, section.role, *section.headings[:-1]) in self._roles
        is_plain = len(heading.split()) <= 2 or self._uses[heading.casefold()] > STOCK
        return "" if section.role and is_plain and not is_under_its_role else heading


def _captioned(markdown: Markdown, is_header: bool) -> Iterator[tuple[int, str, list[str]]]:
    """Each block's first line and text, with the label, caption and columns that it is under."""
    label = caption = columns = announced = ""
    blocks = [block for block in markdown.blocks if block.kind is not Kind.RULE]
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        body = _text_of(markdown, block)
        if block.kind in (Kind.HEADING, Kind.OPEN, Kind.CLOSE):
            label, caption, announced = body if block.start > 1 else "", "", ""
            continue
        if block.kind is Kind.TABLE_HEAD:
            columns = body
            continue
        just_announced, announced = announced, ""
        if block.kind is Kind.PARAGRAPH:
            caption = just_announced  # it holds for a whole list, but for one paragraph
            label = "" if body.startswith("**") else label
            if following and _CAPTION.search(body):
                *before, announced = sentences(body)
                body = " ".join(before)
        names = [label, caption, columns if block.kind is Kind.ROW else ""]
        for offset, text in (
            _fields(markdown, block) if is_header and not announced else [(0, body)]
        ):
            yield block.start + offset, text, list(filter(None, names))
        caption = announced or caption


def _text_of(markdown: Markdown, block: Block) -> str:
    if block.kind is Kind.CODE:
        lines = markdown.lines[block.start : block.end + 1]
        is_fenced = lines[0].lstrip().startswith(("```", "~~~"))
        return "\n".join(lines if is_fenced else ["```", *(it[4:] for it in lines), "```"])
    text = markdown.text(block, block.end)
    return text if block.box is None else f"[{block.box or ' '}] {text}"


def _fields(markdown: Markdown, block: Block) -> list[tuple[int, str]]:
    """A header's `Key: value` lines are one paragraph to Markdown."""
    lines = [line.strip() for line in markdown.lines[block.start : block.end + 1]]
    if block.kind is Kind.PARAGRAPH and all(map(_HEADER_LINE.match, lines)):
        return list(enumerate(lines))
    return [(0, _text_of(markdown, block))]


def _as_subject(text: str) -> str:
    plain = _ORNAMENT.sub("", prose.unstressed(one_line(text))).rstrip(":： ")
    return shortened(plain, LONGEST_SUBJECT)
