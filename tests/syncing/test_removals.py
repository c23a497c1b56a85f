"""What the graph holds from a place that the search now skips."""

from graphmodel.sources import search
from tests.repositories import git
from tests.support import codes, write_handoff


def note(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"## Decisions\n\n- {file.parent.name}/{file.name}\n")


def test_a_conflict_copy_goes_and_what_git_comes_to_ignore_stays(embedded, tmp_path):
    for path in ("docs/handoff-1 2.md", "tmp/a/HANDOFF.md", "web/HANDOFF.md"):
        note(tmp_path / "shop" / path)
    git(shop := tmp_path / "shop", "init")
    assert embedded.sync(shop).handoffs.changed == 3
    (shop / ".gitignore").write_text("tmp/\n")
    note(shop / "tmp/b/HANDOFF.md")
    git(shop / "tmp/b", "init")
    embedded.sync(shop / "tmp/b")
    note(shop / "docs/handoff-1.md")
    result = embedded.sync(shop)
    kept = ["a/HANDOFF.md", "b/HANDOFF.md", "docs/handoff-1.md", "web/HANDOFF.md"]
    assert embedded.values("Decision", "text") == kept
    assert any("git ignores this" in it.message for it in result.warnings)


def test_an_archive_that_was_a_collection_of_its_own_counts_once(embedded, tmp_path, monkeypatch):
    write_handoff(tmp_path / ".handoff/archive", 1, decisions=["old"])
    write_handoff(tmp_path / ".handoff", 2, decisions=["new"])
    with monkeypatch.context() as patch:  # as release 0.1.0 saw it
        patch.setattr(search, "home_of", lambda folder, places: folder)
        embedded.sync(tmp_path / ".handoff/archive")
    assert codes(embedded.sync(tmp_path)) == []
    assert embedded.values("Decision", "text") == ["new", "old"]
