"""What a model declares apart from its rules, each entry checked by itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from graphmodel.diagnostics import Code, suggest
from graphmodel.files import bundled
from graphmodel.validator.patterns import PartError, Parts
from graphmodel.validator.shape import Json, check_name, read_scalar
from graphmodel.validator.source import KeyPath, ModelSource

RESERVED_LABELS = ("HandoffMemory", "HandoffMemoryControl")
NO_RECORDS = "none"  # under `headings`: sections to skip
_SCHEMA_TYPES = {"string": "string", "int": "integer", "float": "number", "bool": "boolean"}


class Declarations:
    """A misshapen entry still counts as declared, so that one mistake gives one error."""

    def __init__(self, source: ModelSource, data: Json, broken: set[KeyPath]) -> None:
        self.source = source
        self.report = source.report
        self.data = data
        self.broken = broken
        self.nodes = dict(self.sound("nodes"))
        self.relationships = dict(self.sound("relationships"))
        self.rules = dict(self.sound("rules"))
        # A misshapen rule may well be the one that seems to be missing.
        self.all_sound = len(self.rules) == len(self.names("rules"))
        self.fields: dict[str, Json] = {name: {} for name in self.names("metadata")}
        self.fields |= dict(self.sound("metadata"))
        # The built-in `date` and `deadline` are read as dates, but the guide stores them as text.
        self._built_in: Json = _conventions()["metadata"]
        if any("document" in rule and "handoff" not in rule for rule in self.rules.values()):
            is_typed = self.fields.get("date", {}).get("type") == "date"
            self._built_in = {} if is_typed else {"date": self._built_in["date"]}
        for name, field in self._built_in.items():
            self.fields[name] = field | {"type": "string"}
        self.record_types = {*_conventions()["headings"], *self.names("headings")} - {NO_RECORDS}
        self.parts = Parts(dict.fromkeys(self.names("patterns"), "") | dict(self.sound("patterns")))

    def names(self, section: str) -> Collection[str]:
        entries = self.data.get(section)
        return entries if isinstance(entries, dict) else ()

    def sound(self, section: str) -> Iterator[tuple[str, Any]]:
        for id in self.names(section):
            if not any(path[:2] == (section, id) for path in self.broken):
                yield id, self.data[section][id]

    def is_node(self, id: str, path: KeyPath, user: str) -> bool:
        """Reports an undeclared node type; false too for one that is misshapen."""
        if id not in self.names("nodes") and ("nodes",) not in self.broken:
            message = f"{user} an undeclared node type"
            self.report(Code.UNDECLARED_NODE, message, path, suggest(id, self.names("nodes")))
        return id in self.nodes

    def is_among(
        self, known: Collection[str], what: str, name: str, path: KeyPath, section: str = ""
    ) -> bool:
        """`section` is where a model declares one more."""
        if name not in known:
            hint = suggest(name, known) + f" (a new one goes under `{section}:`)" * bool(section)
            self.report(Code.UNDECLARED_NAME, f"there is no {what} `{name}`", path, hint)
        return name in known

    def are_among(self, known: Collection[str], what: str, entry: Json, path: KeyPath) -> None:
        """Each name in the entry's list, whose key is the last step of `path`."""
        for i, name in enumerate(entry.get(str(path[-1]), ())):
            self.is_among(known, what, name, (*path, i))

    def check(self) -> None:
        named = ("documents", "nodes", "relationships", "rules", "headings", "metadata", "briefing")
        for section in (*named, "patterns"):
            for id in self.names(section):
                check_name(self.source, id, (section, id), key=True)
        self._check_nodes()
        for id, relationship in self.relationships.items():
            for end, verb in (("from", "starts at"), ("to", "ends at")):
                for i, node in enumerate(relationship[end]):
                    self.is_node(node, ("relationships", id, end, i), f"relationship {id} {verb}")
        self._check_fields()
        self._check_globs()
        self._check_warnings()
        self._check_headings()
        self._check_parts()
        self._check_queries()

    def _check_nodes(self) -> None:
        labelled: dict[frozenset[str], str] = {}
        for id, node in self.nodes.items():
            for i, label in enumerate(node["labels"]):
                path = ("nodes", id, "labels", i)
                if label in RESERVED_LABELS:
                    hint = "graphmodel sets it itself; choose another"
                    self.report(Code.RESERVED_NAME, f"the label `{label}` is reserved", path, hint)
            if (twin := labelled.setdefault(frozenset(node["labels"]), id)) != id:
                message = f"node types `{twin}` and `{id}` have the same labels"
                hint = f"use `{twin}`, or add a label that tells them apart"
                self.report(Code.DUPLICATE_RULE, message, ("nodes", id, "labels"), hint)
            if node["identity"] != "source" and "key" not in node:
                hint = "list the properties that identify it: `key: [name]`"
                self.report(
                    Code.BAD_IDENTITY, f"`{id}` has no `key`", ("nodes", id, "identity"), hint
                )
            elif node["identity"] == "source" and "key" in node:
                message = f"`{id}` takes its id from the handoff, so it has no `key`"
                hint = "remove `key`, or write `identity: key`"
                self.report(Code.BAD_IDENTITY, message, ("nodes", id, "key"), hint)
            if node["identity"] == "external" and node.get("index"):
                message = f"`{id}` is external, so its indexes are its owner's"
                self.report(Code.BAD_IDENTITY, message, ("nodes", id, "index"), "remove `index`")

    def _check_fields(self) -> None:
        keys = {_as_words(name): name for name in self.fields}
        for name, field in self.sound("metadata"):
            path, built_in = ("metadata", name), self._built_in.get(name, {})
            for key in ("type", "list") if built_in else ():
                if field.setdefault(key, built_in[key]) != built_in[key]:
                    message = f"the `{key}` of the built-in field `{name}` cannot change"
                    hint = "give only `aliases`, or declare a field of another name"
                    self.report(Code.BAD_VALUE, message, (*path, key), hint)
            is_text = field.get("type", "string") == "string"
            if field.get("list") and not is_text:
                self.report(
                    Code.BAD_VALUE, "a list holds strings", (*path, "type"), "remove `type`"
                )
            if "one_of" in field and not is_text:
                self.report(
                    Code.BAD_VALUE, "`one_of` lists texts", (*path, "one_of"), "remove `type`"
                )
            if "path" in field and "from" in field:
                message = "a `path` leads only into frontmatter"
                self.report(Code.BAD_VALUE, message, (*path, "from"), "remove one", key=True)
            if "path" in field and (fault := _path_fault(field["path"])):
                hint = """write JMESPath; a key with `-` or a space is quoted, as in `'"a-b".c'`"""
                self.report(Code.EXPRESSION_SYNTAX, fault, (*path, "path"), hint)
            choices = field.get("one_of", ())
            values = {_as_words(value): value for value in choices}
            for value, phrases in choices.items() if isinstance(choices, dict) else ():
                self._take_words(values, phrases, value, (*path, "one_of", value))
            self._take_words(keys, field.get("aliases", ()), name, (*path, "aliases"))
            self.are_among(choices, "`one_of` value", field, (*path, "stages"))
            self.are_among(self.names("documents"), "document set", field, (*path, "in"))

    def _take_words(self, taken: dict[str, str], words: list[str], id: str, path: KeyPath) -> None:
        """A word stands for one thing."""
        for i, word in enumerate(words):
            if (other := taken.setdefault(_as_words(word), id)) != id:
                message = f"`{word}` already stands for `{other}`"
                self.report(Code.DUPLICATE_RULE, message, (*path, i), "remove one")

    def _check_warnings(self) -> None:
        for id in self.names("warnings"):
            if id not in {code.id for code in Code}:
                message, hint = f"there is no warning `{id}`", "write its code, such as `H012`"
                self.report(Code.UNDECLARED_NAME, message, ("warnings", id), hint, key=True)

    def _check_globs(self) -> None:
        for id, entry in self.sound("documents"):
            if "data" in entry and not re.fullmatch(r"[^/\\]*\.(?:ya?ml|json|toml)", entry["data"]):
                message = "`data` names a YAML, JSON or TOML file in the document's own folder"
                hint = "write it as `meta.yaml`, or as `'*.json'`"
                self.report(Code.BAD_VALUE, message, ("documents", id, "data"), hint)
            for key in ("include", "exclude"):
                for i, glob in enumerate(entry.get(key, ())):
                    if fault := _glob_fault(glob):
                        path = ("documents", id, key, i)
                        self.report(Code.BAD_VALUE, fault[0], path, fault[1])

    def _check_headings(self) -> None:
        """In any one document, a heading gives one record type."""
        taken: dict[str, list[tuple[str, set[str]]]] = {}
        for type, written in self.sound("headings"):
            entries = list(_heading_entries(written, ("headings", type)))
            for entry, path, words in entries:
                self.are_among(self.names("documents"), "document set", entry, (*path, "in"))
                sets = set(entry.get("in", ()))
                for word, place in words:
                    earlier = taken.setdefault(_as_words(word), [])
                    for other, others in earlier:
                        if other != type and (sets & others or sets == others):
                            message = f"`{word}` already stands for `{other}`"
                            self.report(Code.DUPLICATE_RULE, message, place, "remove one")
                            break
                    earlier.append((type, sets))
            if not is_built_in_record_type(type) and not any(words for *_, words in entries):
                message = f"no heading gives the record type `{type}`"
                hint = "add `names:` or `keywords:`"
                self.report(Code.MISSING_KEY, message, ("headings", type), hint)

    def _check_parts(self) -> None:
        for name in self.names("patterns"):
            try:
                self.parts.part(name)
            except PartError as fault:
                path = ("patterns", fault.part)
                self.report(Code.BAD_REGEX, fault.message, path, fault.hint)

    def _check_queries(self) -> None:
        for name, query in self.sound("queries"):
            check_query_name(self.source, name, ("queries", name))
            for id, parameter in query.get("params", {}).items():
                path = ("queries", name, "params", id)
                check_name(self.source, id, path, key=True)
                type = parameter.get("type", "string")
                if "default" in parameter:
                    value = read_scalar(parameter["default"], _SCHEMA_TYPES[type])
                    parameter["default"] = value
                    if isinstance(value, str) and type != "string":
                        message = f"the default `{value}` is not of type {type}"
                        self.report(Code.BAD_VALUE, message, (*path, "default"))


def check_query_name(source: ModelSource, name: str, path: KeyPath) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
        check_name(source, name, path, key=True)


def is_built_in_record_type(name: str) -> bool:
    return name == NO_RECORDS or name in _conventions()["headings"]


def _heading_entries(
    written: Any, path: KeyPath
) -> Iterator[tuple[Json, KeyPath, list[tuple[str, KeyPath]]]]:
    """Each mapping or plain name of one record type, with its place and its words."""
    if isinstance(written, list):
        for i, item in enumerate(written):
            yield from _heading_entries(item, (*path, i))
    elif isinstance(written, str):
        yield {}, path, [(written, path)]
    else:
        words: list[tuple[str, KeyPath]] = [
            (word, (*path, key, i))
            for key in ("names", "keywords")
            for i, word in enumerate(written.get(key, ()))
        ]
        yield written, path, words


def _path_fault(path: str) -> str | None:
    import jmespath
    from jmespath.functions import Functions

    try:
        pending = [jmespath.compile(path).parsed]
    except (ValueError, RecursionError) as cause:
        return f"this path does not parse: {str(cause).splitlines()[0].rstrip(':')}"
    for step in pending:  # the library would find an unknown function only in some document
        if step["type"] == "function_expression" and step["value"] not in Functions.FUNCTION_TABLE:
            return f"JMESPath has no function `{step['value']}`"
        pending += (it for it in step["children"] if isinstance(it, dict))
    return None


def _glob_fault(glob: str) -> tuple[str, str] | None:
    steps = glob.split("/")
    if "\\" in glob:
        return "a glob has no `\\`", "separate folders with `/`, on every system"
    if glob.startswith(("/", "~/")) or {".", ".."} & set(steps):
        return "a glob starts at the repository's root and stays inside", "write it as `docs/*.md`"
    if "" in steps:
        return "a glob names files, not a folder", f"write `{glob.rstrip('/')}/**/*.md`"
    if any("**" in step and step != "**" for step in steps):
        return "`**` stands for whole folders", "write it as `docs/**/*.md`"
    if re.search(r"\{.*,.*\}", glob):
        return "a glob has no `{a,b}`", "list one glob for each"
    return None


def _as_words(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").replace("-", " ").split())


@cache
def _conventions() -> Json:
    data = bundled.conventions()
    fields = {
        name: {"type": field.get("type", "string"), "list": field.get("list") == "true"}
        for name, field in data["metadata"].items()
    }
    return {"headings": list(data["headings"]), "metadata": fields}
