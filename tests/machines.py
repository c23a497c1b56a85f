"""A team: one remote and one graph, and for each person a clone and a home folder."""

from dataclasses import dataclass
from pathlib import Path

from tests.repositories import commit, git

URL = "https://example.invalid/acme/shop.git"


class Team:
    def __init__(self, graph, root, monkeypatch):
        self.graph, self.root, self.monkeypatch = graph, root, monkeypatch
        self.remote = root / "remote.git"
        git(root, "init", "-q", "--bare", "-b", "main", self.remote)

    def join(self, name, *how, folder="shop"):
        """The clone's `origin` is a URL, and `hub` reaches the remote."""
        top = self.root / f"{name}'s “files”" / folder
        git(self.root, "clone", "-q", "--origin=hub", *how, self.remote.as_uri(), top)
        git(top, "remote", "add", "origin", URL)
        git(top, "symbolic-ref", "HEAD", "refs/heads/main")
        return Machine(self, top)


@dataclass
class Machine:
    team: Team
    top: Path

    def at_work(self):
        """From here on, aliases and replicas are this machine's."""
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            self.team.monkeypatch.setenv(name, str(self.top.parent / name))
        return self

    def sync(self, model="memory", **options):
        return self.at_work().team.graph.sync(self.top, model=model, **options)

    def push(self):
        git(commit(self.top), "push", "-q", "--set-upstream", "hub", "main")
        return self

    def pull(self):
        git(self.top, "pull", "-q", "--ff-only", "hub", "main")
        return self

    def checkout(self, name):
        git(self.top, "checkout", "-q", name)
        return self


def decisions(graph):
    return sorted(it.rpartition("Use ")[2] for it in graph.values("Decision", "text"))
