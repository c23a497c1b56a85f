"""Under `memory`, all Markdown that git tracks is searched."""

import graphmodel
from tests.rolling import Rolling

TEXT = "# Kiln\n## Next steps\n- The damper sticks when cold.\n"


def test_tracked_markdown_is_found_below_the_notes(embedded, tmp_path):
    kiln = Rolling(tmp_path / "kiln")
    ours = ["HANDOFF.md", "README.md", ".tool/runs/a.md", "examples/b.markdown"]
    others = ["vendor/a/README.md", "api/gen.md", "lib/a/b.md"]
    for number, path in enumerate([*ours, *others]):
        (kiln.root / path).parent.mkdir(parents=True, exist_ok=True)
        (kiln.root / path).write_text(TEXT.replace("when cold", f"at cone{number} of day{number}"))
    (kiln.root / ".gitattributes").write_text(
        "gen.md linguist-generated=true\nlib/** linguist-vendored\n"
    )
    (kiln.root / "binary.md").write_bytes(b"a\0\0\0b")
    (kiln.root / "LEARNINGS.md").write_text("# Kiln\n- Wedge the clay twice.\n")
    kiln.commit()
    (kiln.root / "untracked.md").write_text(TEXT)

    def found():
        assert embedded.sync(kiln.root, model="memory", strict=True).warnings == ()
        rows = graphmodel.search("damper", target=embedded.target).rows
        return [row["source"].partition(":")[0] for row in rows]

    first, *rest = found()
    assert (first, set(rest)) == (ours[0], set(ours[1:]))
    assert len(embedded.values("NextAction", "text")) == 1
    assert embedded.values("DurableFact", "text") == ["Wedge the clay twice."]
    kiln.git("rm", "--cached", "README.md")
    assert "README.md" not in found()
