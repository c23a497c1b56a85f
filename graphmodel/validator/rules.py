"""Each rule against the declarations. Leaves typed terms in place of the rules' expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable

from graphmodel.compiler.ir import Expr, Type
from graphmodel.diagnostics import Code, suggest
from graphmodel.validator.declarations import Declarations
from graphmodel.validator.expressions import STRING
from graphmodel.validator.patterns import PartError, RegexError, groups_of
from graphmodel.validator.scopes import (
    LINK_NAMES,
    RECORD_NAMES,
    RESERVED_PROPERTIES,
    SECTION_NAMES,
    Scope,
    document_names,
    item_type,
)
from graphmodel.validator.shape import Json
from graphmodel.validator.source import KeyPath

_PROJECT_ID = "coalesce(project.project_id, project.id)"  # as the bundled models set it

_OF_SET = "document of a set"
# By a node's role, the identities that it may have. A handoff's other parts have `source`.
_IDENTITIES = {None: ("key", "external"), _OF_SET: ("source", "key")}


class RuleChecker:
    def __init__(self, model: Declarations) -> None:
        self.model = model
        self.report = model.source.report
        self.names = document_names(model.fields)
        rules = model.rules.values()
        documents = [rule for rule in rules if rule["kind"] == "document"][:1]
        handoff = [rule["handoff"]["node"] for rule in documents if "handoff" in rule]
        of_sets = [part["node"] for rule in documents for part in rule.get("sets", {}).values()]
        self.documents = [*handoff, *of_sets]
        self.records = {r["node"] for r in rules if r["kind"] == "record"}
        self.roles: dict[str, str] = {}
        self.property_types: dict[tuple[str, str, str], str] = {}

    def check(self) -> None:
        record_props = {}
        if not any(path[0] == "record_props" for path in self.model.broken):
            texts = self.model.data.get("record_props", {})
            record_props = self._scope(RECORD_NAMES).properties(texts, ("record_props",))
        # A pattern takes its `from.NAME` from its parent's typed properties.
        for id in sorted(self.model.rules, key=self._rules_above):
            rule, path = self.model.rules[id], ("rules", id)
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
        self._stubs()
        for id, node in self.model.nodes.items():
            if "known_as" in node:
                self._known_as(id, node)
            if "unique" in node:
                here = ("nodes", id, "unique")
                node["unique"] = self._scope({}).text(node["unique"], here, "unique")
                if id not in self.documents:
                    message = f"only documents are compared, and `{id}` is none"
                    self.report(Code.BAD_VALUE, message, here, "remove `unique`")

    def _document(self, rule: Json, path: KeyPath) -> None:
        parent = None
        for role in ("project", "session", "handoff") if "handoff" in rule else ("project",):
            part, here = rule[role], (*path, role)
            self._expressions(part, here, {})
            self._node(part, here, role)
            if parent:
                self._edge(part, here, [parent], [part["node"]], contains=True)
            parent = part["node"]
        for id, part in rule.get("sets", {}).items():
            here = (*path, "sets", id)
            sets = self.model.names("documents")
            self.model.is_among(sets, "document set", id, here, "documents")
            self._expressions(part, here, {})
            self._node(part, here, _OF_SET)
            if "edge" in part:
                self._edge(part, here, [rule["project"]["node"]], [part["node"]], contains=True)
        if "section" in rule:
            part, here = rule["section"], (*path, "section")
            self._expressions(part, here, SECTION_NAMES)
            self._node(part, here, "section")
            self._edge(part, here, self._documents_of(part), [part["node"]], contains=True)

    def _documents_of(self, rule: Json) -> list[str]:
        """A rule applies to the documents at which its edge may start, and needs some."""
        end = "to" if rule.get("direction") == "incoming" else "from"
        allowed = self.model.relationships.get(rule["edge"], {}).get(end, ())
        return [node for node in self.documents if node in allowed] or self.documents[:1]

    def _record(self, rule: Json, path: KeyPath, common: dict[str, Expr | None]) -> None:
        types, here = self.model.record_types, (*path, "record_type")
        self.model.is_among(types, "record type", rule["record_type"], here, "headings")
        self._expressions(rule, path, RECORD_NAMES)
        rule["props"] = common | rule["props"]
        self._node(rule, path, "record")
        self._edge(rule, path, self._documents_of(rule), [rule["node"]], contains=True)

    def _metadata(self, rule: Json, path: KeyPath) -> None:
        self._expressions(rule, path, {"value": self._field(rule, path)})
        self._node(rule, path, None)
        starts = self._documents_of(rule)
        if "from_rule" in rule:
            starts = self._from_rule(rule, path, ("metadata",))
        self._edge(rule, path, starts, [rule["node"]])

    def _handoff_ref(self, rule: Json, path: KeyPath) -> None:
        if (type := self._field(rule, path)) != STRING:
            message = f"a field that names a handoff must be text, not {type}"
            self.report(Code.EXPRESSION_TYPE, message, (*path, "field"))
        self._expressions(rule, path, {"value": STRING})
        starts, ends = self._documents_of(rule), self._lookup(rule, path)
        # Without `to`, the value is a path in the same collection, whose files have one type.
        self._edge(rule, path, starts, ends if "to" in rule else starts)

    def _pattern(self, rule: Json, path: KeyPath) -> None:
        starts, names = self._pattern_sources(rule, path)
        reads_document = any(node in self.documents for node in starts)
        if rule.get("innermost"):
            self._refuse(rule, path, ("text", "from_rule"), "`innermost`")
            if starts and self.documents and not reads_document:
                message = "`innermost` shares out the document's matches, and the rule reads none"
                hint = f"add `{self.documents[0]}` to `sources`"
                self.report(Code.BAD_VALUE, message, (*path, "innermost"), hint)
        if "text" in rule:
            self._refuse(rule, path, ("sections",), "`text`, which says what is read")
            rule["text"] = self._scope(names).text(
                rule["text"], (*path, "text"), "text", or_list=True
            )
        elif "sections" in rule and self.documents and not reads_document:
            hint = f"add `{self.documents[0]}` to `sources`"
            message = "`sections` selects parts of the document, which this rule does not read"
            self.report(Code.BAD_VALUE, message, (*path, "sections"), hint)
        if rule.get("over") == "sentences":
            others = ("text", "from_rule", "sections", "skip", "citations")
            self._refuse(rule, path, others, "`over: sentences`")
            names = names | {"sentence.section": STRING}
        if is_links := rule.get("over") == "links":
            self._refuse(rule, path, ("regex", "group", "citations"), "`over`")
        elif "text" not in rule or "record.text" in names:
            names = names | {"match.line": Type("int")}  # unless a group has that name
        found = LINK_NAMES if is_links else self._match_names(rule, path)
        self._expressions(rule, path, names | found)
        ends = self._lookup(rule, path)
        if "to" in rule:
            self._refuse(rule, path, ("node", "props"), "`to`, which finds a node that exists")
        else:
            self._node(rule, path, None)
            ends = [rule["node"]]
        self._edge(rule, path, starts, ends)

    def _pattern_sources(self, rule: Json, path: KeyPath) -> tuple[list[str], dict[str, Type]]:
        """The node types at which a pattern's edges start, and the names that they offer."""
        if "from_rule" not in rule:
            starts = self._readable(rule, path, "sources", {*self.records, *self.documents})
            return starts, {} if any(node in self.documents for node in starts) else RECORD_NAMES
        self._refuse(rule, path, ("sources", "to"), "`from_rule`")
        starts = self._from_rule(rule, path, ("metadata", "pattern"))
        # Where the parent is at fault, take every name on trust.
        names = dict.fromkeys(re.findall(r"\bfrom\.\w+", repr(rule)), STRING)
        props = self.model.rules[rule["from_rule"]].get("props", {}) if starts else None
        if props is not None and all(isinstance(term, Expr) for term in props.values()):
            names = {f"from.{name}": term.type for name, term in props.items()}
        return starts, names

    def _match_names(self, rule: Json, path: KeyPath) -> dict[str, Type]:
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
        return names | {"value": STRING, f"match.{rule.get('group', 0)}": STRING}

    def _lookup(self, rule: Json, path: KeyPath) -> list[str]:
        """The node types among whose names a rule's `to` looks."""
        for key in ("ref", "missing", "citations"):
            if key in rule and "to" not in rule and not (key == "missing" and "node" in rule):
                hint = "add `to:` with the node types to look among"
                self.report(Code.BAD_VALUE, f"`{key}` goes with `to`", (*path, key), hint)
        found = []
        for i, id in enumerate(rule.get("to", ())):
            if self.model.is_node(id, here := (*path, "to", i), f"rule {path[1]} links to"):
                found.append(id)
                is_cited = rule.get("citations") and id in self.records
                has_path = "over" in rule and id in self.documents
                if "known_as" not in self.model.nodes[id] and not (is_cited or has_path):
                    hint = f"add `known_as:` to nodes.{id}, such as `[document.stem]`"
                    self.report(Code.MISSING_KEY, f"`{id}` has no name to find it by", here, hint)
        return found

    def _stubs(self) -> None:
        """After all rules, which give the properties their types."""
        for id, rule in self.model.rules.items():
            if rule.get("missing") != "stub" or "to" not in rule:
                continue
            node, *others = rule["to"]
            here = ("rules", id, "missing")
            if others or node in self.records:
                message = "`missing: stub` needs `to` to name one type of document"
                self.report(Code.BAD_VALUE, message, here, "write a rule for each such type")
            for name, base in (("name", "string"), ("stub", "bool")):
                if (other := self.property_types.get(("props", node, name), base)) != base:
                    message = f"a stub's `{name}` is {base}, but that of `{node}` is {other}"
                    self.report(Code.EXPRESSION_TYPE, message, here, "rename that property")

    def _known_as(self, id: str, node: Json) -> None:
        path = ("nodes", id, "known_as")
        if id in self.records or id in self.documents:
            scope = self._scope(RECORD_NAMES if id in self.records else {})
            node["known_as"] = [
                scope.text(text, (*path, i), "known_as", or_list=True)
                for i, text in enumerate(node["known_as"])
            ]
        elif id in self.roles or node["identity"] != "source":
            message = f"only documents and records are found by name, and `{id}` is neither"
            hint = "remove `known_as`; a rule reaches a keyed node by setting its key"
            self.report(Code.BAD_VALUE, message, path, hint)

    def _refuse(self, rule: Json, path: KeyPath, keys: tuple[str, ...], other: str) -> None:
        for key in keys:
            if rule.get(key):
                message = f"`{key}` does not go with {other}"
                self.report(Code.BAD_VALUE, message, (*path, key), "remove one", key=True)

    def _ai(self, rule: Json, path: KeyPath) -> None:
        self._expressions(rule, path, RECORD_NAMES)
        starts = self._readable(rule, path, "sources", self.records)
        self._edge(rule, path, starts, self._readable(rule, path, "targets", self.records))

    def _scope(self, names: dict[str, Type]) -> Scope:
        return Scope(self.model.source, self.names | names, self.model.parts)

    def _expressions(self, rule: Json, path: KeyPath, names: dict[str, Type]) -> None:
        scope = self._scope(names)
        if "when" in rule:
            rule["when"] = scope.condition(rule["when"], (*path, "when"))
        if "ref" in rule:
            rule["ref"] = scope.text(rule["ref"], (*path, "ref"), "ref", or_list=True)
        for key in ("props", "edge_props"):
            rule[key] = scope.properties(rule.get(key, {}), (*path, key))

    def _field(self, rule: Json, path: KeyPath) -> Type:
        fields, name = self.model.fields, rule["field"]
        self.model.is_among(fields, "metadata field", name, (*path, "field"), "metadata")
        return item_type(fields.get(name, {}))

    def _chain(self, id: str) -> list[str]:
        """A rule, its `from_rule`, and so on, up to the first that comes twice."""
        chain, rules = [id], self.model.rules
        while chain[-1] not in chain[:-1] and "from_rule" in rules.get(chain[-1], {}):
            chain.append(rules[chain[-1]]["from_rule"])
        return chain

    def _rules_above(self, id: str) -> int:
        return len(self._chain(id)) - 1 if self.model.rules[id]["kind"] == "pattern" else 0

    def _from_rule(self, rule: Json, path: KeyPath, kinds: tuple[str, ...]) -> list[str]:
        rules, parent, here = self.model.rules, rule["from_rule"], (*path, "from_rule")
        if not self.model.is_among(self.model.names("rules"), "rule", parent, here):
            return []
        if parent in rules and (kind := rules[parent]["kind"]) not in kinds:
            message = f"`from_rule` takes a {' or '.join(kinds)} rule; `{parent}` is {kind}"
            self.report(Code.BAD_VALUE, message, here, "without it the edge starts at the document")
            return []
        made = self.model.nodes.get(rules.get(parent, {}).get("node"), {})
        if parent in rules and ("node" not in rules[parent] or made.get("identity") == "external"):
            message = f"`from_rule` takes a rule that makes a node, unlike `{parent}`"
            self.report(Code.BAD_VALUE, message, here, "name a rule that has a `node` of ours")
            return []
        chain = self._chain(str(path[1]))
        if chain[-1] == chain[0]:
            message = f"`from_rule` goes in a circle: {' -> '.join(chain)}"
            self.report(Code.RULE_CYCLE, message, here, "one of them must start at the document")
        return [rules[parent]["node"]] if parent in rules else []

    def _readable(self, rule: Json, path: KeyPath, key: str, allowed: set[str]) -> list[str]:
        found = []
        for i, node in enumerate(rule[key]):
            if not self.model.is_node(node, (*path, key, i), f"rule {path[1]} reads"):
                continue
            if node in allowed:
                found.append(node)
            elif self.model.all_sound:
                message = f"a rule of kind {rule['kind']} cannot read `{node}`"
                self.report(Code.BAD_VALUE, message, (*path, key, i), suggest("", allowed))
        return found

    def _node(self, rule: Json, path: KeyPath, role: str | None) -> None:
        """`role` is the part of a handoff that gives the node its id; None for a keyed node."""
        id, here = rule["node"], (*path, "node")
        if not self.model.is_node(id, here, f"rule {path[1]} makes"):
            return
        node, allowed = self.model.nodes[id], _IDENTITIES.get(role, ("source",))
        wanted = allowed[0]
        inherited = self.model.source.is_inherited
        if node["identity"] not in allowed:
            message = f"this rule needs a node type with `identity: {wanted}`, unlike `{id}`"
            hint, at_identity = "declare a node type for this rule", ("nodes", id, "identity")
            if inherited(here) and not inherited(at_identity):
                message = f"the inherited rule {path[1]} needs `{id}` to have `identity: {wanted}`"
                hint = f"if you do not mean the inherited `{id}`, give your type another name"
                here = at_identity
            self.report(Code.BAD_IDENTITY, message, here, hint)
            return
        if role and (first := self.roles.setdefault(id, role)) != role:
            message = f"`{id}` cannot stand for both a {first} and a {role}"
            self.report(Code.BAD_IDENTITY, message, here, "declare a node type for each")
        self._agree(rule, path, "props", id)
        for i, name in enumerate(node.get("key", ()) if node["identity"] != "source" else ()):
            at_key = ("nodes", id, "key", i)
            if name in RESERVED_PROPERTIES["props"]:
                hint = "choose another name, such as `name` or `key`"
                self.report(Code.RESERVED_NAME, f"the property `{name}` is reserved", at_key, hint)
            elif name not in rule["props"]:
                message = f"rule {path[1]} does not set `{name}`, a key property of `{id}`"
                value = f"metadata.{name}" if role else "value"
                value = _PROJECT_ID if name == "project_id" else value
                hint = f"add `{name}: {value}` under `props:`"
                place: KeyPath = (*path, "props")
                if inherited(place) and not inherited(at_key):
                    other = "Or set it in that rule, or give a type of your own another name"
                    place, hint = at_key, f"{suggest(name, rule['props'])} {other}"
                self.report(Code.KEY_NOT_SET, message, place, hint)
            elif (term := rule["props"][name]) and (
                term.type.base == "null" if role else term.type.nullable
            ):
                hint = "give it a fall-back with `coalesce(...)`, or add `when: ... != null`"
                message = f"the key property `{name}` can be null"
                self.report(Code.NULLABLE_KEY, message, (*path, "props", name), hint)
        if node["identity"] == "external":
            for name in rule["props"].keys() - node.get("key", rule["props"]):
                message = f"`{id}` is external, so only its key is given, and `{name}` is never set"
                hint = "move it to `edge_props`"
                self.report(Code.BAD_IDENTITY, message, (*path, "props", name), hint, key=True)
        if "missing" in rule and (node["identity"] != "external" or rule["missing"] == "stub"):
            message = f"`missing: {rule['missing']}` does not go with `{id}`"
            hint = "without `to`, it takes warn, ignore or error, and an external node"
            self.report(Code.BAD_VALUE, message, (*path, "missing"), hint)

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
        if incoming := rule.get("direction") == "incoming":
            starts, ends = ends, starts
        for key, verb, nodes in (("from", "start", starts), ("to", "end", ends)):
            allowed = relationship[key]
            # A misspelt end is reported where it stands, and is most likely the missing one.
            if all(node in self.model.names("nodes") for node in allowed):
                for node in (n for n in nodes if n not in allowed and n in self.model.nodes):
                    hint = f"add `{node}` to relationships.{id}.{key}"
                    self.report(Code.EDGE_MISFIT, f"{id} cannot {verb} at `{node}`", here, hint)
        if relationship.get("containment") and (incoming or not contains):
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
    return dict.fromkeys(re.findall(r"match\.(?!line\b)(\w+)", repr(rule)), False)
