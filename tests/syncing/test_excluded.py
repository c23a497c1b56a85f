import pytest

import graphmodel
from tests.support import codes

NOTES = "HANDOFF.md docs/handoffs/a.md docs/handoffs/old/b.md api/HANDOFF.md api/[v1]/HANDOFF.md"


@pytest.fixture
def shop(tmp_path):
    for path in NOTES.split():
        (file := tmp_path / "above/shop" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"## Decisions\n\n- {path}\n")
    return tmp_path / "above/shop"


def missing(graph):
    return " ".join(sorted({*NOTES.split()} - {*graph.values("Decision", "text")}))


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("old", "docs/handoffs/old/b.md"),
        ("**/old/**", "docs/handoffs/old/b.md"),
        ("docs/handoffs/*.md", "docs/handoffs/a.md"),
        ("docs/**/*.md", "docs/handoffs/a.md docs/handoffs/old/b.md"),
        ("api/", "api/HANDOFF.md api/[v1]/HANDOFF.md"),
        ("api/[v1]", "api/[v1]/HANDOFF.md"),
        ("shop/HANDOFF.md", "HANDOFF.md"),
        ("/HANDOFF.md", "HANDOFF.md"),
        ("./HANDOFF.md", "HANDOFF.md"),
        ("shop", " ".join(sorted(NOTES.split()))),
    ],
)
def test_what_a_pattern_matches_leaves_the_graph(embedded, shop, monkeypatch, pattern, left_out):
    embedded.sync(shop)
    monkeypatch.chdir(shop)
    assert codes(embedded.sync(shop, exclude=pattern)) == []
    assert missing(embedded) == left_out


def test_a_pattern_is_remembered_shown_and_dropped(graph, cli, shop):
    (shop / "docs/handoffs/old/bad.md").write_bytes(b"# x\0")
    assert cli("sync", shop, "--exclude", "handoffs/old", *graph.flags).code == 0
    assert (
        "  excluded       handoffs/old\n" in cli("sync", shop / "docs/handoffs", *graph.flags).out
    )
    graphmodel.rebuild(shop, form="markdown", target=graph.target)
    assert missing(graph) == "docs/handoffs/old/b.md"
    assert "  excluded       handoffs/old\n" in cli("status", *graph.flags).out
    refusal = cli("sync", shop, "--no-exclude", "handoffs/odl", *graph.flags)
    assert (refusal.code, "did you mean `handoffs/old`" in refusal.err) == (2, True)
    (shop / "docs/handoffs/old/bad.md").unlink()
    assert cli("sync", shop, "--no-exclude", "handoffs/old", *graph.flags).code == 0
    assert missing(graph) == ""
    assert graphmodel.status(target=graph.target).graph.excluded == ()


def test_the_folders_above_a_project_match_nothing(embedded, shop):
    assert codes(embedded.sync(shop, exclude=["above/**"])) == ["U002"]
    assert missing(embedded) == ""


def test_a_dry_run_remembers_nothing(embedded, shop):
    embedded.sync(shop)
    assert embedded.sync(shop, exclude="api", dry_run=True).handoffs.removed == 2
    assert embedded.sync(shop).handoffs.removed == 0


def test_a_root_that_is_excluded_says_why_it_is_empty(embedded, shop):
    embedded.sync(shop, exclude="shop/docs")
    with pytest.raises(graphmodel.GraphModelError, match="excluded by `shop/docs`"):
        embedded.sync(shop / "docs/handoffs")
