"""The `document` part of the document rule, spelled out for each document set.

A set's entry under `sets` amends that part, and its node type stands wherever that part's does.
"""

from __future__ import annotations

from graphmodel.validator.declarations import Declarations
from graphmodel.validator.shape import Json

_ALL_MARKDOWN = "markdown"  # the set of a model that has no other, and no handoffs


def spell_out_sets(model: Declarations) -> None:
    for id, rule in model.rules.items():
        if rule["kind"] != "document" or "document" not in rule:
            continue
        common, own = rule.pop("document"), rule.get("sets", {})
        if "handoff" not in rule and not model.names("documents"):
            model.data["documents"] = {_ALL_MARKDOWN: {"include": ["**/*.md"]}}
        rule["sets"] = {
            set: common | part | {"props": common.get("props", {}) | part.get("props", {})}
            for set, part in ({id: {} for id in model.names("documents")} | own).items()
        }
        if model.is_node(common["node"], ("rules", id, "document", "node"), f"rule {id} makes"):
            _stand_in(model, common["node"], [part["node"] for part in rule["sets"].values()])


def _stand_in(model: Declarations, general: str, types: list[str]) -> None:
    """Put `types` in the place of `general`, which goes if no set has it."""
    types = [type for type in dict.fromkeys(types) if type in model.names("nodes")]
    if not types:
        return
    entries: list[Json] = [*model.relationships.values(), *model.rules.values()]
    for entry in entries:
        for key in ("from", "to", "sources"):
            if general in entry.get(key, ()):
                others = [type for type in entry[key] if type != general]
                entry[key] = list(dict.fromkeys([*others, *types]))
    if general not in types and not any(rule.get("node") == general for rule in entries):
        del model.nodes[general], model.data["nodes"][general]
