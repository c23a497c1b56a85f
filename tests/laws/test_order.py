"""Law 4: order, batching and engine do not matter. Law 5: all or nothing, inside the namespace."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from tests.laws import worlds
from tests.support import examples

CORPORA = st.dictionaries(
    st.tuples(st.sampled_from(list(worlds.PROJECTS)), worlds.NUMBERS),
    worlds.handoffs(),
    min_size=2,
    max_size=6,
)
ADD_FOREIGN = (
    "CREATE (:Client {id: 'f1', name: 'x', foreign: true})-[:FOR_CLIENT {namespace: $ns}]->"
    "(n:HandoffMemory:Decision {id: 'f2', name: 'y', namespace: 'other'}) SET n.foreign = true"
)
FOREIGN = (
    "MATCH (n) WHERE n.foreign = true OPTIONAL MATCH (n)-[r]-(o) "
    "RETURN labels(n) AS l, n.id AS id, n.name AS n, type(r) AS r, o.id AS o ORDER BY id"
)


def lay_out(root, model, corpus):
    files = [worlds.write(root, *key, content) for key, content in corpus.items()]
    return worlds.write_model(root / "model.yaml", model), files


@pytest.mark.hypothesis
def test_any_order_and_batching_gives_the_naive_union(graph, tmp_path_factory):
    @settings(max_examples=examples(25))
    @given(worlds.models(), CORPORA, st.data())
    def law(model, corpus, data):
        graph.clear()
        file, files = lay_out(tmp_path_factory.mktemp("world"), model, corpus)
        waiting = data.draw(st.permutations(files))
        while waiting:
            size, batch = data.draw(st.integers(1, 4)), data.draw(st.none() | st.integers(1, 2))
            graphmodel.import_handoffs(
                waiting[:size], form="markdown", target=graph.target, model=file, batch=batch
            )
            waiting = waiting[size:]
        models = dict.fromkeys(worlds.PROJECTS.values(), model)
        assert graph.entries() == worlds.predict(models, worlds.facts_of(model, files))

    law()


class Interrupted(Exception):
    pass


@pytest.mark.hypothesis
def test_a_write_is_whole_or_absent_and_stays_in_its_namespace(graph, tmp_path_factory):
    @settings(max_examples=examples(15))
    @given(
        st.tuples(worlds.models(), worlds.models()),
        CORPORA,
        CORPORA,
        st.integers(1, 12),
        st.booleans(),
    )
    def law(models, corpus, edits, stop_at, rebuild):
        graph.clear()
        root = tmp_path_factory.mktemp("world")
        file, files = lay_out(root, models[0], corpus)
        graph.sync(files, model=file)
        if graph.engine == "neo4j":  # only graphmodel writes to a store
            graph.by_hand(ADD_FOREIGN)
            assert len(graph.by_hand(FOREIGN)) == 2
        before, foreign = graph.snapshot(), graph.by_hand(FOREIGN)
        files += lay_out(root, models[1], edits)[1]
        calls = []

        def progress(what, done, total):
            calls.append(what)
            if what == "writing" and (done == total or calls.count(what) == stop_at):
                raise Interrupted

        def write(**options):
            if rebuild:
                return graphmodel.rebuild(files, form="markdown", target=graph.target, **options)
            return graph.sync(files, **options)

        expected = write(dry_run=True)
        if expected.changes:
            with pytest.raises(Interrupted):
                write(progress=progress)
        assert graph.snapshot() == before
        stamp = graph.last_commit()
        done = write()
        assert graph.last_commit() != stamp or not expected.changes
        assert (done.nodes, done.relationships) == (expected.nodes, expected.relationships)
        stamp = graph.last_commit()
        assert write().handoffs.changed == 0
        assert graph.last_commit() == stamp
        assert graph.by_hand(FOREIGN) == foreign

    law()
