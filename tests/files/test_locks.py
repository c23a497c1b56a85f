import fcntl
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from graphmodel.files.atomic import locked

HOLDER = """
import pathlib, sys
from graphmodel.files.atomic import locked
with locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.mark.parametrize("name", [".", "graph.lock"])
def test_a_lock_and_the_flock_of_an_older_release_exclude_each_other(tmp_path, name):
    path = tmp_path / name
    command = [sys.executable, "-c", HOLDER, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        older = os.open(path, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(older, fcntl.LOCK_EX | fcntl.LOCK_NB)
        holder.kill()
    fcntl.flock(older, fcntl.LOCK_EX | fcntl.LOCK_NB)  # the lock died with its process

    def take():
        with locked(path):
            return "taken"

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(take)
        early = wait([waiting], timeout=0.3).done
        os.close(older)
        assert (early, waiting.result()) == (set(), "taken")
    left = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    assert left == ({} if name == "." else {name: 0o600})
