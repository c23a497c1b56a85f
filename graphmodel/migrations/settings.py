"""The settings of a namespace, as 0.2.0 stored them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphmodel.engines.target import Location, cache_file
from graphmodel.files.slashed import folded


def upgraded(settings: Mapping[str, Any]) -> dict[str, Any]:
    """In today's form. Those that already have it stay as they are."""
    return {
        key: _registration(value) if key.startswith("repository ") else value
        for key, value in settings.items()
    }


def had_exclusions(location: Location) -> bool:
    """For a graph that cannot be read. Its last sync left a cache that quotes the settings."""
    with suppress(OSError, RuntimeError):
        return b'\\"exclude\\":' in Path(cache_file(location, "sync")).read_bytes()
    return False


def _registration(stored: Any) -> Any:
    """A project had one longer `name`, which stood for that of its folder."""
    if not isinstance(stored, dict):
        return stored
    kept = {key: value for key, value in stored.items() if key not in ("name", "strangers")}
    folder = os.path.basename(stored.get("anchor") or stored.get("project", ""))
    return kept | ({"names": {folded(folder): stored["name"]}} if "name" in stored else {})
