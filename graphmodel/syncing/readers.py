"""The readers of one run, one for each model, and a search in which each finds its own projects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from graphmodel.diagnostics import Diagnostic
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.handoffs.previews import Parsed
from graphmodel.modelling.reader import MarkdownReader
from graphmodel.sources.discovery import Collection, Discovery
from graphmodel.sources.exclusions import Exclusions
from graphmodel.syncing.models import ChosenModel, ProjectModels


class Readers:
    """Their searches leave out `exclusions`, and they share one list of warnings."""

    def __init__(self, models: ProjectModels, roots: Sequence[str], exclusions: Exclusions) -> None:
        self.models, self._exclusions = models, exclusions
        self.warnings: list[Diagnostic] = []
        self.parsed: Parsed = {}  # what the searches had parsed
        self.by_model = cache(self._reader)
        self.first = models.at(slashed.realpath(roots[0] if roots else "."))
        self.conventions = self.by_model(self.first).conventions  # for what no model changes

    def model_of(self, collection: Collection) -> ChosenModel:
        return self.models.at(collection.project.root)

    def of(self, collection: Collection) -> MarkdownReader:
        return self.by_model(self.model_of(collection))

    def discover(
        self, roots: Sequence[str], search: Callable[[ChosenModel, Sequence[str]], Discovery]
    ) -> Discovery:
        """Each model searches the roots that hold a project of its own, and keeps just those."""
        models = self.models
        if not models.are_several:
            return search(self.first, roots)
        real = {root: slashed.realpath(root) for root in roots}
        for folder in real.values():
            models.notice_moves_into(folder)
        wanted = {root: {models.at(real[root])} for root in roots}
        for top in models.all_tops():
            for root in (root for root in roots if is_within(top, real[root])):
                wanted[root].add(models.at(top))
        searched: dict[ChosenModel, list[str]] = {}
        found: dict[ChosenModel, Discovery] = {}
        while due := _due(wanted, searched):
            model, theirs = due
            searched[model], found[model] = theirs, search(model, theirs)
            # A search may meet a new worktree, a moved repository or a link to another project.
            tops = (it.project.root for it in found[model].collections)
            for top in {*found[model].checkouts, *tops}:
                near = [r for r in theirs if is_within(top, real[r]) or is_within(real[r], top)]
                for root in near or theirs:
                    wanted[root].add(models.at(top))
        giving = {r for m, it in found.items() for r in searched[m] if r not in it.empty_roots}
        return Discovery(
            tuple(c for m, it in found.items() for c in it.collections if self.model_of(c) is m),
            tuple(root for root in roots if root not in giving),
            tuple(w for m, it in found.items() for w in it.warnings if self._concerns(w, m)),
            tuple(c for m, it in found.items() for c in it.copies if self.model_of(c) is m),
            frozenset(top for it in found.values() for top in it.checkouts),
        )

    def _concerns(self, warning: Diagnostic, model: ChosenModel) -> bool:
        return not warning.span or self.models.at(warning.span.file) is model

    def _reader(self, model: ChosenModel) -> MarkdownReader:
        reader = MarkdownReader(model.plan.model, self.warnings)
        reader.conventions = reader.conventions.without(self._exclusions)
        return reader


def _due(
    wanted: dict[str, set[ChosenModel]], searched: dict[ChosenModel, list[str]]
) -> tuple[ChosenModel, list[str]] | None:
    """A model that has not searched all its roots, with those."""
    for model in sorted(set().union(*wanted.values()), key=lambda it: it.remembered):
        if (roots := [root for root in wanted if model in wanted[root]]) != searched.get(model):
            return model, roots
    return None
