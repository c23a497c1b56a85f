"""YAML that is refused: a small file that stands for a huge one, and pasted text."""

import pytest

import graphmodel

LONG = "x" * 500_000
ALIASES = ", ".join(["*a"] * 20_000)
EXPANDING = {
    "text": f"a: &a {LONG}\nb: [{ALIASES}]\n",
    "list": f"a: &a [{LONG}]\nb: [{ALIASES}]\n",
    "key": f"a: &a\n  ? {LONG}\n  : 1\nb: [{ALIASES}]\n",
    "twice": f"c: &c {LONG}\na: &a [*c, *c]\nb: [{ALIASES}]\n",
}


def note_with(folder, frontmatter):
    (note := folder / "HANDOFF.md").write_text(f"---\n{frontmatter}---\n## Decisions\n- Keep it\n")
    return note


@pytest.mark.parametrize("shape", EXPANDING)
@pytest.mark.parametrize("place", ["model", "frontmatter", "sibling"])
def test_aliases_that_repeat_much_text_are_refused(tmp_path, place, shape):
    note = note_with(tmp_path, EXPANDING[shape] if place == "frontmatter" else "")
    file = tmp_path / ("HANDOFF.meta.yaml" if place == "sibling" else "model.yaml")
    file.write_text(EXPANDING[shape])
    with pytest.raises(graphmodel.GraphModelError, match="aliases in this YAML repeat"):
        graphmodel.read(note, model=file if place == "model" else "memory")


def test_a_long_text_may_be_aliased_a_few_times(tmp_path):
    note = note_with(tmp_path, f"a: &a {LONG}\nb: [*a, *a, *a]\n")
    assert [record.text for record in graphmodel.read(note).records] == ["Keep it"]


def test_a_huge_key_above_many_others_is_refused(tmp_path):
    below = "".join(f"  k{n}: 1\n" for n in range(20_000))
    with pytest.raises(graphmodel.GraphModelError, match="more than 1,024 characters"):
        graphmodel.read(note_with(tmp_path, f"a: 1\n? {LONG}\n:\n{below}"))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("```yaml\nextends: default\n```\n", "remove the Markdown code fence"),
        ("extends:\xa0default\nversion: 1\n", "line 1 has a no-break space"),
    ],
)
def test_what_pasting_leaves_in_yaml_is_named(tmp_path, text, hint):
    (model := tmp_path / "model.yaml").write_text(text, "utf-8")
    with pytest.raises(graphmodel.GraphModelError, match=hint):
        graphmodel.validate_model(model)
