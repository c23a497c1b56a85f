"""How far the work has moved on since a handoff."""

from __future__ import annotations

import os

from graphmodel.diagnostics import GraphModelError
from graphmodel.files.text import read_bytes
from graphmodel.handoffs.find import git
from graphmodel.handoffs.metadata.dates import instant
from graphmodel.recall.timeline import RecalledHandoff


def commits_since(handoff: RecalledHandoff) -> int | None:
    """After the commit that holds it, or else after its date. None without the repository."""
    repository = git.work_tree(handoff.folder) if os.path.lexists(handoff.folder) else None
    if repository is None:
        return None

    def ask(*arguments: str) -> str:
        return git.run(repository, arguments).decode(errors="replace").strip()

    def holding(path: str) -> str | None:
        """The last commit of the file, unless it has been rewritten since."""
        last = ask("rev-list", "-1", "HEAD", "--", f":(literal){path}")
        entry = last and ask("ls-tree", last, "--", f":(literal){path}")
        return (
            last if entry and git.is_blob(read_bytes(handoff.location), entry.split()[2]) else None
        )

    try:
        if commit := handoff.commit or holding(os.path.relpath(handoff.location, repository)):
            return int(ask("rev-list", "--count", "--end-of-options", f"{commit}..HEAD", "--"))
        if not handoff.date:
            return None
        # A day alone does not say which of its commits came later, so none of them counts.
        moment = f"{handoff.date}T23:59:59" if len(handoff.date) == 10 else handoff.date
        return int(ask("rev-list", "--count", f"--since={instant(moment)[:19]}Z", "HEAD", "--"))
    except GraphModelError:  # no git, no commit yet, or a history that was rewritten
        return None
