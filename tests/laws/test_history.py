"""Law 3: history does not matter, over every write verb, input form and change of model.

The two projects have a model each, or share one file.
"""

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


def project_of(file):
    return file.parent.parent.name


class History(RuleBasedStateMachine):
    """`stored` has each handoff's facts as last supplied: the graph must be just their union."""

    def __init__(self, graph, root):
        super().__init__()
        graph.clear()
        self.graph, self.root = graph, root
        self.stored = {}
        self.stale = set()  # supplied under an earlier model
        self.models = {}  # by file
        self.file_of = {}  # by project
        self.told = {}  # by project, the file that the graph knows it to have
        self.is_explicit = False  # whether `--model` is given even then

    @initialize(
        model=worlds.models(),
        other=st.none() | worlds.models(),
        contents=st.dictionaries(
            st.tuples(PROJECTS, worlds.NUMBERS), worlds.handoffs(), min_size=3
        ),
    )
    def start(self, model, other, contents):
        self.change_model("a", "one", model, is_explicit=False)
        self.change_model("b", "two" if other else "one", other or model, is_explicit=False)
        for (project, number), content in contents.items():
            worlds.write(self.root, project, number, content)
        self.sync_all()

    @rule(
        project=PROJECTS,
        name=st.sampled_from(["one", "two"]),
        model=worlds.models(),
        is_explicit=st.booleans(),
    )
    def change_model(self, project, name, model, is_explicit):
        file = self.file_of[project] = worlds.write_model(self.root / f"{name}.yaml", model)
        self.models[file], self.is_explicit = model, is_explicit
        ids = {worlds.PROJECTS[it] for it in self.file_of if self.file_of[it] == file}
        self.stale |= {key for key in self.stored if key[0] in ids}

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
            graphmodel.sync(self.root / project, batch=batch, **self.options([project]))
            self.took(files, "markdown", replacing=[project])

    @rule()
    def sync_all(self):
        for project in self.untold():
            self.sync(project, None)
        graphmodel.sync(self.root, target=self.graph.target)
        self.took(self.files(), "markdown", replacing=worlds.PROJECTS)

    @rule(data=st.data(), form=FORMS, batch=BATCHES)
    def import_some(self, data, form, batch):
        files = data.draw(st.lists(st.sampled_from(self.files()), min_size=1, unique=True))
        if self.untold():  # `--model` would apply to both
            files = [file for file in files if project_of(file) == project_of(files[0])]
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
            and worlds.node_type(self.model("a"), "project")["write"] == "enrich"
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
            models = {id: self.model(project) for project, id in worlds.PROJECTS.items()}
            assert self.graph.entries() == worlds.predict(models, self.stored)

    def teardown(self):
        if self.files():
            self.sync_all()
            self.the_graph_is_the_union_of_what_was_supplied()
            target = self.graph.target
            result = graphmodel.rebuild(self.files(), form="markdown", dry_run=True, target=target)
            assert result.changes == ()

    def files(self, project="*"):
        return sorted(self.root.glob(f"{project}/.handoff/HANDOFF-*.md"))

    def model(self, project):
        return self.models[self.file_of[project]]

    def untold(self):
        return [it for it, file in self.file_of.items() if self.told.get(it) != file]

    def options(self, projects):
        first, *others = projects
        is_given = not others and (self.is_explicit or first in self.untold())
        return {"target": self.graph.target, "model": self.file_of[first] if is_given else None}

    def supply(self, verb, files, form, replacing=(), batch=None):
        projects = sorted(set(map(project_of, files)))
        for project in projects:
            theirs = [file for file in files if project_of(file) == project]
            if form == "sidecars":
                graphmodel.export(theirs, model=self.file_of[project])
            elif form == "facts":
                graphmodel.extract([theirs[0].parent], model=self.file_of[project])
        paths = (
            [files[0].parent] if replacing else [file.with_suffix(SUFFIXES[form]) for file in files]
        )
        before = self.graph.snapshot()
        try:
            verb(paths, form=form, batch=batch, **self.options(projects))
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
        self.told = {project: it for project, it in self.told.items() if project not in replacing}
        for project in set(map(project_of, files)):
            model = self.model(project)
            model = worlds.without_text(model) if form == "sidecars" else model
            taken = worlds.facts_of(model, [it for it in files if project_of(it) == project])
            self.stored |= taken
            self.stale -= taken.keys()
            self.told[project] = self.file_of[project]
        self.stale &= self.stored.keys()


@pytest.mark.hypothesis
def test_history_does_not_matter(graph, tmp_path_factory):
    run_state_machine_as_test(
        lambda: History(graph, tmp_path_factory.mktemp("world")),
        settings=settings(
            max_examples=examples(30 if graph.engine == "embedded" else 12), stateful_step_count=14
        ),
    )
