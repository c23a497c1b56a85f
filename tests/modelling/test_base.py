"""Models of documents, with `base` or beside handoffs."""

import shutil

import pytest

import graphmodel
from graphmodel.diagnostics import Code, GraphModelError
from tests.support import unpacked

PAGES = {
    "documents": {"pages": {"include": ["docs/**/*.md"]}},
    "nodes": {"page": {"labels": ["Page"], "identity": "source"}},
    "rules": {"document": {"sets": {"pages": {"node": "page", "props": {"x": "document.stem"}}}}},
}
BASE, DEFAULT, MEMORY = ({"extends": name} | PAGES for name in ("base", "default", "memory"))


@pytest.fixture
def project(tmp_path):
    files = {
        "docs/ovens.md": "# Ovens\n\n## Steam\n\nThe sourdough needs steam.\n",
        "docs/handoff.md": "# Handoff\n\n## Decisions\n\n- Pass the keys on.\n",
        "docs/handoffs/001.md": "# Night shift\n\n## Decisions\n\n- Bake at four.\n",
        "HANDOFF.md": "# Today\n\n## Decisions\n\n- Use rye.\n",
    }
    for name, text in files.items():
        (file := tmp_path / "p" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return tmp_path / "p"


def rows(graph, query):
    return sorted(tuple(row.values()) for row in graphmodel.query(query, target=graph.target).rows)


def test_base_has_a_project_documents_and_sections_and_no_handoffs(graph, project):
    result = graph.sync([project], model=BASE)
    assert (result.handoffs.changed, result.documents.changed, result.warnings) == (0, 3, ())
    query = (
        "MATCH (:Project {namespace: $namespace})-[:HAS_DOCUMENT]->(p:Page)-[:HAS_SECTION]->(s) "
        "RETURN DISTINCT p.path, p.title, p.x"
    )
    assert rows(graph, query) == [
        ("docs/handoff.md", "Handoff", "handoff"),
        ("docs/handoffs/001.md", "Night shift", "001"),
        ("docs/ovens.md", "Ovens", "ovens"),
    ]
    assert graph.sync([project], model="base").documents.changed == 4
    assert rows(graph, "MATCH (p:Page {namespace: $namespace}) RETURN p.path") == []


def test_a_project_that_moves_to_base_loses_its_handoffs(embedded, project, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(project, other)
    embedded.sync([project, other], model="memory")
    handoffs = "MATCH (h:HandoffDocument) RETURN DISTINCT h.project_id"
    embedded.sync([project], model=BASE)
    assert rows(embedded, handoffs) == [("other",)]
    assert embedded.sync([project, other]).handoffs.removed == 0


def test_base_compiles_to_what_is_used_and_enriches():
    nodes = graphmodel.compile_model(BASE).model.nodes
    assert {n.id: n.write for n in nodes} == dict.fromkeys(["project", "section", "page"], "enrich")


@pytest.mark.parametrize("model", [BASE, DEFAULT, MEMORY], ids=lambda it: it["extends"])
def test_a_document_of_any_model_is_searched_and_shown(graph, project, model):
    for word in ("sourdough", "baguette"):
        (project / "docs/ovens.md").write_text(f"# Ovens\n\n## Steam\n\nThe {word} needs steam.\n")
        graph.sync([project], model=model)
        [row] = graphmodel.search("sourdough baguette", target=graph.target).rows
        assert word in row["text"]
        shown = graphmodel.show(row["source"], target=graph.target)
        assert (shown.text.strip(), shown.warnings) == (f"## Steam\n\nThe {word} needs steam.", ())


def test_a_server_gets_no_text_that_the_model_does_not_give(neo4j, project):
    neo4j.sync([project], model=DEFAULT, mask=False)
    rows = neo4j.by_hand("MATCH (n:Page) RETURN n._facts AS facts")
    ledgers = unpacked(" ".join(row["facts"] for row in rows))
    assert "ovens" in ledgers
    assert "sourdough" not in ledgers


def test_another_machine_searches_such_text_after_its_own_sync(neo4j, project, monkeypatch):
    for machine in ("first", "second"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(project.parent / machine))
        neo4j.sync([project], model=DEFAULT)
        assert len(graphmodel.search("sourdough", target=neo4j.target).rows) == 1
        assert neo4j.sync([project], model=DEFAULT).documents.changed == 0


@pytest.mark.parametrize("verb", [graphmodel.export, graphmodel.extract])
@pytest.mark.parametrize("model", [BASE, DEFAULT], ids=lambda it: it["extends"])
def test_the_file_verbs_refuse_a_document_and_write_nothing(project, verb, model):
    before = set(project.rglob("*"))
    with pytest.raises(GraphModelError, match="`graphmodel sync` reads documents"):
        verb(project / "docs/ovens.md", model=model)
    assert set(project.rglob("*")) == before


def test_base_reads_no_field_of_handoffs(project):
    (file := project / "docs/a.md").write_text("---\nclient: [a, b]\ndue: soon\n---\n# A\n")
    reading = graphmodel.read(file, model=BASE)
    assert (reading.metadata, reading.warnings) == ({"title": None}, ())
    assert graphmodel.trace(project / "docs/handoff.md", model=BASE).set == "pages"
    with pytest.raises(GraphModelError, match="in none of the model's document sets"):
        graphmodel.trace(project / "HANDOFF.md", model=BASE)


def test_base_leaves_the_names_of_fields_to_the_model():
    fields = {"track": {"type": "int"}, "date": {"type": "date"}}
    props = {"track": "metadata.track", "day": "metadata.date"}
    rules = {"document": {"document": {"props": props}}}
    text = graphmodel.explain({"extends": "base", "metadata": fields, "rules": rules})
    assert "track: int?" in text
    assert "day: date?" in text


def test_base_lists_no_query_of_handoffs(embedded, project):
    embedded.sync([project], model=BASE | {"queries": {"one": {"cypher": "RETURN 1 AS n"}}})
    listed = graphmodel.query(target=embedded.target).rows
    assert [row["name"] for row in listed] == ["one", "about", "boundary"]


def test_finding_no_document_names_the_sets(embedded, tmp_path):
    (tmp_path / "HANDOFF.md").write_text("## Decisions\n- Use rye.\n")
    with pytest.raises(GraphModelError, match=r"no documents found \(no file is in pages"):
        embedded.sync([tmp_path], model=BASE)


@pytest.mark.parametrize(
    ("entries", "noted"),
    [
        ({"relationships": {"AUTHORED_BY": {"from": ["handoff"], "to": ["client"]}}}, True),
        ({"nodes": {"client": {"labels": ["Customer"], "identity": "key"}}}, True),
        ({"relationships": {"AUTHORED_BY": {"to": ["client"]}}}, False),
        ({"nodes": {"client": {"labels": ["Customer"]}}}, False),
    ],
)
def test_declaring_an_inherited_name_gives_a_note(entries, noted):
    found = graphmodel.validate_model({"extends": "default"} | entries, strict=True).warnings
    assert [(it.code, it.severity) for it in found] == [(Code.INHERITED_NAME, "note")] * noted


def test_own_examples_are_counted_apart():
    example = {"markdown": "# A", "gives": [{"x": "example"}, {"text": "# A"}]}
    rules = {"document": PAGES["rules"]["document"] | {"examples": [example]}}
    tested = graphmodel.test_model(BASE | {"rules": rules})
    assert (tested.failures, tested.examples, tested.inherited_examples) == ((), 1, 0)
    tested = graphmodel.test_model({"extends": "default"})
    assert tested.examples == tested.inherited_examples > 0


@pytest.mark.parametrize("format", ["text", "mermaid"])
def test_explain_shows_properties_and_nothing_of_handoffs(format):
    text = graphmodel.explain(BASE, format=format)
    assert "x: string" in text
    assert "source_line_start: int" in text
    assert "handoff" not in text.lower()


def test_the_sets_of_a_project_hang_from_one_project_node(graph, project):
    sets = {"pages": {"include": ["docs/*.md"]}, "notes": {"include": ["*.md"]}}
    graph.sync([project], model={"extends": "base", "documents": sets})
    query = "MATCH (p:Project {namespace: $namespace})-->(d) RETURN p.id, count(d)"
    assert [count for _, count in rows(graph, query)] == [3]
