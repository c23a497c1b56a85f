"""Every verb has the same answer to whether a note is merged, and to what came after it."""

import pytest

import graphmodel
from graphmodel.briefing.brief import briefing_of
from tests.repositories import commit, current, git, worktree

LINES = "".join(f"line {n}\n" for n in range(20))


def write(folder, day, step, header):
    (folder / "docs/handoffs").mkdir(parents=True, exist_ok=True)
    text = f"# Handoff\n\n{header}\n\n## Next Steps\n\n- {step}\n"
    (folder / f"docs/handoffs/2024-05-0{day}.md").write_text(text)


def edit(folder, text):
    (folder / "oven.py").write_text(text)
    return commit(folder)


@pytest.fixture
def shop(shop):
    write(shop, 1, "bake", "Branch: main")
    return edit(shop, LINES)


@pytest.fixture
def briefed(embedded, shop):
    def briefed(folder=shop):
        embedded.sync(shop, model="memory")
        return briefing_of(folder, 9000, embedded.target)

    return briefed


@pytest.fixture
def feature(shop):
    """Two commits on `tax`, beside a tag of that name and an edit of the same file on `main`."""
    git(shop, "tag", "tax")
    git(shop, "switch", "-qc", "tax")
    edit(shop, f"{LINES}tax\n")
    write(shop, 2, "add tax", "Branch: tax")
    edit(shop, f"{LINES}more tax\n")
    git(shop, "switch", "-q", "main")
    return "refs/heads/tax"


@pytest.mark.parametrize("how", ["merge", "squash", "squash with a blend", "rebase", "forward"])
def test_a_branch_is_merged_however_it_arrived(shop, feature, briefed, embedded, how):
    if how == "squash with a blend":
        edit(shop, f"first\n{LINES}")
    elif how != "forward":
        commit(shop)
    if how == "rebase":
        git(shop, "cherry-pick", f"..{feature}")
    else:
        git(shop, "merge", "-q", "--squash" if "squash" in how else "--no-edit", feature)
    edit(commit(shop), "rewritten\n")
    assert "on `tax`, which is merged into `main`" in briefed()
    assert current(embedded) == ["add tax"]
    git(shop, "switch", "-q", "tax")
    assert "on `tax`, which is merged into the trunk" in briefed()


def test_a_branch_that_goes_on_after_a_squash_is_not_merged(shop, feature, briefed):
    git(shop, "merge", "-q", "--squash", feature)
    git(commit(shop), "switch", "-q", "tax")
    edit(shop, "further\n")
    assert "on `tax`, which is not merged into the trunk" in briefed()


@pytest.mark.parametrize("later", [0, 1])
def test_a_new_worktree_is_not_merged(shop, briefed, tmp_path, later):
    write(fix := worktree(shop, tmp_path / "fix"), 2, "mend", "")
    for _ in range(later):
        commit(shop)
    assert "Quoted first: [1] `docs/handoffs/2024-05-01.md`" in briefed()
    assert "on `fix`, which is not merged into the trunk" in briefed(fix)


@pytest.mark.parametrize(("named", "count"), [(False, 3), (True, 4)])
def test_the_commits_since_a_note_are_counted_once(shop, briefed, embedded, named, count):
    write(shop, 2, "sell", f"Commit: {git(shop, 'rev-parse', 'HEAD')}" if named else "")
    commit(commit(commit(shop)))
    git(shop, "mv", "docs/handoffs", "handoffs")
    commit(shop)
    assert f"Since then: {count} commits" in briefed()
    rows = graphmodel.query("next", target=embedded.target).rows
    assert [row["commits_since"] for row in rows] == [count]
