"""What the three AI verbs share: the requests of some collections, and their caches."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from graphmodel.ai import cache
from graphmodel.ai.cache import CachedAnswer
from graphmodel.ai.derive import derive
from graphmodel.ai.request_ids.notes import notes_of
from graphmodel.ai.request_ids.requests import AiRequest, RuleRequests, surveys_of
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, warning
from graphmodel.engines.target import Target
from graphmodel.extraction.secrets import marks_in_handoff
from graphmodel.files import atomic, text
from graphmodel.files.paths import ModelLike, Paths, as_list
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.sources import list_sources, read_sources
from graphmodel.modelling.keptout import keeping_out
from graphmodel.modelling.load import load_model
from graphmodel.modelling.reader import AI_CACHE, MAX_CACHE_BYTES, MarkdownReader, nothing_found
from graphmodel.sources.discovery import Collection, discover


@dataclass
class _ReadCollection:
    """One collection, read with or without git history."""

    file: Path  # its cache
    git_history: bool
    handoffs: int
    surveys: Sequence[RuleRequests]
    requests: dict[str, AiRequest]


class PendingRequests:
    """The requests of the collections under some roots, and their caches."""

    def __init__(
        self,
        roots: Paths,
        model: ModelLike,
        git_history: bool | None,
        *,
        either_way: bool = False,
        target: Target | None = None,
    ) -> None:
        self.warnings: list[Diagnostic] = []
        self.model = load_model(model, self.warnings)
        self.written: dict[str, None] = {}
        self.secrets: set[str] = set()  # the marks of the credentials in these handoffs
        reader = MarkdownReader(self.model, self.warnings)
        reader.conventions = keeping_out(reader.conventions, as_list(roots), target)
        self._conventions = reader.conventions
        self._caches: dict[Path, dict[str, CachedAnswer]] = {}
        self._readings: list[_ReadCollection] = []  # a collection's default reading comes first
        names = as_list(roots)
        deleted_too = _has_cache if git_history is None else git_history
        found = discover(names, Previews(self._conventions), git_history=deleted_too)
        self.warnings += found.warnings
        for collection in found.collections:
            self._read(reader.whole(collection), git_history, either_way)
        if not any(reading.handoffs for reading in self._readings):
            raise nothing_found(names)
        if found.empty_roots:
            message = f"no handoffs in {', '.join(found.empty_roots)}"
            self.warnings.append(Diagnostic(Code.NO_HANDOFFS, message, severity="note"))
        if not self.model.ai_rules:
            hint = "declare a rule with `kind: ai`, or extend `default`"
            self.warnings.append(warning(Code.BAD_USAGE, "the model has no ai rule", None, hint))

    def requests(self) -> dict[str, AiRequest]:
        return {id: request for it in self._readings for id, request in it.requests.items()}

    def unanswered(self) -> list[AiRequest]:
        """Open requests, newest first: old records count as checked only after the newer ones."""
        waiting: dict[str, AiRequest] = {}
        for reading in self._readings:
            answers = self._caches[reading.file]
            requests = (it for it in reading.requests.values() if it.id not in answers)
            waiting |= {it.id: it for it in sorted(requests, key=lambda it: -it.source.position)}
        return list(waiting.values())

    def keep_matching_readings(self, answered: set[str]) -> None:
        """Where a collection was read both ways, keep the reading that `answered` fits best."""
        best: dict[Path, _ReadCollection] = {}
        for reading in sorted(self._readings, key=lambda it: -len(answered & it.requests.keys())):
            if (first := best.setdefault(reading.file, reading)) is not reading:
                first.requests |= {
                    id: reading.requests[id] for id in answered & reading.requests.keys()
                }
        self._readings = [it for it in self._readings if best[it.file] is it]

    def store(self, answers: Sequence[CachedAnswer]) -> dict[str, str]:
        """Add each answer to every cache whose collection asks its request.

        Returns "added" or "replaced" for each request whose answer changed. All caches are
        locked, read again and staged before the first is replaced.
        """
        by_cache = {
            it.file: own
            for it in self._readings
            if (own := [_with_history_flag(a, it) for a in answers if a.request_id in it.requests])
        }
        requests = self.requests()
        outcomes: dict[str, str] = {}
        staged: list[tuple[Path, Path, Path]] = []
        file = Path()
        try:
            with ExitStack() as stack:
                for file in by_cache:
                    file.parent.mkdir(parents=True, exist_ok=True)
                # Lock the folders, so git sees no lock file. Sorting them prevents deadlocks.
                for folder in sorted({Path(os.path.realpath(it)).parent for it in by_cache}):
                    stack.enter_context(atomic.locked(folder))
                for file, own in by_cache.items():
                    known = self._caches[file] = _load(file)
                    if changes := _merge(known, own):
                        outcomes |= changes
                        _keep_by_source(known, requests, changes)
                        real = Path(os.path.realpath(file))
                        data = cache.dump(known.values())
                        new = stack.enter_context(atomic.staged(real, data))
                        staged.append((file, new, real))
                for file, new, real in staged:
                    atomic.replace(new, real)
                    atomic.sync_folder(real.parent)
                    self.written[str(file)] = None
        except OSError as cause:
            raise atomic.unwritable(file, cause) from None
        return outcomes

    def check_writable(self, request_ids: Iterable[str]) -> None:
        """Check that the caches can be written before any answer is paid for."""
        asked = set(request_ids)
        for file in (it.file for it in self._readings if not asked.isdisjoint(it.requests)):
            folder = next(it for it in Path(os.path.realpath(file)).parents if it.exists())
            try:
                with atomic.staged(folder / AI_CACHE, b""):
                    pass
            except OSError as cause:
                raise atomic.unwritable(file, cause) from None

    def count_edges(self) -> int:
        """Count the edges that the caches give, and warn of answers that are set aside."""
        derived = (
            derive(self.model, it.surveys, self._caches[it.file], self.warnings)
            for it in self._readings
        )
        return sum(len(links) for each in derived for links in each.links.values())

    def _read(self, collection: Collection, git_history: bool | None, either_way: bool) -> None:
        file = collection.state_folder / AI_CACHE
        answers = self._caches[file] = _load(file)
        if git_history is not None or not (collection.rolling and collection.repository):
            self._add_reading(collection, collection.rolling and bool(git_history))
            return
        usual = any(answer.git_history for answer in answers.values())
        self._add_reading(collection, usual)
        if either_way:
            with suppress(GraphModelError):  # the user did not ask for this reading
                self._add_reading(collection, not usual)
        elif not answers:
            self.warnings.append(_history_left_out(collection))

    def _add_reading(self, collection: Collection, git_history: bool) -> None:
        sources = list_sources(collection, self._conventions, git_history=git_history)
        handoffs = read_sources(collection, sources, self._conventions, headers=True)
        self.secrets.update(*map(marks_in_handoff, handoffs))
        surveys, _ = surveys_of(self.model, notes_of(self.model, handoffs, with_text=True))
        requests = {it.id: it for survey in surveys for it in survey.requests if it.candidates}
        file = collection.state_folder / AI_CACHE
        self._readings.append(_ReadCollection(file, git_history, len(handoffs), surveys, requests))


def _has_cache(rolling_file: str) -> bool:
    """Searching git for a deleted file is slow, so it is done only if the file has a cache."""
    folder, name = os.path.split(rolling_file)
    return Path(folder, ".handoff", name, AI_CACHE).is_file()


def _load(file: Path) -> dict[str, CachedAnswer]:
    data = text.read_bytes(file, MAX_CACHE_BYTES) if os.path.lexists(file) else None
    return cache.load(data, str(file))


def _with_history_flag(answer: CachedAnswer, reading: _ReadCollection) -> CachedAnswer:
    return answer._replace(git_history=reading.git_history)


def _merge(known: dict[str, CachedAnswer], answers: Iterable[CachedAnswer]) -> dict[str, str]:
    changes = {}
    for answer in answers:
        old = known.get(answer.request_id)
        if old is None or old._replace(git_history=answer.git_history) != answer:
            changes[answer.request_id] = "replaced" if old else "added"
            known[answer.request_id] = answer
    return changes


def _keep_by_source(
    known: dict[str, CachedAnswer], requests: Mapping[str, AiRequest], fresh: Container[str]
) -> None:
    """Copy each answer that names a target to its source's id. The `fresh` ones win."""
    for id in sorted(requests.keys() & known.keys(), key=lambda id: (id in fresh, id)):
        source_id = requests[id].source_id
        if known[id].targets:
            known[source_id] = known[id]._replace(request_id=source_id)
        else:
            known.pop(source_id, None)


def _history_left_out(collection: Collection) -> Diagnostic:
    message = "only the current text of this rolling file was read, not its revisions"
    hint = "add `--git-history` if you sync with it; `--no-git-history` silences this note"
    return Diagnostic(Code.BAD_USAGE, message, Span(collection.folder), hint, "note")
