"""The names that a rule's expressions may use, and the checking of those expressions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from graphmodel.compiler.ir import PROVENANCE, Expr, Type
from graphmodel.diagnostics import Code, Diagnostic
from graphmodel.validator.expressions import BOOL, INT, LIST, STRING, Typer, in_words, not_null_when
from graphmodel.validator.patterns import PartError, Parts
from graphmodel.validator.shape import Json, check_name
from graphmodel.validator.source import KeyPath, ModelSource
from graphmodel.validator.syntax import ExpressionError, parse

_OPTIONAL = Type("string", nullable=True)
HANDOFF_NAMES = {
    "project.id": STRING,
    "project.project_id": _OPTIONAL,
    "handoff.id": STRING,
    "handoff.path": STRING,
    "handoff.filename": STRING,
    "handoff.stem": STRING,
    "handoff.title": _OPTIONAL,
    "handoff.text": _OPTIONAL,
    "handoff.set": _OPTIONAL,
    "handoff.commit": _OPTIONAL,
    "handoff.source_directory": _OPTIONAL,
    "handoff.source_collection": _OPTIONAL,
    "handoff.metadata_profile": _OPTIONAL,
    "handoff.metadata_origin": _OPTIONAL,
}
RECORD_NAMES = {
    "record.id": STRING,
    "record.type": STRING,
    "record.text": STRING,
    "record.text_sha256": STRING,
    "record.section": STRING,
    "record.line_start": INT,
    "record.line_end": INT,
    "record.lineage": _OPTIONAL,
    "record.dropped_in": _OPTIONAL,
    "record.dropped_on": _OPTIONAL,
    "record.headings": LIST,
    "record.done": BOOL,
}
SECTION_NAMES = {
    "section.text": STRING,
    "section.headings": LIST,
    "section.role": _OPTIONAL,
    "section.line_start": INT,
    "section.line_end": INT,
}
LINK_NAMES = {
    "value": STRING,
    "link.target": STRING,
    "link.anchor": _OPTIONAL,
    "link.text": STRING,
    "link.kind": STRING,
    "link.line": INT,
    "link.before": STRING,
}

_OURS = "graphmodel sets it"
_ENGINE = "the embedded engine gives it a meaning of its own"
_DERIVED = "it marks the edges of `ai` rules"
RESERVED_PROPERTIES = {
    "props": dict.fromkeys(("id", "namespace", "checked_by"), _OURS),
    "edge_props": {"namespace": _OURS, "id": _ENGINE}
    | {each.name: _DERIVED for each in PROVENANCE},
}


def item_type(field: Json) -> Type:
    return Type(field.get("type", "string"))


def document_names(fields: Mapping[str, Json]) -> dict[str, Type]:
    return HANDOFF_NAMES | {
        f"metadata.{name}": Type("list" if field.get("list") else item_type(field).base, True)
        for name, field in fields.items()
    }


class Scope:
    """The expressions of one rule. What its `when` proves present is not null in the others."""

    def __init__(self, source: ModelSource, names: Mapping[str, Type], parts: Parts) -> None:
        self.source = source
        self.typer = Typer(names, parts)

    def condition(self, text: str, path: KeyPath) -> Expr | None:
        term = self._term(text, path)
        if term and term.type.base != "bool":
            message = f"`when` must be bool, not {in_words(term.type)}"
            self.source.report(Code.EXPRESSION_TYPE, message, path, "compare it: `... != null`")
        elif term:
            self.typer.present.update(not_null_when(term))
        return term

    def text(self, text: str, path: KeyPath, key: str, *, or_list: bool = False) -> Expr | None:
        term = self._term(text, path)
        if term and term.type.base != "string" and not (or_list and term.type.base == "list"):
            message = f"`{key}` must be text{' or a list' * or_list}, not {in_words(term.type)}"
            self.source.report(Code.EXPRESSION_TYPE, message, path, "convert it with `string(...)`")
        return term

    def properties(self, texts: Json, path: KeyPath) -> dict[str, Expr | None]:
        """None stands for an expression whose error is already reported."""
        reserved = RESERVED_PROPERTIES["edge_props" if path[-1] == "edge_props" else "props"]
        terms = {}
        for name, text in texts.items():
            if check_name(self.source, name, (*path, name), key=True) and name in reserved:
                message = f"the property `{name}` is reserved: {reserved[name]}"
                hint = "choose another name"
                self.source.report(Code.RESERVED_NAME, message, (*path, name), hint, key=True)
            terms[name] = self._term(text, (*path, name))
        return terms

    def _term(self, text: str, path: KeyPath) -> Expr | None:
        try:
            return self.typer.term(parse(text))
        except PartError:
            return None
        except ExpressionError as cause:
            span = self.source.span(path)
            # Point into the expression where it stands on the line as it was written.
            at = (span.excerpt or "").find(text, (span.column or 1) - 1) if text else -1
            if at >= 0:
                length = cause.at.end - cause.at.start
                span = replace(span, column=at + cause.at.start + 1, length=length)
            self.source.diagnostics.append(Diagnostic(cause.code, cause.message, span, cause.hint))
            return None
