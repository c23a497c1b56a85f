"""A document that is known by its own field, and edges to other people's nodes."""

import pytest

import graphmodel
from tests.support import write_handoff

MODEL = """
extends: base
documents:
  proposals: {include: ['proposals/**/*.md']}
metadata:
  number: {type: int}
  needs: {list: true}
  after: {}
  service: {list: true}
headings:
  decision: [Decisions]
nodes:
  proposal: {labels: [Proposal], identity: key, key: [number]}
  decision: {labels: [Decision], identity: source}
  service: {labels: [Service], identity: external, key: [name]}
relationships:
  HAS_SECTION: {from: [document, proposal]}
  DECIDES: {from: [proposal], to: [decision]}
  NEEDS: {from: [proposal], to: [proposal]}
  AFTER: {from: [proposal], to: [proposal]}
  ABOUT: {from: [proposal], to: [service]}
  RUNS: {from: [service], to: [decision]}
rules:
  document:
    sets:
      proposals: {node: proposal, props: {number: metadata.number, path: document.path}}
  decisions: {kind: record, record_type: decision, node: decision, edge: DECIDES}
  needs:
    {kind: metadata, field: needs, node: proposal, edge: NEEDS,
     props: {number: "coalesce(int(value), 0)", path: "'unknown'"}}
  after: {kind: handoff_ref, field: after, edge: AFTER}
  about:
    {kind: metadata, field: service, node: service, props: {name: value}, edge: ABOUT,
     edge_props: {title: document.title}}
  runs:
    {kind: pattern, sources: [decision], regex: 'on (\\w+)', group: 1, node: service,
     props: {name: value}, edge: RUNS, direction: incoming, missing: ignore}
"""
HOSTILE = "x'}) DETACH DELETE x //"


class Repository:
    def __init__(self, root):
        self.root, self.model = root / "work", root / "model.yaml"
        (self.root / "proposals").mkdir(parents=True)
        self.model.write_text(MODEL, "utf-8")

    def path(self, name):
        return self.root / "proposals" / f"{name}.md"

    def write(self, name, fields, decision="Keep the queue."):
        text = f"---\n{fields}\n---\n# Queues\n\n## Decisions\n\n- {decision}\n"
        self.path(name).write_text(text, "utf-8")

    def sync(self, graph, **options):
        return graph.sync(self.root, model=self.model, **options)

    def faults(self, graph, exit_code):
        with pytest.raises(graphmodel.GraphModelError) as caught:
            self.sync(graph)
        assert caught.value.exit_code == exit_code
        return [it for it in caught.value.diagnostics if it.severity == "error"]


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path)
    repo.write("a", "number: 1")
    repo.write("b", "number: 2\nneeds: [1, 2, 9]\nafter: a.md")
    return repo


def paths(graph):
    return {it["number"]: it["path"].removeprefix("proposals/") for it in graph.nodes("Proposal")}


def places(faults):
    return [(it.span.file.rpartition("/")[2], it.span.line) for it in faults]


def attach(graph, label, test):
    graph.by_hand(f"MATCH (n:{label}) WHERE {test} CREATE (:Ticket)-[:TRACKS]->(n)")


@pytest.mark.parametrize("batch", [None, 1])
def test_a_renamed_document_keeps_every_node(graph, repo, batch):
    repo.sync(graph)
    assert paths(graph) == {1: "a.md", 2: "b.md", 9: "unknown"}
    assert graph.edges("NEEDS", "number", "number") == [(2, 1), (2, 9)]
    assert graph.edges("AFTER", "number", "number") == [(2, 1)]
    repo.path("b").rename(repo.path("c"))
    result = repo.sync(graph, batch=batch)
    assert (result.nodes.created, result.nodes.deleted, result.relationships.deleted) == (0, 0, 0)
    assert paths(graph) == {1: "a.md", 2: "c.md", 9: "unknown"}
    found = graphmodel.search("queue", target=graph.target).rows
    assert "c.md" in str(found) and "b.md" not in str(found)


def test_a_file_whose_key_is_taken_or_absent_waits_alone(graph, repo):
    repo.sync(graph)
    repo.write("copy", "title: Copy\nnumber: 1")
    repo.write("b", "title: No number")
    repo.write("new", "number: 3")
    faults = repo.faults(graph, exit_code=1)
    assert places(faults) == [("b.md", None), ("copy.md", 3)]
    assert "no `number`" in faults[0].message and "a.md" in faults[1].message
    assert paths(graph) == {1: "a.md", 2: "b.md", 3: "new.md", 9: "unknown"}
    tested = graphmodel.test_model(repo.model, repo.root)
    assert [it.diagnostic.code.id for it in tested.failures] == ["H038"] * 3

    repo.path("a").rename(repo.path("moved"))
    assert len(repo.faults(graph, exit_code=1)) == 4
    assert paths(graph)[1] == "a.md"


def test_two_documents_may_exchange_their_keys(graph, repo):
    repo.sync(graph)
    repo.write("a", "number: 2")
    repo.write("b", "number: 1")
    repo.sync(graph)
    assert paths(graph) == {1: "b.md", 2: "a.md"}


def test_what_others_attach_survives_a_rename_on_any_machine(neo4j, repo, tmp_path, monkeypatch):
    def on(machine):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / machine))
        return repo.sync(neo4j)

    on("one"), on("two")
    attach(neo4j, "Proposal", "n.number = 1")
    attach(neo4j, "Decision", "true")
    neo4j.by_hand("MATCH (n:Proposal {number: 1}) SET n:Reviewed, n.owner = 'ops'")
    held = "MATCH (:Ticket)-->(n:Reviewed) RETURN elementId(n) AS id, n.owner AS owner"
    [before] = neo4j.by_hand(held)
    repo.path("a").rename(repo.path("z"))
    on("one")
    assert neo4j.by_hand(held) == [before]
    assert (on("two").documents.changed, on("new").documents.changed) == (0, 0)
    assert paths(neo4j)[1] == "z.md"


def test_sync_holds_back_only_the_file_that_would_break_an_edge(neo4j, repo, cli):
    repo.sync(neo4j)
    attach(neo4j, "Decision", "n.source_file ENDS WITH 'a.md'")
    repo.write("a", "number: 1", "Keep one queue.")
    repo.write("b", "number: 2", "Drop the cache.")
    before = neo4j.snapshot()
    with pytest.raises(graphmodel.GraphModelError, match="G009"):
        graphmodel.reconcile(repo.root, target=neo4j.target, form="markdown")
    assert neo4j.snapshot() == before
    for _ in ("edited", "deleted"):
        [fault] = repo.faults(neo4j, exit_code=3)
        assert places([fault]) == [("a.md", 8)]
        assert "TRACKS" in fault.message and "Ticket" in fault.message
        assert neo4j.values("Decision", "text") == ["Drop the cache.", "Keep the queue."]
        repo.path("a").unlink(missing_ok=True)
    assert cli("sync", repo.root, *neo4j.flags).code == 3
    neo4j.by_hand("MATCH (t:Ticket) DETACH DELETE t")
    assert repo.sync(neo4j).documents.removed == 1


def test_edges_to_external_nodes_follow_both_ends(neo4j, repo):
    def joined():
        found = "MATCH (s:Service)-[r]-() RETURN type(r) + ' ' + s.name AS it ORDER BY it"
        return [row["it"] for row in neo4j.by_hand(found)]

    repo.write("a", f'number: 1\nservice: [billing, "{HOSTILE}"]', "Run it on billing or on mail.")
    neo4j.by_hand("CREATE (:Service {name: 'billing', tier: 1}), (:Service {name: 'Mail'})")
    missing = [it for it in repo.sync(neo4j).warnings if it.code.id == "H026"]
    assert places(missing) == [("a.md", 3)] and HOSTILE in missing[0].message
    assert joined() == ["ABOUT billing", "RUNS billing"]
    assert neo4j.by_hand("MATCH (:Service)-[r:RUNS]->(:Decision) RETURN r.namespace")

    neo4j.by_hand("CREATE (:Service {name: $name})", name=HOSTILE)
    assert repo.sync(neo4j, dry_run=True).relationships.created == 1
    assert repo.sync(neo4j).relationships.created == 1
    commit = neo4j.last_commit()
    repo.sync(neo4j)
    assert neo4j.last_commit() == commit
    assert not graphmodel.query("boundary", target=neo4j.target).rows
    graphmodel.rebuild(repo.root, target=neo4j.target, form="markdown")
    assert joined() == ["ABOUT billing", f"ABOUT {HOSTILE}", "RUNS billing"]

    repo.write("a", "number: 1\nservice: billing")
    repo.sync(neo4j)
    assert joined() == ["ABOUT billing"]
    repo.model.write_text("extends: base\ndocuments: {proposals: {include: ['**/*.md']}}", "utf-8")
    repo.sync(neo4j)
    assert joined() == []
    services = neo4j.by_hand("MATCH (s:Service) RETURN properties(s) AS p ORDER BY s.name")
    assert [row["p"] for row in services] == [
        {"name": "Mail"},
        {"name": "billing", "tier": 1},
        {"name": HOSTILE},
    ]


def test_a_missing_external_node_can_be_an_error(neo4j, repo):
    repo.model.write_text(MODEL.replace("missing: ignore", "missing: error"), "utf-8")
    repo.write("a", "number: 1", "Run it on mail.")
    assert places(repo.faults(neo4j, exit_code=1)) == [("a.md", 8)]


def test_the_embedded_graph_says_that_it_has_no_external_nodes(embedded, repo):
    repo.write("a", "number: 1\nservice: billing")
    notes = [it.message for it in repo.sync(embedded).warnings if it.code.id == "H026"]
    assert notes == ["edges to service are not made: no external node is here"]
    assert embedded.nodes("Service") == embedded.edges("ABOUT") == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{name: value}, edge: ABOUT", "{name: value, tier: '1'}, edge: ABOUT", "only its key"),
        ("external, key: [name]", "external, key: [name], index: [name]", "its owner's"),
        ("external, key: [name]", "external", "has no `key`"),
        ("edge: NEEDS", "edge: NEEDS, missing: warn", "does not go with `proposal`"),
        ("missing: ignore", "missing: stub", "does not go with `service`"),
        ("number: metadata.number, ", "", "does not set `number`"),
        ("field: needs,", "field: needs, from_rule: about,", "a rule that makes a node"),
    ],
)
def test_a_misuse_is_reported(repo, old, new, message):
    repo.model.write_text(MODEL.replace(old, new), "utf-8")
    with pytest.raises(graphmodel.GraphModelError, match=message):
        graphmodel.validate_model(repo.model)


def test_a_facts_file_carries_edges_to_external_nodes(neo4j, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("extends: default\nnodes: {client: {identity: external}}", "utf-8")
    folder = write_handoff(tmp_path / ".handoff", 1, client="acme").parent
    neo4j.by_hand("CREATE (:Client {name: 'acme', owner: 'sales'})")
    graphmodel.extract(folder, model=model, create_identity=True)
    graphmodel.import_handoffs(folder, form="facts", model=model, target=neo4j.target)
    found = neo4j.by_hand("MATCH (:HandoffDocument)-->(c:Client) RETURN c.owner AS owner")
    assert found == [{"owner": "sales"}]
