"""Whether a file has changed, without reading it."""

import os


def stamp(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """Differs after any write or replacement. None for a file that cannot be seen."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
