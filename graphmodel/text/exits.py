"""The one way out: what a verb returns or raises is masked here, and its warnings are graded.

While a verb runs, whatever reads a note or a graph hands its marks to `learn`. Code that cuts a
text, or writes it to a file, calls `shown` first, since half a credential is not recognised.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, is_dataclass, replace
from functools import cache, lru_cache, partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span

P = ParamSpec("P")
T = TypeVar("T")
Levels = Iterable[tuple[str, str]]  # a model's `warnings`

# Of these verbs' results only the diagnostics are masked here.
_LAID_OUT = {"brief", "view", "dump", "feed", "snapshot", "ai_requests"}  # masked beforehand
_OF_A_MODEL = {"compile_model", "check_plan", "validate_model"}  # holds no note's text
_BESIDE_NOTES = {"export", "extract", "collect", "inventory", "recover", "publish", "setup"}
_AS_MADE = _LAID_OUT | _OF_A_MODEL | _BESIDE_NOTES


class _MaskedCall:
    def __init__(self, masks: bool) -> None:
        self.masks = masks
        self.marks: set[str] = set()
        self.mask: Callable[[str], str] | None = None  # until it learns more
        self.levels_at: Callable[[str], Levels] | None = None


_run: ContextVar[_MaskedCall] = ContextVar("run")


@cache
def guarded(verb: Callable[P, T]) -> Callable[P, T]:
    """`verb` as it is offered to users. It masks unless it is called with `mask=False`."""

    @wraps(verb)
    def run(*args: P.args, **options: P.kwargs) -> T:
        with masking(bool(options.get("mask", True))):
            result = _graded_result(verb(*args, **options))
            if verb.__name__ == "sync":  # which keeps its result masked, and need not do it again
                return result
            if verb.__name__ in _AS_MADE:
                return _mapped(result, None) if is_masking() else result
            return shown(result)

    return run


@contextmanager
def masking(masks: bool) -> Iterator[None]:
    """One run of a verb. The error that ends it is masked too."""
    token = _run.set(_MaskedCall(masks))
    try:
        yield
    except GraphModelError as cause:
        vars(cause).update(shown(vars(cause)))
        cause.args = (cause.diagnostics,)
        raise
    finally:
        _run.reset(token)


def grade_by(levels_at: Callable[[str], Levels], *, overrule: bool = False) -> None:
    """`levels_at` gives the `warnings` of the model that reads a file. The first to say holds."""
    if overrule or not _current().levels_at:
        _current().levels_at = levels_at


def level_of(code: Code, file: str) -> str | None:
    levels_at = _current().levels_at
    return dict(levels_at(file)).get(code.id) if levels_at else None


def graded(found: Iterable[Diagnostic]) -> tuple[tuple[Diagnostic, ...], tuple[Diagnostic, ...]]:
    """The warnings that stay as they are, and those that a model makes errors."""
    levels = [(it, level_of(it.code, it.span.file if it.span else "")) for it in found]
    errors = (replace(it, severity="error") for it, level in levels if level == "error")
    return tuple(it for it, level in levels if not level), tuple(errors)


def _graded_result(result: T) -> T:
    warnings = tuple(getattr(result, "warnings", ()))
    kept, errors = graded(warnings)
    if errors:
        raise GraphModelError([*errors, *kept])
    return result if kept == warnings else replace(cast(Any, result), warnings=kept)


def is_masking() -> bool:
    return _current().masks


def learn(marks: Iterable[str]) -> None:
    run = _current()
    if new := set(marks) - run.marks:
        run.marks |= new
        run.mask = None


def shown(value: T) -> T:
    """`value` with every text in it masked, by all that this run has learned."""
    if value is None or not (run := _current()).masks:
        return value
    run.mask = run.mask or _masker(frozenset(run.marks))
    return cast(T, _mapped(value, run.mask))


def masked(value: T, marks: Iterable[str]) -> T:
    """The same by `marks` alone, for what is stored and so must not depend on the run."""
    return cast(T, _mapped(value, _masker(frozenset(marks))))


def _current() -> _MaskedCall:
    return _run.get(None) or _MaskedCall(masks=True)


@lru_cache(maxsize=2)
def _masker(marks: frozenset[str]) -> Callable[[str], str]:
    from graphmodel.text import credentials  # a hook that quotes the index masks nothing itself

    return lru_cache(maxsize=4096)(partial(credentials.mask, marks=marks))


def _mapped(value: Any, mask: Callable[[str], str] | None) -> Any:
    """`value` itself where nothing changes. Without `mask`, only diagnostics do."""
    if isinstance(value, str):
        return new if mask and (new := mask(value)) != value else value
    if isinstance(value, Diagnostic) and not mask:
        return shown(value)
    if isinstance(value, Span) and mask:
        return _span(value, mask)
    if isinstance(value, list | tuple):
        items = [_mapped(item, mask) for item in value]
        make = getattr(value, "_make", type(value))
        return (
            value if all(new is old for new, old in zip(items, value, strict=True)) else make(items)
        )
    if isinstance(value, Mapping):
        return {**value, **changed} if (changed := _changed(value, mask)) else value
    if is_dataclass(value) and not isinstance(value, type):
        given = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return replace(value, **changed) if (changed := _changed(given, mask)) else value
    return value


def _changed(named: Mapping[Any, Any], mask: Callable[[str], str] | None) -> dict[Any, Any]:
    return {name: new for name, old in named.items() if (new := _mapped(old, mask)) is not old}


def _span(span: Span, mask: Callable[[str], str]) -> Span:
    """The marks under an excerpt stay under what they meant."""
    line, key_path = span.excerpt or "", span.key_path and mask(span.key_path)
    if (excerpt := mask(line)) == line:
        return span if key_path == span.key_path else replace(span, key_path=key_path)
    column = span.column and min(len(mask(line[: span.column - 1])), len(excerpt)) + 1
    return replace(span, key_path=key_path, excerpt=excerpt, column=column, length=1)
