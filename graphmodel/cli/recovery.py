"""`inventory`, `recover` and `publish`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import graphmodel
from graphmodel.cli import options
from graphmodel.cli.options import Args, Parser, Run, add_json, add_model, add_roots
from graphmodel.cli.outcome import show
from graphmodel.cli.terminal import short

if TYPE_CHECKING:
    from graphmodel.sidecars.recovery.inventory import InventoryResult
    from graphmodel.sidecars.recovery.publish import PublishResult
    from graphmodel.sidecars.recovery.recover import RecoveryResult

_USUAL = "output/private/handoff-v2/recovery"


def inventory(parser: Parser) -> Run:
    add_roots(parser, "ROOT")
    parser.add_argument("--out", metavar="FOLDER", help=f"default: {_USUAL} in this git work tree")
    add_json(parser)
    options.add_excluding(parser)

    def run(args: Args) -> None:
        result = graphmodel.inventory(args.paths, out=args.out, target=options.target_of(args))
        show(result, args.json, _inventory_lines(result))

    return run


def recover(parser: Parser) -> Run:
    parser.add_argument("--manifest", metavar="FILE", help=f"default: {_USUAL}/manifest.json")
    parser.add_argument("--inventory", metavar="FILE", help="default: beside the manifest")
    help = "work contexts and tracks, labelled by a model or a person (default: none)"
    parser.add_argument("--classification", metavar="FILE", help=help)
    parser.add_argument("--out", metavar="FOLDER", help=f"default: {_USUAL}/candidates")
    help = "leave `continues` null where it names a missing handoff, and do not stop"
    parser.add_argument("--allow-missing-predecessors", action="store_true", help=help)
    add_model(parser)
    add_json(parser)

    def run(args: Args) -> None:
        result = graphmodel.recover(
            manifest=args.manifest,
            inventory=args.inventory,
            classification=args.classification,
            out=args.out,
            model=args.model,
            allow_missing_predecessors=args.allow_missing_predecessors,
        )
        show(result, args.json, _recovery_lines(result))

    return run


def publish(parser: Parser) -> Run:
    parser.add_argument("--candidates", metavar="FOLDER", help=f"default: {_USUAL}/candidates")
    parser.add_argument("--manifest", metavar="FILE", help=f"default: {_USUAL}/manifest.json")
    help = "replace a held file that you reviewed, if it still has this hash; may be repeated"
    parser.add_argument(
        "--replace", action="append", default=[], metavar="DESTINATION=SHA256", help=help
    )
    add_json(parser)

    def run(args: Args) -> None:
        if not all("=" in approval for approval in args.replace):
            parser.error("`--replace` takes DESTINATION=SHA256")
        approvals: dict[str, str] = dict(approval.rsplit("=", 1) for approval in args.replace)
        result = graphmodel.publish(
            candidates=args.candidates, manifest=args.manifest, replace=approvals
        )
        show(result, args.json, _publish_lines(result))

    return run


def _inventory_lines(result: InventoryResult) -> Iterator[str]:
    for each in result.collections:
        yield f"{short(each.folder)}: project {each.project_id}, {each.project_uuid}"
    yield f"listed {result.handoffs} handoff(s) in {short(result.inventory)}"
    yield f"check each project_id in {short(result.manifest)}, then run `graphmodel recover`"


def _recovery_lines(result: RecoveryResult) -> Iterator[str]:
    nulls = ", ".join(f"{name} {count}" for name, count in result.null_counts.items() if count)
    yield f"staged {result.handoffs} handoff(s) in {short(result.candidates)}"
    yield (
        f"  {result.continuations} continuation(s), {len(result.drift)} drifted, "
        f"{len(result.held)} held"
    )
    yield f"  null: {nulls or 'none'}"
    yield f"review {short(result.report)}, then run `graphmodel publish`"


def _publish_lines(result: PublishResult) -> Iterator[str]:
    held = [each.destination for each in result.held]
    lists = {"created": result.created, "replaced": result.replaced, "held": held}
    for state, files in lists.items():
        yield from (f"{state} {short(file)}" for file in files)
    counts = (f"{len(files)} {state}" for state, files in lists.items())
    yield f"{', '.join(counts)}, {len(result.unchanged)} unchanged"
