"""GraphML without bookkeeping. It has no lists or dates, so they are JSON and ISO text."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from graphmodel.compiler.statements import LABEL
from graphmodel.diagnostics import Code, Diagnostic, warning
from graphmodel.dumps.contents import DumpContents
from graphmodel.engines.engine import visible

_TYPES = {int: "long", float: "double", bool: "boolean"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(graph: DumpContents, warnings: list[Diagnostic]) -> str:
    """`label` holds a node's labels and `type` an edge's type. A property so named gets a `_`."""
    keys: dict[tuple[str, str, str], str] = {}

    def data(owner: str, props: Mapping[str, Any], own: str, given: str) -> str:
        parts, shown = [], visible(props)
        if own in shown:
            shown[f"_{own}"] = shown[own]
        for name, value in sorted((shown | {own: given}).items()):
            kind = _TYPES.get(type(value), "string")
            key = keys.setdefault((owner, name, kind), f"{owner}.{name}.{kind}")
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            parts.append(f'<data key="{key}">{escape(text, {chr(13): "&#13;"})}</data>')
        return "".join(parts)

    body, ours = [], {"namespace": graph.namespace}
    for id, labels, props in graph.nodes:
        label = ":".join(each for each in labels if each != LABEL)
        values = data("node", props | ours | {"id": id}, "label", label)
        body.append(f"<node id={quoteattr(id)}>{values}</node>")
    for type_, source, target, props, _ in graph.edges:
        ends = f"source={quoteattr(source)} target={quoteattr(target)}"
        body.append(f"<edge {ends}>{data('edge', props | ours, 'type', type_)}</edge>")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
            for (owner, name, kind), key in sorted(keys.items())
        ),
        '<graph edgedefault="directed">',
        *body,
        "</graph>\n</graphml>\n",
    ]
    text, replaced = _NOT_XML.subn("\ufffd", "\n".join(lines))
    if replaced:
        message = f"XML cannot hold {replaced} control character(s), which became U+FFFD"
        warnings.append(warning(Code.ENCODING, message, None, "the other formats keep them"))
    return text
