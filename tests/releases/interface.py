"""What programs can rely on, as sets of sentences. A later release may only add sentences.

The exception is a sentence with `requires`: a new one about an old function, verb or tool breaks
its callers, and a lost one breaks nobody.
"""

import asyncio
import enum
import inspect
import json
import os
import re
import sys
from collections.abc import Mapping

import click
from mcp import Client, StdioServerParameters

import graphmodel
from graphmodel.cli.verbs import verb_named
from tests.releases.projects import MODEL, answer_requests, run, succeed, write_projects
from tests.support import COMMAND

NO_TARGET = [sys.executable, "-c", "print('{\"targets\": []}')"]


def breaks(released, today):
    """What stops a program that was written against `released`."""
    found = []
    for sentence in set(released) - set(today):
        argument, has_default, _ = sentence.partition(" defaults to ")
        # None leaves the default to be decided later, by the environment for example.
        decided_later = has_default and f"{argument} defaults to None" in today
        if " requires " not in sentence and not decided_later:
            found.append(f"lost: {sentence}")
    for sentence in set(today) - set(released):
        owner, is_required, _ = sentence.partition(" requires ")
        if is_required and f"{owner} exists" in released:
            found.append(f"new: {sentence}")
    return sorted(found)


def signatures():
    for name in graphmodel.__all__:
        yield f"{name} exists"
        value = getattr(graphmodel, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            yield f"{name} is an exception"
        if name in ("Plan", "Here", "Written"):  # made by `compile_model`, or as `str` is
            continue
        for position, each in enumerate(inspect.signature(value).parameters.values()):
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                continue
            if each.kind is not each.POSITIONAL_ONLY:
                yield f"{name} takes {each.name} by name"
            if each.kind is not each.KEYWORD_ONLY:
                yield f"{name} takes {each.name} at position {position}"
            if each.default is each.empty:
                yield f"{name} requires {each.name}"
            else:
                yield f"{name} {each.name} defaults to {each.default!r}"


def listed_verbs():
    return re.findall(r"^  ([a-z][a-z-]*)  +\S", succeed("help", "all"), re.MULTILINE)


def flags(verbs):
    for verb in verbs:
        if run(verb, "--help").code:
            continue
        yield f"{verb} exists"
        command = verb_named(verb)
        declared = command.get_params(click.Context(command, help_option_names=["-h", "--help"]))
        for position, word in enumerate(it for it in declared if isinstance(it, click.Argument)):
            yield f"{verb} takes argument {position}"
            if word.nargs == -1:
                yield f"{verb} takes many of argument {position}"
            if word.required:
                yield f"{verb} requires argument {position}"
        for option in (it for it in declared if isinstance(it, click.Option)):
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{verb} takes {flag} {'alone' if option.is_flag else 'with a value'}"
                if option.required:
                    yield f"{verb} requires {flag}"
                yield from (
                    f"{verb} takes {flag} {it}" for it in getattr(option.type, "choices", ())
                )


def shape(path, value):
    """The keys, attributes and kinds of value in a result. Null says nothing of the kind."""
    yield f"{path} is there"
    if path.endswith(".warnings"):  # which ones a run gives is no promise
        value = value[:0]
    if isinstance(value, Mapping):
        yield f"{path} is a mapping"
        for key, inner in value.items():
            if "/" not in str(key):
                yield from shape(f"{path}.{key}", inner)
    elif type(value).__module__.startswith("graphmodel"):
        for name in _attributes(value):
            yield from shape(f"{path}.{name}", getattr(value, name))
    elif isinstance(value, list | tuple):
        yield f"{path} is a sequence"
        for inner in value:
            yield from shape(f"{path}[]", inner)
    else:
        kinds = {"a bool": bool, "a number": int | float, "text": str, "a path": os.PathLike}
        if kind := next((k for k, types in kinds.items() if isinstance(value, types)), None):
            yield f"{path} is {kind}"


def _attributes(value):
    """The public ones. Of a plan and of a diagnostic's code, the manual promises only some."""
    if isinstance(value, graphmodel.Plan):
        names = ["engine", "model_version", "to_json"]
    elif isinstance(value, enum.Enum):
        names = ["id"]
    else:
        inherited = dir(tuple) if isinstance(value, tuple) else dir(Exception)
        names = [name for name in dir(value) if name not in inherited and name[0] != "_"]
    return [name for name in names if hasattr(value, name)]


def _prepare(folder):
    (folder / "model.yaml").write_text(MODEL)
    (folder / "broken.yaml").write_text("extends: default\nversion: 1\nnodez: {}\n")
    return write_projects(folder)


def result_fields(folder):
    """Call every function that returns, in an empty `folder`."""
    garden, _, shop = roots = _prepare(folder)
    notes, audit = shop / ".handoff", folder / "audit"
    requests, responses = folder / "requests.jsonl", folder / "responses.jsonl"
    graph = {"target": graphmodel.Target(db=folder / "graph.kgl")}

    def call(name, *args, **options):
        return shape(f"{name}()", getattr(graphmodel, name)(*args, **options))

    yield from (f"Target().{name} is there" for name in _attributes(graph["target"]))
    try:
        graphmodel.validate_model(folder / "broken.yaml")
    except graphmodel.GraphModelError as failure:
        yield from shape("GraphModelError", failure)
    yield from call("validate_model", folder / "model.yaml")
    yield from call("compile_model")
    (plan := folder / "plan.json").write_text(graphmodel.compile_model().to_json(), "utf-8")
    yield from call("check_plan", plan)
    yield from call("explain")
    traced = call("trace", notes / "HANDOFF-001.md")
    covered = call("coverage", shop, against=folder / "model.yaml")
    # Of their parts, only the JSON is promised.
    yield from (line for line in (*traced, *covered) if line.count(".") < 2)
    yield from call("test_model", "memory")
    yield from call("facts", "## Decisions\n\n- Bake at night.\n")
    yield from call("dump", shop, format="jsonl")
    yield from call("read", notes / "HANDOFF-003.md")
    yield from call("ai_requests", roots, out=requests, git_history=True)
    answer_requests(requests, responses)
    yield from call("ai_run", garden, command=NO_TARGET)
    yield from call("ai_apply", roots, responses=responses)
    yield from call("sync", roots, git_history=True, **graph)
    yield from call("status", **graph)
    yield from call("snapshot", **graph)
    yield from call("query", "decisions", **graph)
    yield from call("search", "sqlite", type="decision", **graph)
    yield from call("show", "HANDOFF-003.md", **graph)
    yield from call("brief", out=folder / "briefing.md", **graph)
    yield from call("view", out=folder / "graph.html", **graph)
    yield from call("collect", shop)
    yield from call("export", shop)
    yield from call("extract", shop)
    yield from call("validate", notes)
    yield from call("import_saved", notes / "HANDOFF-001.md", **graph)
    yield from call("import_pending", **graph)
    for name in ("import_handoffs", "reconcile", "rebuild"):
        yield from call(name, notes, **graph)
    yield from call("forget", "shop", dry_run=True, **graph)
    manifest, candidates = audit / "manifest.json", audit / "candidates"
    yield from call("inventory", garden, out=audit)
    yield from call("recover", manifest=manifest, out=candidates)
    yield from call("publish", manifest=manifest, candidates=candidates)
    yield from call("setup", "codex", folder=shop, dry_run=True, **graph)


def json_keys(folder):
    """Run every verb that prints JSON, in an empty `folder`."""
    garden, _, shop = roots = _prepare(folder)
    notes, audit = shop / ".handoff", folder / "audit"
    requests, responses = folder / "requests.jsonl", folder / "responses.jsonl"
    graph = "--db", folder / "graph.kgl"

    def call(title, *args):
        """`title` is the verb, and after a comma what sets this run apart."""
        outcome = run(*title.partition(",")[0].split(), *args, "--json")
        yield f"{title}: exits with {outcome.code}"
        if outcome.out:
            yield from shape(f"{title}: $", json.loads(outcome.out))

    yield from call("validate-model", folder / "model.yaml")
    yield from call("validate-model, invalid", folder / "broken.yaml")
    yield from call("compile", "--out", plan := folder / "plan.json")
    yield from call("compile --check", plan)
    yield from call("compile --check, stale", plan, "--model", folder / "model.yaml")
    yield from call("explain --handoff", notes / "HANDOFF-001.md")
    yield from call("explain --corpus", shop, "--against", folder / "model.yaml")
    yield from call("test --model memory")
    yield from call("dump --format jsonl", shop, "--out", folder / "dump.jsonl")
    yield from call("read", notes / "HANDOFF-003.md")
    yield from call("ai-requests", *roots, "--git-history", "--out", requests)
    answer_requests(requests, responses)
    yield from call("ai-run", garden, "--command", "echo '{\"targets\": []}'")
    yield from call("ai-apply", *roots, "--responses", responses)
    yield from call("sync --dry-run", shop, *graph)
    yield from call("sync", *roots, "--git-history", *graph)
    yield from call("sync, no such folder", folder / "absent", *graph)
    yield from call("sync, no such option", shop, "--no-such-option", *graph)
    yield from call("status", *graph)
    yield from call("query", *graph)
    yield from call("query next", *graph)
    yield from call("search sqlite --type decision", *graph)
    yield from call("show HANDOFF-003.md", *graph)
    yield from call("collect", shop)
    yield from call("export", shop)
    yield from call("extract", shop)
    yield from call("validate", notes)
    yield from call("validate, invalid", folder / "absent.graph.json")
    yield from call("import-saved", notes / "HANDOFF-001.md", *graph)
    yield from call("import-pending", *graph)
    for verb in ("import", "reconcile", "rebuild"):
        yield from call(verb, notes, *graph)
    last = notes / "HANDOFF-003.md"
    last.write_text(last.read_text("utf-8").replace("2026-03-16", "2026-03-17"), "utf-8")
    yield from call("sync --dry-run, an edit", shop, *graph)
    yield from call("forget", "shop", *graph)
    manifest, candidates = ("--manifest", audit / "manifest.json"), audit / "candidates"
    yield from call("inventory", garden, "--out", audit)
    yield from call("recover", *manifest, "--out", candidates)
    yield from call("publish", *manifest, "--candidates", candidates)


def mcp_tools(folder, command=COMMAND):
    """Ask a real server over stdio, in an empty `folder`."""
    graph, briefing = ["--db", str(folder / "graph.kgl")], folder / "briefing.md"
    succeed("sync", *_prepare(folder), *graph)
    server = StdioServerParameters(
        command=command[0],
        args=[*command[1:], "serve", *graph],
        env={**os.environ, "NEO_HANDOFF_FILE_PATH": str(briefing)},
    )
    found = []

    async def converse():
        async with Client(server) as client:

            async def call(title, **arguments):
                reply = await client.call_tool(title.partition(",")[0], arguments)
                found.extend(shape(f"{title}: $", reply.structured_content))

            for tool in (await client.list_tools()).tools:
                found.extend(_tool(tool))
            await call("get_sandman_handoff, before a briefing")
            succeed("brief", "--out", briefing, *graph)
            await call("get_sandman_handoff")
            await call("search", words="orders", type="decision", limit=1)
            await call("query", name="decisions", limit=1)
            await call("query, without a name")
            await call("brief", project="shop")
            await call("show", source="HANDOFF-003.md")
            await call("check_handoff", draft="## Next Steps\n\n- Hire.\n", project="shop")

    asyncio.run(converse())
    return found


def _tool(tool):
    yield f"{tool.name} exists"
    if tool.annotations and tool.annotations.read_only_hint:
        yield f"{tool.name} only reads"
    yield from (f"{tool.name} requires {name}" for name in tool.input_schema.get("required", ()))
    for name, schema in tool.input_schema.get("properties", {}).items():
        for option in schema.get("anyOf", [schema]):
            yield f"{tool.name} takes {name} as {option.get('type')}"
