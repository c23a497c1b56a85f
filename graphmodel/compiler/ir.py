"""The typed rule IR. A value of `Model` is a valid model: nothing downstream checks it again."""

from __future__ import annotations

from typing import Literal, TypeGuard, TypeVar, cast

from msgspec import Struct

Base = Literal["string", "int", "float", "bool", "date", "datetime", "list", "null"]
Function = Literal[
    "==", "!=", "<", "<=", ">", ">=", "in", "and", "or", "not", "list", "if", "coalesce",
    "lower", "upper", "trim", "basename", "within", "replace", "concat", "int", "extract", "cell",
    "+", "-", "*", "/", "float", "string", "date", "datetime",
    "len", "split", "at", "regex_replace", "extract_all",
]  # fmt: skip
Scalar = str | int | float | bool
End = TypeVar("End")


class Type(str):
    """A value's type, as it is written: `int`, or `int?` where the value may be null."""

    def __new__(cls, base: Base, nullable: bool = False) -> Type:
        return super().__new__(cls, f"{base}?" if nullable else base)

    @property
    def base(self) -> Base:
        return cast(Base, self.removesuffix("?"))

    @property
    def nullable(self) -> bool:
        return self.endswith("?")


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    """Any part of the IR."""


class Variant(Value, frozen=True, tag_field="kind"):
    """A member of `Expr` or `Rule`. Its JSON says which under `kind`."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Const(Variant, frozen=True, tag="const"):
    value: Scalar | None
    type: Type


class Name(Variant, frozen=True, tag="name"):
    name: str
    type: Type


class Call(Variant, frozen=True, tag="call"):
    function: Function
    args: tuple[Expr, ...]
    type: Type


Expr = Const | Name | Call


class Property(Value, frozen=True):
    name: str
    type: Type


class NodeType(Value, frozen=True):
    id: str
    labels: tuple[str, ...]
    identity: Literal["source", "key", "external"]
    key: tuple[str, ...]
    write: Literal["replace", "enrich"]
    shared: bool  # several handoffs may assert one node: keyed nodes, the project and sections
    properties: tuple[Property, ...]  # inferred: all that any rule sets
    description: str = ""
    known_as: tuple[Expr, ...] = ()  # of a document or record; each gives a name, a list or null
    unique: Expr | None = None  # a text that no two documents of a set may share
    index: tuple[str, ...] = ()  # properties, each indexed by itself


class Relationship(Value, frozen=True):
    id: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    containment: bool
    max_out: int | None
    acyclic: bool
    shared: bool  # some rule makes it between two shared nodes
    properties: tuple[Property, ...]
    description: str = ""


class Assignment(Value, frozen=True):
    name: str
    value: Expr


class Make(Value, frozen=True):
    """One node or edge that a rule makes: its type's id and its properties."""

    type: str
    props: tuple[Assignment, ...] = ()
    incoming: bool = False  # an edge that ends where its rule reads, and starts at what that gives
    missing: Literal["warn", "ignore", "error"] = "warn"  # of an external node

    def ends(self, read: End, given: End) -> tuple[End, End]:
        """An edge's start and end. Given those, it gives `read` and `given` back."""
        return (given, read) if self.incoming else (read, given)


class Sections(Value, frozen=True):
    """A node for each section of the documents at whose node type `edge` may start."""

    node: Make
    edge: Make
    when: Expr | None


class SetDocument(Value, frozen=True):
    """The node of each file of a document set, in place of a handoff and its session."""

    set: str
    node: Make
    edge: Make | None  # from the project


class Lookup(Value, frozen=True):
    """An edge's end, found by name among the `known_as` of some node types."""

    targets: tuple[str, ...]
    name: Expr  # text or a list; null names nothing
    missing: Literal["warn", "ignore", "error", "stub"]
    direction: Literal["outgoing", "incoming"] = "outgoing"  # stored here, not on the edge
    citations: bool = False  # a record is also found by its place, short id or a quotation


class DocumentRule(Variant, frozen=True, tag="document"):
    id: str
    project: Make
    # A model of document sets alone has none of these four.
    session: Make | None = None
    handoff: Make | None = None
    session_edge: Make | None = None
    handoff_edge: Make | None = None
    description: str = ""
    sections: Sections | None = None
    sets: tuple[SetDocument, ...] = ()

    @property
    def files(self) -> tuple[Make, ...]:
        """The nodes that stand for a file: the handoff's, then those of document sets."""
        return tuple(filter(None, (self.handoff, *(each.node for each in self.sets))))


class RecordRule(Variant, frozen=True, tag="record"):
    id: str
    record_type: str
    node: Make
    edge: Make
    when: Expr | None
    description: str = ""
    outlives_rewrite: bool = False


class MetadataRule(Variant, frozen=True, tag="metadata"):
    id: str
    field: str
    from_rule: str | None  # always an earlier rule
    node: Make
    edge: Make
    when: Expr | None
    description: str = ""


class HandoffRefRule(Variant, frozen=True, tag="handoff_ref"):
    id: str
    field: str
    edge: Make
    when: Expr | None
    description: str = ""
    to: Lookup | None = None  # None: the value is a path in the same collection


class PatternRule(Variant, frozen=True, tag="pattern"):
    id: str
    sources: tuple[str, ...]  # record node types
    document: bool  # it also reads the document, with edges from the handoff
    sections: tuple[str, ...]  # of the document; none means all of it
    regex: str  # empty with `over: links`
    group: int | str
    node: Make | None  # None: the edge ends at `to`
    edge: Make
    when: Expr | None
    description: str = ""
    set_documents: tuple[str, ...] = ()  # node types of document sets, read as the handoff is
    text: Expr | None = None  # text or a list, read in place of the source's own text
    skip: tuple[Literal["code_blocks", "code_spans", "frontmatter", "obsidian_comments"], ...] = ()
    from_rule: str | None = None  # an earlier rule, whose nodes are then the only sources
    to: Lookup | None = None
    innermost: bool = False  # a match in the document belongs to the record on its line, if any
    over: Literal["links", "sentences"] | None = None  # what it reads in place of the source


class AiRule(Variant, frozen=True, tag="ai"):
    id: str
    version: int
    instruction: str
    sources: tuple[str, ...]  # record node types, as are the targets
    targets: tuple[str, ...]
    candidates: Literal["earlier", "same_or_earlier", "same_or_later", "later", "any"]
    max_candidates: int
    min_confidence: float
    edge: Make
    when: Expr | None  # on the source record
    description: str = ""


Rule = DocumentRule | RecordRule | MetadataRule | HandoffRefRule | PatternRule | AiRule

DERIVED_MARK = "derived_by_rule"
# On a record: the `ai` rules that have judged it, whether or not that gave an edge.
CHECKED_BY = Property("checked_by", Type("list", nullable=True))
# Of the node that stands in for one that a name does not find.
STUB = (Property("name", Type("string")), Property("stub", Type("bool")))
PROVENANCE = (
    Property("confidence", Type("float")),
    Property("derived_by_model", Type("string")),
    Property(DERIVED_MARK, Type("string")),
    Property("derived_by_version", Type("int")),
    Property("derived_request", Type("string")),
)


class Headings(Value, frozen=True):
    """A type may have several. One with no words sets `unit` and `done` for the type's others."""

    record_type: str
    headings: tuple[str, ...]  # names: each is a whole heading, or a whole part of one
    keywords: tuple[str, ...] = ()  # found anywhere in a heading
    sets: tuple[str, ...] = ()  # the document sets in which it holds; none means everywhere
    unit: Literal["auto", "item", "row", "section", "document"] = "auto"
    done: Literal["skip", "keep"] = "skip"


class DocumentSet(Value, frozen=True):
    """Files other than handoffs. The first set of a model that matches a file owns it."""

    id: str
    include: tuple[str, ...]  # globs from the repository's root
    exclude: tuple[str, ...] = ()
    vocabulary: Literal["built_in", "own"] = "built_in"
    description: str = ""
    data: str = ""  # the file beside each document that serves as its frontmatter
    hidden: bool = False  # wildcards also lead into the hidden folders that git tracks
    folder_in: str = ""  # a file of this name holds the path of one more folder of the set
    leftover: bool = False  # it has the tracked files that no handoff or other set has, as text


class Field(Value, frozen=True):
    name: str
    type: Literal["string", "int", "float", "bool", "date"]
    is_list: bool
    aliases: tuple[str, ...]
    sets: tuple[str, ...] = ()  # the document sets in which it is read; none means everywhere
    path: str | None = None  # JMESPath
    required: bool = False
    unique: bool = False
    places: tuple[Literal["frontmatter", "header", "table", "section"], ...] = ()  # its `from`
    one_of: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each value, with its other spellings
    stages: tuple[str, ...] = ()  # of those values, from the earliest on


class Parameter(Value, frozen=True):
    name: str
    type: Literal["string", "int", "float", "bool"]
    default: Scalar | None  # None: required


class Query(Value, frozen=True):
    name: str
    cypher: str
    params: tuple[Parameter, ...]
    description: str = ""


class BriefingSection(Value, frozen=True):
    id: str
    title: str
    record_type: str | None  # exactly one of this, `query` and `roles` is set
    query: str | None
    share: int
    roles: tuple[str, ...] = ()  # of the sections of the newest note that it quotes
    notes: Literal["newest", "nearest", "all"] | None = None  # None leaves it to meaning.yaml


class Closer(Value, frozen=True):
    """A relationship that closes a record, and its direction as seen from that record."""

    relationship: str
    direction: Literal["incoming", "outgoing"]


class RecordMeaning(Value, frozen=True):
    """What a model says of one record type. None leaves a key to meaning.yaml or its default."""

    record_type: str
    title: str | None = None
    noun: str | None = None
    colour: str | None = None
    strict: bool | None = None
    newest_only: bool | None = None
    open: str | None = None
    closed: str | None = None
    closed_by: tuple[Closer, ...] = ()
    converse: str | None = None
    brief_closed: bool | None = None
    brief_dropped: bool | None = None
    warns: bool | None = None
    status_from: str | None = None  # the property in which a record gives its own status
    retired_with: str | None = None  # the word with which a note closes such a record
    open_statuses: tuple[str, ...] = ()
    closed_statuses: tuple[str, ...] = ()
    amended_by: str | None = None  # an incoming edge of this type changes it, and leaves it open


class Question(Value, frozen=True):
    """A named query without Cypher. It has a `record_type`, a `field` or both."""

    name: str
    record_type: str | None = None
    closed: bool = True  # whether closed records are listed
    field: str | None = None
    parameter: str | None = None  # takes the value of `field`
    description: str = ""


class Model(Value, frozen=True, dict=True):
    """`headings` and `fields` hold only what the model adds to conventions.yaml, and `briefing`,
    `records` and `questions` only what it adds to meaning.yaml.
    """

    nodes: tuple[NodeType, ...]
    relationships: tuple[Relationship, ...]
    rules: tuple[Rule, ...]
    headings: tuple[Headings, ...] = ()
    fields: tuple[Field, ...] = ()
    queries: tuple[Query, ...] = ()
    briefing: tuple[BriefingSection, ...] = ()
    description: str = ""
    records: tuple[RecordMeaning, ...] = ()
    questions: tuple[Question, ...] = ()
    documents: tuple[DocumentSet, ...] = ()
    warnings: tuple[tuple[str, Literal["ignore", "error"]], ...] = ()  # by code

    @property
    def document(self) -> DocumentRule:
        return next(rule for rule in self.rules if isinstance(rule, DocumentRule))

    @property
    def document_types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(make.type for make in self.document.files))

    def document_node(self, set: str | None) -> Make:
        """The node of a file of this set, or of a handoff for None."""
        rule = self.document
        return next((each.node for each in rule.sets if each.set == set), rule.files[0])

    @property
    def lasting_types(self) -> frozenset[str]:
        return frozenset(rule.record_type for rule in self.record_rules if rule.outlives_rewrite)

    def is_leftover(self, set: str | None) -> bool:
        return any(each.leftover for each in self.documents if each.id == set)

    def has_sections(self, set: str) -> bool:
        made = self.document.sections
        return bool(made and self.document_node(set).type in self.documents_with(made.edge))

    def documents_read_by(self, rule: PatternRule) -> tuple[str, ...]:
        return *self.document_types[: rule.document], *rule.set_documents

    def documents_with(self, edge: Make) -> tuple[str, ...]:
        """The document types that a rule applies to: those that its edge may join."""
        relationship = self.relationship(edge.type)
        read, _ = edge.ends(relationship.sources, relationship.targets)
        return tuple(type for type in self.document_types if type in read)

    @property
    def named_relationships(self) -> tuple[Relationship, ...]:
        """Those that some rule makes by looking up a name."""
        ids = {rule.edge.type for rule in self.rules if has_lookup(rule)}
        return tuple(relationship for relationship in self.relationships if relationship.id in ids)

    @property
    def cited_types(self) -> frozenset[str]:
        """The node types whose records some rule finds by citation."""
        lookups = (rule.to for rule in self.rules if has_lookup(rule))
        return frozenset(type for to in lookups if to and to.citations for type in to.targets)

    @property
    def linked_types(self) -> frozenset[str]:
        """The node types whose documents some rule finds by path."""
        lookups = (rule.to for rule in self.rules if isinstance(rule, PatternRule) and rule.over)
        return frozenset(type for to in lookups if to for type in to.targets)

    @property
    def external_nodes(self) -> dict[str, NodeType]:
        return {node.id: node for node in self.nodes if node.identity == "external"}

    @property
    def record_rules(self) -> tuple[RecordRule, ...]:
        return tuple(rule for rule in self.rules if isinstance(rule, RecordRule))

    @property
    def ai_rules(self) -> tuple[AiRule, ...]:
        return tuple(rule for rule in self.rules if isinstance(rule, AiRule))

    def node(self, id: str) -> NodeType:
        return {node.id: node for node in self.nodes}[id]

    def relationship(self, id: str) -> Relationship:
        return {relationship.id: relationship for relationship in self.relationships}[id]


def key_of(field: str) -> str:
    """What a model calls a field of the IR."""
    return {"is_list": "list", "sets": "in", "places": "from", "headings": "names"}.get(
        field, field
    )


def has_lookup(rule: Rule) -> TypeGuard[HandoffRefRule | PatternRule]:
    return isinstance(rule, HandoffRefRule | PatternRule) and rule.to is not None


def nodes_of(rule: Rule) -> tuple[Make, ...]:
    match rule:
        case DocumentRule():
            sections = [rule.sections.node] if rule.sections else []
            return tuple(filter(None, (rule.project, rule.session, *rule.files, *sections)))
        case RecordRule() | MetadataRule() | PatternRule():
            return (rule.node,) if rule.node else ()
        case HandoffRefRule() | AiRule():
            return ()


def edges_of(rule: Rule) -> tuple[Make, ...]:
    if isinstance(rule, DocumentRule):
        sections = [rule.sections.edge] if rule.sections else []
        sets = (each.edge for each in rule.sets)
        return tuple(filter(None, (rule.session_edge, rule.handoff_edge, *sets, *sections)))
    return (edge_of(rule),)


def edge_of(rule: RecordRule | MetadataRule | HandoffRefRule | PatternRule | AiRule) -> Make:
    if has_lookup(rule) and rule.to and rule.to.direction == "incoming":
        return Make(rule.edge.type, rule.edge.props, incoming=True)
    return rule.edge


def names_read_by(rule: RecordRule | MetadataRule | HandoffRefRule | PatternRule) -> set[str]:
    values = (each.value for make in (*nodes_of(rule), rule.edge) for each in make.props)
    expressions = [rule.when, *values]
    if isinstance(rule, PatternRule):
        expressions.append(rule.text)
    if isinstance(rule, PatternRule | HandoffRefRule) and rule.to:
        expressions.append(rule.to.name)
    return {name for expr in expressions if expr for name in names_in(expr)}


def names_read_in(model: Model) -> set[str]:
    """Those of all its rules, and `metadata.FIELD` for a field that a rule reads."""
    document = model.document
    values = [it.value for make in (*nodes_of(document), *edges_of(document)) for it in make.props]
    if document.sections and document.sections.when:
        values.append(document.sections.when)
    rules = [it for it in model.rules if not isinstance(it, DocumentRule | AiRule)]
    fields = {f"metadata.{it.field}" for it in rules if isinstance(it, MetadataRule)}
    return fields.union(*map(names_in, values), *map(names_read_by, rules))


def names_in(expr: Expr) -> set[str]:
    match expr:
        case Const():
            return set()
        case Name():
            return {expr.name}
        case Call():
            own = {"record.cells"} if expr.function == "cell" else set()
            return own.union(*map(names_in, expr.args))
