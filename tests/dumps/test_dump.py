"""Each format is read back by the tool that it is for."""

import json
import os
import shutil
import subprocess

import networkx
import pytest

import graphmodel
from runtime import local_neo4j
from tests.awkward import TEXTS, answers, awkward_project, edit
from tests.support import EXAMPLE, RELEASE, Graph, codes, write_handoff

FORMATS = ["cypher", "csv", "graphml", "jsonl"]


@pytest.fixture
def awkward(tmp_path, embedded):
    project, model = awkward_project(tmp_path)
    embedded.sync(project, model=model)
    return project, model


def cypher_shell(graph, script):
    """The same shell for either server: Maven does not serve that of the newest release."""
    shell = [*local_neo4j.java_command(local_neo4j.DEFAULT, "cypher-shell"), "org.neo4j.shell.Main"]
    command = [*shell, "-a", graph.target.uri, "-u", "neo4j", "-f", script]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    assert done.returncode == 0, done.stderr


def assert_is_ours(loaded, synced, project):
    assert loaded.snapshot() == synced.snapshot()
    assert answers(loaded.target) == answers(synced.target)
    edit(project)
    # Only the loaded graph reads the unchanged note whose predecessor has gone.
    assert codes(loaded.sync(project)) == [*codes(synced.sync(project)), "H010"]
    assert loaded.snapshot() == synced.snapshot()


def test_cypher_shell_loads_the_script_twice(neo4j, embedded, awkward, tmp_path):
    project, model = awkward
    script = graphmodel.dump(project, format="cypher", model=model).text
    (tmp_path / "twice.cypher").write_text(script * 2, "ascii")
    cypher_shell(neo4j, tmp_path / "twice.cypher")
    assert_is_ours(neo4j, embedded, project)


def test_the_script_asks_the_server_to_plan_no_rows():
    lines = graphmodel.dump(EXAMPLE, format="cypher").text.splitlines()
    assert {it.split()[1] for it in lines if it.startswith("UNWIND")} == {"$rows", "nest[1]"}
    assert {line.split()[0] for line in lines if "HANDOFF-001.md" in line} == {":param"}


@pytest.mark.slow
def test_neo4j_admin_imports_the_tables(neo4j_tools, embedded, awkward, tmp_path, monkeypatch):
    (project, model), tables, home = awkward, tmp_path / "tables", tmp_path / "server"
    graphmodel.dump(project, format="csv", model=model, out=tables)
    assert (tables / "nodes-2.csv").exists()  # `weight` is a number and also text
    assert "--nodes=./nodes.csv\n" in (tables / "import.args").read_text()  # as Neo4j 2026 needs
    monkeypatch.setenv("NEO4J_PASSWORD", password := "only-for-this-test")
    local_neo4j.prepare(home, password, release=RELEASE)
    command = "database", "import", "full", "neo4j", "@import.args"
    done = local_neo4j.admin(home, *command, release=RELEASE, cwd=tables)
    assert done.returncode == 0, done.stdout + done.stderr
    with local_neo4j.running(home, password, heap="512m", release=RELEASE) as server:
        loaded = Graph(graphmodel.Target(uri=server.uri))
        cypher_shell(loaded, tables / "finish.cypher")
        assert_is_ours(loaded, embedded, project)
        server.process.kill()


def test_networkx_reads_the_graphml(embedded, awkward, tmp_path):
    project, model = awkward
    graphmodel.dump(project, format="graphml", model=model, out=tmp_path / "g.graphml")
    graph = networkx.read_graphml(tmp_path / "g.graphml", force_multigraph=True)

    def flat(props):
        return {k: json.dumps(v, ensure_ascii=False) if type(v) is list else v for k, v in props}

    entries, edges = embedded.entries(), []
    for entry in entries:
        props = flat(entry["props"].items())
        if "node" in entry:
            label = ":".join(each for each in entry["labels"] if each != "HandoffMemory")
            assert graph.nodes[entry["node"]] == props | {"label": label}
        else:
            edges.append((entry["from"], entry["to"], props | {"type": entry["edge"]}))
    assert all(edge in list(graph.edges(data=True)) for edge in edges[::10])
    assert (len(graph), len(graph.edges)) == (len(entries) - len(edges), len(edges))
    assert set(TEXTS[:5]) <= {name for _, name in graph.nodes(data="name")}


def test_graphml_says_what_xml_cannot_hold(folder):
    write_handoff(folder, 1, decisions=["A bell \a rings"])
    result = graphmodel.dump(folder, format="graphml")
    texts = [text for _, text in networkx.parse_graphml(result.text).nodes(data="text")]
    assert codes(result) == ["H002"] and "A bell \ufffd rings" in texts


def test_json_lines_are_the_snapshot(cli, embedded, awkward):
    project, model = awkward
    assert cli("dump", project, "--format", "jsonl", "--model", model).out == embedded.snapshot()


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_input_gives_the_same_bytes_in_any_folder(cli, tmp_path, format):
    written = []
    for name in ("one", "deep/two"):
        project = shutil.copytree(EXAMPLE, tmp_path / name / "bakery", copy_function=shutil.copy)
        (project / ".handoff/HANDOFF-009.md").write_text("No records, so a warning.\n")
        flags = "--format", format, "-o", tmp_path / name / "out", "--model", "memory", "--json"
        files = cli("dump", project, *flags).json["files"]
        written.append([open(file, "rb").read() for file in files])  # noqa: SIM115
    assert written[0] == written[1]
    assert not any(str(tmp_path).encode() in data for data in written[0])


def test_a_bad_file_or_destination_writes_nothing(cli, example, tmp_path):
    note = example / ".handoff/HANDOFF-001.md"
    before = note.read_bytes()
    for format, out in (("jsonl", note), ("csv", note), ("csv", "-"), ("cypher", tmp_path)):
        assert cli("dump", example, "--format", format, "-o", out).code == 2
    assert note.read_bytes() == before
    write_handoff(tmp_path / "other/.handoff", 1, decisions=["Fine"])
    note.write_bytes(b"\0binary\0\xff")
    outcome = cli("dump", example, tmp_path / "other", "--format", "jsonl", "-o", tmp_path / "out")
    assert outcome.code == 1 and note.name in outcome.err and not (tmp_path / "out").exists()
