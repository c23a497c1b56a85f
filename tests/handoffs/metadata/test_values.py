"""A value in YAML is data, wherever it stands."""

import pytest

import graphmodel

MODEL = {"extends": "default", "metadata": {"applies": {"list": True, "aliases": ["globs"]}}}


@pytest.mark.parametrize("is_sibling", [False, True])
@pytest.mark.parametrize(
    ("written", "field", "value"),
    [
        ('x: &all "src/**/*.ts"\nglobs: [*all, "a, b"]', "applies", ["src/**/*.ts", "a, b"]),
        ("globs:\n  - __init__.py\n  - '[x](y)'", "applies", ["__init__.py", "[x](y)"]),
        ('applies: "src/[a,b].c, **/*.h"', "applies", ["src/[a,b].c", "**/*.h"]),
        ('Cliente: "**Harbour** `Cafe`"', "client", "**Harbour** `Cafe`"),
        ("continues: __old__/_one_.md", "continues", "__old__/_one_.md"),
        ('Previous handoff: "__old__.md"', "continues", "__old__.md"),
    ],
)
def test_it_stays_as_written(tmp_path, is_sibling, written, field, value):
    note, body = tmp_path / "HANDOFF-002.md", "## Decisions\n- Bake.\n"
    note.write_text(body if is_sibling else f"---\n{written}\n---\n{body}")
    if is_sibling:
        note.with_suffix(".meta.yaml").write_text(f"{written}\n")
    assert graphmodel.read(note, model=MODEL).metadata[field] == value
