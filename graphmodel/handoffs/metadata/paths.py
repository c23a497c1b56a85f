"""Fields that a model finds by a JMESPath `path`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files import yamltree
from graphmodel.markdown.frontmatter import StatedField, is_null

_NUMBER = re.compile(r"-?[0-9]{1,19}(\.[0-9]{1,19})?")
_BOOLS = {"true": True, "false": False}


def stated_at(
    paths: Mapping[str, str], tree: yamltree.Tree, breaches: list[Diagnostic]
) -> Iterator[StatedField]:
    """`paths` are by the fields' names."""
    import jmespath

    data = _typed(tree)
    for name, path in paths.items():
        query = jmespath.compile(path)
        line = _line(tree, query.parsed)
        try:
            found = query.search(data)
        except (ValueError, TypeError, OverflowError) as cause:
            if getattr(cause, "current_value", "") is not None:  # a function of nothing is nothing
                message, hint = f"`{path}` fails here: {cause!s:.200}", "correct the value or path"
                breaches.append(warning(Code.BREACH, message, Span(tree.span.file, line), hint))
            continue
        if found is None:
            continue
        items = found if isinstance(found, list) else [found]
        if any(isinstance(item, list | dict) for item in items):
            yield StatedField(name, None, line)
            continue
        texts = [
            str(it).lower() if isinstance(it, bool) else str(it) for it in items if it is not None
        ]
        yield StatedField(name, texts if isinstance(found, list) else texts[0], line)


def _typed(tree: yamltree.Tree) -> Any:
    """For filters. A number that would be written back otherwise, as `1.10` is, stays text."""
    match tree:
        case yamltree.Mapping():
            return {key: _typed(value) for key, value in tree.values.items()}
        case yamltree.Sequence():
            return list(map(_typed, tree.items))
    if is_null(tree):
        return None
    if tree.plain and (written := _NUMBER.fullmatch(tree.text)):
        number = float(tree.text) if written[1] else int(tree.text)
        return number if str(number) == tree.text else tree.text
    return _BOOLS.get(tree.text.lower(), tree.text) if tree.plain else tree.text


def _line(tree: yamltree.Tree, query: Mapping[str, Any]) -> int:
    """That of the last key that the path follows through mappings."""
    line, pending = tree.span.line, [query]
    while pending and isinstance(tree, yamltree.Mapping):
        step = pending.pop()
        if step["type"] == "field" and (key := step["value"]) in tree.values:
            line, tree = tree.key_spans[key].line, tree.values[key]
        pending += (it for it in reversed(step["children"]) if isinstance(it, dict))
    return line or 1
