"""The bookkeeping that makes history not matter. Its properties start with `_`.

A handoff's node carries
    _collection, _folder   its technical project id, and where it last came from
    _history               whether that collection is read with its git history
    _fingerprint, _model   of its source and of the model, to skip parsing
    _ledger                all that it asserts, so that it can be withdrawn (`Ledger`)
    _targets               the ids that its links may end at, to find it when one comes or goes
    _about                 JSON: what was learned of it beyond the model's facts; may be absent

A shared node or edge carries `_claims`: which handoffs assert it, and with what properties. So
one handoff can change without any other being read. An enriched node carries `_written`, the
names of the properties that are the model's to remove. A section's id follows from its properties,
so its claims do not repeat them.

The control node carries the model, and `_settings`: JSON that the namespace remembers by name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphmodel.diagnostics import Code, GraphModelError, error
from graphmodel.executor import tagged
from graphmodel.extraction.facts import Facts, Link, Props
from graphmodel.handoffs.metadata.dates import instant

# The newest format of everything described above, and of the stored IR. The control node holds
# the oldest one that fits its IR.
FORMAT_VERSION = 2

# No column of a plan, so that saved plans stay valid. It is set once the node exists.
ABOUT = "_about"

EdgeKey = tuple[str, str, str]  # type, source, target


def damaged(id: str) -> GraphModelError:
    message = f"the bookkeeping on {id} was changed and cannot be read; nothing was committed"
    return error(Code.DAMAGED_GRAPH, message, None, "`graphmodel rebuild` writes it again")


@dataclass(frozen=True, slots=True)
class Ledger:
    path: str
    nodes: list[str]
    shared_nodes: list[str]
    shared_edges: list[EdgeKey]
    links: list[Link]
    derived: list[Link]
    header_fields: list[str]

    @staticmethod
    def of(facts: Facts, derived: Iterable[Link]) -> Ledger:
        return Ledger(
            facts.path,
            [node.id for node in facts.nodes],
            [node.id for node in facts.shared_nodes],
            [edge[:3] for edge in facts.shared_edges],
            list(facts.links),
            list(derived),
            list(facts.header_fields),
        )

    def dump(self) -> str:
        links = ([link[:5] for link in links] for links in (self.links, self.derived))
        ids = " ".join(self.nodes), " ".join(self.shared_nodes)
        return tagged.dumps([self.path, *ids, self.shared_edges, *links, self.header_fields])

    @staticmethod
    def load(id: str, text: Any) -> Ledger:
        try:
            path, nodes, shared, edges, links, derived, fields = tagged.loads(text)
            return Ledger(
                path,
                nodes.split(),
                shared.split(),
                [(type, source, target) for type, source, target in edges],
                [Link(k[0], k[1], tuple(k[2]), k[3], k[4]) for k in links],
                [Link(k[0], k[1], tuple(k[2]), k[3], k[4]) for k in derived],
                fields,
            )
        except (ValueError, TypeError, AttributeError, LookupError):
            raise damaged(id) from None


def owners_in(ledgers: Mapping[str, Ledger]) -> dict[str, str]:
    """For each node that one of these handoffs owns, the handoff's id."""
    return {node: id for id, ledger in ledgers.items() for node in ledger.nodes}


def claimant(handoff_id: str) -> str:
    """60 bits of a handoff's id tell it apart, and a busy node has thousands of claimants."""
    return handoff_id[:18]


def rank(facts: Facts) -> str:
    """Sorts as (date, path, project id): the greatest that gives a property a value wins."""
    return f"{instant(facts.date)}\t{facts.path}\t{facts.collection_id}"


# In place of a rank: the node's id fixes its properties, so the claim holds none.
AS_STORED = "="


@dataclass(slots=True)
class Claims:
    """Who asserts one shared node or edge."""

    # A claim that holds only the key cannot disagree with another, so its rank is left empty.
    by: dict[str, tuple[str, Props]] = field(default_factory=dict)

    @property
    def hold_no_properties(self) -> bool:
        return all(order == AS_STORED for order, _ in self.by.values())

    def keep(self, stays: Callable[[str], bool]) -> None:
        self.by = {who: claim for who, claim in self.by.items() if stays(who)}

    def settle(self) -> Props:
        """The properties that the claims give together, with the claims as `_claims`."""
        if len(self.by) == 1:  # as with most sections
            [(who, (order, props))] = self.by.items()
            return props | {"_claims": tagged.dumps([[props, {who: order}]])}
        groups: dict[str, dict[str, str]] = {}
        seen: dict[int, dict[str, str]] = {}  # stored claims that agree share one object
        stated: dict[str, Props] = {}
        for who, (order, props) in self.by.items():
            if (group := seen.get(id(props))) is None:
                stated[text := tagged.dumps(props)] = props
                group = seen[id(props)] = groups.setdefault(text, {})
            group[who] = order
        settled: Props = {}
        for text in sorted(groups, key=lambda text: max(groups[text].values())):
            settled |= stated[text]
        parts = (f"[{text},{tagged.dumps(by)}]" for text, by in sorted(groups.items()))
        return settled | {"_claims": f"[{','.join(parts)}]"}

    @staticmethod
    def load(id: str, text: Any) -> Claims:
        try:
            groups = [(dict(props), by) for props, by in tagged.loads(text or "[]")]
            return Claims({w: (str(r), props) for props, by in groups for w, r in by.items()})
        except (ValueError, TypeError, AttributeError):
            raise damaged(id) from None
