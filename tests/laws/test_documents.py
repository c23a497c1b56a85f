"""Laws 3 to 5 for models that extend `base`: keyed documents, data files, links and external nodes.

Files are edited, renamed and deleted while the model and other people's nodes change. The graph
must be the one that the files' text predicts, and the one that a first sync gives.
"""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

import graphmodel
from tests.laws.worlds import HOSTILE, write_model
from tests.support import Graph, examples

FILES = st.sampled_from(["a.md", "b.md", "x/c.md", "x/d.md", "e.yaml", "x/f.json"])
NUMBERS = st.integers(1, 7)
SERVICES = st.sampled_from(["mail", "Mail", *HOSTILE[:2]])
BATCHES = st.sampled_from([None, None, 1, 2])
STATES = {"Approved in May": "accepted", "accepted": "accepted", "In review": "proposed"}


class Page(NamedTuple):
    number: int
    state: str
    in_header: bool  # whether a Markdown file gives its state under the title
    needs: list
    services: list
    links: list  # names of files, which may not exist


PAGES = st.builds(
    Page,
    NUMBERS,
    st.sampled_from(list(STATES)),
    st.booleans(),
    st.lists(NUMBERS, max_size=2),
    st.lists(SERVICES, max_size=2),
    st.lists(st.sampled_from(["a", "b", "c", "nowhere"]), max_size=2),
)


class Choices(NamedTuple):
    is_keyed: bool
    write: str
    incoming: frozenset


CHOICES = st.builds(
    Choices,
    st.sampled_from([True, True, False]),
    st.sampled_from(["enrich", "replace"]),
    st.frozensets(st.sampled_from(["NEEDS", "LINKS_TO", "ABOUT"])),
)


def model_with(choices):
    needs = {"kind": "handoff_ref", "to": ["page"], "missing": "ignore"}
    page = {"labels": ["Page"], "identity": "source", "write": choices.write}
    if choices.is_keyed:
        page |= {"identity": "key", "key": ["number"]}
        needs = {"kind": "metadata", "node": "page", "props": {"number": "coalesce(int(value), 0)"}}
    links = {"kind": "pattern", "sources": ["page"], "over": "links", "missing": "stub"}
    about = {"kind": "metadata", "node": "service", "props": {"name": "value"}, "missing": "ignore"}
    rules = {
        "needs": needs | {"field": "needs", "edge": "NEEDS"},
        "links": links | {"to": ["page"], "edge": "LINKS_TO"},
        "about": about | {"field": "services", "edge": "ABOUT"},
    }
    relationships = {"HAS_SECTION": {"from": ["document", "page"]}}
    for each in rules.values():
        ends = [["page"], [each.get("node", "page")]]
        if each["edge"] in choices.incoming:
            each["direction"], ends = "incoming", ends[::-1]
        relationships[each["edge"]] = dict(zip(("from", "to"), ends, strict=True))
    props = {"number": "metadata.number", "path": "document.path", "state": "metadata.state"}
    states = {"accepted": ["accepted", "approved"], "proposed": ["in review"]}
    return {
        "extends": "base",
        "documents": {"pages": {"include": [f"**/*.{it}" for it in ("md", "yaml", "json")]}},
        "metadata": {
            "number": {"path": "ids.own", "type": "int"},
            "needs": {"list": True},
            "services": {"path": "uses[].name", "list": True},
            "state": {"from": ["frontmatter", "header"], "one_of": states},
        },
        "nodes": {
            "page": page | {"known_as": ["string(metadata.number)"]},
            "service": {"labels": ["Service"], "identity": "external", "key": ["name"]},
        },
        "relationships": relationships,
        "rules": {"document": {"sets": {"pages": {"node": "page", "props": props}}}, **rules},
    }


def text_of(file, page):
    data = {"ids": {"own": page.number}, "needs": list(map(str, page.needs)), "state": page.state}
    data["uses"] = [{"name": name} for name in page.services]
    if not file.endswith(".md"):
        return json.dumps(data)
    header = f"State: {data.pop('state')}\n\n" if page.in_header else ""
    fields = "".join(f"{name}: {json.dumps(value)}\n" for name, value in data.items())
    links = "".join(f"See [[{name}]].\n" for name in page.links)
    return f"---\n{fields}---\n# Page\n\n{header}## More\n\n{links}"


def expected_edges(pages, choices, services):
    """Each type with its ends: a page's number, or a stub's or a service's name."""
    numbers = {page.number for page in pages.values()}
    by_name = {Path(file).stem: page.number for file, page in pages.items()}
    edges = set()
    for file, page in pages.items():
        needed = set(page.needs) - {page.number} if choices.is_keyed else numbers & set(page.needs)
        linked = {by_name.get(name, name) for name in page.links if file.endswith(".md")}
        given = {"NEEDS": needed, "LINKS_TO": linked - {page.number}}
        for type, ends in (given | {"ABOUT": services & set(page.services)}).items():
            turned = type in choices.incoming
            edges |= {(type, it, page.number) if turned else (type, page.number, it) for it in ends}
    return edges


class Documents(RuleBasedStateMachine):
    def __init__(self, graph, root):
        super().__init__()
        graph.clear()
        self.graph, self.root, self.model = graph, root / "work", root / "model.yaml"
        self.root.mkdir()
        (self.root / "Makefile").touch()
        self.pages, self.services = {}, set()

    @initialize(
        choices=CHOICES,
        pages=st.lists(st.tuples(FILES, PAGES), min_size=3, max_size=5),
        it=SERVICES,
    )
    def start(self, choices, pages, it):
        for file, page in pages:
            self.edit(file, page, synced=False)
        if self.graph.engine == "neo4j":
            self.graph.by_hand("CREATE (:Service {name: $name})", name=it)
            self.services.add(it)
        self.change_model(choices, None)

    @rule(choices=CHOICES, batch=BATCHES)
    def change_model(self, choices, batch):
        self.choices = choices
        write_model(self.model, model_with(choices))
        self.sync(batch)

    @rule(file=FILES, page=PAGES, synced=st.booleans())
    def edit(self, file, page, synced):
        """If another file has the number, that one takes the number that this had."""
        taken = {it.number: other for other, it in self.pages.items()}
        if (other := taken.get(page.number, file)) != file:
            number = self.pages[file].number if file in self.pages else max(taken) + 1
            self.write(other, self.pages[other]._replace(number=number))
        self.write(file, page)
        if synced:
            self.sync(None)

    @rule(data=st.data(), new=FILES, batch=BATCHES)
    def rename(self, data, new, batch):
        old = data.draw(st.sampled_from(sorted(self.pages)))
        (self.root / old).unlink()
        self.write(new, self.pages.pop(old))
        self.sync(batch)

    @rule(file=FILES, batch=BATCHES)
    def delete(self, file, batch):
        if len(self.pages) > 1 and self.pages.pop(file, None):
            (self.root / file).unlink()
        self.sync(batch)

    @precondition(lambda self: self.graph.engine == "neo4j")
    @rule(name=SERVICES)
    def a_service_comes_or_goes(self, name):
        self.services ^= {name}
        change = "MERGE (:Service {name: $name})"
        if name not in self.services:
            change = "MATCH (s:Service {name: $name}) DETACH DELETE s"
        self.graph.by_hand(change, name=name)
        self.sync(None)

    @rule(verb=st.sampled_from([graphmodel.reconcile, graphmodel.rebuild]), batch=BATCHES)
    def replace(self, verb, batch):
        verb(self.root, form="markdown", batch=batch, target=self.graph.target, model=self.model)
        self.check()

    def sync(self, batch):
        self.graph.sync(self.root, model=self.model, batch=batch)
        self.check()

    def check(self):
        pages = (it for it in self.graph.nodes("Page") if "path" in it)
        assert {it["path"]: (it["number"], it["state"]) for it in pages} == {
            file: (page.number, STATES[page.state]) for file, page in self.pages.items()
        }
        edges = self.graph.by_hand(
            "MATCH (a)-[r:NEEDS|LINKS_TO|ABOUT]->(b) RETURN type(r) AS type, "
            "coalesce(a.number, a.name) AS a, coalesce(b.number, b.name) AS b"
        )
        expected = expected_edges(self.pages, self.choices, self.services)
        assert sorted((tuple(row.values()) for row in edges), key=str) == sorted(expected, key=str)

    def teardown(self):
        if self.model.exists():
            self.sync(None)
            with tempfile.TemporaryDirectory() as folder:
                first = Graph(graphmodel.Target(db=Path(folder, "first.kgl")))
                first.sync(self.root, model=self.model)
                assert self.graph.entries() == first.entries()

    def write(self, file, page):
        (path := self.root / file).parent.mkdir(exist_ok=True)
        path.write_text(text_of(file, page), "utf-8")
        self.pages[file] = page


@pytest.mark.hypothesis
def test_history_and_renames_do_not_matter(graph, tmp_path_factory):
    run_state_machine_as_test(
        lambda: Documents(graph, tmp_path_factory.mktemp("world")),
        settings=settings(
            max_examples=examples(20 if graph.engine == "embedded" else 5), stateful_step_count=8
        ),
    )
