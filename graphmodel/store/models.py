"""The models that a store remembers, and which collection has which."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from graphmodel.diagnostics import Code, error

if TYPE_CHECKING:
    from graphmodel.compiler import ir


@dataclass(frozen=True, order=True)
class Remembered:
    """A model that a write used, and what it was called."""

    version: str
    source: str  # `default`, `memory`, a model file's real path, or "" for a plan
    ir_json: str

    @cached_property
    def model(self) -> ir.Model:
        from graphmodel.compiler import irjson

        try:
            return irjson.loads(self.ir_json)
        except (ValueError, TypeError):
            message = "the model stored in the namespace was changed and cannot be read"
            raise error(Code.DAMAGED_GRAPH, message, None, "sync with `--model`") from None


class ModelChoice(NamedTuple):
    """What one write says of models."""

    last: Remembered
    by_collection: Mapping[str, Remembered] = {}


@dataclass(frozen=True)
class Models:
    last: Remembered | None = None  # the last that a write named; a new project starts with it
    own: Mapping[str, Remembered] = field(default_factory=dict)  # by collection, unless `last`
    # No project has these now, but they built files that are still stored.
    earlier: Sequence[Remembered] = field(default=(), compare=False)

    @staticmethod
    def gathered(last: Remembered, others: Mapping[Remembered, Sequence[str]]) -> Models:
        """The inverse of `others`."""
        own = {id: model for model, collections in others.items() for id in collections}
        return Models(last, own, [model for model in others if not others[model]])

    @property
    def has_external(self) -> bool:
        """Told without decoding a model, which an idle `sync` must not wait for."""
        return any('"identity":"external"' in (model.ir_json or "") for model in self.all)

    def others(self) -> dict[Remembered, list[str]]:
        """All but the last, each with its collections, in a fixed order."""
        return {
            model: sorted(id for id, it in self.own.items() if it == model)
            for model in sorted(set(self.all) - {self.last})
        }

    @cached_property
    def in_use(self) -> list[Remembered]:
        return [self.last, *sorted(set(self.own.values()))] if self.last else []

    @property
    def all(self) -> list[Remembered]:
        return [*self.in_use, *self.earlier]

    def of(self, collection: str) -> Remembered:
        """That of its project, which its files may be behind."""
        assert self.last
        return self.own.get(collection, self.last)

    def after(self, choice: ModelChoice, stored: Iterable[str]) -> Models:
        """The `stored` collections keep their models, each as its file was last read."""
        chosen = choice.last, *choice.by_collection.values()
        newest = {model.source: model for model in chosen if model.source}
        last = newest.get(choice.last.source, choice.last)
        own = {id: newest.get((old := self.of(id)).source, old) for id in stored}
        own = {id: it for id, it in (own | dict(choice.by_collection)).items() if it != last}
        return Models(last, own, sorted(set(self.all) - {last, *own.values()}))

    def needed_by(self, files: Sequence[tuple[str, str]]) -> Models:
        """Without what no file needs. Each is given by its collection and its model's version."""
        own = {id: self.own[id] for id, _ in files if id in self.own}
        used = Models(self.last, own).in_use
        versions = {version for _, version in files} - {model.version for model in used}
        earlier = {model.version: model for model in self.all if model.version in versions}
        return Models(self.last, own, [*earlier.values()])
