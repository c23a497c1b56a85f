"""A project whose graph has every type of value, and text that breaks careless quoting."""

import shutil

import graphmodel
from tests.support import EXAMPLE, write_handoff

TEXTS = [
    "x'}) DETACH DELETE n //",
    '"; MATCH (n) DETACH DELETE n; /*',
    '\\u0022 \\\\u0027 \\" ` $namespace \\',
    "a,b;c|d\ttab",
    "=1+1 </data> ]]> &amp; <!--",
    "é 日本 🥖 \x7f\x85\u2028 end",
    "one\n  :rollback\n  :exit\n\n  two;",
]
MODEL = """
extends: memory
metadata:
  tags: {list: true}
  weight: {type: float}
  note: {}
  see: {list: true}
nodes:
  handoff: {known_as: [handoff.stem]}
  tag: {labels: [Order], identity: key, key: [name]}
relationships:
  TAGGED: {from: [handoff], to: [tag]}
  SEES: {from: [handoff], to: [handoff]}
rules:
  document:
    handoff:
      props:
        tags: metadata.tags
        parts: split(metadata.note, '/')
        weight: metadata.weight
        note: metadata.note
        blank: replace(metadata.note, metadata.note, '')
        moment: datetime(metadata.date)
        heavy: metadata.weight > 1.0
  tag:
    kind: metadata
    field: tags
    node: tag
    edge: TAGGED
    props: {name: value, weight: metadata.note}
    edge_props: {limit: len(value)}
  sees: {kind: handoff_ref, field: see, edge: SEES, to: [handoff]}
"""


def awkward_project(folder):
    """The example project with two more handoffs, and its model."""
    project = shutil.copytree(EXAMPLE, folder / "bakery")
    for number, weight in ((9, 1e21), (10, -0.25)):
        write_handoff(
            project / ".handoff",
            number,
            facts=TEXTS,
            tags=TEXTS[:5],
            weight=weight,
            note=f'a / "b"\r\n//c;{number}',
            date=f"2026-04-{number:02}T10:00:00+02:00",
            see=["handoff-001", f"HANDOFF-{19 - number:03}"],
            continues=f"HANDOFF-{number - 1:03}.md",
        )
    (folder / "model.yaml").write_text(MODEL, "utf-8")
    return project, folder / "model.yaml"


def answers(target):
    asked = [graphmodel.query(name, target=target) for name in ("decisions", "failures", "next")]
    return [answer.rows for answer in (*asked, graphmodel.search("webhook", target=target))]


def edit(project):
    """Changes that only right bookkeeping lets a sync follow."""
    (project / ".handoff/HANDOFF-010.md").unlink()
    (project / ".handoff/HANDOFF-002.md").unlink()
    write_handoff(project / ".handoff", 9, facts=["Only this"], tags=TEXTS[:1])
