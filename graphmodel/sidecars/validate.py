"""`validate`: all that `import` checks before it connects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from graphmodel.diagnostics import Diagnostic
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.modelling.load import load_model
from graphmodel.sidecars.supplied import SuppliedFiles


@dataclass(frozen=True)
class ValidInput:
    files: int
    projects: int
    handoffs: int  # identical duplicates count once
    records: int
    digest: str  # SHA-256 of the content, whatever its order, place, encoding or layout
    warnings: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": True,
            "files": self.files,
            "projects": self.projects,
            "handoffs": self.handoffs,
            "records": self.records,
            "digest": self.digest,
            "warnings": [diagnostic.to_json() for diagnostic in self.warnings],
        }


def validate(paths: Paths, *, facts: bool = False, model: ModelLike | None = None) -> ValidInput:
    """Check sidecars or facts files, offline. One `GraphModelError` names every bad file.

    With `facts`, folders give their facts files. `model` defaults to the built-in model that the
    facts were made with, else to `default`.
    """
    supplied = SuppliedFiles(as_list(paths), facts=facts)
    warnings = list(supplied.warnings)
    checked = (supplied.built_in_model() if model is None else None) or load_model(model, warnings)
    supplied.facts(checked)
    if model is not None:
        warnings += supplied.shortfalls(checked)
    documents = [each.document for each in supplied.by_id.values()]
    return ValidInput(
        len(supplied.files),
        len({document["project"]["id"] for document in documents}),
        len(documents),
        sum(len(document["records"]) for document in documents),
        supplied.digest,
        tuple(warnings),
    )
