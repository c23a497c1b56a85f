"""A model's IR. Checking a model would double a small `sync`, so that is seldom done twice.

The IR of a bundled model ships with it, and that of any other is kept in the user's cache folder.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from graphmodel.compiler import ir, irjson
from graphmodel.diagnostics import Diagnostic, GraphModelError
from graphmodel.files import atomic, bundled, text
from graphmodel.files.paths import xdg_folder
from graphmodel.files.stamps import package_state
from graphmodel.validator.source import BUILT_IN, Given

# A lost entry costs only time. `RuntimeError` means that the user has no home folder.
_NO_ENTRY = (GraphModelError, OSError, RuntimeError, ValueError, LookupError, TypeError)


def lowered(name: str, warnings: list[Diagnostic]) -> ir.Model:
    """A model with warnings, or one that is in no file, is checked each time."""
    if name in BUILT_IN:
        return irjson.loads((bundled.COMPILED / f"{name}.json").read_text("utf-8"))
    key = None if isinstance(name, Given) else _key(name)
    if key and (kept := _kept(key)):
        return kept

    from graphmodel.compiler.lower import lower
    from graphmodel.validator.checked import check_model

    checked = check_model(name)
    model, found = lower(checked.data), list(checked.warnings)
    if model.queries:
        from graphmodel.modelling.queries import check_queries

        found += check_queries(checked, model)
    warnings += found
    if key and not found:
        entry = {"key": key, "files": checked.source.digests, "ir": irjson.dumps(model)}
        with suppress(*_NO_ENTRY):
            atomic.make_private_folder(_file_of(key).parent)
            atomic.write(_file_of(key), json.dumps(entry).encode())
    return model


def _kept(key: str) -> ir.Model | None:
    with suppress(*_NO_ENTRY):
        entry = json.loads(_file_of(key).read_bytes())
        digests = {file: sha256(text.read_bytes(file)).hexdigest() for file in entry["files"]}
        if (entry["key"], entry["files"]) == (key, digests):
            return irjson.loads(entry["ir"])
    return None


def _key(name: str) -> str:
    # The home folder counts because `extends` may start with `~`.
    place = os.path.abspath(name), os.path.expanduser("~")
    return sha256(json.dumps([package_state(), name, *place]).encode()).hexdigest()


def _file_of(key: str) -> Path:
    """Keys that start alike share a file, so the folder never has more than 256."""
    return xdg_folder("XDG_CACHE_HOME", ".cache") / "checked" / key[:2]
