"""Texts and models that several of these tests use."""

import random

from tests.support import write_handoff

KEY = "sk-" + "a1B2" * 8  # in parts, so that no scanner takes this file for a leak

MODEL = """
version: 1
extends: memory
queries:
  saying:
    description: Decisions that hold a text.
    cypher: >-
      MATCH (d:Decision) WHERE d.namespace = $namespace AND d.text CONTAINS $text
      RETURN d.text AS text, $times AS times ORDER BY text
    params:
      text: {default: ""}
      times: {type: int, default: 1}
  sizes:
    cypher: >-
      MATCH (h:HandoffDocument) WHERE h.project_id = $project RETURN count(h) AS handoffs
    params:
      project: {}
briefing:
  said: {title: Said, query: saying}
  size: {title: Size, query: sizes}
  dead_ends: {title: Dead ends, record_type: failure, share: 5}
"""


def sentences(seed):
    """Endless different sentences over one vocabulary."""
    choose = random.Random(seed)
    syllables = ["ba", "ce", "di", "fo", "gu", "la", "me", "ni", "po", "ru"]
    words = [a + b + c for a in syllables for b in syllables for c in syllables]
    while True:
        yield " ".join(choose.sample(words, 9)).capitalize() + "."


def write_series(folder, count, each=3, **metadata):
    text = sentences(str(folder.parent.name))
    for number in range(1, count + 1):
        kinds = "decisions", "failures", "next", "facts"
        records = {k: [f"{next(text)} {next(text)}" for _ in range(each)] for k in kinds}
        date = f"{2020 + number // 336}-{number // 28 % 12 + 1:02}-{number % 28 + 1:02}"
        write_handoff(folder, number, date=date, **records, **metadata)


RISKS = """\
extends: default
headings:
  risk: [Risks]
nodes:
  risk: {labels: [HandoffRecord, Risk], identity: source}
relationships:
  HAS_RECORD: {to: [risk]}
  MITIGATES: {from: [decision], to: [risk]}
rules:
  risks: {kind: record, record_type: risk, node: risk, edge: HAS_RECORD}
  mitigates:
    kind: ai
    instruction: Name each risk that this decision removes.
    sources: [decision]
    targets: [risk]
    candidates: earlier
    edge: MITIGATES
records:
  risk:
    title: Risks
    colour: olive
    open: live
    closed: mitigated
    closed_by: {MITIGATES: incoming}
    brief_closed: false
questions:
  risks: {description: What may go wrong., record_type: risk}
  live-risks: {record_type: risk, closed: false}
briefing:
  risks: {title: Risks to watch, record_type: risk}
"""
