"""How a verb's outcome is shown: warnings first, then JSON or text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from graphmodel.cli import terminal
from graphmodel.diagnostics import Diagnostic, GraphModelError


class Result(Protocol):
    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...

    def to_json(self) -> dict[str, Any]: ...


def show(result: Result, as_json: bool, lines: Iterable[str]) -> None:
    """`lines` is the text form, which is not consumed for JSON."""
    terminal.report(result.warnings)
    if as_json:
        terminal.out_json(result.to_json())
        return
    for line in lines:
        terminal.out(line)


@contextmanager
def verdict(as_json: bool) -> Iterator[None]:
    """For a verb that validates: "invalid" is a result too, so it has a JSON form."""
    try:
        yield
    except GraphModelError as cause:
        if as_json:
            errors = [diagnostic.to_json() for diagnostic in cause.diagnostics]
            terminal.out_json({"valid": False, "diagnostics": errors})
        raise
