"""`explain` and `test`, of the group Model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import (
    Args,
    Parser,
    Run,
    add_engine,
    add_json,
    add_mask,
    add_model,
    positive_int,
)
from graphmodel.cli.outcome import show

if TYPE_CHECKING:
    from graphmodel.modelling.workbench.coverage import Coverage, RuleCoverage
    from graphmodel.modelling.workbench.effect import Effect
    from graphmodel.modelling.workbench.testing import Tested

FEW = 3  # samples for each rule, where no rule is named
DETAILS = 20  # lines under a failure
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def explain(parser: Parser) -> Run:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="explain only this rule")
    parser.add_argument("--rule", dest="named", metavar="RULE", help="the same as RULE")
    add_model(parser)
    parser.add_argument("--handoff", metavar="FILE", help="show what each rule makes of it")
    help = "with `--handoff`: only this line, and the first stage that said no to it"
    parser.add_argument("--line", metavar="N", type=positive_int, help=help)
    help = "count what each rule reads, drops and makes in these notes, and name dead rules"
    parser.add_argument("--corpus", metavar="ROOT", nargs="+", action="extend", help=help)
    help = "show what changed since that model; with `--corpus`, in the graph"
    parser.add_argument("--against", metavar="OLD-MODEL", help=help)
    help = "with `--corpus` and `--against`: exit with 1 if the graph changes"
    parser.add_argument("--exit-code", action="store_true", help=help)
    parser.add_argument(
        "--format", choices=["text", "mermaid"], default="text", help="default: text"
    )
    add_engine(parser)
    options.add_excluding(parser)
    add_mask(parser)
    add_json(parser)

    def run(args: Args) -> int:
        _check_usage(parser, args)
        chosen = {"model": args.model, "rule": args.rule or args.named, "mask": args.mask}
        if args.corpus:
            found = graphmodel.coverage(
                args.corpus, against=args.against, target=options.target_of(args), **chosen
            )
            most = None if chosen["rule"] else FEW
            lines = _coverage(found, most) if found.changes is None else _changes(found, most)
            show(found, args.json, lines)
            return int(args.exit_code and bool(found.changes))
        if args.handoff is not None:
            traced = graphmodel.trace(
                args.handoff, line=args.line, target=options.target_of(args), **chosen
            )
            show(traced, args.json, [traced.text_form()])
        else:
            form = {"against": args.against, "format": args.format, "engine": args.engine}
            terminal.out(graphmodel.explain(**chosen, **form), end="")
        return 0

    return run


def _check_usage(parser: Parser, args: Args) -> None:
    has_file, has_notes = args.handoff is not None, args.handoff is not None or args.corpus
    if (has_notes and args.format != "text") or (has_file and (args.corpus or args.against)):
        parser.error("these options ask for different explanations")
    if args.line and not has_file:
        parser.error("`--line` goes with `--handoff FILE`")
    if args.exit_code and not (args.corpus and args.against):
        parser.error("`--exit-code` goes with `--corpus ROOT` and `--against OLD-MODEL`")
    if args.json and not has_notes:
        parser.error("`--json` goes with `--handoff` or `--corpus`; `compile` gives a model's JSON")


def _coverage(found: Coverage, most: int | None) -> Iterator[str]:
    yield f"{_read(found)}\n"
    rows = [["rule", "texts", "hits", "dropped", "lost", "nodes", "edges"]]
    for r in found.rules:
        counts = r.texts, r.hits, r.dropped.count, r.lost.count, r.nodes, r.edges
        rows += [[r.rule, *(f"{count:,}" for count in counts)]] if r.texts or not most else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    for rule in found.rules:
        if lines := list(_tallies(rule, most)):
            yield from (f"\n{rule.rule}", *lines)
    if dead := [rule.dead for rule in found.rules if rule.dead]:
        yield "\nDead: these make nothing here"
        width = max(len(each.rule) for each in dead)
        for each in dead:
            first, *details = each.told()
            yield f"  {each.rule:<{width}}  {first}"
            yield from (f"  {'':{width}}  {detail}" for detail in details)


def _tallies(rule: RuleCoverage, most: int | None) -> Iterator[str]:
    for name in ("values", "dropped", "lost", "null", "unresolved"):
        for i, each in enumerate(getattr(rule, name).commonest[:most]):
            place = "" if most and name == "values" else _place(each)
            yield f"  {'' if i else name:<10} {each['count']:>6,}  {each['text']}{place}"
    yield from (f"  {note}" for note in rule.notes)


def _changes(found: Coverage, most: int | None) -> Iterator[str]:
    if not found.changes:
        yield f"No change in the graph of {_read(found)}."
        return
    yield f"Changes in the graph of {_read(found)}:"
    for effect in found.changes:
        yield f"\n{effect.rule}: {_counts(effect)}"
        for change, sign in _SIGNS.items():
            for each in [each for each in effect.samples if each["change"] == change][:most]:
                yield f"  {sign} {each['name']}{_place(each)}"
                yield from (f"      {difference}" for difference in each["difference"])


def _counts(effect: Effect) -> str:
    parts = (
        [name, *(f"{_SIGNS[change]}{count:,}" for change, count in counts.items() if count)]
        for name, counts in (("nodes", effect.nodes), ("edges", effect.edges))
    )
    return ", ".join(" ".join(part) for part in parts if part[1:])


def _read(found: Coverage) -> str:
    parts = (_count(found.handoffs, "handoff"), _count(found.documents, "document"))
    return " and ".join(part for part in parts if not part.startswith("0 ")) or "no files"


def _place(sample: Mapping[str, Any]) -> str:
    return f"  ({terminal.short(sample['file'])}{f':{line}' if (line := sample['line']) else ''})"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def test(parser: Parser) -> Run:
    parser.add_argument("paths", nargs="*", metavar="ROOT", help="the notes for each `expect`")
    options.add_excluding(parser)
    add_model(parser)
    add_mask(parser)
    add_json(parser)

    def run(args: Args) -> int:
        if models := [path for path in args.paths if path.lower().endswith((".yaml", ".yml"))]:
            parser.error(f"a ROOT holds notes; write `--model {models[0]}`")
        tested = graphmodel.test_model(
            args.model, args.paths, mask=args.mask, target=options.target_of(args)
        )
        show(tested, args.json, _results(tested))
        return int(not tested.passed)

    return run


def _results(tested: Tested) -> Iterator[str]:
    for failure in tested.failures:
        yield terminal.render(failure.diagnostic).rstrip()
        yield from (f"  {terminal.short(line)}" for line in failure.details[:DETAILS])
        if more := len(failure.details[DETAILS:]):
            yield f"  ... and {more} more; `--json` lists them all"
        yield ""
    if tested.untested:
        yield f"No examples: {', '.join(tested.untested)}"
    ran = f"{_count(tested.examples, 'example')} and {_count(tested.expectations, 'expectation')}"
    yield f"{ran}: {'all passed' if tested.passed else f'{len(tested.failures)} failed'}"
