"""Inline Markdown: taking it off short values, and undoing line wrapping."""

from graphmodel.text.patterns import regex

LINK = regex(r"!?\[([^\[\]]*)\]\(\s*(?:<([^<>]*)>|([^()\"]*(?:\([^()]*\)[^()\"]*)?))[^()]*\)")

_MAX_VALUE = 2000  # no heading or metadata value is longer; it bounds the regexes' work
_ANY_MARKUP = regex(r"[*_`\[<~\\]")
_CODE = regex(r"`+([^`]+)`+")
_EMPHASIS = regex(r"\*\*+|~~|(?<![\w\\])[*_]+(?=\S)|(?<=[^\s\\])[*_]+(?!\w)")
_ANGLED = regex(r"<((?:https?|mailto):[^<>\s]*)>|</?(?:b|i|em|strong|code|br|a)\b[^<>]*>")
_ESCAPE = regex(r"\\([*_`\[\]|#])")
_UNSPACED = regex("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


def plain(text: str) -> str:
    """`text` as it is shown: no emphasis, backticks or link targets, and single spaces."""
    if _ANY_MARKUP.search(text):
        pieces = _CODE.split(LINK.sub(r"\1", text[:_MAX_VALUE]))
        # A code span is literal, so it stands aside while the markup around it is removed.
        outside = _EMPHASIS.sub("", _ANGLED.sub(r"\1", "\0".join(pieces[::2])))
        pieces[::2] = _ESCAPE.sub(r"\1", outside).split("\0")
        text = "".join(pieces)
    return " ".join(text.split())


def squeezed(line: str) -> str:
    """With single spaces. Most lines have no others, and splitting is the dearer test."""
    line = line.strip()
    return line if "  " not in line and line.isprintable() else " ".join(line.split())


def joint(before: str, after: str) -> str:
    """What a line break inside a paragraph stands for: Chinese and Japanese have no spaces."""
    return "" if after >= "\u3000" and _UNSPACED.match(before[-1:] + after[:1]) else " "
