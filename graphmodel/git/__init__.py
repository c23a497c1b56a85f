"""Every question to git. No other package runs it or looks at `.git`.

process     starts git, and raises `GitError` when it refuses
layout      where a checkout's repository is
repository  a `Repository` with its remote, and each `Checkout` with its branch
index       what a checkout tracks, ignores and leaves out
rules       the ignore files, where git cannot be asked
history     commits, their changes, and blobs
merges      whether a branch is merged
positions   whether a checkout is behind another clone

A search loads this package, so it imports nothing slow until git is run.
"""

from graphmodel.git import history, index, merges
from graphmodel.git.layout import FOLDER, has_git_folder, is_orphan, is_top, top_of
from graphmodel.git.process import GitError, is_installed, session, unless_refused
from graphmodel.git.repository import (
    Checkout,
    Repository,
    by_refs,
    checkout_at,
    in_main_worktree,
    repository_at,
)

__all__ = [
    "FOLDER",
    "Checkout",
    "GitError",
    "Repository",
    "by_refs",
    "checkout_at",
    "has_git_folder",
    "history",
    "in_main_worktree",
    "index",
    "is_installed",
    "is_orphan",
    "is_top",
    "merges",
    "repository_at",
    "session",
    "top_of",
    "unless_refused",
]
