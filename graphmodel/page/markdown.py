"""Markdown as a tree that the script turns into elements: `[tag, attributes, *children]`.

Tags come from this file alone, so raw HTML stays text. A block has `at`, its first and last line
from 0. A link has `href` if it leads to the web, and otherwise `to`, its target as written.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import Any, NamedTuple

from graphmodel.markdown.inline import destination

_DEEPEST = 60  # elements; what lies deeper keeps only its text
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LABEL = re.compile(r"[^:：\n]{1,30}(?::\**\s|：)")  # such a line is no wrapped part of the last
_BLOCKS = {"Paragraph": "p", "BlockQuote": "blockquote", "List": "ul", "Item": "li"}
_BLOCKS |= {"Table": "table", "TableHead": "tr", "TableRow": "tr"}
_SPANS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del", "TableCell": "td"}


class Rendered(NamedTuple):
    blocks: list[Any]
    targets: set[str]  # of its links to other notes


def rendered(text: str, keeps_lines: bool = False, is_start: bool = False) -> Rendered:
    """A record `keeps_lines`: each is a paragraph. Only a file's start can be front matter."""
    from pyromark import Options, events_with_range

    options = Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
    options |= Options.ENABLE_WIKILINKS
    options |= Options.ENABLE_YAML_STYLE_METADATA_BLOCKS if is_start else options
    data, made = text.encode(), Rendered([], set())
    ends = [found.start() for found in re.finditer(b"\n", data)]
    opened = [made.blocks]
    events: Any = events_with_range(text, options=options)
    for event, where in events:
        parent, (name, value) = opened[-1], _named(event)
        if name == "Start":
            lines = [bisect_left(ends, at) for at in (where["start"], where["end"] - 1)]
            element = _element(*_named(value), lines, parent)
            if "to" in element[1]:
                made.targets.add(element[1]["to"])
            if len(opened) < _DEEPEST:
                parent.append(element)
            opened.append(element if len(opened) < _DEEPEST else parent)
        elif name == "End":
            opened.pop()
        elif name == "Code":
            parent.append(["code", {}, value])
        elif name == "Rule":
            parent.append(["hr", {"at": [bisect_left(ends, where["start"])] * 2}])
        else:
            if name == "TaskListMarker":
                value = "☑ " if value else "☐ "
            elif name.endswith("Break"):
                following = data[where["end"] : where["end"] + 100].decode(errors="ignore")
                is_kept = keeps_lines or name == "HardBreak" or _LABEL.match(following)
                value = "\n" if is_kept else " "
            parent.append(parent.pop() + value if isinstance(parent[-1], str) else value)
    return made


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _element(name: str, detail: Any, lines: list[int], parent: list[Any]) -> list[Any]:
    if name in ("Link", "Image"):  # a picture is a link too, so that nothing is fetched
        target, anchor, _ = destination(detail, name == "Image")
        url = target if detail["link_type"] == "Email" else detail["dest_url"]
        link = {"href": url} if _WEB.match(url) else {"to": target, "anchor": anchor}
        return ["a", link, *["▣ "] * (name == "Image")]
    if name in _SPANS:
        return [_SPANS[name], {}]
    if name == "List" and detail is not None:
        return ["ol", {"at": lines, "start": detail}]
    if name == "Item" and parent[0] == "ol":  # it may be shown without the others
        return ["li", {"at": lines, "value": parent[1].get("start", 1) + len(parent) - 2}]
    if name == "Heading":
        return ["h5" if detail["level"] > "H2" else "h4", {"at": lines}]
    return [_BLOCKS.get(name, "pre"), {"at": lines}]  # code, HTML and front matter
