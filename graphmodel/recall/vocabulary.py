"""What a model calls the things that recall asks about, as pieces of Cypher.

Labels, relationship types and property names are all the model's to choose. They are found by
what a rule puts in them: the text of a record is whichever property is set to `record.text`.
"""

from __future__ import annotations

from dataclasses import dataclass

from graphmodel.compiler import ir
from graphmodel.compiler.dialects import DIALECTS, Engine
from graphmodel.compiler.statements import LABEL, quote


@dataclass(frozen=True)
class Vocabulary:
    model: ir.Model
    engine: Engine

    def node(self, variable: str, type: str, id: str | None = None) -> str:
        """A pattern for nodes of a type, or for the one whose id is the expression `id`."""
        if id:
            return f"({variable}:{LABEL} {{{DIALECTS[self.engine].identity.format(id)}}})"
        return f"({variable}:{LABEL}:{':'.join(map(quote, self.model.node(type).labels))})"

    def ours(self, variable: str) -> str:
        return DIALECTS[self.engine].in_namespace.format(variable)

    def is_a(self, variable: str, type: str) -> str:
        """A test that also tells a type from those that have all its labels and more."""
        own = set(self.model.node(type).labels)
        wider = (set(node.labels) - own for node in self.model.nodes if own < set(node.labels))
        tests = [self.ours(variable), *(f"{variable}:{quote(label)}" for label in sorted(own))]
        for more in wider:
            tests.append(f"NOT ({' AND '.join(f'{variable}:{quote(m)}' for m in sorted(more))})")
        return " AND ".join(tests)

    def record_rule(self, record_type: str) -> ir.RecordRule | None:
        return next((r for r in self.model.record_rules if r.record_type == record_type), None)

    def metadata_rule(self, field: str) -> ir.MetadataRule | None:
        rules = (rule for rule in self.model.rules if isinstance(rule, ir.MetadataRule))
        return next((r for r in rules if r.field == field and not r.from_rule), None)

    def continues_rule(self) -> ir.HandoffRefRule | None:
        rules = (rule for rule in self.model.rules if isinstance(rule, ir.HandoffRefRule))
        return next((rule for rule in rules if rule.field == "continues"), None)


def property_storing(variable: str, made: ir.Make, name: str) -> str:
    """The property that a rule sets to the expression `name`; `null` if it stores none."""
    held = (a.name for a in made.props if isinstance(a.value, ir.Name) and a.value.name == name)
    # A model may pass the value through a function and keep the usual name for it.
    last = name.rpartition(".")[2]
    usual = (a.name for a in made.props if a.name == last and a.value.type.base == "string")
    found = next(held, None) or next(usual, None)
    return f"{variable}.{quote(found)}" if found else "null"


def returning(*expressions: str) -> str:
    """Columns need distinct names, and several of them may be `null`."""
    return "RETURN " + ", ".join(f"{value} AS c{i}" for i, value in enumerate(expressions))
