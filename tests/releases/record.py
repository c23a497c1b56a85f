"""`make release`: have this version write every stored format, into a folder named after it.

Graphs, queues and manifests hold absolute paths. So the work is done in PLACE, which the Makefile
provides in a private mount namespace.
"""

import json
import os
import secrets
import shutil
import sys
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import graphmodel
from runtime import local_neo4j
from tests.releases import interface
from tests.releases.projects import MODEL, answer_requests, git, run, succeed, write_projects
from tests.releases.stored import PLACE, RELEASES, ask
from tests.support import Graph

QUESTIONS = [
    *(["query", name] for name in ("decisions", "not-superseded", "failures", "next", "ids")),
    *(["query", name] for name in ("chain", "derived", "boundary")),
    ["query", "decisions", "--project", "shop", "--min-confidence", "0.95"],
    ["query", "changes", "--since", "2026-03-09"],
    ["query", "about", "store.py"],
    ["query", "project", "shop"],
    ["query", "handoff", "HANDOFF-003.md"],
    ["query", "client", "Café Nord"],
    ["query", "failures-by-context", "operations"],
    ["query", "MATCH (d:Decision) WHERE d.namespace = $namespace RETURN d.text AS text"],
    ["search", "sqlite"],
    ["search", "cracked", "--type", "failure"],
    ["search", "收据"],
    ["status"],
]


def main():
    destination = RELEASES / graphmodel.__version__
    if destination.exists():
        sys.exit(f"{destination} exists and is never written again; raise `__version__` first")
    PLACE.mkdir()
    with _server() as (uri, password):
        for name in list(os.environ):
            if name.startswith(("NEO4J_", "NEO_", "XDG_", "GRAPHMODEL_", "HANDOFF_", "GIT_")):
                del os.environ[name]
        os.environ.update(HOME=str(_new(PLACE / "home")), GIT_CONFIG_NOSYSTEM="1")
        os.environ["NEO4J_PASSWORD"] = password
        os.chdir(PLACE)
        out, server = _new(PLACE / "release"), Graph(graphmodel.Target(uri=uri))
        _projects(out)
        _graphs(out, server)
        _plans(out)
        _files(out, server)
        _recovery(out)
        _interface(out)
    files = sorted(path for path in out.rglob("*") if path.is_file())
    sums = (f"{sha256(f.read_bytes()).hexdigest()}  {f.relative_to(out)}\n" for f in files)
    (out / "SHA256SUMS").write_text("".join(sums))
    shutil.copytree(out, destination, copy_function=shutil.copyfile)
    print(f"wrote {len(files)} files to {destination}")


@contextmanager
def _server():
    if port := os.environ.get("TEST_NEO4J_PORT"):
        yield f"bolt://127.0.0.1:{port}", os.environ["TEST_NEO4J_PASSWORD"]
        return
    password = secrets.token_urlsafe(16)
    with local_neo4j.running(PLACE / "neo4j", password, heap="1g") as server:
        yield server.uri, password


def _new(folder):
    folder.mkdir(parents=True)
    return folder


def _write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _models():
    return {"default": "default", "memory": "memory", "custom": PLACE / "model.yaml"}


def _projects(out):
    roots = write_projects(PLACE / "projects")
    requests, responses = _new(out / "ai") / "requests.jsonl", out / "ai/responses.jsonl"
    succeed("ai-requests", *roots, "--git-history", "--out", requests)
    answer_requests(requests, responses)
    succeed("ai-apply", *roots, "--responses", responses)
    shutil.copytree(PLACE / "projects", out / "projects", ignore=shutil.ignore_patterns(".git"))
    (out / "kiln.fast-import").write_bytes(git(PLACE / "projects/kiln", "fast-export", "main"))
    for folder in (PLACE, out):
        (folder / "model.yaml").write_text(MODEL)


def _graphs(out, server):
    projects = PLACE / "projects"
    for name, model in _models().items():
        folder = _new(out / "graphs" / name)
        embedded = Graph(graphmodel.Target(db=PLACE / f"{name}.kgl"))
        server.clear()
        for graph in (embedded, server):
            graph.sync(sorted(projects.iterdir()), model=model, git_history=name != "default")
        shutil.copyfile(embedded.target.db, folder / "graph.kgl")
        (folder / "neo4j.cypher").write_text(_script(server), "utf-8")
        assert embedded.snapshot() == server.snapshot()
        (folder / "snapshot.jsonl").write_text(embedded.snapshot(), "utf-8")
        questions = [*QUESTIONS, ["query", "tickets"]] if name == "custom" else QUESTIONS
        projects.rename(PLACE / "away")  # as it is when the tests ask
        answers = [{"question": q, "answer": ask(embedded, q)} for q in questions]
        (PLACE / "away").rename(projects)
        _write_json(folder / "answers.json", answers)


def _script(server):
    """Cypher that makes the whole database again: schema, nodes, edges and bookkeeping."""
    schema = [
        *server.by_hand("SHOW CONSTRAINTS YIELD createStatement"),
        *server.by_hand(
            "SHOW INDEXES YIELD createStatement, type, owningConstraint "
            "WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement"
        ),
    ]
    statements = [r["createStatement"].replace(" FOR ", " IF NOT EXISTS FOR ", 1) for r in schema]
    nodes = server.by_hand(
        "MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS props "
        "ORDER BY n.id"
    )
    edges = server.by_hand(
        "MATCH (s)-[r]->(t) RETURN elementId(s) AS a, elementId(t) AS b, type(r) AS type, "
        "properties(r) AS props ORDER BY s.id, type, t.id"
    )
    names = {node["id"]: f"n{number}" for number, node in enumerate(nodes)}
    parts = [f"({names[n['id']]}:{':'.join(n['labels'])} {_literal(n['props'])})" for n in nodes]
    for edge in edges:
        start, end = names[edge["a"]], names[edge["b"]]
        parts.append(f"({start})-[:{edge['type']} {_literal(edge['props'])}]->({end})")
    statements.append("CREATE\n" + ",\n".join(parts))
    return "".join(f"{statement};\n" for statement in statements)


def _literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"`{key}`: {_literal(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if hasattr(value, "iso_format"):
        is_local = getattr(value, "tzinfo", True) is None
        function = ("local" if is_local else "") + type(value).__name__.lower()
        return f"{function}('{value.iso_format()}')"
    return json.dumps(value, ensure_ascii=False)


def _plans(out):
    folder = _new(out / "plans")
    for name, model in _models().items():
        for engine in ("embedded", "neo4j"):
            file = folder / f"{name}.{engine}.json"
            succeed("compile", "--model", model, "--engine", engine, "--out", file)


def _files(out, server):
    forms = {
        "sidecars-v1": ("garden", "export"),
        "sidecars-v2": ("shop", "export"),
        "facts": ("shop", "extract"),
        "facts-memory": ("shop", "extract", "--model", "memory"),
    }
    for name, (project, verb, *model) in forms.items():
        copy = shutil.copytree(out / "projects" / project, PLACE / "files" / name / project)
        succeed(verb, copy, *model)
        graph = Graph(graphmodel.Target(db=PLACE / f"{name}.kgl"))
        facts = ["--facts"] if verb == "extract" else []
        succeed("import", copy / ".handoff", *facts, *model, *graph.flags)
        (copy.parent / "snapshot.jsonl").write_text(graph.snapshot(), "utf-8")
    shutil.copytree(PLACE / "files", out / "files")

    del os.environ["NEO4J_PASSWORD"]  # so that the saves have to wait
    for handoff in sorted(PLACE.glob("files/sidecars-v2/shop/.handoff/*.md")):
        run("import-saved", handoff, *server.flags)
    (queue,) = PLACE.glob("home/.local/state/handoff-memory/*.json")
    shutil.copyfile(queue, _new(out / "queue") / "pending.json")
    status = json.loads(run("status", "--db", PLACE / "absent.kgl", "--json").out)
    (out / "queue/name.txt").write_text(Path(status["queue"]["file"]).name)


def _recovery(out):
    folder = PLACE / "recovery"
    garden = Path(shutil.copytree(out / "projects/garden", folder / "garden"))
    manifest, candidates = ("--manifest", folder / "audit/manifest.json"), folder / "audit/staged"
    succeed("inventory", garden, "--out", folder / "audit")
    labels = {"collection": "garden/.handoff", "path": "HANDOFF-001.md", "track": "watering"}
    classification = {"schema_version": 1, "classified_by": "keywords", "handoffs": [labels]}
    _write_json(labelled := folder / "classification.json", classification)
    succeed("recover", *manifest, "--classification", labelled, "--out", candidates)
    shutil.copytree(folder, out / "recovery", ignore=shutil.ignore_patterns("*.lock"))
    succeed("publish", *manifest, "--candidates", candidates)
    shutil.copytree(garden, out / "files/recovered/garden")
    graph = Graph(graphmodel.Target(db=PLACE / "recovered.kgl"))
    succeed("import", garden / ".handoff", *graph.flags)
    (out / "files/recovered/snapshot.jsonl").write_text(graph.snapshot(), "utf-8")


def _interface(out):
    kinds = {
        "signatures": interface.signatures(),
        "flags": interface.flags(interface.listed_verbs()),
        "result-fields": interface.result_fields(_new(PLACE / "fields")),
        "json-keys": interface.json_keys(_new(PLACE / "keys")),
        "mcp-tools": interface.mcp_tools(_new(PLACE / "tools")),
    }
    folder = _new(out / "interface")
    for kind, sentences in kinds.items():
        (folder / f"{kind}.txt").write_text("".join(f"{s}\n" for s in sorted(set(sentences))))


if __name__ == "__main__":
    main()
