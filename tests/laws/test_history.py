"""Law 3: history does not matter, over every write verb, input form and change of model."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import graphmodel
from tests.laws import worlds
from tests.support import examples

PROJECTS = st.sampled_from(list(worlds.PROJECTS))
FORMS = st.sampled_from(["markdown", "markdown", "sidecars", "facts"])
BATCHES = st.sampled_from([None, None, 1, 2])
SUFFIXES = {"markdown": ".md", "sidecars": ".graph.json", "facts": ".facts.json"}


class History(RuleBasedStateMachine):
    """`stored` has each handoff's facts as last supplied: the graph must be just their union."""

    def __init__(self, graph, root):
        super().__init__()
        graph.clear()
        self.graph, self.root = graph, root
        self.stored = {}
        self.stale = set()  # supplied under an earlier model

    @initialize(
        model=worlds.models(),
        contents=st.dictionaries(
            st.tuples(PROJECTS, worlds.NUMBERS), worlds.handoffs(), min_size=3
        ),
    )
    def start(self, model, contents):
        self.change_model(model)
        for (project, number), content in contents.items():
            worlds.write(self.root, project, number, content)
        self.sync_all()

    @rule(model=worlds.models())
    def change_model(self, model):
        self.file = worlds.write_model(self.root / "model.yaml", model)
        self.model = model
        self.options = {"target": self.graph.target, "model": self.file}
        self.stale = set(self.stored)

    @rule(
        project=PROJECTS, number=worlds.NUMBERS, content=worlds.handoffs(), form=st.none() | FORMS
    )
    def edit(self, project, number, content, form):
        file = worlds.write(self.root, project, number, content)
        if form:
            self.supply(graphmodel.import_handoffs, [file], form)

    @rule(data=st.data(), synced=st.booleans())
    def delete(self, data, synced):
        file = data.draw(st.sampled_from(self.files()))
        if len(self.files(file.parent.parent.name)) > 1:
            for sibling in file.parent.glob(f"{file.stem}.*"):
                sibling.unlink()
        if synced:
            self.sync(file.parent.parent.name, None)

    @rule(project=PROJECTS, batch=BATCHES)
    def sync(self, project, batch):
        if files := self.files(project):
            graphmodel.sync(self.root / project, batch=batch, **self.options)
            self.took(files, "markdown", replacing=[project])

    @rule()
    def sync_all(self):
        for project in worlds.PROJECTS:
            self.sync(project, None)

    @rule(data=st.data(), form=FORMS, batch=BATCHES)
    def import_some(self, data, form, batch):
        files = data.draw(st.lists(st.sampled_from(self.files()), min_size=1, unique=True))
        self.supply(graphmodel.import_handoffs, files, form, batch=batch)

    @rule(project=PROJECTS, form=FORMS, batch=BATCHES)
    def reconcile(self, project, form, batch):
        if files := self.files(project):
            self.supply(graphmodel.reconcile, files, form, [project], batch)

    @rule(project=PROJECTS, form=FORMS, batch=BATCHES)
    def rebuild(self, project, form, batch):
        if files := self.files(project):
            self.supply(graphmodel.rebuild, files, form, worlds.PROJECTS, batch)

    @rule(project=PROJECTS)
    def forget(self, project):
        if any(id == worlds.PROJECTS[project] for id, _ in self.stored):
            graphmodel.forget(worlds.PROJECTS[project], target=self.graph.target)
            self.took([], "markdown", replacing=[project])

    @precondition(
        lambda self: (
            self.graph.engine == "neo4j"
            and not self.stale
            and worlds.node_type(self.model, "project")["write"] == "enrich"
        )
    )
    @rule(content=worlds.handoffs())
    def a_users_own_property_survives_on_an_enriched_node(self, content):
        self.edit("a", 1, content, "markdown")
        self.graph.by_hand(
            "MATCH (p:HandoffProject {id: $id}) SET p.mine = 1", id=worlds.PROJECTS["a"]
        )
        self.edit("a", 1, content | {"project_id": "renamed"}, "markdown")
        assert self.graph.values("HandoffProject", "mine") == [1]
        self.graph.by_hand("MATCH (p:HandoffProject) REMOVE p.mine")

    @invariant()
    def the_graph_is_the_union_of_what_was_supplied(self):
        if not self.stale:
            assert self.graph.entries() == worlds.predict(self.model, self.stored)

    def teardown(self):
        if self.files():
            self.sync_all()
            self.the_graph_is_the_union_of_what_was_supplied()
            result = graphmodel.rebuild(self.files(), form="markdown", dry_run=True, **self.options)
            assert result.changes == ()

    def files(self, project="*"):
        return sorted(self.root.glob(f"{project}/.handoff/HANDOFF-*.md"))

    def supply(self, verb, files, form, replacing=(), batch=None):
        if form == "sidecars":
            graphmodel.export(files, model=self.file)
        elif form == "facts":
            graphmodel.extract(sorted({file.parent for file in files}), model=self.file)
        paths = (
            [files[0].parent] if replacing else [file.with_suffix(SUFFIXES[form]) for file in files]
        )
        before = self.graph.snapshot()
        try:
            verb(paths, form=form, batch=batch, **self.options)
        except graphmodel.GraphModelError as refusal:
            # These two forms refuse a missing predecessor, and that is their only reason here.
            assert form != "markdown"
            assert "HANDOFF-00" in refusal.diagnostics[0].message
            assert refusal.diagnostics[0].code.id in ("H010", "G010")
            assert self.graph.snapshot() == before
        else:
            self.took(files, form, replacing)

    def took(self, files, form, replacing):
        replaced = {worlds.PROJECTS[project] for project in replacing}
        self.stored = {key: it for key, it in self.stored.items() if key[0] not in replaced}
        if files:
            model = worlds.without_text(self.model) if form == "sidecars" else self.model
            self.stored |= (taken := worlds.facts_of(model, files))
            self.stale -= taken.keys()
        self.stale &= self.stored.keys()


@pytest.mark.hypothesis
def test_history_does_not_matter(graph, tmp_path_factory):
    run_state_machine_as_test(
        lambda: History(graph, tmp_path_factory.mktemp("world")),
        settings=settings(
            max_examples=examples(30 if graph.engine == "embedded" else 12), stateful_step_count=14
        ),
    )
