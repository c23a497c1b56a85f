"""A measure beside its target, as a row of a Markdown table."""

from __future__ import annotations

from collections.abc import Sequence

Row = tuple[str, ...]
TARGETS = "measure", "ours", "against", "ratio", "target", "met"


def speed(measure: str, ours: float, name: str, other: float, least: float | None = None) -> Row:
    target = (f"≥ {least:g}×", met(other / ours >= least)) if least else ("", "")
    return (
        measure,
        shown(ours),
        f"{name}: {shown(other)}",
        f"{other / ours:.2f}× its speed",
        *target,
    )


def time(measure: str, ours: float, name: str, other: float, most: float | None = None) -> Row:
    target = (f"≤ {most:g}×", met(ours / other <= most)) if most else ("", "")
    return measure, shown(ours), f"{name}: {shown(other)}", f"{ours / other:.2f}× its time", *target


def met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def table(rows: Sequence[Row]) -> str:
    """The first row is the head."""
    ruled = rows[0], ("---",) * len(rows[0]), *rows[1:]
    return "".join(f"| {' | '.join(row)} |\n" for row in ruled)
