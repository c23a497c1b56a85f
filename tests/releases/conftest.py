import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphmodel
from tests.releases.stored import PLACE, Release
from tests.support import ROOT, Graph

RUN_ALL = (
    "import json, sys; from graphmodel.cli import main; "
    "sys.exit(any(main(args) for args in json.loads(sys.argv[1])))"
)


@pytest.fixture(autouse=True)
def outside_every_project(tmp_path_factory, monkeypatch):
    """Questions that are asked here are about the whole graph."""
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))


@pytest.fixture
def fresh(tmp_path):
    return Graph(graphmodel.Target(db=tmp_path / "fresh.kgl"))


@pytest.fixture(params=Release.all(), ids=str)
def release(request):
    return request.param


@pytest.fixture
def first():
    return Release.all()[0]


@pytest.fixture
def in_place(tmp_path):
    """Run commands in a process that sees `tmp_path / "example"` at PLACE."""
    script = f'mount --bind "$0" {PLACE.parent} && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system gives no private mount namespace")
    if any(path.is_relative_to(PLACE.parent) for path in (ROOT, tmp_path, Path(sys.prefix))):
        pytest.skip(f"the tests themselves need {PLACE.parent}")

    def run(*commands):
        # A worktree and its repository name each other by absolute paths.
        for link in (*tmp_path.rglob(".git"), *tmp_path.rglob(".git/worktrees/*/gitdir")):
            if link.is_file():
                link.write_text(link.read_text().replace(str(tmp_path), str(PLACE.parent)))
        command = [*prefix, sys.executable, "-c", RUN_ALL, json.dumps(commands, default=str)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run
