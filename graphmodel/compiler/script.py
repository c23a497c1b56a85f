"""Statements and their parameters as a script for cypher-shell.

This is the one place where values are written as Cypher. They are the shell's parameters:
within a statement, the server would plan each list anew, which takes minutes on a real graph.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from json.encoder import encode_basestring_ascii
from typing import Any

from graphmodel.compiler.statements import quote


def script(schema: Iterable[str], steps: Iterable[tuple[str, Mapping[str, Any]]]) -> str:
    """The `steps` are one transaction. Their parameters are JSON values."""
    data = (f":param {literal(parameters)}\n{cypher};\n" for cypher, parameters in steps)
    return "".join([*(f"{cypher};\n" for cypher in schema), ":begin\n", *data, ":commit\n"])


def literal(value: Any) -> str:
    """ASCII on one line. Cypher reads JSON's escapes, and Java's default encoding cannot matter."""
    match value:
        case str():
            return encode_basestring_ascii(value)
        case None:
            return "null"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case Mapping():
            return f"{{{', '.join(f'{quote(k)}: {literal(v)}' for k, v in value.items())}}}"
    return json.dumps(value)
