"""The verbs that need no graph: `validate-model`, `compile`, `explain` and `read`."""

from __future__ import annotations

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run, add_engine, add_json, add_mask, add_model
from graphmodel.cli.outcome import show, verdict
from graphmodel.cli.workbench import explain as explain
from graphmodel.cli.workbench import test as test
from graphmodel.diagnostics import Code, Span, error
from graphmodel.engines.location import DEFAULT_NAMESPACE
from graphmodel.files import atomic

if TYPE_CHECKING:
    from graphmodel.compiler.dialects import Engine
    from graphmodel.modelling.read import Reading

DIFFERENCE_LINES = 40


def validate_model(parser: Parser) -> Run:
    parser.add_argument("file", nargs="?", metavar="FILE", help="the same as `--model FILE`")
    add_model(parser)
    parser.add_argument("--strict", action="store_true", help="take warnings for errors")
    add_json(parser)

    def run(args: Args) -> None:
        name = args.file or args.model
        with verdict(args.json):
            valid = graphmodel.validate_model(name, strict=args.strict)
        terminal.report(valid.warnings)
        if args.json:
            notes = [diagnostic.to_json() for diagnostic in valid.warnings]
            terminal.out_json({"valid": True, "model_version": valid.version, "diagnostics": notes})
        else:
            terminal.out(
                f"{name} is valid: {len(valid.nodes)} node types, {len(valid.relationships)} "
                f"relationships, {len(valid.rules)} rules, version {valid.version}"
            )

    return run


def compile(parser: Parser) -> Run:
    add_model(parser)
    add_engine(parser)
    parser.set_defaults(engine=None)  # `--check` takes the plan's
    help = "add what another program needs to import facts: shapes, stages, repeatable steps"
    parser.add_argument("--contract", action="store_true", default=None, help=help)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("-o", "--out", metavar="FILE", default="-", help="default: standard output")
    help = "write nothing; exit with 1 and a difference if this saved plan is stale"
    either.add_argument("--check", metavar="PLAN", help=help)
    add_json(parser)

    def run(args: Args) -> None:
        if args.check is not None:
            _check_plan(args)
            return
        engine: Engine = args.engine or "neo4j"
        plan = graphmodel.compile_model(args.model, engine=engine, contract=bool(args.contract))
        terminal.report(graphmodel.validate_model(args.model).warnings)
        if args.out == "-":
            sys.stdout.write(plan.to_json())
        elif args.out == args.model or args.out.lower().endswith((".yaml", ".yml", ".md")):
            parser.error(f"{args.out} is named like a model or a handoff; call the plan *.json")
        else:
            atomic.write(Path(args.out), plan.to_json().encode())
            terminal.note(
                f"wrote the {plan.engine} plan of model {plan.model_version} to {args.out}"
            )
            if args.json:
                version = plan.model_version
                terminal.out_json({"file": args.out, "engine": engine, "model_version": version})

    return run


def _check_plan(args: Args) -> None:
    found = graphmodel.check_plan(
        args.check, model=args.model, engine=args.engine, contract=args.contract
    )
    lines = found.difference.split("\n")[:-1]
    if len(lines) > DIFFERENCE_LINES:
        lines[DIFFERENCE_LINES:] = [f"... {len(lines) - DIFFERENCE_LINES} more; `--json` has all"]
    current = [f"{args.check} is current: model {found.model_version}"]
    show(found, args.json, current if found.current else [found.summary, *lines])
    if not found.current:
        sys.stdout.flush()
        again = ["graphmodel", "compile", "--model", args.model, "-o", args.check]
        again += ["--engine", found.engine] if found.engine != "neo4j" else []
        again += ["--contract"] if found.contract else []
        message = f"this is not the plan of `{args.model}`"
        raise error(Code.STALE_PLAN, message, Span(args.check), f"run `{shlex.join(again)}`")


def dump(parser: Parser) -> Run:
    help = "a project, handoff folder or file"
    parser.add_argument("paths", nargs="+", metavar="ROOT", help=help)
    help = "for cypher-shell, `neo4j-admin database import`, graph tools, or as `snapshot`"
    formats = ["cypher", "csv", "graphml", "jsonl"]
    parser.add_argument("--format", choices=formats, required=True, help=help)
    help = "a file; for `csv` a folder (default: standard output)"
    parser.add_argument("-o", "--out", metavar="PATH", default="-", help=help)
    add_model(parser)
    options.add_excluding(parser)
    help = "read each committed revision of a rolling file"
    parser.add_argument("--git-history", action="store_true", help=help)
    help = "leave out matching files and folders"
    parser.add_argument("--exclude", action="append", metavar="GLOB", help=help)
    add_mask(parser)
    add_json(parser)

    def run(args: Args) -> None:
        with terminal.progress() as progress:
            result = graphmodel.dump(
                args.paths,
                format=args.format,
                out=None if args.out == "-" else args.out,
                model=args.model,
                namespace=DEFAULT_NAMESPACE if args.namespace is None else args.namespace,
                target=options.target_of(args) if args.db or args.uri else None,
                git_history=args.git_history,
                exclude=args.exclude or (),
                mask=args.mask,
                progress=progress,
            )
        counts = f"{result.nodes} nodes and {result.relationships} relationships"
        if result.text is None or args.json:
            show(result, args.json, [f"wrote {counts} to {args.out}"])
            return
        terminal.report(result.warnings)
        sys.stdout.write(terminal.safe(result.text) if sys.stdout.isatty() else result.text)

    return run


def read(parser: Parser) -> Run:
    from argparse import BooleanOptionalAction

    from graphmodel.text.words import counted

    parser.add_argument("file", metavar="FILE", help="a Markdown handoff")
    add_model(parser)
    help = "also read metadata from header lines and the file's name (on unless turned off)"
    parser.add_argument("--headers", action=BooleanOptionalAction, help=help)
    add_mask(parser)
    add_json(parser)

    def run(args: Args) -> None:
        reading = graphmodel.read(
            args.file, model=args.model, headers=args.headers is not False, mask=args.mask
        )
        terminal.report(reading.warnings)
        if args.json:
            terminal.out_json(reading.to_json())
            return
        for name, value in reading.metadata.items():
            if value is not None:
                terminal.out(f"{name}: {', '.join(value) if isinstance(value, list) else value}")
        section = None
        for record in reading.records:
            if section != (section := (record.source_section, record.type)):
                terminal.out(f"\n{record.source_section} -> {record.type}")
            lines = f"L{record.source_line_start}-{record.source_line_end}"
            text = " ".join(record.text.split())
            terminal.out(f"  {lines:<10} {text if len(text) <= 86 else text[:85] + '…'}")
        sections = counted(len(reading.skipped_sections), "section")
        terminal.out(f"\n{counted(len(reading.records), 'record')}, {sections} skipped")
        for skipped in reading.skipped_sections:
            terminal.out(f"  L{skipped['line']:<9} {skipped['heading']}: {skipped['reason']}")
        _print_lines(reading)

    return run


def _print_lines(reading: Reading) -> None:
    counts: Counter[str] = Counter()
    for run in reading.lines:
        counts[run["use"].replace("_", " ")] += run["end"] + 1 - run["start"]
    uses = ", ".join(f"{use} {count}" for use, count in counts.most_common())
    terminal.out(f"\n{counts.total()} lines" + (f": {uses}" if uses else ""))
    for run in reading.lines:
        if run["use"] == "passed_over":
            lines = f"L{run['start']}-{run['end']}"
            terminal.out(f"  {lines:<10} {run['reason']}")
