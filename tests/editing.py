"""Changes to a store that no verb makes, as an earlier release or an AI rule would leave them."""

from graphmodel.compiler.plan import make_plan
from graphmodel.engines.target import resolve
from graphmodel.graphs.graph import open_graph
from graphmodel.store.put import Edit
from graphmodel.store.tables import entry_of


def entries(graph):
    with open_graph(resolve(graph.target)) as opened:
        return opened.read(lambda store: [entry_of(store, it.id) for it in store.handoffs()])


def branches(graph):
    """The steps of the notes that belong to a branch, with that branch."""
    branch = {id: it.file.about.get("branch") for it in entries(graph) for id, *_ in it.rows.nodes}
    return {it["text"]: branch[it["id"]] for it in graph.nodes("NextAction") if branch[it["id"]]}


def settings(graph):
    with open_graph(resolve(graph.target)) as opened:
        return opened.settings()


def rewrite(graph, change=lambda entry: entry, settings=None):
    """Put each file's entry through `change`."""

    def work(store, publish):
        edit = Edit(store)
        for handoff in store.handoffs():
            edit.put(change(entry_of(store, handoff.id)))
        delta = edit.finish(store.settings if settings is None else settings)
        publish(make_plan(store.remembered.model, graph.engine), delta, "update", None)

    with open_graph(resolve(graph.target)) as opened:
        opened.write(work)


def with_fields(**fields):
    """A `change` that sets fields of every file."""
    return lambda entry: entry._replace(file=entry.file._replace(**fields))
