"""`make release`: have this version write every stored format, into a folder named after it.

Graphs, queues and manifests hold absolute paths. So the work is done in PLACE, which the Makefile
provides in a private mount namespace.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from unittest import mock

import graphmodel
from runtime import local_neo4j
from tests.dumps.test_dump import cypher_shell
from tests.faults.spare import PASSWORD, REMOTE, Spare
from tests.releases import interface, workspace
from tests.releases.projects import (
    MODEL,
    STRUCTURE,
    answer_requests,
    git,
    run,
    succeed,
    write_projects,
)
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
    ["show", "HANDOFF-003.md"],
    ["status"],
]
BASIC = [*(["query", name] for name in ("decisions", "failures", "next", "ids")), ["status"]]
TEAM = [
    *BASIC,
    ["query", "decisions", "--project", "acme/api"],
    ["query", "changes", "--since", "2026-05-11"],
    ["query", "about", "hopper.py"],
    ["search", "august"],
    ["search", "quenching"],
    ["show", "HANDOFF-001.md"],
    ["show", "0002-motor.md"],
]
WORKSPACE = PLACE / "workspace"
AGENTS = ("claude", "codex", "cursor", "gemini")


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
        _workspace(out, server)
        _loaded(out, server)
        _remote(out)
        _settings(out, server)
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
        (folder / "structure.yaml").write_text(STRUCTURE)


def _engines(name, server):
    server.clear()
    return Graph(graphmodel.Target(db=PLACE / f"{name}.kgl")), server


def _pin(out, name, graphs, questions, roots, options=()):
    """Store graphs that hold the same, their answers, and the `sync` that would build them."""
    folder = _new(out / "graphs" / name)
    (snapshot,) = {graph.snapshot() for graph in graphs}
    (folder / "snapshot.jsonl").write_text(snapshot, "utf-8")
    for graph in graphs:
        if graph.target.db:
            shutil.copyfile(graph.target.db, folder / "graph.kgl")
        else:
            (folder / "neo4j.cypher").write_text(_script(graph), "utf-8")
    sources = [PLACE / "projects", *PLACE.glob("workspace")]
    away = [source.rename(f"{source}.away") for source in sources]  # as they are when tests ask
    answers = [{"question": q, "answer": ask(graphs[0], q)} for q in questions]
    for moved, source in zip(away, sources, strict=True):
        moved.rename(source)
    _write_json(folder / "answers.json", answers)
    places = [str(root.relative_to(PLACE)) for root in roots]
    _write_json(folder / "sync.json", {"roots": places, "options": list(map(str, options))})
    return folder


def _graphs(out, server):
    roots = sorted((PLACE / "projects").iterdir())
    for name, model in _models().items():
        graphs = _engines(name, server)
        options = "--model", model, "--no-git-history" if name == "default" else "--git-history"
        for graph in graphs:
            succeed("sync", *roots, *options, *graph.flags)
        questions = [*QUESTIONS, ["query", "tickets"]] if name == "custom" else QUESTIONS
        _pin(out, name, graphs, questions, roots, options)


def _workspace(out, server):
    workspace.write(pinned := _new(out / "workspace"))
    workspace.lay_out(pinned, WORKSPACE, shallow=False)
    roots = [WORKSPACE / name for name in ("mill", "forge", "acme/api", "globex/api")]
    options = "--model", "memory", "--git-history", "--exclude", "drafts"
    graphs = _engines("team", server)
    for graph in graphs:
        succeed("sync", *roots, *options, *graph.flags)
    shutil.rmtree(WORKSPACE)
    workspace.lay_out(pinned, WORKSPACE)  # from here on only the graphs have the older revisions
    for graph in graphs:
        succeed("sync", *roots, *graph.flags)
    folder = _pin(out, "team", graphs, TEAM, roots, options)
    for kind in ("sync", "search"):  # what these verbs leave beside a graph
        shutil.copyfile(PLACE / f"team.kgl.{kind}", folder / f"graph.kgl.{kind}")

    for name, model, questions in (
        ("wiki", WORKSPACE / "wiki/model.yaml", [*BASIC, ["query", "links"]]),
        ("locker", "memory", [["query", "ids"], ["status"]]),
    ):
        graphs = _engines(name, server)
        for graph in graphs:
            succeed("sync", WORKSPACE / name, "--model", model, *graph.flags)
        _pin(out, name, graphs, questions, [WORKSPACE / name], ["--model", model])


def _loaded(out, server):
    """Graphs that no `sync` wrote."""
    mill, memory = WORKSPACE / "mill", ("--model", "memory", "--exclude", "drafts")
    server.clear()
    succeed("dump", mill, *memory, "--format", "cypher", "--out", PLACE / "dump.cypher")
    cypher_shell(server, PLACE / "dump.cypher")
    _pin(out, "dump", [server], BASIC, [mill], memory)

    shop, memory = PLACE / "projects/shop", memory[:2]
    server.clear()
    succeed("sync", shop, *memory, "--db", PLACE / "fed.kgl")
    feed = graphmodel.feed(target=graphmodel.Target(db=PLACE / "fed.kgl")).text
    command = [sys.executable, Path(graphmodel.__file__).parents[1] / "examples/importer/load.py"]
    env = os.environ | {"NEO4J_URI": server.target.uri}
    subprocess.run(command, input=feed, text=True, env=env, check=True)
    _pin(out, "importer", [server], BASIC, [shop], memory)

    graphs = _engines("sidecars", server)
    succeed("export", shop, "--headers")
    for graph in graphs:
        succeed("import", shop / ".handoff", *graph.flags)
    _pin(out, "sidecars", graphs, BASIC, [shop])


def _remote(out):
    """A graph on a server that counts as another host, and the aliases of this one's folders."""
    shop = PLACE / "projects/shop"
    with Spare(_new(PLACE / "remote")) as spare:
        spare.start()
        remote = "--uri", f"bolt+s://{REMOTE}:{spare.port}", "--allow-remote"
        variables = {"NEO4J_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(spare.certificate)}
        with mock.patch.dict(os.environ, variables):
            succeed("sync", shop, *remote)
            _pin(out, "remote", [spare.graph], BASIC[:-1], [shop])
    shutil.copytree(PLACE / "home/.local/share/handoff-memory/aliases", out / "aliases")


def _settings(out, server):
    """What `setup` writes for each way to start graphmodel, by scope, agent and path."""
    venv.create(PLACE / "venv", symlinks=True)
    python, script = PLACE / "venv/bin/python", PLACE / "venv/bin/graphmodel"
    on_path = _new(PLACE / "bin")
    (on_path / "git").symlink_to(shutil.which("git"))
    modules = os.pathsep.join([str(Path(graphmodel.__file__).parents[1]), *sys.path])

    def set_up(agent, scope, flags):
        with tempfile.TemporaryDirectory(dir=PLACE) as scratch:
            home, project = _new(Path(scratch, "home")), _new(Path(scratch, "project"))
            top = home if scope == "user" else project
            variables = {"HOME": str(home), "PATH": str(on_path), "PYTHONPATH": modules}
            if not flags:
                variables["NEO4J_PASSWORD"] = ""  # so that the default graph is the embedded one
            command = [python, "-m", "graphmodel", "setup", agent, *flags]
            command += ["--user"] if scope == "user" else []
            environment = os.environ | variables
            subprocess.run(command, cwd=top, env=environment, check=True, capture_output=True)
            files = (file for file in sorted(top.rglob("*")) if file.is_file())
            texts = {file.relative_to(top).as_posix(): file for file in files}
            return {
                name: file.read_text("utf-8")
                for name, file in texts.items()
                if not name.startswith((".cache/", ".local/"))
            }

    def pin(name, *flags):
        scopes = {s: {a: set_up(a, s, flags) for a in AGENTS} for s in ("project", "user")}
        _write_json(out / f"settings/{name}.json", scopes)

    _new(out / "settings")
    server.clear()
    pin("module-and-server", *server.flags)
    script.write_text(f'#!/bin/sh\nexec {python} -m graphmodel "$@"\n')
    script.chmod(0o755)
    pin("full-path")
    (on_path / "graphmodel").symlink_to(script)
    pin("bare")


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
        "sidecars-v3": ("shop", "export", "--model", PLACE / "structure.yaml"),
        "facts": ("shop", "extract"),
        "facts-memory": ("shop", "extract", "--model", "memory"),
        "facts-links": ("mill", "extract", "--model", "memory"),
    }
    for name, (project, verb, *model) in forms.items():
        source = WORKSPACE / project if project == "mill" else out / "projects" / project
        copy = PLACE / "files" / name / project
        shutil.copytree(source / ".handoff", copy / ".handoff")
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
