"""What a model says of its records' meaning: `records`, `questions` and `briefing`."""

from __future__ import annotations

from graphmodel.diagnostics import Code, suggest
from graphmodel.files import bundled
from graphmodel.validator.declarations import Declarations, check_query_name
from graphmodel.validator.shape import Json, check_name
from graphmodel.validator.source import KeyPath

_STATES = ("open", "closed", "closed_by")
_NOTES = {"record_type": ("all", "newest"), "roles": ("newest", "nearest"), "query": ()}
_DECLARED_ENDS = {"incoming": "to", "outgoing": "from"}


def _end(rule: Json, direction: str) -> str:
    """The records of an `ai` rule at which its edge has this direction."""
    return "sources" if direction == rule.get("direction", "outgoing") else "targets"


class MeaningChecker:
    def __init__(self, model: Declarations) -> None:
        self.model = model
        self.report = model.source.report
        rules = model.rules.values()
        self.nodes = {r["record_type"]: r["node"] for r in rules if r["kind"] == "record"}
        self.ai_rules = [rule for rule in rules if rule["kind"] == "ai"]
        self.named = {rule["edge"] for rule in rules if "to" in rule}
        self.properties = {r["record_type"]: r["props"] for r in rules if r["kind"] == "record"}
        self.fields = [
            r["field"] for r in rules if r["kind"] == "metadata" and "from_rule" not in r
        ]

    def check(self) -> None:
        for type, entry in self.model.sound("records"):
            self._record(type, entry, ("records", type))
        for name, question in self.model.sound("questions"):
            self._question(name, question, ("questions", name))
        for id, section in self.model.sound("briefing"):
            self._section(section, ("briefing", id))

    def _record(self, type: str, entry: Json, path: KeyPath) -> None:
        known = bundled.meaning()["records"].get(type, {}) | entry
        missing = [key for key in ("closed", "closed_by") if not known.get(key)]
        if missing and any(known.get(key) for key in _STATES):
            hint = "a type with states takes `closed` and `closed_by`"
            self.report(Code.MISSING_KEY, f"`{missing[0]}` is missing", path, hint)
        elif not missing and known.get("open") == known["closed"]:
            message = f"`open` and `closed` are both `{known['open']}`"
            self.report(Code.BAD_VALUE, message, (*path, "closed"), "use two different words")
        if self._is_made(type, path):
            for relationship, direction in entry.get("closed_by", {}).items():
                self._closer(self.nodes[type], relationship, direction, (*path, "closed_by"))
            if edge := entry.get("amended_by"):
                self.model.is_among(self.named, "link by name", edge, (*path, "amended_by"))
            if name := entry.get("status_from"):
                what = f"`{type}` property"
                self.model.is_among(self.properties[type], what, name, (*path, "status_from"))

    def _closer(self, node: str, relationship: str, direction: str, parent: KeyPath) -> None:
        path = (*parent, relationship)
        rules = [rule for rule in self.ai_rules if rule["edge"] == relationship]
        fitting = [way for way in _DECLARED_ENDS if any(node in r[_end(r, way)] for r in rules)]
        if relationship in self.named:
            declared = self.model.relationships.get(relationship, {})
            fitting += (way for way, end in _DECLARED_ENDS.items() if node in declared.get(end, ()))
        if not rules and relationship not in self.named:
            message = f"no `ai` rule or link by name makes the relationship `{relationship}`"
            hint = suggest(relationship, {rule["edge"] for rule in self.ai_rules} | self.named)
            self.report(Code.UNDECLARED_RELATIONSHIP, message, path, hint, key=True)
        elif direction not in fitting:
            hint = f"add `{node}` to relationships.{relationship}.{_DECLARED_ENDS[direction]}"
            if rules:
                hint = f"add `{node}` to the `{_end(rules[0], direction)}` of its rule"
            message = f"{relationship} is never {direction} at `{node}`"
            self.report(
                Code.EDGE_MISFIT, message, path, f"write `{fitting[0]}`" if fitting else hint
            )

    def _question(self, name: str, question: Json, path: KeyPath) -> None:
        check_query_name(self.model.source, name, path)
        if name in self.model.names("queries"):
            message = f"`{name}` is both a question and a query"
            self.report(Code.DUPLICATE_RULE, message, path, "rename one")
        if "record_type" in question:
            self._is_made(question["record_type"], (*path, "record_type"))
        if "field" in question:
            if self.model.all_sound:
                what = "`metadata` rule for the field"
                self.model.is_among(self.fields, what, question["field"], (*path, "field"))
            if "parameter" in question:
                check_name(self.model.source, question["parameter"], (*path, "parameter"))
            if "closed" in question:
                message = "a question with a `field` lists records as stored, without states"
                self.report(Code.BAD_VALUE, message, (*path, "closed"), "remove `closed`")
        elif "record_type" not in question:
            hint = "add `record_type:`, `field:` or both; Cypher goes under `queries`"
            self.report(Code.MISSING_KEY, "the question asks for nothing", path, hint)
        elif "parameter" in question:
            message = "`parameter` names the value of a `field`, and there is none"
            self.report(Code.BAD_VALUE, message, (*path, "parameter"), "add `field:`")

    def _section(self, section: Json, path: KeyPath) -> None:
        if sum(key in section for key in _NOTES) != 1:
            message = "a briefing section takes either `record_type`, `roles` or `query`"
            self.report(Code.BAD_VALUE, message, path)
            return
        kind = next(key for key in _NOTES if key in section)
        if "notes" in section and section["notes"] not in _NOTES[kind]:
            message = f"`notes: {section['notes']}` does not go with `{kind}`"
            hint = f"write `{'` or `'.join(_NOTES[kind])}`" if _NOTES[kind] else "remove it"
            self.report(Code.BAD_VALUE, message, (*path, "notes"), hint)
        elif kind == "roles":
            roles = [*bundled.conventions()["roles"].keys() - {"none"}, "header", "other"]
            self.model.are_among(sorted(roles), "role", section, (*path, "roles"))
        elif "query" in section:
            queries = self.model.names("queries")
            self.model.is_among(queries, "query", section["query"], (*path, "query"))
        else:
            self._is_made(section["record_type"], (*path, "record_type"))

    def _is_made(self, type: str, path: KeyPath) -> bool:
        what = "rule for the record type"
        return self.model.all_sound and self.model.is_among(self.nodes, what, type, path)
