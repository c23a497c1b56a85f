"""The models, conventions and schemas that ship with the package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

# The wheel carries `models/` inside the package; a checkout has it beside the package.
MODELS = PACKAGE / "models" if (PACKAGE / "models").is_dir() else PACKAGE.parent / "models"
CONVENTIONS = MODELS / "conventions.yaml"
SCHEMAS = MODELS / "schemas"
