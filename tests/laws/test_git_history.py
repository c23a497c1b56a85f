"""Law 3 for a rolling file: whatever happens to its history, a sync gives what a first one does."""

from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.ai_verbs.judging import judge
from tests.rolling import Rolling
from tests.support import examples

LINES = st.lists(st.sampled_from(["SQLite", "Postgres", "Cents in `a.py`", "Vans"]), max_size=4)
LINKS = {("Postgres", "SQLite"): 0.9, ("Vans", "Postgres"): 0.9}
MODELS = {
    "memory": "extends: memory",
    "some records": "extends: default\nrules: {decisions: {when: record.line_start > 2}}",
    "by type": "extends: default\nrules: {decisions: {props: {left_on: record.dropped_on}}}",
    "no fates": "extends: default\nrecord_props: {dropped_in: null, dropped_on: null}",
    "computed": "extends: default\nrules: {decisions: {when: record.dropped_in == null}}",
}
ADDING = st.one_of(
    st.tuples(st.sampled_from(["commit", "commit", "edit"]), LINES),
    st.tuples(st.sampled_from(["delete", "remove", "binary", "other", "restore"]), st.just([])),
)
REWRITING = st.tuples(st.sampled_from(["amend", "reset", "branch", "merge", "answer"]), LINES)
SYNCS = st.sampled_from(["sync", "sync", "sync", "later", "batches", "interrupted"])


def act(shop, verb, lines):
    if verb in ("commit", "edit", "amend", "branch"):
        if verb == "branch":
            shop.git("checkout", "--force", "--detach", "HEAD^")
        shop.write(*lines, steps=lines[:1])
    elif verb in ("delete", "remove"):
        shop.file.unlink(missing_ok=True)
    elif verb == "binary":
        shop.file.write_bytes(b"a\0\0\0b")
    elif verb in ("reset", "restore"):
        shop.git("reset", "--hard", "HEAD^" if verb == "reset" else "HEAD")
        if shop.git("rev-list", "--count", "HEAD") == "2":  # so that there is always a history
            shop.commit("Vans")
    elif verb == "merge":
        shop.git("reset", "--hard")
        shop.git("merge", "--no-edit", "--strategy=ours", "main")
    elif verb == "answer":
        judge(shop.root, LINKS, git_history=True)
        shop.git("config", "core.excludesFile", shop.root / ".handoff" / ".ignore")
        (shop.root / ".handoff").mkdir(exist_ok=True)
        (shop.root / ".handoff" / ".ignore").write_text(".handoff\n")
    if verb in ("commit", "amend", "branch", "remove", "binary", "other"):
        shop.commit(amend=verb == "amend")
    if shop.file.is_file() and b"\0" in shop.file.read_bytes():
        shop.write("Cents in `a.py`")  # a working copy that is not text would be refused


def stop_after_one(what, done, total):
    if what == "committing batches" and done == 1:
        raise KeyboardInterrupt


def start(graph, folder, model):
    graph.clear()
    shop = Rolling(folder / "shop")
    (file := folder / "model.yaml").write_text(MODELS[model])
    shop.commit("SQLite", "Vans")
    shop.commit("Vans", "SQLite", "SQLite", "Postgres")
    shop.commit("Postgres", "Vans", "SQLite")
    graph.sync(shop.root, git_history=True, model=file)
    return shop, file


@pytest.mark.hypothesis
def test_each_sync_of_a_history_gives_what_a_first_one_does(graph, tmp_path_factory):
    @settings(max_examples=examples(50 if graph.engine == "embedded" else 15))
    @given(
        st.sampled_from(list(MODELS)),
        st.lists(st.tuples(ADDING | REWRITING, SYNCS), min_size=3, max_size=7),
    )
    @example("memory", [(("commit", ["Vans"]), "interrupted"), (("reset", []), "sync")])
    @example("by type", [(("edit", ["Vans"]), "sync"), (("commit", ["Postgres"]), "batches")])
    def check(model, steps):
        shop, file = start(graph, tmp_path_factory.mktemp("world"), model)
        for step, how in steps:
            act(shop, *step)
            if how == "interrupted":
                with suppress(KeyboardInterrupt):
                    graph.sync(shop.root, batch=1, progress=stop_after_one)
            elif how != "later":
                graph.sync(shop.root, batch=1 if how == "batches" else None)
                assert graph.snapshot() == shop.rebuilt(model=file)
                before = graph.last_commit()
                graph.sync(shop.root)
                assert graph.last_commit() == before

    check()


@pytest.mark.hypothesis
def test_a_shallow_clone_carries_a_stored_history_on_as_a_full_one_would(graph, tmp_path_factory):
    @settings(max_examples=examples(25 if graph.engine == "embedded" else 10))
    @given(st.lists(st.tuples(ADDING, st.booleans()), min_size=2, max_size=6))
    def check(steps):
        shop, file = start(graph, tmp_path_factory.mktemp("world"), "memory")
        shallow, edge = shop.root / ".git" / "shallow", shop.git("rev-parse", "HEAD")
        for step, cut_here in steps:
            if cut_here and shop.git("ls-tree", "HEAD", "HANDOFF.md"):
                edge = shop.git("rev-parse", "HEAD")
            act(shop, *step)
            shallow.write_text(f"{edge}\n")
            graph.sync(shop.root)
            shallow.unlink()
            assert graph.snapshot() == shop.rebuilt(model=file)
        graph.sync(shop.root)
        assert graph.snapshot() == shop.rebuilt(model=file)

    check()
