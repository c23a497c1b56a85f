"""A model's IR. It is checked once, and then remembered for as long as its files stay the same."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from hashlib import sha256
from typing import Any

from graphmodel.compiler import ir, irjson
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span
from graphmodel.files import memo, text
from graphmodel.validator.source import BUILT_IN, Given


def lowered(name: str, warnings: list[Diagnostic]) -> ir.Model:
    # The home folder counts because `extends` may start with `~`.
    place = () if name in BUILT_IN else (os.path.abspath(name), os.path.expanduser("~"))
    subject = json.dumps(["model", name, *place]).encode()
    is_given = isinstance(name, Given)
    if not is_given and (kept := memo.recall(subject)):
        entry = json.loads(kept)
        if all(_digest(file) == digest for file, digest in entry["files"].items()):
            warnings += map(_diagnostic, entry["warnings"])
            return irjson.loads(entry["ir"])

    from graphmodel.compiler.lower import lower
    from graphmodel.validator.checked import check_model

    checked = check_model(name)
    model, found = lower(checked), list(checked.warnings)
    if model.queries:
        from graphmodel.modelling.queries import check_queries

        found += check_queries(checked, model)
    warnings += found
    if not is_given:
        files = {} if name in BUILT_IN else checked.source.digests  # `memo` answers for our own
        notes = [asdict(each) | {"code": each.code.name} for each in found]
        entry = {"files": files, "ir": irjson.dumps(model), "warnings": notes}
        memo.keep(subject, json.dumps(entry).encode())
    return model


def _digest(file: str) -> str | None:
    try:
        return sha256(text.read_bytes(file)).hexdigest()
    except GraphModelError:
        return None


def _diagnostic(fields: dict[str, Any]) -> Diagnostic:
    fields["code"] = Code[fields["code"]]
    fields["span"] = fields["span"] and Span(**fields["span"])
    return Diagnostic(**fields)
