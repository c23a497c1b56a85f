"""`<private>…</private>`: text that is taken out before anything else reads a file."""

from __future__ import annotations

import re

from graphmodel.diagnostics import Code, Diagnostic, Span, warning

# Not tags: one that is only spoken of, alone in backticks, and the type in `Key<Private>`.
_TAG = re.compile(
    r"(?P<spoken>`</?private>`|(?-i:(?<=\w)<Private>))|<(?P<closes>/?)private(?:\s[^<>]{0,200})?>",
    re.IGNORECASE,
)


def without_private(text: str, file: str, warnings: list[Diagnostic]) -> str:
    """Every line keeps its number. Tags may nest, and one that is never closed hides the rest."""
    if "<" not in text or "private" not in text.lower():
        return text
    kept, depth, start = [], 0, 0  # `start` is that of the kept or hidden run that is being read
    for tag in _TAG.finditer(text):
        if tag["spoken"] or (tag["closes"] and not depth):
            continue
        depth += -1 if tag["closes"] else 1
        if depth == 0:
            kept.append("\n" * text.count("\n", start, tag.end()))
            start = tag.end()
        elif depth == 1 and not tag["closes"]:
            kept.append(text[start : tag.start()])
            start = tag.start()
    if not depth:
        return "".join([*kept, text[start:]])
    message = "this `<private>` is never closed, so the rest of the file is left out"
    hint = "close it with `</private>`, or put the tag in backticks if you only speak of it"
    span = Span(file, text.count("\n", 0, start) + 1)
    warnings.append(warning(Code.DAMAGED_MARKDOWN, message, span, hint))
    return "".join([*kept, "\n" * text.count("\n", start)])
