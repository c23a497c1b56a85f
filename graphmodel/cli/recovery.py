"""`inventory`, `recover` and `publish`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from click import option

import graphmodel
from graphmodel.cli import options
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import usage, verb
from graphmodel.cli.terminal import short, show

if TYPE_CHECKING:
    from graphmodel.cli.results import InventoryResult, PublishResult, RecoveryResult

_USUAL = "output/private/handoff-v2/recovery"

_manifest = option("--manifest", metavar="FILE", help=f"default: {_USUAL}/manifest.json")


@verb("inventory")
@options.roots
@option("--out", metavar="FOLDER", help=f"default: {_USUAL} in this git work tree")
@options.as_json
@options.target
def inventory(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Freeze the inventory and manifest that `recover` reads."""
    result = graphmodel.inventory(paths, **given)
    show(result, as_json, _inventory_lines(result))


@verb("recover")
@_manifest
@option("--inventory", metavar="FILE", help="default: beside the manifest")
@option(
    "--classification",
    metavar="FILE",
    help="work contexts and tracks, labelled by a model or a person (default: none)",
)
@option("--out", metavar="FOLDER", help=f"default: {_USUAL}/candidates")
@flag(
    "--allow-missing-predecessors",
    help="leave `continues` null where it names a missing handoff, and do not stop",
)
@options.model
@options.as_json
def recover(as_json: bool, **given: Any) -> None:
    """Stage v2 metadata and sidecars for historical handoffs."""
    result = graphmodel.recover(**given)
    show(result, as_json, _recovery_lines(result))


@verb("publish")
@option("--candidates", metavar="FOLDER", help=f"default: {_USUAL}/candidates")
@_manifest
@option(
    "--replace",
    multiple=True,
    metavar="DESTINATION=SHA256",
    help="replace a held file that you reviewed, if it still has this hash; may be repeated",
)
@options.as_json
def publish(replace: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Put staged files beside their handoffs, create-only."""
    if not all("=" in approval for approval in replace):
        raise usage("`--replace` takes DESTINATION=SHA256")
    approvals: dict[str, str] = dict(approval.rsplit("=", 1) for approval in replace)
    result = graphmodel.publish(replace=approvals, **given)
    show(result, as_json, _publish_lines(result))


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
