"""The verbs of someone who writes a model. None needs a graph."""

from __future__ import annotations

import shlex
import sys
from typing import Any

from click import Choice, argument, option

import graphmodel
from graphmodel.cli import options, terminal, workbench
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import Several, positive_int, usage, verb
from graphmodel.cli.terminal import show
from graphmodel.diagnostics import Code, Span, error

DIFFERENCE_LINES = 40
SAMPLES = 3  # for each rule, where no rule is named


@verb("read")
@argument("file", help="a Markdown handoff")
@options.model
@option(
    "--headers/--no-headers",
    default=True,
    help="also read metadata from header lines and the file's name (on unless turned off)",
)
@options.mask
@options.as_json
def read(file: str, as_json: bool, **given: Any) -> None:
    """Show the records and metadata that a handoff gives."""
    reading = graphmodel.read(file, **given)
    show(reading, as_json, workbench.reading_lines(reading))


@verb("explain")
@argument("rule", required=False, help="explain only this rule")
@option("--rule", "named_rule", metavar="RULE", help="the same as RULE")
@options.model
@option("--file", "--handoff", "handoff", metavar="FILE", help="show what each rule makes of it")
@option(
    "--line",
    type=positive_int,
    metavar="N",
    help="with `--file`: only this line, and the first stage that said no to it",
)
@option(
    "--corpus",
    cls=Several,
    multiple=True,
    metavar="ROOT...",
    help="count what each rule reads, drops and makes in these notes, and name dead rules",
)
@option(
    "--against",
    metavar="OLD-MODEL",
    help="show what changed since that model; with `--corpus`, in the graph",
)
@flag("--exit-code", help="with `--corpus` and `--against`: exit with 1 if the graph changes")
@option("--format", type=Choice(["text", "mermaid"]), default="text", help="default: text")
@options.engine
@options.mask
@options.as_json
@options.target
def explain(
    rule: str | None,
    named_rule: str | None,
    handoff: str | None,
    line: int | None,
    corpus: tuple[str, ...],
    against: str | None,
    exit_code: bool,
    format: Any,
    engine: Any,
    as_json: bool,
    target: graphmodel.Target | None,
    **given: Any,
) -> int:
    """Describe a model or a rule, or what they make of your notes."""
    has_file, has_notes = handoff is not None, handoff is not None or corpus
    if (has_notes and format != "text") or (has_file and (corpus or against)):
        raise usage("these options ask for different explanations")
    if line and not has_file:
        raise usage("`--line` goes with `--file FILE`")
    if exit_code and not (corpus and against):
        raise usage("`--exit-code` goes with `--corpus ROOT` and `--against OLD-MODEL`")
    if as_json and not has_notes:
        raise usage("`--json` goes with `--file` or `--corpus`; `compile` gives a model's JSON")

    if rule and rule.lower().endswith((".yaml", ".yml")):
        raise usage(f"RULE is a rule's id; write `--model {rule}`")

    given["rule"] = rule or named_rule
    if corpus:
        with terminal.progress("reading"):
            found = graphmodel.coverage(corpus, against=against, target=target, **given)
        lines = workbench.coverage_lines if found.changes is None else workbench.change_lines
        show(found, as_json, lines(found, None if given["rule"] else SAMPLES))
        return int(exit_code and bool(found.changes))
    if handoff is not None:
        traced = graphmodel.trace(handoff, line=line, target=target, **given)
        show(traced, as_json, [traced.text_form()])
    else:
        text = graphmodel.explain(against=against, format=format, engine=engine or "neo4j", **given)
        terminal.out(text, end="")
    return 0


@verb("test")
@argument("paths", nargs=-1, metavar="[ROOT]...", help="the notes for each `expect`")
@options.model
@options.mask
@options.as_json
@options.target
def test(paths: tuple[str, ...], model: str, as_json: bool, **given: Any) -> int:
    """Run a model's examples, and check its expectations."""
    if models := [path for path in paths if path.lower().endswith((".yaml", ".yml"))]:
        raise usage(f"a ROOT holds notes; write `--model {models[0]}`")
    with terminal.progress("testing"):
        tested = graphmodel.test_model(model, paths, **given)
    show(tested, as_json, workbench.test_lines(tested))
    return int(not tested.passed)


@verb("validate-model")
@argument("file", required=False, help="the same as `--model FILE`")
@options.model
@flag("--strict", help="take warnings for errors")
@options.as_json
def validate_model(file: str | None, model: str, strict: bool, as_json: bool) -> None:
    """Report every error in a model."""
    name = file or model
    with terminal.verdict(as_json):
        valid = graphmodel.validate_model(name, strict=strict)
    terminal.report(valid.warnings)
    if as_json:
        notes = [diagnostic.to_json() for diagnostic in valid.warnings]
        terminal.out_json({"valid": True, "model_version": valid.version, "diagnostics": notes})
    else:
        terminal.out(
            f"{name} is valid: {len(valid.nodes)} node types, {len(valid.relationships)} "
            f"relationships, {len(valid.rules)} rules, version {valid.version}"
        )


@verb("compile")
@options.model
@options.engine
@option("-o", "--out", metavar="FILE", help="default: standard output")
@option(
    "--check",
    metavar="PLAN",
    help="write nothing; exit with 1 and a difference if this saved plan is stale",
)
@options.as_json
def compile_model(
    model: str, engine: Any, out: str | None, check: str | None, as_json: bool
) -> None:
    """Write a model's plan: its IR and all its Cypher."""
    if check is not None:
        if out is not None:
            raise usage("give `--out` or `--check`, not both")
        # What is not given is taken from the saved plan.
        _check_plan(check, model, as_json, engine=engine)
        return
    out = None if out == "-" else out
    plan = graphmodel.compile_model(model, engine=engine or "neo4j", out=out)
    terminal.report(graphmodel.validate_model(model).warnings)
    if out is None:
        sys.stdout.write(plan.to_json())
        return
    terminal.note(f"wrote the {plan.engine} plan of model {plan.model_version} to {out}")
    if as_json:
        terminal.out_json({"file": out, "engine": plan.engine, "model_version": plan.model_version})


def _check_plan(plan: str, model: str, as_json: bool, **given: Any) -> None:
    found = graphmodel.check_plan(plan, model=model, **given)
    lines = found.difference.split("\n")[:-1]
    if len(lines) > DIFFERENCE_LINES:
        lines[DIFFERENCE_LINES:] = [f"... {len(lines) - DIFFERENCE_LINES} more; `--json` has all"]
    current = [f"{plan} is current: model {found.model_version}"]
    show(found, as_json, current if found.current else [found.summary, *lines])
    if not found.current:
        sys.stdout.flush()
        again = ["graphmodel", "compile", "--model", model, "-o", plan]
        again += ["--engine", found.engine] if found.engine != "neo4j" else []
        message = f"this is not the plan of `{model}`"
        raise error(Code.STALE_PLAN, message, Span(plan), f"run `{shlex.join(again)}`")


@verb("dump")
@options.roots
@option(
    "--format",
    type=Choice(["cypher", "csv", "graphml", "jsonl"]),
    required=True,
    help="for cypher-shell, `neo4j-admin database import`, graph tools, or as `snapshot`",
)
@option(
    "-o",
    "--out",
    metavar="PATH",
    default="-",
    help="a file; for `csv` a folder (default: standard output)",
)
@options.model
@flag("--git-history", help="read each committed revision of a rolling file")
@option("--exclude", multiple=True, metavar="GLOB", help="leave out matching files and folders")
@options.mask
@options.as_json
@options.target
def dump(
    paths: tuple[str, ...], out: str, as_json: bool, target: graphmodel.Target | None, **given: Any
) -> None:
    """Write the graph as Cypher, CSV, GraphML or JSON Lines."""
    if target:  # its namespace is the dump's, and alone names no graph
        given.update(namespace=target.namespace, target=target if target.db or target.uri else None)
    with terminal.progress() as progress:
        result = graphmodel.dump(paths, out=None if out == "-" else out, progress=progress, **given)
    counts = f"{result.nodes} nodes and {result.relationships} relationships"
    if result.text is None or as_json:
        show(result, as_json, [f"wrote {counts} to {out}"])
        return
    terminal.report(result.warnings)
    sys.stdout.write(terminal.safe(result.text) if sys.stdout.isatty() else result.text)
