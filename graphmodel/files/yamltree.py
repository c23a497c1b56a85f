"""YAML with positions. Every scalar stays the text that was written: `no`, `1.10`, `007`."""

from __future__ import annotations

import json
import os
import re
from collections import abc
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

import yaml

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error
from graphmodel.files.text import is_storable

MAX_DEPTH = 64
MAX_NODES = 100_000  # counted after aliases are expanded
MAX_REPEATED = 2**22  # characters that aliases may add to what is written

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as YAML counts them
_NO_BREAK_SPACE = re.compile(r"^ *(?:-|[\w-]+:)?\xa0", re.MULTILINE)
_ESCAPE = re.compile(r"\\[nrt]")


@dataclass(slots=True)
class Scalar:
    span: Span
    text: str
    plain: bool = True  # not quoted and not a block


@dataclass(slots=True)
class Sequence:
    span: Span
    items: list[Tree] = field(default_factory=list)


@dataclass(slots=True)
class Mapping:
    span: Span
    values: dict[str, Tree] = field(default_factory=dict)
    key_spans: dict[str, Span] = field(default_factory=dict)


Tree = Scalar | Sequence | Mapping


def parse(text: str, file: str, duplicates: list[Diagnostic], first_line: int = 1) -> Tree:
    """The tree of one YAML document that starts at `first_line` of `file`.

    A repeated key is added to `duplicates` and its first value kept, so that a caller can go on
    and report more. Any other fault raises.
    """
    try:
        return _Builder(text, file, duplicates, first_line).document()
    except GraphModelError:
        if not any("\t" in indent for indent in _INDENT.findall(text)):
            raise
        # YAML forbids tabs. Accept them where every tab width that parses means the same.
        readings = [r for width in (2, 4, 8) if (r := _untabbed(text, file, first_line, width))]
        if not readings or any(to_data(r) != to_data(readings[0]) for r in readings):
            raise
        return readings[0]


def to_data(tree: Tree) -> Any:
    """Plain dicts, lists and strings."""
    match tree:
        case Scalar():
            return tree.text
        case Sequence():
            return [to_data(item) for item in tree.items]
        case Mapping():
            return {key: to_data(value) for key, value in tree.values.items()}


def within(scalar: Scalar, document: str, start: int, length: int) -> Span:
    """Where a part of a scalar's text is written. Quoting and folding keep its non-blanks."""
    span, lines = scalar.span, _LINE_BREAK.split(document)
    first, column = (span.line or 1) - 1, (span.column or 1) - 1
    style = "" if scalar.plain else lines[first][column : column + 1]
    first, column = (first + 1, 0) if style in ("|", ">") else (first, column + len(style))
    wanted = list(reversed("".join(scalar.text[: start + 1].split())))
    for number, line in enumerate(lines[first:], first + 1):
        searched = _ESCAPE.sub("  ", line) if style == '"' else line
        while wanted and (column := searched.find(wanted[-1], column) + 1):
            wanted.pop()
        if not wanted:
            return replace(span, line=number, column=column or 1, length=length, excerpt=line)
    return span


def from_data(data: object, file: str) -> str:
    """Mappings, lists and scalars as YAML text, in their own order."""

    def plain(value: object) -> object:
        if isinstance(value, abc.Mapping):
            return dict(value)
        if isinstance(value, os.PathLike | date):
            return str(value)
        raise TypeError(f"it holds a {type(value).__name__}")

    try:
        data = json.loads(json.dumps(data, default=plain))
        return str(yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=2**30))
    except (TypeError, ValueError, RecursionError) as cause:
        hint = "use dicts, lists, text, numbers, booleans and None"
        raise error(Code.BAD_VALUE, f"this has no YAML form: {cause}", Span(file), hint) from None


def _untabbed(text: str, file: str, first_line: int, width: int) -> Tree | None:
    duplicates: list[Diagnostic] = []
    spaced = _INDENT.sub(lambda indent: indent[0].expandtabs(width), text)
    try:
        tree = _Builder(spaced, file, duplicates, first_line).document()
    except GraphModelError:
        return None
    return None if duplicates else tree


class _Aliased(NamedTuple):
    """A tree, and what each alias to it adds to the document."""

    tree: Tree
    nodes: int
    characters: int
    height: int


class _Builder:
    def __init__(self, text: str, file: str, duplicates: list[Diagnostic], first_line: int) -> None:
        self.text = text
        self.lines = _LINE_BREAK.split(text)
        self.file = file
        self.duplicates = duplicates
        self.first_line = first_line
        self.anchors: dict[str, _Aliased] = {}
        self.nodes = 0
        self.characters = 0
        self.deepest = 0

    def document(self) -> Tree:
        try:
            self.events = yaml.parse(self.text, _Loader)
            trees = [
                self.tree(next(self.events), 0)
                for event in self.events
                if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as cause:
            span = self.span(cause.problem_mark)
            hint = "check the indentation, and quote text that holds `: ` or starts with a symbol"
            if "\t" in (span.excerpt or ""):
                hint = "indent with spaces, not tabs"
            if (span.excerpt or "").startswith("```"):
                hint = "remove the Markdown code fence around the YAML"
            if space := _NO_BREAK_SPACE.search(self.text):
                line = self.first_line + self.text.count("\n", 0, space.start())
                hint = f"line {line} has a no-break space where YAML needs a plain one: retype it"
            if "escape" in f"{cause.problem}" or "hexdecimal" in f"{cause.problem}":
                hint = "use single quotes: in double quotes, YAML takes `\\` for an escape"
            raise error(Code.YAML_SYNTAX, f"invalid YAML: {cause.problem}", span, hint) from None
        except yaml.reader.ReaderError as cause:
            at = yaml.reader.Reader.NON_PRINTABLE.search(self.text)
            span = Span(self.file, self.first_line + self.text.count("\n", 0, at and at.start()))
            message = f"invalid YAML: {cause.reason}"
            raise error(Code.YAML_SYNTAX, message, span, "remove the character") from None
        trees = [tree for tree in trees if not (isinstance(tree, Scalar) and not tree.text)]
        if len(trees) > 1:
            message = "a second YAML document starts here"
            raise error(Code.YAML_SYNTAX, message, trees[1].span, "remove the `---` above it")
        return trees[0] if trees else Mapping(Span(self.file, self.first_line, 1))

    def span(self, start: Any, end: Any = None) -> Span:
        line = min(start.line, len(self.lines) - 1)
        excerpt = self.lines[line]
        stop = end.column if end and end.line == start.line else len(excerpt)
        length = max(1, stop - start.column)
        return Span(self.file, line + self.first_line, start.column + 1, length, None, excerpt)

    def tree(self, event: Any, depth: int) -> Tree:
        span = self.span(event.start_mark, event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                message = f"invalid YAML: the alias `*{event.anchor}` has no anchor before it"
                raise error(Code.YAML_SYNTAX, message, span, "quote text that starts with `*`")
            anchor = self.anchors[event.anchor]
            self.count(anchor.nodes, anchor.characters, depth + anchor.height, span)
            return anchor.tree
        nodes_before, characters_before = self.nodes, self.characters
        deepest_before, self.deepest = self.deepest, depth
        self.count(1, len(event.value) if isinstance(event, yaml.ScalarEvent) else 0, depth, span)
        tree: Tree
        if isinstance(event, yaml.ScalarEvent):
            if not is_storable(event.value):
                raise error(Code.YAML_SYNTAX, "invalid YAML: half a surrogate pair", span)
            tree = Scalar(span, event.value, not event.style)
        elif isinstance(event, yaml.SequenceStartEvent):
            tree = Sequence(span)
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                tree.items.append(self.tree(item, depth + 1))
        else:
            tree = self.mapping(span, depth + 1)
        if event.anchor:
            nodes, characters = self.nodes - nodes_before, self.characters - characters_before
            self.anchors[event.anchor] = _Aliased(tree, nodes, characters, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return tree

    def mapping(self, span: Span, depth: int) -> Mapping:
        mapping = Mapping(span)
        merged: list[Tree] = []
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, value = self.tree(event, depth), self.tree(next(self.events), depth)
            if not isinstance(key, Scalar):
                hint = "quote text that starts with `{` or `[`"
                raise error(Code.YAML_SYNTAX, "invalid YAML: a key must be text", key.span, hint)
            if key.text == "<<" and key.plain:
                merged += value.items if isinstance(value, Sequence) else [value]
            elif first := mapping.key_spans.get(key.text):
                message = f"the key `{key.text}` appears twice"
                hint = f"first on line {first.line}; join the two or rename one"
                self.duplicates.append(Diagnostic(Code.DUPLICATE_KEY, message, key.span, hint))
            else:
                mapping.values[key.text], mapping.key_spans[key.text] = value, key.span
        for base in merged:
            if not isinstance(base, Mapping):
                raise error(Code.YAML_SYNTAX, "invalid YAML: `<<` takes a mapping", base.span)
            for name, value in base.values.items():
                mapping.values.setdefault(name, value)
                mapping.key_spans.setdefault(name, base.key_spans[name])
        return mapping

    def count(self, nodes: int, characters: int, depth: int, span: Span) -> None:
        self.nodes += nodes
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise error(Code.LIMIT, f"YAML nests deeper than {MAX_DEPTH}", span, "flatten it")
        if self.nodes > MAX_NODES:
            message = f"YAML has more than {MAX_NODES:,} values once its aliases are expanded"
            raise error(Code.LIMIT, message, span, "use fewer aliases, or split the file")
        if self.characters > len(self.text) + MAX_REPEATED:
            message = f"the aliases in this YAML repeat more than {MAX_REPEATED:,} characters"
            raise error(Code.LIMIT, message, span, "use fewer aliases, or alias less text")
