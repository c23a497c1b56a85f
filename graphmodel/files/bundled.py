"""The models, conventions and schemas that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent.parent

# The wheel carries `models/` inside the package; a checkout has it beside the package.
MODELS = PACKAGE / "models" if (PACKAGE / "models").is_dir() else PACKAGE.parent / "models"
CONVENTIONS = MODELS / "conventions.json"
CREDENTIALS = MODELS / "credentials.yaml"
# Hooks need these, and YAML is slow to load, so each has a generated copy in JSON.
GENERATED = ("conventions", "credentials", "words")
COMPILED = MODELS / "compiled"  # the generated IR of each model
SCHEMAS = MODELS / "schemas"
COMPOSE = MODELS.parent / "runtime" / "compose.yaml"


@cache
def conventions() -> Any:
    """`conventions.yaml` with every scalar as text. The validator and the reader share it."""
    return _generated("conventions")


@cache
def meaning() -> Any:
    """`meaning.yaml` with every scalar as text."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return yaml.load((MODELS / "meaning.yaml").read_bytes(), loader)


@cache
def credentials() -> Any:
    """`credentials.yaml` with every scalar as text."""
    return _generated("credentials")


@cache
def words() -> Any:
    """`words.yaml` with every scalar as text."""
    return _generated("words")


def _generated(name: str) -> Any:
    return json.loads((MODELS / f"{name}.json").read_bytes())
