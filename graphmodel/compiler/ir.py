"""The typed rule IR. A value of `Model` is a valid model: nothing downstream checks it again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Base = Literal["string", "int", "float", "bool", "list", "null"]
Function = Literal[
    "==", "!=", "<", "<=", ">", ">=", "in", "and", "or", "not", "list", "if", "coalesce",
    "lower", "upper", "trim", "basename", "replace", "concat", "int", "extract",
]  # fmt: skip
Scalar = str | int | float | bool


@dataclass(frozen=True)
class Type:
    base: Base
    nullable: bool = False

    def __str__(self) -> str:
        return f"{self.base}?" if self.nullable else self.base


@dataclass(frozen=True)
class Const:
    value: Scalar | None
    type: Type
    kind: Literal["const"] = "const"


@dataclass(frozen=True)
class Name:
    name: str
    type: Type
    kind: Literal["name"] = "name"


@dataclass(frozen=True)
class Call:
    function: Function
    args: tuple[Expr, ...]
    type: Type
    kind: Literal["call"] = "call"


Expr = Const | Name | Call


@dataclass(frozen=True)
class Property:
    name: str
    type: Type


@dataclass(frozen=True)
class NodeType:
    id: str
    labels: tuple[str, ...]
    identity: Literal["source", "key"]
    key: tuple[str, ...]
    write: Literal["replace", "enrich"]
    shared: bool  # several handoffs may assert one node: keyed nodes, and the project
    properties: tuple[Property, ...]  # inferred: all that any rule sets
    description: str = ""


@dataclass(frozen=True)
class Relationship:
    id: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    containment: bool
    max_out: int | None
    acyclic: bool
    shared: bool  # some rule makes it between two shared nodes
    properties: tuple[Property, ...]
    description: str = ""


@dataclass(frozen=True)
class Assignment:
    name: str
    value: Expr


@dataclass(frozen=True)
class Make:
    """One node or edge that a rule makes: its type's id and its properties."""

    type: str
    props: tuple[Assignment, ...] = ()


@dataclass(frozen=True)
class DocumentRule:
    id: str
    project: Make
    session: Make
    handoff: Make
    session_edge: Make
    handoff_edge: Make
    description: str = ""
    kind: Literal["document"] = "document"


@dataclass(frozen=True)
class RecordRule:
    id: str
    record_type: str
    node: Make
    edge: Make
    when: Expr | None
    description: str = ""
    kind: Literal["record"] = "record"


@dataclass(frozen=True)
class MetadataRule:
    id: str
    field: str
    from_rule: str | None  # always an earlier rule
    node: Make
    edge: Make
    when: Expr | None
    description: str = ""
    kind: Literal["metadata"] = "metadata"


@dataclass(frozen=True)
class HandoffRefRule:
    id: str
    field: str
    edge: Make
    when: Expr | None
    description: str = ""
    kind: Literal["handoff_ref"] = "handoff_ref"


@dataclass(frozen=True)
class PatternRule:
    id: str
    sources: tuple[str, ...]  # record node types
    document: bool  # it also reads the document, with edges from the handoff
    sections: tuple[str, ...]  # of the document; none means all of it
    regex: str
    group: int | str
    node: Make
    edge: Make
    when: Expr | None
    description: str = ""
    kind: Literal["pattern"] = "pattern"


@dataclass(frozen=True)
class AiRule:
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
    kind: Literal["ai"] = "ai"


Rule = DocumentRule | RecordRule | MetadataRule | HandoffRefRule | PatternRule | AiRule

DERIVED_MARK = "derived_by_rule"
# On a record: the `ai` rules that have judged it, whether or not that gave an edge.
CHECKED_BY = Property("checked_by", Type("list", nullable=True))
PROVENANCE = (
    Property("confidence", Type("float")),
    Property("derived_by_model", Type("string")),
    Property(DERIVED_MARK, Type("string")),
    Property("derived_by_version", Type("int")),
    Property("derived_request", Type("string")),
)


@dataclass(frozen=True)
class Headings:
    record_type: str
    headings: tuple[str, ...]


@dataclass(frozen=True)
class Field:
    name: str
    type: Literal["string", "int", "float", "bool", "date"]
    is_list: bool
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Literal["string", "int", "float", "bool"]
    default: Scalar | None  # None: required


@dataclass(frozen=True)
class Query:
    name: str
    cypher: str
    params: tuple[Parameter, ...]
    description: str = ""


@dataclass(frozen=True)
class BriefingSection:
    id: str
    title: str
    record_type: str | None  # exactly one of these two is set
    query: str | None
    share: int


@dataclass(frozen=True)
class Closer:
    """A relationship that closes a record, and its direction as seen from that record."""

    relationship: str
    direction: Literal["incoming", "outgoing"]


@dataclass(frozen=True)
class RecordMeaning:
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


@dataclass(frozen=True)
class Question:
    """A named query without Cypher. It has a `record_type`, a `field` or both."""

    name: str
    record_type: str | None = None
    closed: bool = True  # whether closed records are listed
    field: str | None = None
    parameter: str | None = None  # takes the value of `field`
    description: str = ""


@dataclass(frozen=True)
class Model:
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

    @property
    def document(self) -> DocumentRule:
        return next(rule for rule in self.rules if isinstance(rule, DocumentRule))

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


def nodes_of(rule: Rule) -> tuple[Make, ...]:
    match rule:
        case DocumentRule():
            return rule.project, rule.session, rule.handoff
        case RecordRule() | MetadataRule() | PatternRule():
            return (rule.node,)
        case HandoffRefRule() | AiRule():
            return ()


def edges_of(rule: Rule) -> tuple[Make, ...]:
    if isinstance(rule, DocumentRule):
        return rule.session_edge, rule.handoff_edge
    return (rule.edge,)


def names_in(expr: Expr) -> set[str]:
    match expr:
        case Const():
            return set()
        case Name():
            return {expr.name}
        case Call():
            return {name for arg in expr.args for name in names_in(arg)}
