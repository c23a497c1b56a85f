import subprocess

import pytest

from tests.repositories import git
from tests.support import lacking

FORMATS = {
    "files": (),
    "reftable": ("--ref-format=reftable",),
    "sha256": ("--object-format=sha256",),
}


@pytest.fixture(params=FORMATS)
def shop(request, tmp_path):
    """An empty repository in each of git's formats."""
    command = ["git", "init", "-q", "-b", "main", *FORMATS[request.param], tmp_path / "shop"]
    if subprocess.run(command, capture_output=True).returncode:
        lacking("reftable needs git 2.45")
    git(tmp_path, "config", "--global", "safe.bareRepository", "explicit")
    return tmp_path / "shop"
