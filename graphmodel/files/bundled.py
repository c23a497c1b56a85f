"""The models, conventions and schemas that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent.parent

# The wheel carries `models/` inside the package; a checkout has it beside the package.
MODELS = PACKAGE / "models" if (PACKAGE / "models").is_dir() else PACKAGE.parent / "models"
CONVENTIONS = MODELS / "conventions.yaml"
CREDENTIALS = MODELS / "credentials.yaml"
WORDS = MODELS / "words.json"
SCHEMAS = MODELS / "schemas"
COMPOSE = MODELS.parent / "runtime" / "compose.yaml"


@cache
def conventions() -> Any:
    """`conventions.yaml` with every scalar as text. The validator and the reader share it."""
    return _plain_yaml(CONVENTIONS)


@cache
def meaning() -> Any:
    """`meaning.yaml` with every scalar as text."""
    return _plain_yaml(MODELS / "meaning.yaml")


@cache
def credentials() -> Any:
    """`credentials.yaml` with every scalar as text."""
    return _plain_yaml(CREDENTIALS)


@cache
def words() -> Any:
    """`words.yaml`, from its generated copy: every hook needs it, and YAML is slow to load."""
    return json.loads(WORDS.read_bytes())


def _plain_yaml(path: Path) -> Any:
    import yaml

    return yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
