"""The manual's tables of keys are those of the model schema. `make generated` writes them."""

import json
import os
import re
from collections import defaultdict

import pytest

from tests.support import ROOT

SCHEMA = json.loads((ROOT / "models/schemas/model.schema.json").read_text("utf-8"))
DEFINITIONS = SCHEMA["$defs"] | {"model": SCHEMA, "example": SCHEMA["$defs"]["examples"]["items"]}
IN_PROSE = {"kind", "description", "examples", "expect"}
ALSO_IN_PROSE = {"ai_rule": {"edge", "direction", "when"}}


def meaning(key):
    """Its description, after its choices unless that names each."""
    choices, text = [f"`{it}`" for it in key.get("items", key).get("enum", ())], key["description"]
    return text if all(it in text for it in choices) else f"{', '.join(choices)}. {text}"


def keys(names):
    """Of several kinds of rule, a key that they describe alike is one row."""
    owners = defaultdict(list)
    for name in names:
        for key, entry in DEFINITIONS[name]["properties"].items():
            if key not in IN_PROSE | ALSO_IN_PROSE.get(name, set()):
                owners[key, meaning(entry)].append(name.removesuffix("_rule"))
    if len(names) == 1:
        return [("key", "value"), *((f"`{key}`", text) for key, text in owners)]
    rows = [
        (f"`{key}`", ", ".join(kinds) if len(kinds) < len(names) else "all four", text)
        for (key, text), kinds in sorted(owners.items(), key=lambda item: -len(item[1]))
    ]
    return [("key", "in", "value"), *rows]


def kinds():
    names = DEFINITIONS["rule"]["properties"]["kind"]["enum"]
    return [
        ("`kind`", "makes"),
        *((f"`{n}`", DEFINITIONS[f"{n}_rule"]["description"]) for n in names),
    ]


def table(marker):
    head, *rows = keys(marker[2].split()) if marker[2] else kinds()
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([marker[1], lines[0], "|---" * len(head) + "|", *lines[1:]])


@pytest.mark.parametrize("name", ["model.md", "testing.md"])
def test_generated_key_tables(name):
    page = ROOT / "docs" / name
    marked = r"(<!-- (?:kinds|keys: (.*)) -->)(?:\n\|.*)*"
    text = re.sub(marked, table, page.read_text("utf-8"))
    if os.environ.get("REGENERATE"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text
