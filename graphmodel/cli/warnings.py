"""Many warnings at once: a count for each kind, or every one of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from graphmodel.cli import terminal
from graphmodel.diagnostics import Code, Diagnostic

FEW = 3  # so many are shown in full, which takes no more room than counting them
SKIPPED_NAMED = 8


def count(warnings: Sequence[Diagnostic]) -> None:
    if len(warnings) <= FEW:
        terminal.report(warnings)
        return
    for kind in _grouped(warnings, lambda it: (it.code, it.severity)):
        first = kind[0]
        if first.code is Code.GIT:  # each may hold git's own advice
            detail(kind)
            continue
        alike = all(it.message == first.message for it in kind)
        message = first.message if alike else first.code.meaning.rstrip(".")
        message = message if alike else message[0].lower() + message[1:]
        lines = [f"{first.severity}[{first.code.id}]: {message} ({len(kind)})"]
        places = list(dict.fromkeys(terminal.short(str(it.span)) for it in kind if it.span))
        if shown := places[: SKIPPED_NAMED if first.code is Code.SKIPPED else 1]:
            more = f" and {len(places) - len(shown)} more" if places != shown else ""
            lines.append(f"  --> {', '.join(shown)}{more}")
        terminal.tell("\n".join(lines), first.severity)
    terminal.note("`--verbose` or `graphmodel status` shows each, and what to do about it")


def detail(warnings: Sequence[Diagnostic]) -> None:
    """Those that differ only in their place share one message."""
    for alike in _grouped(warnings, lambda it: replace(it, span=None)):
        first = alike[0]
        if len(alike) == 1:
            terminal.report(alike)
            continue
        lines = [f"{first.severity}[{first.code.id}]: {first.message} ({len(alike)})"]
        lines += (f"  --> {it.span}" for it in alike if it.span)
        if first.hint:
            lines.append(f"  = {first.hint}")
        terminal.tell("\n".join(lines), first.severity)


def _grouped(
    warnings: Iterable[Diagnostic], key: Callable[[Diagnostic], Hashable]
) -> Iterable[list[Diagnostic]]:
    groups: dict[Hashable, list[Diagnostic]] = {}
    for warning in sorted(warnings, key=lambda it: it.code.id):
        groups.setdefault(key(warning), []).append(warning)
    return groups.values()
