"""Each rule against the declarations. Leaves typed terms in place of the rules' expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable

from graphmodel.diagnostics import Code, suggest
from graphmodel.validator.declarations import Declarations
from graphmodel.validator.expressions import STRING, Term, Type
from graphmodel.validator.parts import PartError
from graphmodel.validator.patterns import RegexError, groups_of
from graphmodel.validator.scopes import (
    RECORD_NAMES,
    RESERVED_PROPERTIES,
    Scope,
    document_names,
    item_type,
)
from graphmodel.validator.shape import Json
from graphmodel.validator.source import KeyPath


class RuleChecker:
    def __init__(self, model: Declarations) -> None:
        self.model = model
        self.report = model.source.report
        self.names = document_names(model.fields)
        rules = model.rules.values()
        self.all_sound = len(rules) == len(model.names("rules"))
        self.handoff = [r["handoff"]["node"] for r in rules if r["kind"] == "document"][:1]
        self.records = {r["node"] for r in rules if r["kind"] == "record"}
        self.roles: dict[str, str] = {}
        self.property_types: dict[tuple[str, str, str], str] = {}

    def check(self) -> None:
        record_props = {}
        if not any(path[0] == "record_props" for path in self.model.broken):
            scope = Scope(self.model.source, self.names | RECORD_NAMES, self.model.parts)
            texts = self.model.data.get("record_props", {})
            record_props = scope.properties(texts, ("record_props",))
        for id, rule in self.model.rules.items():
            path = ("rules", id)
            match rule["kind"]:
                case "document":
                    self._document(rule, path)
                case "record":
                    self._record(rule, path, record_props)
                case "metadata":
                    self._metadata(rule, path)
                case "handoff_ref":
                    self._handoff_ref(rule, path)
                case "pattern":
                    self._pattern(rule, path)
                case "ai":
                    self._ai(rule, path)

    def _document(self, rule: Json, path: KeyPath) -> None:
        parent = None
        for role in ("project", "session", "handoff"):
            part, here = rule[role], (*path, role)
            self._expressions(part, here, {})
            self._node(part, here, role)
            if parent:
                self._edge(part, here, [parent], [part["node"]], contains=True)
            parent = part["node"]

    def _record(self, rule: Json, path: KeyPath, common: dict[str, Term | None]) -> None:
        if rule["record_type"] not in self.model.record_types:
            message = f"no heading gives records of the type `{rule['record_type']}`"
            hint = suggest(rule["record_type"], self.model.record_types)
            hint += " A new type needs an entry under `headings:`"
            self.report(Code.UNDECLARED_NAME, message, (*path, "record_type"), hint)
        self._expressions(rule, path, RECORD_NAMES)
        rule["props"] = common | rule["props"]
        self._node(rule, path, "record")
        self._edge(rule, path, self.handoff, [rule["node"]], contains=True)

    def _metadata(self, rule: Json, path: KeyPath) -> None:
        self._expressions(rule, path, {"value": self._field(rule, path)})
        self._node(rule, path, None)
        starts = self._from_rule(rule, path) if "from_rule" in rule else self.handoff
        self._edge(rule, path, starts, [rule["node"]])

    def _handoff_ref(self, rule: Json, path: KeyPath) -> None:
        if (type := self._field(rule, path)) != STRING:
            message = f"a field that names a handoff must be text, not {type}"
            self.report(Code.EXPRESSION_TYPE, message, (*path, "field"))
        self._expressions(rule, path, {"value": STRING})
        self._edge(rule, path, self.handoff, self.handoff)

    def _pattern(self, rule: Json, path: KeyPath) -> None:
        starts = self._readable(rule, path, "sources", {*self.records, *self.handoff})
        reads_document = any(node in self.handoff for node in starts)
        if "sections" in rule and self.handoff and not reads_document:
            hint = f"add `{self.handoff[0]}` to `sources`"
            message = "`sections` selects parts of the document, which this rule does not read"
            self.report(Code.BAD_VALUE, message, (*path, "sections"), hint)
        rule["regex"] = rule["regex"].removesuffix("\n")  # left by a YAML block
        try:
            rule["regex"] = self.model.parts.expand(rule["regex"])
            groups = groups_of(rule["regex"])
        except PartError:
            groups = _groups_in_use(rule)
        except RegexError as cause:
            self.report(Code.BAD_REGEX, cause.message, (*path, "regex"), cause.hint)
            groups = _groups_in_use(rule)
        else:
            if (group := str(rule.get("group", 0))) not in groups:
                message = f"the regular expression has no group `{group}`"
                self.report(Code.BAD_GROUP, message, (*path, "group"), suggest(group, groups))
        names = {f"match.{name}": Type("string", optional) for name, optional in groups.items()}
        names |= {"value": STRING, f"match.{rule.get('group', 0)}": STRING}
        self._expressions(rule, path, names if reads_document else names | RECORD_NAMES)
        self._node(rule, path, None)
        self._edge(rule, path, starts, [rule["node"]])

    def _ai(self, rule: Json, path: KeyPath) -> None:
        self._expressions(rule, path, RECORD_NAMES)
        starts = self._readable(rule, path, "sources", self.records)
        self._edge(rule, path, starts, self._readable(rule, path, "targets", self.records))

    def _expressions(self, rule: Json, path: KeyPath, names: dict[str, Type]) -> None:
        scope = Scope(self.model.source, self.names | names, self.model.parts)
        if "when" in rule:
            rule["when"] = scope.condition(rule["when"], (*path, "when"))
        for key in ("props", "edge_props"):
            rule[key] = scope.properties(rule.get(key, {}), (*path, key))

    def _field(self, rule: Json, path: KeyPath) -> Type:
        if rule["field"] in self.model.fields:
            return item_type(self.model.fields[rule["field"]])
        hint = f"{suggest(rule['field'], self.model.fields)} A new field goes under `metadata:`"
        message = f"there is no metadata field `{rule['field']}`"
        self.report(Code.UNDECLARED_NAME, message, (*path, "field"), hint)
        return STRING

    def _from_rule(self, rule: Json, path: KeyPath) -> list[str]:
        rules, parent, here = self.model.rules, rule["from_rule"], (*path, "from_rule")
        if not self.model.is_among(self.model.names("rules"), "rule", parent, here):
            return []
        if parent in rules and rules[parent]["kind"] != "metadata":
            message = f"`from_rule` takes a metadata rule; `{parent}` is {rules[parent]['kind']}"
            self.report(Code.BAD_VALUE, message, here, "without it the edge starts at the handoff")
            return []
        chain = [path[1], parent]
        while chain[-1] not in chain[:-1] and "from_rule" in rules.get(str(chain[-1]), {}):
            chain.append(rules[str(chain[-1])]["from_rule"])
        if chain[-1] == chain[0]:
            message = f"`from_rule` goes in a circle: {' -> '.join(map(str, chain))}"
            self.report(Code.RULE_CYCLE, message, here, "one of them must start at the handoff")
        return [rules[parent]["node"]] if parent in rules else []

    def _readable(self, rule: Json, path: KeyPath, key: str, allowed: set[str]) -> list[str]:
        found = []
        for i, node in enumerate(rule[key]):
            if not self.model.is_node(node, (*path, key, i), f"rule {path[1]} reads"):
                continue
            if node in allowed:
                found.append(node)
            elif self.all_sound:
                message = f"a rule of kind {rule['kind']} cannot read `{node}`"
                self.report(Code.BAD_VALUE, message, (*path, key, i), suggest("", allowed))
        return found

    def _node(self, rule: Json, path: KeyPath, role: str | None) -> None:
        """`role` is the part of a handoff that gives the node its id; None for a keyed node."""
        id, here = rule["node"], (*path, "node")
        if not self.model.is_node(id, here, f"rule {path[1]} makes"):
            return
        node, wanted = self.model.nodes[id], "source" if role else "key"
        if node["identity"] != wanted:
            message = f"this rule needs a node type with `identity: {wanted}`, unlike `{id}`"
            self.report(Code.BAD_IDENTITY, message, here, "declare a node type for this rule")
            return
        if role and (first := self.roles.setdefault(id, role)) != role:
            message = f"`{id}` cannot stand for both a {first} and a {role}"
            self.report(Code.BAD_IDENTITY, message, here, "declare a node type for each")
        self._agree(rule, path, "props", id)
        for i, name in enumerate(() if role else node.get("key", ())):
            at_key, inherited = ("nodes", id, "key", i), self.model.source.is_inherited
            if name in RESERVED_PROPERTIES["props"]:
                hint = "choose another name, such as `name` or `key`"
                self.report(Code.RESERVED_NAME, f"the property `{name}` is reserved", at_key, hint)
            elif name not in rule["props"]:
                message = f"rule {path[1]} does not set `{name}`, a key property of `{id}`"
                hint = f"add `{name}: value` under `props:`"
                place: KeyPath = (*path, "props")
                if inherited(place) and not inherited(at_key):
                    place, hint = at_key, f"{suggest(name, rule['props'])} Or set it in that rule"
                self.report(Code.KEY_NOT_SET, message, place, hint)
            elif (term := rule["props"][name]) and term.type.nullable:
                hint = "give it a fall-back with `coalesce(...)`, or add `when: ... != null`"
                message = f"the key property `{name}` can be null"
                self.report(Code.NULLABLE_KEY, message, (*path, "props", name), hint)

    def _edge(
        self,
        rule: Json,
        path: KeyPath,
        starts: Iterable[str],
        ends: Iterable[str],
        contains: bool = False,
    ) -> None:
        id, here, declared = rule["edge"], (*path, "edge"), self.model.names("relationships")
        if id not in declared and ("relationships",) not in self.model.broken:
            message = f"rule {path[1]} makes an undeclared relationship"
            self.report(Code.UNDECLARED_RELATIONSHIP, message, here, suggest(id, declared))
        if (relationship := self.model.relationships.get(id)) is None:
            return
        self._agree(rule, path, "edge_props", id)
        for key, verb, nodes in (("from", "start", starts), ("to", "end", ends)):
            allowed = relationship[key]
            # A misspelt end is reported where it stands, and is most likely the missing one.
            if all(node in self.model.names("nodes") for node in allowed):
                for node in (n for n in nodes if n not in allowed and n in self.model.nodes):
                    hint = f"add `{node}` to relationships.{id}.{key}"
                    self.report(Code.EDGE_MISFIT, f"{id} cannot {verb} at `{node}`", here, hint)
        if relationship.get("containment") and not contains:
            message = f"{id} is a containment, but this rule's edges can share their end node"
            self.report(Code.EDGE_MISFIT, message, here, "use a relationship without `containment`")

    def _agree(self, rule: Json, path: KeyPath, key: str, owner: str) -> None:
        for name, term in rule[key].items():
            if term and (base := term.type.base) != "null":
                first = self.property_types.setdefault((key, owner, name), base)
                if first != base:
                    message = f"`{name}` of `{owner}` is {base} here and {first} in an earlier rule"
                    self.report(Code.EXPRESSION_TYPE, message, (*path, key, name), "use one type")


def _groups_in_use(rule: Json) -> dict[str, bool]:
    """For a regex that does not compile: take every group that the rule names on trust."""
    return dict.fromkeys(re.findall(r"match\.(\w+)", repr(rule)), False)
