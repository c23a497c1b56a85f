"""What lies on the disk, for any graph."""

import os
import re
from contextlib import contextmanager, suppress
from pathlib import Path

import zstandard

from graphmodel.engines.target import replica_file, resolve
from tests.releases.stored import RELEASES, Release
from tests.saves import files_under

OLDER = Release(RELEASES / "0.2.0")  # whose embedded graph was a kglite file


def store_of(graph):
    return Path(graph.target.db or replica_file(resolve(graph.target)))


def names_beside(graph):
    return set(os.listdir(store_of(graph).parent))


def stored_files(graph):
    """Without SQLite's log and its index, which hold no commit unless a reader can see it."""
    files = files_under(store_of(graph).parent)
    return {name: data for name, data in files.items() if not name.endswith(("-wal", "-shm"))}


def every_byte(graph):
    """Of each file beside the store or in the home folder, with its zstd frames unpacked."""
    files = files_under(store_of(graph).parent) | files_under(Path.home())
    for name, data in files.items():
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
            with suppress(zstandard.ZstdError):
                files[name] += (
                    zstandard.ZstdDecompressor().decompressobj().decompress(data[frame.start() :])
                )
    return files


def holding(graph, word):
    """The names of the files that have a word."""
    files = every_byte(graph).items()
    return {Path(name).name for name, data in files if word.encode() in data.lower()}


def flip(data, place, random):
    return data[:place] + bytes([data[place] ^ 1 << random.randrange(8)]) + data[place + 1 :]


@contextmanager
def read_only(folder):
    """For a `Forked` command."""
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
