"""What a checkout tracks, ignores and leaves out. Paths in answers start at its top."""

from __future__ import annotations

from collections.abc import Container, Iterable
from pathlib import Path

from graphmodel.files import disk, slashed
from graphmodel.git.layout import top_of
from graphmodel.git.repository import Checkout

MARKDOWN = ":(icase)*.md", ":(icase)*.markdown"


def not_ignored(files: Iterable[Path]) -> list[Path]:
    """Those that git tracks or could add. They need not exist. Each checkout is asked once."""
    by_top: dict[str, dict[str, Path]] = {}
    for file in files:
        if top := top_of(file.parent):
            by_top.setdefault(top, {})[f"./{slashed.relpath(file, top)}"] = file
    found: list[Path] = []
    for top, names in by_top.items():
        asked = (f"{name}\0" for name in names)
        said = Checkout(top).ask("check-ignore", "--stdin", "-z", stdin=asked, may_be_no=True)
        ignored = set(said.split("\0"))
        found += (file for name, file in names.items() if name not in ignored)
    return found


def ignored(checkout: Checkout) -> frozenset[str]:
    """All that is there and ignored, for a walk. A folder ends in `/`, and stands for its files."""
    return frozenset(_files(checkout, "--others", "--ignored", "--exclude-standard", "--directory"))


def ignore_rules(top: str) -> Container[str]:
    """What `ignored` may hold, where git does not answer."""
    from graphmodel.git.rules import IgnoreRules

    return IgnoreRules(top)


def authored_markdown(checkout: Checkout) -> list[str]:
    """That which is tracked, and which `.gitattributes` calls neither vendored nor generated."""
    marks = "vendored", "vendored=true", "generated", "generated=true"
    return _files(checkout, "--", *MARKDOWN, *(f":(exclude,attr:linguist-{it})" for it in marks))


def hidden_or_named(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """The tracked files with one of these names, or with a part that starts with a dot."""
    return _files(checkout, "--", ".*", "*/.*", *(f":(glob)**/{name}" for name in names))


def named(checkout: Checkout, name: str) -> list[str]:
    files = _files(checkout, "--cached", "--others", "--exclude-standard")
    return [it for it in files if f"/{it}".endswith(f"/{name}")]


def left_out(checkout: Checkout, place: str) -> list[str]:
    """The files at or under `place` that are missing only because the checkout is sparse."""
    tagged = _files(checkout, "-t", "--", f":(literal){place}")
    skipped = (it.removeprefix("S ") for it in tagged if it.startswith("S "))
    return [it for it in skipped if not disk.lexists(f"{checkout.top}/{it}")]


def uncommitted(checkout: Checkout) -> list[str]:
    """What differs from HEAD, and then what is untracked but for hidden files.

    The repository's filters are programs, so each is switched off.
    """
    keys = checkout.ask("config", "-z", "--name-only", "--get-regexp", r"^filter\.", may_be_no=True)
    if "=" in keys:  # `-c` cannot name it
        return []
    off = [part for key in keys.split("\0")[:-1] for part in ("-c", f"{key}=")]
    asked = "status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignore-submodules=all"
    entries = checkout.ask(*off, *asked).split("\0")[:-1]
    return [entry[3:] for entry in entries if not entry.startswith("?? .")]


def exclude_file(checkout: Checkout) -> Path:
    """The clone's own list of what to ignore."""
    return Path(checkout.top, checkout.ask("rev-parse", "--git-path", "info/exclude"))


def _files(checkout: Checkout, *options: str) -> list[str]:
    return checkout.ask("ls-files", "-z", *options).split("\0")[:-1]
