"""A briefing's text, kept while the store's commit, git's state and the day stay the same.

That is all that a briefing is made from, once a `sync` has brought the store up to date.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

import graphmodel
from graphmodel import git
from graphmodel.diagnostics import GraphModelError
from graphmodel.engines.target import Location
from graphmodel.graphs.graph import open_graph
from graphmodel.store.store import Store


def kept(location: Location, project: str, reader: str, make: Callable[[], str]) -> str:
    """The text that `make` last gave for this project and reader, or else a new one."""
    name = f"{reader} {project}"
    try:
        state = _state(project)
    except git.GitError:
        return make()

    def look_up(store: Store) -> tuple[str, list[str]]:
        return store.commit, store.column("SELECT json FROM briefing WHERE name = ?", name)

    def keep(store: Store) -> None:
        if store.commit == commit:  # the next commit deletes the row
            store.db.execute(
                "REPLACE INTO briefing VALUES (?, ?)", (name, json.dumps({state: text}))
            )

    with open_graph(location) as graph:
        commit, rows = graph.read(look_up)
    if rows and state in (texts := json.loads(rows[0])):
        return str(texts[state])
    text = make()
    with suppress(GraphModelError), open_graph(location) as graph:  # it may be busy or read-only
        graph.keep(keep)
    return text


def _state(project: str) -> str:
    checkout = git.Checkout(top) if (top := git.top_of(project)) else None
    refs = checkout and (checkout.refs(), git.index.uncommitted(checkout))
    state = graphmodel.__version__, time.strftime("%Y-%m-%d"), refs
    return sha256(ascii(state).encode()).hexdigest()
