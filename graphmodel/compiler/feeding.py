"""The statements that a feed puts around the executor's, since it cannot read the graph.

Those before them bring what the feed touches to a known state, so that a second run is harmless.
Those after them give values the types that JSON lacks.
"""

from __future__ import annotations

from collections.abc import Iterator

from graphmodel.compiler import ir
from graphmodel.compiler.dialects import DIALECTS
from graphmodel.compiler.statements import (
    CASTS,
    IDS,
    IS_EXTERNAL,
    LABEL,
    Statement,
    by_id,
    by_key,
    is_ours,
    make_statement,
    rows,
)

_NEO4J = DIALECTS["neo4j"]
_CONTROL = f"MATCH (c:{LABEL}Control {{namespace: $namespace}})"

# On an enriched node, what the graph's last models did not declare is someone else's.
_RESET = f"""\
{_CONTROL}
WITH coalesce(c._declared, []) AS declared
UNWIND $rows AS id
MERGE {by_id(_NEO4J, "n", "id")}
WITH n, declared, [label IN labels(n) WHERE label <> '{LABEL}'
  AND (NOT $enriched OR label IN declared)] AS labels
FOREACH (name IN [name IN keys(n) WHERE NOT name IN ['id', 'namespace']
  AND (NOT $enriched OR name STARTS WITH '_'
    OR any(label IN labels WHERE label + '.' + name IN declared))] | REMOVE n[name])
REMOVE n:$(labels)"""

# Cypher cannot raise an error, but `date` quotes the text that it fails on.
_CHECK_CURSOR = f"""\
{_CONTROL} WHERE NOT coalesce(c._cursor, '') IN $cursors
SET c._cursor = date('this feed is out of order: the graph is at the cursor '
  + coalesce(c._cursor, '') + ', so give that to feed --since')"""


def declared(model: ir.Model) -> set[str]:
    """Each label, `Label.property` for each property of its node type, and `_external` if used."""
    return {
        name
        for node in model.nodes
        for label in node.labels
        for name in (label, *(f"{label}.{each.name}" for each in node.properties))
        if node.identity != "external"
    } | ({"_external"} if model.external_nodes else set())


def feed_statements() -> Iterator[Statement]:
    yield make_statement("check_cursor", "lock", _CHECK_CURSOR, cursors=IDS)
    nodes = f"MATCH (n:{LABEL}) WHERE n.namespace = $namespace"
    cypher = (
        f"{_CONTROL} WHERE '_external' IN c._declared\nWITH c LIMIT 1\n"
        f"{nodes}\nMATCH (n)-[r]-() WHERE {IS_EXTERNAL}\nDELETE r"
    )
    yield make_statement("delete_all_external", "rebuild", cypher)
    cypher = f"{nodes}\nMATCH (n)-[r]->(o) WHERE {is_ours(_NEO4J, 'o')}\nDELETE r"
    yield make_statement("delete_all_edges", "rebuild", cypher)
    cypher = f"{nodes} AND NOT coalesce(n.id, '') IN $kept\nDELETE n"
    yield make_statement("delete_other_nodes", "rebuild", cypher, kept=IDS)
    yield make_statement("reset_nodes", "node", _RESET, rows=IDS, enriched="bool")
    cypher = f"UNWIND $rows AS row\nMATCH {by_id(_NEO4J, 'n', 'row[0]')}\n{_cast('n', 'row[1]')}"
    yield make_statement("cast_nodes", "node", cypher, rows=rows(id="string", casts="map"))
    key = dict.fromkeys(("type", "from", "to"), "string")
    cypher = f"{by_key(_NEO4J)}\n{_cast('r', 'row[3]')}"
    yield make_statement("cast_edges", "edge", cypher, rows=rows(**key, casts="map"))
    cypher = f"{_CONTROL}\nSET c = $state, c._format = toInteger($state._format)"
    yield make_statement("replace_control", "lock", cypher, state="map")


def _cast(owner: str, casts: str) -> str:
    cases = "".join(f"\n  WHEN '{it}' THEN {it}({owner}[name])" for it in CASTS.values())
    return f"FOREACH (name IN keys({casts}) | SET {owner}[name] = CASE {casts}[name]{cases} END)"
