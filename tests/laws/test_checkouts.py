"""Law 3 over git: moves, clones, worktrees and branch switches leave no trace of their order."""

import itertools
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from tests.repositories import clone, commit, git, note, repository, steps, worktree
from tests.support import Graph, examples

FILES = ["HANDOFF.md", "docs/handoffs/2026-05-01.md", "docs/handoffs/2026-05-02.md"]
ACTIONS = ["edit", "commit", "worktree", "clone", "switch", "merge", "move", "git_mv", "remove"]
STEPS = st.tuples(
    st.sampled_from(ACTIONS), st.integers(0, 5), st.sampled_from(FILES), st.booleans()
)


class World:
    """Two repositories called `api`. Each step acts on one checkout of the first."""

    def __init__(self, root):
        self.root, self.names = root, map("n{}".format, itertools.count())
        notes = {file: next(self.names) for file in FILES[:2]}
        self.checkouts = [repository(root / "a/api", notes, "git@example.invalid:acme/api")]
        self.other = repository(root / "b/api", {FILES[0]: "other"})

    def edit(self, top, file):
        moved = file.replace("docs/handoffs", ".handoffs") if (top / ".handoffs").exists() else file
        note(top / moved, next(self.names))

    def commit(self, top, file):
        self.edit(top, file)
        commit(top)

    def worktree(self, top, file):
        self.checkouts.append(worktree(top, self.root / next(self.names)))
        self.edit(self.checkouts[-1], file)

    def clone(self, top, _):
        self.checkouts.append(clone(top, self.root / next(self.names)))
        git(self.checkouts[-1], "remote", "set-url", "origin", "https://example.invalid/acme/api")

    def switch(self, top, file):
        """To a new branch with a note of its own, and back."""
        commit(top)
        if git(top, "branch", "--show-current").startswith("side"):
            git(top, "checkout", "-q", "--ignore-other-worktrees", "-")
        else:
            git(top, "checkout", "-q", "-b", f"side-{next(self.names)}")
            self.commit(top, file)

    def merge(self, top, _):
        main = commit(self.checkouts[0])
        git(main, "fetch", "-q", commit(top), "HEAD")
        git(main, "read-tree", "--reset", "-u", "FETCH_HEAD")  # as a squash does
        commit(main)

    def move(self, top, _):
        if (top / ".git").is_dir():
            new = top.rename(self.root / next(self.names))
            git(new, "worktree", "repair")
        else:
            git(top, "worktree", "move", top, new := self.root / next(self.names))
        self.checkouts[self.checkouts.index(top)] = new

    def git_mv(self, top, _):
        if (top / "docs/handoffs").exists() and not (top / ".handoffs").exists():
            git(commit(top), "mv", "docs/handoffs", ".handoffs")
            commit(top)

    def remove(self, top, _):
        if top != self.checkouts[0] and not (top / ".git/worktrees").exists():
            shutil.rmtree(top)
            self.checkouts.remove(top)


@pytest.mark.hypothesis
@settings(max_examples=examples(30))
@given(actions=st.lists(STEPS, min_size=4, max_size=8), history=st.booleans())
def test_the_history_of_the_checkouts_does_not_matter(tmp_path_factory, actions, history):
    root = tmp_path_factory.mktemp("world")
    world = World(root)
    graph, fresh = (Graph(graphmodel.Target(db=root / name)) for name in ("graph.kgl", "new.kgl"))
    for start in (world.checkouts[0], world.other):
        graph.sync(start, git_history=history)
    for action, which, file, synced in actions:
        getattr(world, action)(world.checkouts[which % len(world.checkouts)], file)
        if synced:
            graph.sync(world.checkouts[-1], git_history=history)
    roots = [*world.checkouts, world.other]
    for each in roots:
        graph.sync(each, git_history=history, prune=True)
    fresh.sync(roots[::-1], git_history=history)
    assert graph.entries() == fresh.entries()
    assert history or len(set(steps(graph))) == len(steps(graph))
    written = graph.last_commit()
    graph.sync(roots, git_history=history)
    assert graph.last_commit() == written
