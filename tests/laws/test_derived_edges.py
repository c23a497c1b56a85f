"""Neither history nor order matters, with derived edges."""

import shutil
from random import Random

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import graphmodel
from tests.ai_verbs.judging import cache_of, judge, model_with
from tests.support import Graph, codes, examples, write_handoff

TEXTS = ["rye oven", "rye van", "oven door", "van door", "till"]

texts = st.lists(st.sampled_from(TEXTS), min_size=1, max_size=3)
numbers = st.integers(1, 4)
writes = st.tuples(st.just("write"), numbers, texts, texts)
answers = st.tuples(st.just("answer"), st.randoms(use_true_random=True))
steps = st.one_of(
    writes,
    answers,
    st.tuples(st.just("remove"), numbers),
    st.tuples(st.just("answer afresh"), st.randoms(use_true_random=True)),
    st.tuples(st.just("lose the cache")),
    st.tuples(st.just("write and sync alone"), numbers, texts, texts),
)


@pytest.mark.hypothesis
def test_any_way_to_the_same_files_gives_the_same_graph(graph, folder, tmp_path):
    model = model_with(
        tmp_path / "model.yaml", relationship="acyclic: true, max_out: 2", rule="max_candidates: 3"
    )
    reference = Graph(graphmodel.Target(db=tmp_path / "reference.kgl"))
    count, seen = 8 if graph.engine == "embedded" else 2, set()

    def take(step):
        match step:
            case "write", number, decisions, failures:
                write_handoff(folder, number, decisions=decisions, failures=failures)
            case "write and sync alone", number, decisions, failures:
                take(("write", number, decisions, failures))
                graph.sync(folder / f"HANDOFF-{number:03}.md", model=model)
            case ("lose the cache",):
                cache_of(folder).unlink(missing_ok=True)
            case "remove", number:
                (folder / f"HANDOFF-{number:03}.md").unlink(missing_ok=True)
            case verb, random:
                if verb == "answer afresh":
                    cache_of(folder).unlink(missing_ok=True)
                links = {(a, b): random.choice([0.2, 0.6, 0.9]) for a in TEXTS for b in TEXTS}
                judge(folder, links, only=lambda _: random.random() < 0.85, model=model)

    # An example takes too long for shrinking, and is small as it is.
    @settings(max_examples=examples(count), phases=[Phase.explicit, Phase.generate])
    @example(
        [("write", 1, TEXTS[:3], TEXTS[3:]), ("write", 2, TEXTS[2:], TEXTS[:2])],
        ("answer", Random(1)),
        [("write", 3, TEXTS[:1], TEXTS[4:]), ("remove", 1), ("answer", Random(2))],
        Random(3),
    )
    @example(
        [("write", 1, TEXTS[:3], TEXTS[3:]), ("write", 2, TEXTS[2:], TEXTS[:2])],
        ("answer", Random(4)),
        [("write and sync alone", 1, TEXTS[1:], TEXTS[:1]), ("lose the cache",)],
        Random(5),
    )
    @given(
        st.lists(writes, min_size=2, max_size=3),
        answers,
        st.lists(steps, min_size=2, max_size=4),
        st.randoms(use_true_random=True),
    )
    def check(start, first_answers, later, random):
        graph.clear()
        shutil.rmtree(folder, ignore_errors=True)
        write_handoff(folder, 5, decisions=["rye door"])
        (folder / "graph-project-id").write_text("11111111-1111-4111-8111-111111111111")
        for step in start:
            take(step)
        for step in (first_answers, *later):
            take(step)
            synced = graph.sync(folder, model=model)
            built = graphmodel.rebuild(
                folder, form="markdown", target=reference.target, model=model
            )
            expected = reference.snapshot()
            assert graph.snapshot() == expected
            for result in synced, graph.sync(folder, model=model):
                assert set(result.warnings) == set(built.warnings)
            seen.update(codes(built), (entry.get("edge") for entry in reference.entries()))

        graph.clear()
        graphmodel.extract(folder, model=model, headers=True)
        files = sorted(folder.glob("*.facts.json"))
        for file in random.sample(files, len(files)):
            graphmodel.import_handoffs(file, form="facts", target=graph.target, model=model)
        assert graph.snapshot() == expected

    check()
    assert seen >= {"SUPERSEDES", "RESOLVED_BY", "RELATES", "A003"}
