"""The models, conventions and schemas that ship with the package."""

from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent.parent

# The wheel carries `models/` inside the package; a checkout has it beside the package.
MODELS = PACKAGE / "models" if (PACKAGE / "models").is_dir() else PACKAGE.parent / "models"
CONVENTIONS = MODELS / "conventions.yaml"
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


def _plain_yaml(path: Path) -> Any:
    import yaml

    def plain(node: Any) -> Any:  # twice as fast as PyYAML's constructor, on every start
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in node.value}
        return node.value if isinstance(node, yaml.ScalarNode) else list(map(plain, node.value))

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return plain(yaml.compose(path.read_bytes(), loader))
