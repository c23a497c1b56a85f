"""Markdown without its code or frontmatter, for the pattern rules that `skip` them."""

from __future__ import annotations

import re
from functools import lru_cache

from graphmodel.markdown.blocks import Markdown
from graphmodel.markdown.repairs import unwrapped

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`).*?(?<!`)\1(?!`)")
_MAY_HOLD_A_BLOCK = re.compile(r"```|~~~|    |\t")


@lru_cache(maxsize=4)  # several rules may skip the same in one document
def without(skip: tuple[str, ...], text: str, file: str, frontmatter: int | None = None) -> str:
    """Every line keeps its number. `frontmatter` counts its lines, for a whole document."""
    lines = text.split("\n")
    if "frontmatter" in skip and frontmatter:
        lines[:frontmatter] = [""] * frontmatter
    if "code_blocks" in skip and _MAY_HOLD_A_BLOCK.search(text):
        note = text if frontmatter is None else unwrapped(text)
        for number in Markdown(note, file, frontmatter or 0).code_lines:
            lines[number - 1] = ""
    kept = "\n".join(lines)
    return _CODE_SPAN.sub(" ", kept) if "code_spans" in skip else kept
