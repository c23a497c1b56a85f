"""Each project has its own model: a shop with `memory`, and a wiki that knows only pages."""

import shutil
import subprocess
from dataclasses import replace

import pytest

import graphmodel
from graphmodel import GraphModelError
from tests.support import Graph, codes, write_handoff

WIKI = """
extends: default
documents:
  pages: {include: ['**/*.md'], vocabulary: own}
headings:
  risk: {names: [Risks]}
nodes:
  page: {labels: [Page], identity: source, index: [name]}
  risk: {labels: [Risk], identity: source}
relationships:
  HAS_RISK: {from: [handoff, page], to: [risk], containment: true}
rules:
  document: {sets: {pages: {node: page, props: {name: handoff.stem}}}}
  risks: {kind: record, record_type: risk, node: risk, edge: HAS_RISK, props: {text: record.text}}
questions:
  risks: {description: What may go wrong., record_type: risk}
briefing:
  risks: {title: Risks, record_type: risk}
"""
ADR = "# 1. Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will use Postgres.\n"
GREETING = """
extends: default
queries:
  greeting:
    params: {project: {type: string, default: ''}}
    cypher: RETURN '%s' AS text
briefing:
  greeting: {title: Greeting, query: greeting}
"""


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def git(folder, *args):
    identity = "-c", "user.name=A", "-c", "user.email=a@example.org"
    subprocess.run(["git", "-C", folder, *identity, *args], check=True, capture_output=True)


def commit(folder):
    for args in (["init"], ["add", "."], ["commit", "-m", folder.name]):
        git(folder, *args)


def make(graph, tmp_path, *, in_git=False, last="wiki"):
    code = tmp_path / "code"
    put(code / "shop/docs/adr/0001-postgres.md", ADR)
    write_handoff(code / "shop/.handoff", 1, decisions=["Round in src/tax.py"])
    put(code / "wiki/notes/floods.md", "# Floods\n\n## Risks\n\n- The cellar floods.\n")
    models = {"shop": "memory", "wiki": put(tmp_path / "wiki.yaml", WIKI)}
    for name in sorted(models, key=last.__eq__):
        if in_git:
            commit(code / name)
        assert "H022" not in codes(graph.sync(code / name, model=models[name]))
    return code


@pytest.fixture
def code(embedded, tmp_path):
    return make(embedded, tmp_path)


def models_of(graph):
    projects = graphmodel.status(target=graph.target).graph.projects
    return {it.project_id: it.model and it.model.rpartition("/")[2] for it in projects}


def texts(graph, question, project=None):
    answer = graphmodel.query(question, project=project, target=graph.target)
    assert answer.warnings == ()
    return sorted(row["text"] for row in answer.rows)


@pytest.mark.parametrize("last", ["shop", "wiki"])
@pytest.mark.parametrize("in_git", [False, True])
def test_any_sync_reads_each_project_by_its_own(graph, tmp_path, in_git, last):
    code = make(graph, tmp_path, in_git=in_git, last=last)
    before = graph.snapshot(), graph.last_commit()
    assert (len(graph.nodes("Adr")), graph.values("Page", "name")) == (1, ["floods"])
    for roots in (code / "shop", code / "wiki", [code / "shop", code / "wiki"], code):
        result = graph.sync(roots, prune=True)
        assert (result.stale_handoffs, result.warnings) == (0, ())
        assert (graph.snapshot(), graph.last_commit()) == before
    put(code / "shop/docs/adr/0002-redis.md", ADR.replace("Postgres", "Redis").replace("1", "2"))
    (code / "wiki/notes/floods.md").rename(code / "wiki/notes/rain.md")
    graph.sync(code)
    assert (len(graph.nodes("Adr")), graph.values("Page", "name")) == (2, ["rain"])
    assert models_of(graph) == {"shop": "memory", "wiki": "wiki.yaml"}


@pytest.mark.parametrize("verb", ["import_handoffs", "reconcile", "rebuild"])
def test_the_other_write_verbs_do_too(embedded, code, verb):
    before = embedded.snapshot()
    getattr(graphmodel, verb)(sorted(code.iterdir()), form="markdown", target=embedded.target)
    assert embedded.snapshot() == before
    assert models_of(embedded) == {"shop": "memory", "wiki": "wiki.yaml"}


def test_a_new_project_starts_with_the_last_model_that_was_given(embedded, code):
    embedded.sync(code / "shop")
    write_handoff(code / "new/.handoff", 1, decisions=["a"])
    embedded.sync(code)
    assert models_of(embedded) == {"shop": "memory", "wiki": "wiki.yaml", "new": "wiki.yaml"}


def test_a_model_for_one_file_is_for_its_whole_project(embedded, code, cli):
    assert embedded.sync(code / "shop/.handoff", model="default").stale_handoffs == 1
    out = cli("status", *embedded.flags).out
    assert "\nshop  (model default)\n" in out
    assert (out.count("(1 stale)"), out.count("wiki.yaml)")) == (1, 1)
    assert embedded.sync(code).stale_handoffs == 0
    assert (embedded.nodes("Adr"), embedded.values("Page", "name")) == ([], ["floods"])


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("last", ["shop", "wiki"])
def test_moved_projects_keep_their_models(embedded, tmp_path, in_git, last):
    moved = make(embedded, tmp_path, in_git=in_git, last=last).rename(tmp_path / "moved")
    embedded.sync(moved)
    assert models_of(embedded) == {"shop": "memory", "wiki": "wiki.yaml"}
    assert (len(embedded.nodes("Adr")), embedded.values("Page", "name")) == (1, ["floods"])
    projects = graphmodel.status(target=embedded.target).graph.projects
    assert [it.folder for project in projects for it in project.collections if it.gone] == []


def test_a_renamed_folder_outside_git_keeps_its_model(embedded, code):
    put(code / "shop/.handoff/graph-project-id", "00000000-0000-4000-8000-00000000000a")
    embedded.sync(code / "shop")
    embedded.sync((code / "shop").rename(code / "store"))
    assert models_of(embedded)["store"] == "memory"
    assert embedded.nodes("File")


def test_a_new_worktree_has_its_repositorys_model(embedded, tmp_path):
    code = make(embedded, tmp_path, in_git=True)
    git(code / "shop", "worktree", "add", code / "branch")
    write_handoff(code / "branch/.handoff", 2, decisions=["Cache in src/cache.py"])
    embedded.sync(code / "branch")
    assert embedded.values("File", "path") == ["src/cache.py", "src/tax.py"]
    assert embedded.values("Page", "name") == ["floods"]


def test_a_broken_model_file_stops_only_its_own_project(embedded, code, tmp_path):
    put(tmp_path / "wiki.yaml", "nodes: [")
    assert embedded.sync(code / "shop").warnings == ()
    with pytest.raises(GraphModelError) as alone:
        embedded.sync(code / "wiki")
    write_handoff(code / "shop/.handoff", 2, decisions=["b"])
    with pytest.raises(GraphModelError) as together:
        embedded.sync(code)
    assert codes(alone) == codes(together) == ["M001"]
    assert "b" in embedded.values("Decision", "text")
    assert embedded.values("Page", "name") == ["floods"]


def test_answers_are_by_the_asked_projects_model(embedded, code):
    decisions = texts(embedded, "decisions", "shop")
    assert len(decisions) == 2
    assert texts(embedded, "decisions") == decisions
    assert texts(embedded, "risks") == texts(embedded, "risks", "wiki") == ["The cellar floods."]
    with pytest.raises(GraphModelError) as refusal:
        texts(embedded, "risks", "shop")
    assert "another project's model has it" in refusal.value.diagnostics[0].hint
    for words, type in (("cellar", "risk"), ("Postgres", "decision")):
        assert graphmodel.search(words, type=type, target=embedded.target).rows


@pytest.mark.parametrize("verb", ["brief", "view"])
def test_the_briefing_and_the_page_show_both(embedded, code, cli, verb):
    out = cli(verb, "-o", "-", "--project", "*", *embedded.flags).out
    assert "The cellar floods." in out
    assert "Round in src/tax.py" in out


@pytest.mark.parametrize("form", ["model", "plan"])
def test_models_of_one_version_keep_their_own_queries(graph, tmp_path, cli, form):
    for name in ("north", "south"):
        write_handoff(tmp_path / name / ".handoff", 1, decisions=[name])
        model = put(tmp_path / f"{name}.yaml", GREETING % f"hello {name}")
        given = graphmodel.compile_model(model, engine=graph.engine) if form == "plan" else model
        graph.sync(tmp_path / name, **{form: given})
    graph.sync(tmp_path)
    briefing = cli("brief", "-o", "-", "--project", "*", *graph.flags).out
    for name in ("north", "south"):
        assert texts(graph, "greeting", name) == [f"hello {name}"]
        assert briefing.count(f"hello {name}") == 1
    with pytest.raises(GraphModelError, match="different queries"):
        texts(graph, "greeting")


def test_what_one_model_says_of_a_record_type_hides_nothing_of_another(embedded, tmp_path):
    records = {"decision": {"newest_only": True}, "durable_fact": {"open": "live"}}
    passing = {"extends": "default", "records": records}
    for name, model in (("lasting", "default"), ("passing", passing)):
        write_handoff(tmp_path / name / ".handoff", 1, decisions=[f"Old {name} choice"])
        write_handoff(tmp_path / name / ".handoff", 2, decisions=["Fresh plan"], facts=["Tides"])
        embedded.sync(tmp_path / name, model=model)
    assert texts(embedded, "decisions", "passing") == ["Fresh plan"]
    assert "Old lasting choice" in texts(embedded, "decisions", "lasting")
    assert "Old lasting choice" in texts(embedded, "decisions")
    lasting, passing = (
        graphmodel.search("tides", project=name, target=embedded.target).rows[0]["status"]
        for name in ("lasting", "passing")
    )
    assert (lasting, passing) == (None, "not checked")


def test_a_limit_holds_only_in_the_project_whose_model_has_it(embedded, tmp_path):
    limited = {"extends": "default", "relationships": {"HAS_RECORD": {"max_out": 1}}}
    write_handoff(tmp_path / "free/.handoff", 1, decisions=["a"])
    write_handoff(tmp_path / "strict/.handoff", 1, decisions=["a"])
    embedded.sync(tmp_path / "free")
    embedded.sync(tmp_path / "strict", model=limited)
    write_handoff(tmp_path / "free/.handoff", 2, decisions=["b", "c"])
    assert embedded.sync(tmp_path).handoffs.changed == 1
    write_handoff(tmp_path / "strict/.handoff", 2, decisions=["b", "c"])
    with pytest.raises(GraphModelError):
        embedded.sync(tmp_path / "strict")


def test_the_queue_imports_each_sidecar_by_its_projects_model(embedded, code):
    note = write_handoff(code / "shop/.handoff", 2, decisions=["See src/cache.py"])
    graphmodel.export(code / "shop/.handoff", model="memory")
    graphmodel.import_saved(note, target=embedded.target)
    assert "src/cache.py" in embedded.values("File", "path")
    assert embedded.sync(code).stale_handoffs == 0
    assert models_of(embedded) == {"shop": "memory", "wiki": "wiki.yaml"}


def test_setup_changes_only_its_own_projects_model(embedded, code):
    write_handoff(code / "plain/.handoff", 1, decisions=["a"])
    embedded.sync(code / "plain", model="default")
    for name in ("wiki", "plain"):
        graphmodel.setup("claude", folder=code / name, target=embedded.target)
    assert models_of(embedded) == {"shop": "memory", "wiki": "wiki.yaml", "plain": "memory"}


def test_forgetting_one_project_leaves_the_others_model(embedded, code):
    graphmodel.forget("wiki", target=embedded.target)
    assert embedded.sync(code / "shop").nodes.deleted == 0
    assert models_of(embedded) == {"shop": "memory"}


def test_watch_follows_the_documents_and_the_model_of_each(embedded, tmp_path):
    code = make(embedded, tmp_path, last="shop")
    results = graphmodel.watch(lambda: embedded.sync(code), [str(code)], None, None, 0.05)
    next(results)
    put(code / "wiki/notes/fire.md", "# Fire\n")
    assert next(results).documents.changed == 1
    put(code / "shop/docs/adr/0001-postgres.md", ADR.replace("will", "shall"))
    assert next(results).documents.changed == 1
    put(tmp_path / "wiki.yaml", WIKI.replace("[Page]", "[Leaf]"))
    next(results)
    assert embedded.values("Leaf", "name") == ["fire", "floods"]


def test_a_portable_snapshot_does_not_show_which_model_came_last(embedded, tmp_path):
    other = Graph(replace(embedded.target, db=tmp_path / "other.kgl"))
    make(embedded, tmp_path / "one", last="wiki")
    make(other, tmp_path / "two", last="shop")
    one, two = (graphmodel.snapshot(target=it.target, portable=True) for it in (embedded, other))
    assert one == two


def test_a_server_alone_knows_each_projects_model_and_indexes(neo4j, tmp_path, home):
    def indexed():
        return {(row["labelsOrTypes"] or [""])[0] for row in neo4j.by_hand("SHOW INDEXES")}

    code = make(neo4j, tmp_path)
    assert {"Page", "File"} <= indexed()
    shutil.rmtree(home / ".cache")
    assert models_of(neo4j) == {"shop": "memory", "wiki": "wiki.yaml"}
    assert neo4j.sync(code).nodes.deleted == 0
    neo4j.sync(code / "wiki", model="memory")
    assert indexed() & {"Page", "File"} == {"File"}
