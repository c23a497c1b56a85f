"""A repository with a rolling file, for the tests of its git history."""

import shutil
import subprocess
from itertools import count

import graphmodel
from tests.support import Graph


class Rolling:
    def __init__(self, root):
        self.root, self.file, self.days = root, root / "HANDOFF.md", count(1)
        root.mkdir()
        self.git("init", "-b", "main")
        self.git("config", "uploadpack.allowFilter", "true")
        (root / "main.py").write_text("print('so that the first commit is not the handoff')\n")
        self.commit()

    def git(self, *arguments):
        command = ["git", "-C", self.root, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def write(self, *decisions, steps=()):
        lines = ["## Decisions", *(f"- {text}" for text in decisions)]
        lines += ["## Next Steps", *(f"- {text}" for text in steps)]
        self.file.write_text("\n".join(lines) + "\n")

    def commit(self, *decisions, amend=False):
        if decisions:
            self.write(*decisions)
        day = next(self.days)
        self.git("add", "-A")
        options = ["--allow-empty", f"--date=@{1_750_000_000 + 86_400 * day}", "-m", f"Day {day}"]
        self.git("commit", *options, *(["--amend"] if amend else []))
        return self.git("rev-parse", "HEAD")

    def clone_again(self, *options):
        """Put a clone in the repository's place. The original is its `origin`."""
        origin = self.root.rename(self.root.with_name("origin"))
        command = ["git", "clone", *options, origin.as_uri(), self.root]
        subprocess.run(command, capture_output=True, check=True)

    def rebuilt(self, **options):
        """The snapshot of a new graph."""
        shutil.rmtree(folder := self.root.with_name("rebuilt"), ignore_errors=True)
        graph = Graph(graphmodel.Target(db=folder / "graph.kgl"))
        graph.sync(self.root, git_history=True, **options)
        return graph.snapshot()
