"""The type of a section whose heading names none: what its words, place and text say together."""

from __future__ import annotations

from collections.abc import Collection

from graphmodel.handoffs.body.headings import NEXT_ACTION, NONE, PROGRESS, QUESTION
from graphmodel.handoffs.body.outline import Outline
from graphmodel.handoffs.body.prose import COLONS, Prose
from graphmodel.markdown.blocks import LABEL_LEVEL, TICKS


class WordingClues:
    def __init__(self, prose: Prose, lacking: Collection[str]) -> None:
        self.prose = prose
        self.kinds_in = prose.conventions.vocabulary.kinds_in
        self.lacking = lacking  # the types for which a section may stand in
        self.offered: set[str] = set()  # the types for which one could

    def type_of(
        self, part: Outline, parent: Outline, within: str | None, *, sections: bool, weighs: bool
    ) -> str | None:
        """`within` is the type of `parent`, which gives no records itself.

        `sections` says that the parent's sub-headings are sections, and not just topics.
        `weighs` is off under a heading that rules records out.
        """
        own = None if self.is_incidental(part, parent, within, sections) else part.meaning.type
        if weighs:
            own = self.borne_out(part, sections) or own
        return NONE if own in (None, PROGRESS) and self.is_routine(part) else own

    def is_incidental(
        self, part: Outline, parent: Outline, within: str | None, sections: bool
    ) -> bool:
        """Lower down, a keyword in a label, a numbered title or finished work may mean nothing."""
        meaning, deep = part.meaning, parent.heading.level > 1
        if meaning.named or meaning.type is None or meaning.type == NONE:
            return False
        if meaning.hinted and within != PROGRESS and (part.is_label or (deep and not sections)):
            is_remark = part.is_label and not (
                meaning.type == NEXT_ACTION and self.is_caption(part)
            )
            return is_remark or not self.prose.bears_out(part, meaning.type)
        if part.is_label and meaning.type in (NEXT_ACTION, QUESTION) and within != NONE:
            return deep and not self.is_caption(part)
        return deep and (part.is_label or meaning.enumerated or within == NONE)

    def is_caption(self, label: Outline) -> bool:
        """`**Remaining for the release:**` names its list, as `**If it stays open:**` does not."""
        lead = label.heading.lead
        return lead.endswith(COLONS) and "describing" not in self.kinds_in(lead)

    def borne_out(self, part: Outline, is_section: bool) -> str | None:
        """The first type that a heading leans to, and that its text or the note agrees with."""
        if not 0 < part.heading.level < LABEL_LEVEL:
            return None
        for type, stands_in in part.meaning.leanings:
            if not (is_section or (stands_in and not part.meaning.enumerated)):
                break
            if any(child.meaning.type for child in part.descendants() if not child.is_label):
                return None  # with sections of its own, it is only a title
            if type == NEXT_ACTION and _boxes(part):
                return None  # they say which items are steps
            if self.prose.bears_out(part, type):
                return type
            if stands_in and is_section and part.meaning.type is None:
                self.offered.add(type)
                if type in self.lacking:
                    return type
        return None

    def is_routine(self, part: Outline) -> bool:
        """A test or handoff checklist that nobody has begun to tick is a form, not open work."""
        boxes = _boxes(part)
        if not boxes or not TICKS.isdisjoint(boxes):
            return False
        kinds = self.kinds_in(part.heading.lead)
        return {"checklist", "routine"} <= kinds and "open" not in kinds


def _boxes(part: Outline) -> set[str]:
    """The marks in a section's boxes, those of its sub-sections included."""
    sections = (part, *part.descendants())
    return {block.box for section in sections for block in section.blocks if block.box is not None}
