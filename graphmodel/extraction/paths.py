"""A link's target as a path: the names that a document holds for it, and those that it seeks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from graphmodel.handoffs.handoff import Handoff
from graphmodel.markdown.inline import MarkdownLink
from graphmodel.text.patterns import regex

END, WHOLE = "@end ", "@path "

_MARKDOWN = regex(r"\.(?:md|markdown|mdx)$", re.IGNORECASE)
_URL = regex(r"[A-Za-z][A-Za-z0-9+.-]+:|//")
_OTHER_FILE = regex(r"(?:\.[A-Za-z]\w*|/)$")
# A name in double brackets may well end like a file, as `[[Node.js]]` does.
_ATTACHMENT = regex(
    r"(?i)\.(?:avif|bmp|gif|jpe?g|png|svg|webp|flac|m4a|mp[34]|og[gv]|wav|mkv|mov|webm|pdf|canvas|base)$"
)


def path_of(handoff: Handoff) -> str:
    """From the project's root."""
    return posixpath.normpath(f"{handoff.source_directory or '.'}/{handoff.key.name}")


def folder_of(handoff: Handoff) -> str:
    return posixpath.dirname(path_of(handoff))


def names_of(handoff: Handoff) -> Iterator[str]:
    """A folder is found as its README or index."""
    path = _MARKDOWN.sub("", path_of(handoff))
    steps = path.split("/")
    yield from (WHOLE + path, *_ends(steps))
    if steps[-1].lower() in ("readme", "index"):
        yield from (f"{WHOLE}{'/'.join(steps[:-1]) or '.'}/", *_ends(steps[:-1] or ["."]))


def _ends(steps: list[str]) -> Iterator[str]:
    return (END + "/".join(steps[start:]) for start in range(len(steps)))


def is_url(link: MarkdownLink, target: str) -> bool:
    return "://" in target if _is_wiki(link) else bool(_URL.match(target))


def is_page(link: MarkdownLink, target: str, folder: str) -> bool:
    """Whether a document should have it: it is no picture or source file, and in the project."""
    if target.startswith(".") and sought(target, folder)[0].partition("/")[0] == "..":
        return False
    other = _ATTACHMENT if _is_wiki(link) else _OTHER_FILE
    return bool(_MARKDOWN.search(target)) or not other.search(target)


def _is_wiki(link: MarkdownLink) -> bool:
    return link.kind == "wiki" or (link.kind == "embed" and link.written.endswith("]]"))


def sought(target: str, folder: str) -> tuple[str, bool]:
    """How the path of the document ends, and whether that is all of it."""
    path = _MARKDOWN.sub("", target)
    is_whole = path.partition("/")[0] in (".", "..")
    return posixpath.normpath(f"{folder if is_whole else ''}/{path}".lstrip("/")), is_whole


def wholes(target: str, folder: str) -> Iterator[str]:
    """The names of the document that it means from its file, and then from the root."""
    from_file = [] if target.startswith("/") else [f"./{target}"]
    for written in (*from_file, target):
        path = sought(written, folder)[0]
        yield from (WHOLE + path, f"{WHOLE}{path}/")


def fit(path: str, end: str, origin: str) -> tuple[bool, int, int]:
    """Of several documents, a link means that in its own case, then the nearest, then the top."""
    shared = posixpath.commonpath([posixpath.dirname(path), posixpath.dirname(origin)])
    return _MARKDOWN.sub("", path).endswith(end), len(shared), -path.count("/")
