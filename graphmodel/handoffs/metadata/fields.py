"""A handoff's metadata: the first source that gives a field a value decides it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

from graphmodel.diagnostics import Code, Diagnostic, Span, warning
from graphmodel.files.yamltree import Tree
from graphmodel.handoffs.conventions import Conventions, MetadataField, key_of
from graphmodel.handoffs.handoff import MetadataValue
from graphmodel.handoffs.metadata.choices import chosen
from graphmodel.handoffs.metadata.dates import ImpossibleDate, UnclearDate, date_in_name, parse_date
from graphmodel.handoffs.metadata.paths import stated_at
from graphmodel.handoffs.metadata.values import Misfit, typed_value
from graphmodel.markdown.frontmatter import StatedField, statements
from graphmodel.text.sentences import sentences

Origin = Literal["frontmatter", "meta_yaml", "header"]

_PLUS = re.compile(r"\s\+\s")
_DATE_LIKE = re.compile(r"\d[-/.]\d+[-/.]\d")


class Metadata:
    """Collects fields from sources given in order of precedence."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.values: dict[str, MetadataValue] = {}
        self.lines: dict[str, int] = {}
        self.from_header: list[str] = []
        self.spans: dict[str, Span] = {}  # of each stated field, even with a value of no use
        self.stated: list[StatedField] = []  # all that was offered, of any key
        self.diagnostics: list[Diagnostic] = []
        self._date_warnings: list[Diagnostic] = []
        self._unclear: set[str] = set()  # dates that were stated, so that no guess may replace them

    def take_tree(self, tree: Tree, origin: Origin, file: str, *, strict: bool = False) -> None:
        """Of frontmatter or a data file. A field with a `path` is found there alone."""
        paths = {name: it.path for name, it in self.conventions.fields.items() if it.path}
        stated = [it for it in statements(tree) if self.field_of(it) not in paths]
        found = stated_at(paths, tree, self.diagnostics) if paths else ()
        self.take([*stated, *found], origin, file, strict=strict)

    def take(
        self, offered: Iterable[StatedField], origin: Origin, file: str, *, strict: bool = False
    ) -> None:
        """Where `strict`, a value of the wrong type is an error and not a warning."""
        keys = self.conventions.keys
        offered = list(offered)
        self.stated += offered
        known = [
            (*entry, statement)
            for statement in self._with_operator_split(offered)
            if (entry := keys.get(key_of(statement.key.removeprefix("metadata."))))
        ]
        known.sort(key=lambda entry: entry[1])
        for field, rank, statement in known:
            is_elsewhere = field.places and "frontmatter" not in field.places
            if origin == "header":
                is_elsewhere = bool(field.places or field.path)
            if not (is_elsewhere or field.name in self.values or field.name in self._unclear):
                self._take(field, rank, statement, origin, file, strict)

    def take_placed(self, field: MetadataField, stated: list[StatedField], file: str) -> bool:
        """All that one place says of a field. It replaces what a later place has said."""
        if not stated:
            return False
        texts = [str(it.value) for it in stated]
        value = chosen(field, texts) if field.one_of and not field.is_list else None
        written = texts if field.is_list and texts[1:] else value or texts[0]
        self._take(field, 0, stated[0]._replace(value=written), "header", file, False)
        return field.name in self.from_header

    def _take(
        self,
        field: MetadataField,
        rank: int,
        statement: StatedField,
        origin: Origin,
        file: str,
        strict: bool,
    ) -> None:
        key, written, line = statement
        loose = origin == "header" or (rank > 0 and field.name != "project_id")
        if written is None and rank > 0:
            return
        try:
            value = typed_value(
                field, written, self.conventions, loose=loose, is_markdown=origin == "header"
            )
            if rank > 0 and field.name == "project_id" and "/" in str(value):
                return
        except UnclearDate as fault:
            if rank == 0 or _DATE_LIKE.search(str(written)):
                self.spans[field.name] = Span(file, line)
                self._unclear_date(field.name, str(written), fault, Span(file, line))
            return
        except Misfit as fault:
            severity: Literal["error", "warning"] = "error" if strict else "warning"
            message, hint = f"`{key.strip('*_ ')}` {fault}", "correct the value or remove it"
            code = Code.BREACH if field.is_declared and not strict else Code.BAD_METADATA
            self.spans[field.name] = span = Span(file, line)
            self.diagnostics.append(Diagnostic(code, message, span, hint, severity))
            return
        if value is not None:
            self.spans[field.name] = span = Span(file, line)
            if field.one_of:
                items = value if isinstance(value, list) else [str(value)]
                chose = [self._chosen(field, it, span) for it in items]
                value = list(dict.fromkeys(chose)) if field.is_list else chose[0]
            self._set(field.name, value, origin, None if origin == "meta_yaml" else line)

    def _chosen(self, field: MetadataField, text: str, span: Span) -> str:
        """Any other value is a breach, and is kept as it is written."""
        if value := chosen(field, [text]):
            return value
        text = sentences(text)[0][:60]
        hint = f"write one of: {', '.join(value for value, _ in field.one_of)}"
        message = f"`{text}` is no value of `{field.name}`"
        self.diagnostics.append(warning(Code.BREACH, message, span, hint))
        return text

    def field_of(self, statement: StatedField) -> str | None:
        entry = self.conventions.keys.get(key_of(statement.key.removeprefix("metadata.")))
        return entry[0].name if entry else None

    def guess_date(self, texts: Iterable[tuple[str, int]], filename: str) -> None:
        """From the file's name, else from the title and the lines around it."""
        if "date" in self.values or "date" in self._unclear:
            return
        if date := date_in_name(filename):
            self._set("date", date, "header", None)
            return
        for text, line in texts:
            with suppress(UnclearDate):
                date = parse_date(text, self.conventions.months, self.conventions.zones)
                self._set("date", date, "header", line)
                return

    def correct_date(self, date: str, line: int | None) -> None:
        """A stated date that was of no use is no longer worth a warning."""
        self.from_header = [name for name in self.from_header if name != "date"]
        self.lines.pop("date", None)
        self._set("date", date, "header", line)
        self.diagnostics = [d for d in self.diagnostics if d not in self._date_warnings]

    def _set(self, name: str, value: MetadataValue, origin: Origin, line: int | None) -> None:
        self.values[name] = value
        if line is not None:
            self.lines[name] = line
        if origin == "header":
            self.from_header.append(name)

    def _unclear_date(self, name: str, written: str, fault: UnclearDate, span: Span) -> None:
        if _DATE_LIKE.search(written):
            self._unclear.add(name)
        message = f"`{written[:60]}` {fault}, so it is not used as `{name}`"
        field = self.conventions.fields[name]
        code = Code.BREACH if field.is_declared and field.name != "date" else Code.BAD_DATE
        self.diagnostics.append(warning(code, message, span, "write it as YYYY-MM-DD"))
        if name == "date" and not isinstance(fault, ImpossibleDate):
            self._date_warnings.append(self.diagnostics[-1])

    def _with_operator_split(self, statements: Iterable[StatedField]) -> Iterator[StatedField]:
        """`Operatore: A + B + C` names a person and the models that worked with them."""
        for statement in statements:
            key, written, line = statement
            operator = key_of(key) in self.conventions.operator_keys
            if operator and isinstance(written, str) and key_of(key) not in self.conventions.keys:
                person, *models = _PLUS.split(written)
                yield StatedField("operator_person", person, line)
                if models:
                    yield StatedField("operator_models", models, line)
            else:
                yield statement
