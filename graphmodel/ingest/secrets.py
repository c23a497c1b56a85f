"""What a handoff remembers of its credentials, so that readers mask them in all others too.

Stored text is masked by its own note alone. It must not depend on what else is in the graph.
"""

from __future__ import annotations

from graphmodel.facts.facts import Facts
from graphmodel.text.credentials import SECRETS, UNGUESSABLE, digests_in


def about(facts: Facts, note: str = "") -> dict[str, list[str]]:
    """For `Supplied.about`. A short value is remembered only if the graph holds it anyway."""
    values = (value for node in facts.nodes for value in node.props.values())
    stored = "\n\0\n".join(value for value in values if isinstance(value, str))
    digests = digests_in(stored) | digests_in(note, UNGUESSABLE)
    return {SECRETS: sorted(digests)} if digests else {}
