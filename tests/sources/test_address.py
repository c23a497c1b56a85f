"""A name that looks like a printed revision or branch is still only a name."""

import shutil

import pytest

import graphmodel
from tests.repositories import commit, repository

COMMIT = "0123456789abcdef0123456789abcdef01234567"
NAMES = ["1-ana@home.md", "1-notes.md@main.md", f"1-notes@{COMMIT}.md", "@team/1-notes.md"]


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return file


@pytest.mark.parametrize("name", NAMES)
def test_a_note_with_an_at_sign_is_cited_shown_and_moved(embedded, tmp_path, name):
    shop, options = tmp_path / "shop", {"target": embedded.target, "project": "shop"}
    file = put(shop / "docs/handoffs" / name, "## Next Steps\n\n- Order rye.\n")
    embedded.sync(shop)
    assert embedded.values("HandoffDocument", "filename") == [file.name]
    (row,) = graphmodel.query("next", **options).rows
    assert row["source"] == f"handoffs/{name}:3"
    assert "Order rye." in graphmodel.show(str(file), **options).text
    result = embedded.sync(shutil.move(shop, tmp_path / "moved"))
    assert (result.handoffs.changed, result.handoffs.removed) == (1, 1)


def test_a_history_below_a_folder_with_an_at_sign(embedded, tmp_path):
    shop, options = tmp_path / "shop", {"target": embedded.target, "project": "shop"}
    for step in "rye", "spelt":
        put(shop / "packages/@oven/HANDOFF.md", f"## Next Steps\n\n- Order {step}.\n")
        commit(shop if step == "spelt" else repository(shop))
    embedded.sync(shop, git_history=True, model="memory")
    assert embedded.values("HandoffDocument", "filename") == ["HANDOFF.md", "HANDOFF.md"]
    assert "spelt" in graphmodel.show("packages/@oven/HANDOFF.md", **options).text
    first = graphmodel.search("rye", **options).rows[0]["source"]
    assert first.startswith("packages/@oven/HANDOFF.md@")
    assert "rye" in graphmodel.show(first, **options).text


def test_keep_going_skips_just_the_bad_note_with_an_at_sign(embedded, tmp_path):
    folder = tmp_path / "shop/.handoff"
    put(folder / "1-ana.md", "## Decisions\n\n- Use rye.\n")
    (folder / "1-ana.md@2.md").symlink_to(folder / "nowhere")
    with pytest.raises(graphmodel.GraphModelError):
        embedded.sync(folder, keep_going=True)
    assert embedded.values("Decision", "text") == ["Use rye."]


def test_keep_going_skips_the_rolling_file_of_a_bad_revision(embedded, tmp_path):
    requires = {"field": "requires", "to": ["handoff"], "edge": "REQUIRES", "missing": "error"}
    model = {
        "extends": "default",
        "metadata": {"requires": {"list": True}},
        "nodes": {"handoff": {"known_as": ["handoff.stem"]}},
        "relationships": {"REQUIRES": {"from": ["handoff"], "to": ["handoff"]}},
        "rules": {"requires": {"kind": "handoff_ref", **requires}},
    }
    shop = tmp_path / "shop"
    file = put(shop / "@oven/HANDOFF.md", "Requires: nothing\n\n## Decisions\n\n- Use oats.\n")
    put(shop / ".handoff/HANDOFF-001.md", "## Decisions\n\n- Use rye.\n")
    commit(repository(shop))
    with pytest.raises(graphmodel.PartlySyncedError) as failure:
        embedded.sync(shop, model=model, git_history=True, keep_going=True)
    assert failure.value.result.errors[-1].span.file == file.as_posix()
    assert embedded.values("Decision", "text") == ["Use rye."]
