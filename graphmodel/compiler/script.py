"""A whole graph as a script for cypher-shell. It is one transaction, and safe to run twice.

This is the one place where values are written as Cypher. The rows are the shell's parameters:
within a statement, the server would plan each list anew, which takes minutes on a real graph.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from graphmodel.compiler import ir
from graphmodel.compiler.plan import make_plan
from graphmodel.compiler.statements import LABEL, quote

ROWS = 500  # in one statement

Props = Mapping[str, Any]


def graph_script(
    model: ir.Model,
    namespace: str,
    control: Props,
    nodes: Iterable[tuple[Sequence[str], Props]],
    edges: Iterable[tuple[str, str, str, Props]],
) -> Iterator[str]:
    """The properties of each node include its `id`."""
    statements = make_plan(model, "neo4j").statements
    yield from (f"{each.cypher};\n" for each in statements if each.stage == "schema")
    ours = f"namespace: {literal(namespace)}"
    groups: dict[str, list[Any]] = {}
    for labels, props in nodes:
        merge = f"MERGE (n:{LABEL} {{{ours}, id: row.id}})"
        groups.setdefault(f"{merge}\nSET n += row, n:{':'.join(map(quote, labels))}", []).append(
            props
        )
    for type, *row in edges:
        cypher = (
            f"MATCH (a:{LABEL} {{{ours}, id: row[0]}})\nMATCH (b:{LABEL} {{{ours}, id: row[1]}})\n"
            f"MERGE (a)-[r:{quote(type)} {{{ours}}}]->(b)\nSET r += row[2]"
        )
        groups.setdefault(cypher, []).append(row)
    yield f":begin\nMERGE (c:{LABEL}Control {{{ours}}})\nSET c += {literal(control)};\n"
    for cypher, rows in groups.items():
        for start in range(0, len(rows), ROWS):
            yield f":param {{rows: {literal(rows[start : start + ROWS])}}}\n"
            yield f"UNWIND $rows AS row\n{cypher};\n"
    yield ":commit\n"


def literal(value: Any) -> str:
    """ASCII on one line. Cypher reads JSON's escapes, and Java's default encoding cannot matter."""
    match value:
        case date():
            return f'{"datetime" if isinstance(value, datetime) else "date"}("{value.isoformat()}")'
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case Mapping():
            return f"{{{', '.join(f'{quote(k)}: {literal(v)}' for k, v in value.items())}}}"
    return json.dumps(value)
