import subprocess
from textwrap import dedent

import pytest

from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import list_sources, read_file, read_sources
from graphmodel.sources.discovery import discover


@pytest.fixture
def write(tmp_path):
    def write(path, content="## Next steps\n- Ship it\n"):
        file = tmp_path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return file

    return write


@pytest.fixture
def read(write):
    def read(content, name="note.md", headers=True, **model):
        file = write(f"shop/.handoff/{name}", content)
        return read_file(file, load_conventions(**model), headers=headers)

    return read


@pytest.fixture
def read_all():
    def read_all(*roots, git_history=False):
        conventions = load_conventions()
        handoffs = []
        for collection in discover(
            roots, Previews(conventions), git_history=git_history
        ).collections:
            sources = list_sources(collection, conventions, git_history=git_history)
            handoffs += read_sources(collection, sources, conventions, headers=True)
        return handoffs

    return read_all


@pytest.fixture
def git(tmp_path):
    """Runs git in a new repository, `shop`."""

    def git(*arguments):
        command = ["git", "-C", tmp_path / "shop", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    (tmp_path / "shop").mkdir(exist_ok=True)
    git("init", "-q", "-b", "main")
    return git
