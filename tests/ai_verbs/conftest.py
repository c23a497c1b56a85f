import subprocess

import pytest

from tests.support import write_handoff


@pytest.fixture
def shop(folder):
    """Three requests: two of `supersedes` and one of `resolved_by`."""
    write_handoff(folder, 1, decisions=["Use SQLite"], failures=["SQLite locks"])
    write_handoff(folder, 2, decisions=["Use Postgres"])
    write_handoff(folder, 3, decisions=["Ship on Friday"])
    return folder


class Git:
    def __init__(self, project):
        self.project = project
        project.mkdir(exist_ok=True)
        self("init")

    def __call__(self, *arguments):
        command = ["git", "-C", self.project, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def commit(self):
        self("add", "-A")
        self("commit", "-m", "Hand off")
        return self("rev-parse", "HEAD")


@pytest.fixture
def git(folder):
    return Git(folder.parent)
