"""The type of a statement's parameter. `str` gives it in words."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class ListOf:
    item: Shape

    def __str__(self) -> str:
        return f"list of {self.item}"


@dataclass(frozen=True)
class Row:
    """A list whose places have names."""

    fields: tuple[tuple[str, Shape], ...]

    def __str__(self) -> str:
        places = (f"{name}: {shape}" if name else str(shape) for name, shape in self.fields)
        return f"[{', '.join(places)}]"


Shape = str | ListOf | Row  # text is a type of the IR, such as `int?`, or `map`


def rows(**fields: Shape) -> ListOf:
    return ListOf(Row(tuple(fields.items())))
