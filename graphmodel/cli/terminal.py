"""All printing. Results go to stdout and all else to stderr; no text controls the terminal."""

from __future__ import annotations

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TextIO

from graphmodel.diagnostics import Diagnostic, GraphModelError, Span
from graphmodel.text.excerpts import CONTROL

if TYPE_CHECKING:
    from rich.text import Text

WARNINGS_PER_CODE = 10
EXCERPT_WIDTH = 100

_COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}


class Result(Protocol):
    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...

    def to_json(self) -> dict[str, Any]: ...


def safe(text: str) -> str:
    """Control characters other than tab and newline, as escapes that JSON reads back too."""
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def width(text: str) -> int:
    """In terminal cells."""
    from rich.cells import cell_len

    return cell_len(text)


def columns() -> int:
    import shutil

    return max(shutil.get_terminal_size().columns, 20)


def wrapped(text: Text, room: int) -> Iterator[Text]:
    from rich.console import Console

    for line in text.wrap(Console(), room, overflow="fold"):
        line.rstrip()
        yield line


def styled(text: Text, stream: TextIO) -> None:
    """Print one text as it is, in colour if the terminal takes that. It must be `safe`."""
    from rich.console import Console

    console = Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")
    with console.capture() as drawn:  # rich would exit with its own code on a closed pipe
        console.print(text, soft_wrap=True)
    stream.write(drawn.get())


def short(path: str) -> str:
    """A path from the current folder, where it lies under it."""
    try:
        here = os.path.join(os.getcwd(), "")
        return path.removeprefix(here).removeprefix(here.replace(os.sep, "/"))
    except OSError:  # the current folder was deleted
        return path


def out(text: str, end: str = "\n") -> None:
    sys.stdout.write(safe(text) + end)


def note(text: str) -> None:
    print(safe(text), file=sys.stderr)


def out_json(value: Any) -> None:
    out(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def show(result: Result, as_json: bool, lines: Iterable[str]) -> None:
    """Warnings first, then JSON or `lines`, which are not consumed for JSON."""
    report(result.warnings)
    if as_json:
        out_json(result.to_json())
        return
    for line in lines:
        out(line)


@contextmanager
def verdict(as_json: bool) -> Iterator[None]:
    """For a verb that validates: "invalid" is a result too, so it has a JSON form."""
    try:
        yield
    except GraphModelError as cause:
        if as_json:
            out_json({"valid": False, "diagnostics": [it.to_json() for it in cause.diagnostics]})
        raise


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Every error, and the first warnings of each code."""
    seen: Counter[str] = Counter()
    for diagnostic in diagnostics:
        if diagnostic.severity != "error":
            seen[diagnostic.code.id] += 1
            if seen[diagnostic.code.id] > WARNINGS_PER_CODE:
                continue
        tell(render(diagnostic), diagnostic.severity)
    for code, count in seen.items():
        if count > WARNINGS_PER_CODE:
            note(f"... and {count - WARNINGS_PER_CODE} more of {code}; `--json` lists them all")


def tell(text: str, severity: str) -> None:
    """Print a rendered diagnostic."""
    password = os.environ.get("NEO4J_PASSWORD", "")
    text = safe(text.replace(password, "***") if len(password) >= 8 else text)
    if not sys.stderr.isatty():
        print(text, file=sys.stderr)
        return
    from rich.text import Text

    label, colon, rest = text.partition(":")
    styled(Text.assemble((label, _COLOURS[severity]), colon, rest), sys.stderr)


def render(diagnostic: Diagnostic) -> str:
    span, hint = diagnostic.span, diagnostic.hint
    lines = [f"{diagnostic.severity}[{diagnostic.code.id}]: {diagnostic.message}"]
    quoted = span is not None and span.excerpt is not None and span.column is not None
    margin = " " * max(2, len(str(span.line)) + 1 if span and quoted else 0)
    if span:
        lines.append(f"{margin}--> {span}" + (f" ({span.key_path})" if span.key_path else ""))
    if span and quoted:
        excerpt, marks = _excerpt(span)
        number = str(span.line).rjust(len(margin))
        lines += [
            f"{margin} |",
            f"{number} | {excerpt}",
            f"{margin} | {marks} {hint or ''}".rstrip(),
            "",
        ]
    elif hint:
        lines.append(f"{margin}= {hint}")
    return "\n".join(lines)


@contextmanager
def progress(first: str = "working") -> Iterator[Callable[[str, int, int], None] | None]:
    """One line that is rewritten, on a terminal only, once a run has taken a second.

    It says `first`, or nothing if that is empty, until it is told what is under way.
    """
    if not sys.stderr.isatty():
        yield None
        return
    import threading

    stage, started, ended = first, time.monotonic(), threading.Event()

    def advance(what: str, done: int, total: int) -> None:
        nonlocal stage
        stage = f"{what} {done:,}/{total:,}"

    def draw() -> None:
        drawn = ""
        while not ended.wait(0.2):
            if stage and (seconds := int(time.monotonic() - started)):
                drawn = f"{stage} ({seconds} s)".ljust(len(drawn))[: columns() - 1]
                print(f"\r{drawn}", end="", file=sys.stderr, flush=True)
        if drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=sys.stderr, flush=True)

    (drawing := threading.Thread(target=draw, daemon=True)).start()
    try:
        yield advance
    finally:
        ended.set()
        drawing.join()


def _excerpt(span: Span) -> tuple[str, str]:
    """The line, cut around the place if it is long, and the marks that go under it."""
    line, start = (span.excerpt or "").replace("\t", " "), (span.column or 1) - 1
    if start > EXCERPT_WIDTH - 20:
        line, start = "..." + line[start - 40 :], 43
    line = line if len(line) <= EXCERPT_WIDTH else line[:EXCERPT_WIDTH] + "..."
    marked = width(safe(line[start : start + span.length]))
    return line, " " * width(safe(line[:start])) + "^" * max(1, marked)
