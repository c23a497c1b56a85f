"""A model's files, merged along `extends` into one tree that still knows its positions."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, nearest, suggest
from graphmodel.files import bundled, disk, schemas, text, yamltree
from graphmodel.files.yamltree import Mapping, Scalar, Sequence, Tree

BUILT_IN = {
    "adrs": "adrs.yaml",
    "base": "base.yaml",
    "default": "graph-model.yaml",
    "memory": "memory.yaml",
    "wiki": "wiki.yaml",
}
MAX_EXTENDS = 32
# The keys that declare an entry in full, and what that does to an inherited one.
_WHOLE = {
    "documents": ({"include"}, "adds to its files"),
    "nodes": ({"labels", "identity"}, "changes the nodes of the inherited rules too"),
    "relationships": ({"from", "to"}, "adds to its ends, and its inherited rules apply to them"),
    "rules": ({"kind"}, "replaces it"),
    "queries": ({"cypher"}, "replaces it"),
}

KeyPath = tuple[str | int, ...]


class Given(str):
    """The name of a model that is in no file. Its errors are located in `text`, its YAML."""

    text: str

    @staticmethod
    def of(model: object) -> Given:
        given = Given("<model>")
        given.text = yamltree.from_data(model, given)
        return given


class ModelSource:
    """The merged tree, and the diagnostics that every pass reports against it."""

    def __init__(self, name: str) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.notes: list[Diagnostic] = []  # for whoever writes the model, and not for each run
        self.files: list[str] = []
        self.digests: dict[str, str] = {}  # of each file as it was read
        self._texts: dict[str, str] = {}
        self.tree = self._load(locate(name), name.text if isinstance(name, Given) else "")

    def report(
        self, code: Code, message: str, path: KeyPath, hint: str | None = None, *, key: bool = False
    ) -> None:
        self.diagnostics.append(Diagnostic(code, message, self.span(path, key=key), hint))

    def span(self, path: KeyPath, *, key: bool = False) -> Span:
        """Where the value at `path` stands; its key for a block, or on request."""
        tree: Tree = self.tree
        span = tree.span
        for step in path:
            if isinstance(tree, Mapping) and isinstance(step, str) and step in tree.values:
                span, tree = tree.key_spans[step], tree.values[step]
                if isinstance(tree, Scalar) and tree.text and not key:
                    span = tree.span
            elif isinstance(tree, Sequence) and isinstance(step, int) and step < len(tree.items):
                tree = tree.items[step]
                span = tree.span
        return _at(span, path)

    def span_within(self, path: tuple[str, ...], start: int, length: int) -> Span:
        """Where a part of the text at `path` stands. `start` counts from its first non-blank."""
        tree: Tree = self.tree
        for step in path:
            tree = tree.values[step] if isinstance(tree, Mapping) else tree
        if not isinstance(tree, Scalar) or tree.span.file not in self._texts:
            return self.span(path)
        start += len(tree.text) - len(tree.text.lstrip())
        return _at(yamltree.within(tree, self._texts[tree.span.file], start, length), path)

    def correct_keys(self, tree: Mapping, known: Collection[str], path: KeyPath) -> None:
        """Report unknown keys. A misspelt one is read as meant, so that it gives one error."""
        for key in [key for key in tree.values if key not in known]:
            span, hint = _at(tree.key_spans[key], (*path, key)), suggest(key, known)
            self.diagnostics.append(
                Diagnostic(Code.UNKNOWN_KEY, f"unknown key `{key}`", span, hint)
            )
            value = tree.values.pop(key)
            if (meant := nearest(key, known)) and meant not in tree.values:
                tree.values[meant], tree.key_spans[meant] = value, tree.key_spans[key]

    def drop_bundled_examples(self) -> None:
        """They are known to be sound, so only `test` need spend time on them."""
        for rule in _entries(self.tree, "rules").values():
            keys = rule.values if isinstance(rule, Mapping) else {}
            if "examples" in keys and Path(keys["examples"].span.file).parent == bundled.MODELS:
                del keys["examples"]

    def is_inherited(self, path: KeyPath) -> bool:
        return self.span(path).file != self.files[0]

    def _load(self, path: Path, given: str = "") -> Mapping:
        self.files.append(str(path))
        try:
            written = self._texts[str(path)] = given or self._read(path)
            tree = yamltree.parse(written, str(path), self.diagnostics)
        except GraphModelError as cause:
            raise GraphModelError([*self.diagnostics, *cause.diagnostics]) from None
        if not isinstance(tree, Mapping):
            hint = "start with `extends: base`, or with `nodes:`, `relationships:` and `rules:`"
            raise self._fatal(Code.BAD_VALUE, "a model is a mapping", tree.span, hint)
        self.correct_keys(tree, schemas.schema("model")["properties"], ())
        parent = tree.values.pop("extends", None)
        base = Mapping(tree.span) if parent is None else self._load(self._parent(parent, path))
        return self._extend(base, tree)

    def _read(self, path: Path) -> str:
        data = text.read_bytes(path)
        self.digests[str(path)] = sha256(data).hexdigest()
        return text.decode(data, str(path), self.diagnostics)

    def _parent(self, name: Tree, child: Path) -> Path:
        span = replace(name.span, key_path="extends")
        choices = (
            "name a bundled model, such as `base`, or a file by its path from this file's folder"
        )
        if not isinstance(name, Scalar) or not name.text or "\0" in name.text:
            raise self._fatal(Code.BAD_EXTENDS, "`extends` takes one model", span, choices)
        path = locate(name.text, child.parent)
        if not disk.isfile(path):
            hint = missing_hint(name.text, choices)
            raise self._fatal(Code.BAD_EXTENDS, f"there is no model `{path}`", span, hint)
        if (
            any(map(path.samefile, filter(disk.exists, self.files)))
            or len(self.files) > MAX_EXTENDS
        ):
            message = f"`extends` never ends: {' -> '.join([*self.files, str(path)])}"
            raise self._fatal(Code.BAD_EXTENDS, message, span, "remove one `extends`")
        return path

    def _fatal(self, code: Code, message: str, span: Span, hint: str) -> GraphModelError:
        return GraphModelError([*self.diagnostics, Diagnostic(code, message, span, hint)])

    def _extend(self, base: Mapping, child: Mapping) -> Mapping:
        for name, entries in child.values.items():
            if isinstance(entries, Mapping) and name not in ("headings", "record_props"):
                for id in [id for id, entry in entries.values.items() if _is_null(entry)]:
                    self._remove(base, name, id, entries.key_spans[id])
                    del entries.values[id]
        if Path(child.span.file).parent != bundled.MODELS:
            self.notes += _declared_again(base, child)
        return _merge(base, child, ())

    def _remove(self, base: Mapping, name: str, id: str, span: Span) -> None:
        inherited = _entries(base, name)
        if inherited.pop(id, None) is None:
            span = replace(span, key_path=f"{name}.{id}")
            message = f"`{id}: null` removes an inherited entry, but there is none"
            hint = suggest(id, inherited)
            self.diagnostics.append(Diagnostic(Code.UNDECLARED_NAME, message, span, hint))
        elif name == "nodes":
            users = [*_entries(base, "relationships").values(), *_entries(base, "rules").values()]
            for entry in users:
                for key in ("from", "to", "sources", "targets"):
                    if isinstance(entry, Mapping) and isinstance(
                        ends := entry.values.get(key), Sequence
                    ):
                        ends.items = [end for end in ends.items if yamltree.to_data(end) != id]
                        if not ends.items:  # an error, which is this removal's
                            entry.key_spans[key] = span


def locate(name: str, folder: Path = Path()) -> Path:
    if name in BUILT_IN:
        return bundled.MODELS / BUILT_IN[name]
    return folder / os.path.expanduser(name)


def missing_hint(name: str, choices: str) -> str:
    """What to do about a name that is neither a bundled model nor a file."""
    if name == "memory-0.1.0":
        return (
            "it is no longer bundled: name `memory` instead, or your own copy of "
            "graphmodel/models/memory-0.1.0.yaml from release 0.2.0"
        )
    meant = nearest(name, BUILT_IN)
    return f"did you mean `{meant}`?" if meant else choices


def _declared_again(base: Mapping, child: Mapping) -> Iterator[Diagnostic]:
    """An entry that could stand alone may be meant as a new one."""
    for name, (keys, effect) in _WHOLE.items():
        for id, entry in _entries(child, name).items():
            old = _entries(base, name).get(id)
            if old and isinstance(entry, Mapping) and entry.values.keys() >= keys:
                message = f"`{id}` is inherited from {Path(old.span.file).name}, so this {effect}"
                span, hint = _at(entry.span, (name, id)), "for one of your own, choose another name"
                yield Diagnostic(Code.INHERITED_NAME, message, span, hint, "note")


def _at(span: Span, path: KeyPath) -> Span:
    shown = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return replace(span, key_path=shown[1:] or None)


def _entries(model: Mapping, name: str) -> dict[str, Tree]:
    entries = model.values.get(name)
    return entries.values if isinstance(entries, Mapping) else {}


def _is_null(tree: Tree) -> bool:
    return isinstance(tree, Scalar) and tree.text in ("null", "~")


def _merge(base: Mapping, child: Mapping, path: tuple[str, ...]) -> Mapping:
    """Mappings merge key by key, and lists of ends, headings, globs, words and aliases grow.

    Anything else is replaced, and so is a rule that is given with its `kind`. A rule's examples
    show it as it was written, so they go when it is amended.
    """
    merged = Mapping(child.span, dict(base.values), base.key_spans | child.key_spans)
    if path[:-1] == ("metadata",):  # who declares a field means to read it, wherever it was read
        merged.values.pop("in", None)
    for key, new in child.values.items():
        old = base.values.get(key)
        if path and old is not None and _is_null(new):
            merged.values.pop(key, None)
            continue
        if path == ("headings",) and old is not None:  # a mapping is one more item of the list
            old, new = (Sequence(t.span, [t]) if isinstance(t, Mapping) else t for t in (old, new))
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            if not (path == ("rules",) and "kind" in new.values):
                new = _merge(old, new, (*path, key))
        elif isinstance(old, Sequence) and isinstance(new, Sequence) and _grows(path, key):
            given = yamltree.to_data(new)
            # The child's items come first, so that an error's index is the one in its file.
            inherited = [item for item in old.items if yamltree.to_data(item) not in given]
            new = Sequence(new.span, [*new.items, *inherited])
        merged.values[key] = new
    amended = child.values.keys() - {"description", "expect"}
    if path[:-1] == ("rules",) and amended and "examples" not in amended:
        merged.values.pop("examples", None)
    return merged


def _grows(path: tuple[str, ...], key: str) -> bool:
    growing = ("documents", "relationships", "headings", "patterns")
    return key == "aliases" or "one_of" in (key, *path[2:3]) or (bool(path) and path[0] in growing)
