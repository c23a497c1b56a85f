"""CSV for `neo4j-admin database import`, with the arguments that make it read every value whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import chain, count
from typing import Any

from graphmodel.compiler.script import script
from graphmodel.compiler.statements import LABEL
from graphmodel.dumps.contents import DumpContents
from graphmodel.dumps.steps import StepWriter
from graphmodel.extraction.facts import Props
from graphmodel.store.changes import ChangeSet, EdgeUpdate, NodeUpdate

ARGUMENTS = "import.args"
_READ_BUFFER = 4 * 2**20  # the importer's own, which must hold the longest row
_TYPES = {
    str: "string",
    int: "long",
    float: "double",
    bool: "boolean",
    date: "date",
    datetime: "datetime",
    list: "string[]",
}

_Row = dict[str, Any]  # by the header of its column


def csv_files(graph: DumpContents) -> dict[str, str]:
    """The text of each file, by its name."""
    ours = {"namespace": graph.namespace}
    nodes = [{":ID": "control", ":LABEL": [f"{LABEL}Control"], **_typed(graph.control | ours)}]
    nodes += (
        {":ID": id, ":LABEL": labels, **_typed(props | ours | {"id": id})}
        for id, labels, props in graph.nodes
    )
    edges = [
        {":START_ID": source, ":END_ID": target, ":TYPE": type, **_typed(props | ours)}
        for type, source, target, props, _ in graph.edges
    ]
    lists = (value for row in (*nodes, *edges) for value in row.values() if type(value) is list)
    used = set("".join(chain.from_iterable(lists)))
    between = next(c for c in chain(";|\x1f", map(chr, count(0xE000))) if c not in used)
    files, arguments, longest = {}, [], 0
    for kind, rows in (("nodes", nodes), ("relationships", edges)):
        for number, table in enumerate(_tables(rows), 1):
            name = f"{kind}.csv" if number == 1 else f"{kind}-{number}.csv"
            lines = list(_lines(table, between))
            files[name], longest = "".join(lines), max(longest, *map(len, lines))
            arguments.append(f"--{kind}=./{name}")  # Neo4j 2026 refuses a name without a folder
    arguments += (
        f"--array-delimiter=U+{ord(between):04X}",
        "--input-encoding=UTF-8",
        "--multiline-fields=true",
        f"--read-buffer-size={max(_READ_BUFFER, 4 * longest)}",
    )
    files[ARGUMENTS] = "".join(f"{argument}\n" for argument in arguments)
    return files | {"finish.cypher": _finish(graph)}


def _finish(graph: DumpContents) -> str:
    """The constraints, and the lists that the importer drops or alters."""

    def lost(props: Props) -> Props:
        lists = {name: value for name, value in props.items() if type(value) is list}
        return {n: v for n, v in lists.items() if not v or any(not i or i != i.strip() for i in v)}

    changes = ChangeSet(
        updated_nodes=[NodeUpdate(node, node.labels, lost(node.props)) for node in graph.nodes],
        updated_edges=[
            EdgeUpdate(edge, lists) for edge in graph.edges if (lists := lost(edge.props))
        ],
    )
    steps = StepWriter(graph)
    return script(steps.schema(), steps.of(changes))


def _typed(props: Props) -> _Row:
    return {f"{name}:{_TYPES[type(value)]}": value for name, value in props.items()}


def _tables(rows: Iterable[_Row]) -> list[list[_Row]]:
    """One table, unless two types of node give one property two types of value."""
    tables: list[tuple[dict[str, str], list[_Row]]] = []
    for row in rows:
        headers = {header.partition(":")[0] or header: header for header in row}
        fitting = (t for t in tables if all(t[0].get(n, h) == h for n, h in headers.items()))
        if (table := next(fitting, None)) is None:
            tables.append(table := ({}, []))
        table[0].update(headers)
        table[1].append(row)
    return [members for _, members in tables]


def _lines(rows: list[_Row], between: str) -> Iterator[str]:
    headers = sorted(set().union(*rows))
    yield ",".join(headers) + "\n"
    for row in rows:
        yield ",".join(_field(row, header, between) for header in headers) + "\n"


def _field(row: Mapping[str, Any], header: str, between: str) -> str:
    """Only an absent value is unquoted and empty, which `csv` cannot write before Python 3.12."""
    match value := row.get(header):
        case None:
            return ""
        case str() | list():
            text = value if isinstance(value, str) else between.join(value)
            return '"' + text.replace('"', '""') + '"'
        case date():
            return value.isoformat()
    return str(value).lower()
