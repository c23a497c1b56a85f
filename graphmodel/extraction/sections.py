"""The `section` part of the document rule."""

from __future__ import annotations

from collections import Counter

from graphmodel.compiler import ir
from graphmodel.extraction.draft import Draft, Step
from graphmodel.extraction.evaluate import condition, properties
from graphmodel.extraction.facts import Node, Props
from graphmodel.files.jsontext import compact
from graphmodel.sources import ids


class SectionIds:
    """A section's id follows from its file and its properties, so revisions share equal ones."""

    def __init__(self, collection_id: str, path: str) -> None:
        # The formula of stored ids, so it also cuts a name that has an `@` of its own.
        self._file = collection_id, path.rpartition("@")[0] or path
        self._seen: Counter[str] = Counter()

    def next(self, type: str, props: Props) -> str:
        content = compact(props)
        self._seen[content] += 1
        return ids.stable_id("section", *self._file, type, str(self._seen[content]), content)


def section_step(model: ir.Model, sections: ir.Sections) -> Step:
    rule, type = model.document.id, sections.node.type
    documents, when = model.documents_with(sections.edge), condition(sections.when)
    node_props, edge_props = properties(sections.node), properties(sections.edge)

    def step(draft: Draft) -> None:
        if draft.type not in documents:
            return
        handoff = draft.handoff
        file = (handoff.id, "") if draft.is_keyed else (handoff.collection_id, handoff.path)
        section_ids = SectionIds(*file)
        for passage in handoff.passages:
            draft.section, lines = passage, (passage.line_start, passage.line_end)
            if draft.keeps(rule, when(draft), lines):
                id = section_ids.next(type, props := node_props(draft))
                draft.shared_nodes[id] = Node(id, type, props, rule, lines)
                draft.join(sections.edge, handoff.id, id, edge_props(draft), rule, lines)

    return step
