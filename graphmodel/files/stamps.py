"""Whether a file has changed, without reading it."""

import os
import time

TICK_NANOSECONDS = 2 * 10**9  # the coarsest clock of a file system in use


def stamp(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """Differs after any write or replacement. None for a file that cannot be seen."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def settled_stamps(paths: list[str]) -> list[tuple[int, ...]] | None:
    """None while a file is so new that a second write could leave it the same stamp."""
    latest, stamps = time.time_ns() - TICK_NANOSECONDS, []
    for path in paths:
        if not (it := stamp(path)) or it[2] > latest or it[3] > latest:
            return None
        stamps.append(it)
    return stamps
