"""The verbs that write sidecars and facts files, check them and import them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from click import argument, option

import graphmodel
from graphmodel.cli import options, terminal
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import usage, verb
from graphmodel.cli.terminal import short, show
from graphmodel.cli.writing import print_result, target_line
from graphmodel.diagnostics import UNAVAILABLE

if TYPE_CHECKING:
    from graphmodel.cli.results import ExportResult, QueueResult

_sidecars = options.paths("PATH", "sidecars, or folders of them")
_facts = flag("--facts", help="read facts files, not sidecars")
_exporting = options.together(
    options.roots,
    options.model,
    flag(
        "--headers", help="also read metadata from header lines and the file's name, as `sync` does"
    ),
    options.as_json,
    options.target,
)
_importing = options.together(
    _sidecars,
    _facts,
    flag("--markdown", help="read Markdown handoffs, found as by `sync`, not sidecars"),
    options.write_handoffs,
)


@verb("export")
@_exporting
def export(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write a handoff's sidecar."""
    with terminal.progress("reading"):
        result = graphmodel.export(paths, **given)
    show(result, as_json, _file_lines(result))


@verb("validate")
@_sidecars
@_facts
@option("--model", metavar="MODEL", help=f"{options.MODELS} (default: the built-in one that fits)")
@options.as_json
def validate(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Check sidecars or facts files, offline."""
    with terminal.verdict(as_json):
        valid = graphmodel.validate(paths, **given)
    counts = (
        f"valid: {valid.files} file(s), {valid.projects} project(s), "
        f"{valid.handoffs} handoff(s), {valid.records} record(s)"
    )
    show(valid, as_json, [counts, f"payload digest: {valid.digest}"])


@verb("import")
@_importing
def import_handoffs(**given: Any) -> None:
    """Make the supplied handoffs current; others stay."""
    _import(graphmodel.import_handoffs, **given)


@verb("reconcile")
@_importing
def reconcile(**given: Any) -> None:
    """Import, repair drift and remove what is gone from the folders."""
    _import(graphmodel.reconcile, **given)


@verb("rebuild")
@_importing
def rebuild(**given: Any) -> None:
    """Make the namespace exactly the supplied handoffs."""
    _import(graphmodel.rebuild, **given)


@verb("import-saved")
@argument("handoff", help="a Markdown handoff with a sidecar")
@options.write
def import_saved(handoff: str, as_json: bool, **given: Any) -> None:
    """Queue a saved handoff's sidecar, then try the whole queue."""
    _print_retry(graphmodel.import_saved(handoff, **given), as_json)


@verb("import-pending")
@options.write
def import_pending(as_json: bool, **given: Any) -> int:
    """Retry the queued sidecars."""
    with terminal.progress("importing"):
        result = graphmodel.import_pending(**given)
    _print_retry(result, as_json)
    return UNAVAILABLE if result.pending else 0


@verb("collect")
@options.roots
@options.ignored("--model", "every model selects the same handoffs", metavar="MODEL")
@options.as_json
@options.target
def collect(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """List handoffs with their SHA-256."""
    result = graphmodel.collect(paths, **given)
    show(result, as_json, (f"{it.sha256}  {short(it.file)}" for it in result.handoffs))


@verb("extract")
@flag("--create-identity", help="create graph-project-id where a folder has no identity")
@_exporting
def extract(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write each handoff's facts file."""
    with terminal.progress("reading"):
        result = graphmodel.extract(paths, **given)
    show(result, as_json, _file_lines(result))


def _import(
    write: Callable[..., graphmodel.WriteResult],
    paths: tuple[str, ...],
    facts: bool,
    markdown: bool,
    as_json: bool,
    **given: Any,
) -> None:
    if facts and markdown:
        raise usage("give `--facts` or `--markdown`, not both")
    form = "facts" if facts else "markdown" if markdown else "sidecars"
    with terminal.progress() as progress:
        result = write(paths, form=form, progress=progress, **given)
    print_result(result, as_json)


def _file_lines(result: ExportResult) -> Iterator[str]:
    for file in result.created_identities:
        terminal.note(f"created {short(file)}; keep it, since every id comes from it")
    for each in result.files:
        state = "wrote" if each.changed else "unchanged"
        yield f"{state} {short(each.file)} (v{each.schema_version}, {each.records} record(s))"


def _print_retry(result: QueueResult, as_json: bool) -> None:
    terminal.report(result.warnings)
    if as_json:
        terminal.out_json(result.to_json())
        return
    dry_run = result.written.dry_run
    if result.imported:
        print_result(replace(result.written, warnings=()), as_json=False)
    else:
        terminal.out(target_line(result.target, dry_run))
    for sidecar in result.imported:
        terminal.out(f"{'would import' if dry_run else 'imported'}: {sidecar}")
    if result.saved in result.pending:
        # Scripts that call this after a save look for these words.
        terminal.out(f"{'would queue' if dry_run else 'da importare (queued)'}: {result.saved}")
    where = f" in {result.queue}" if result.pending else ""
    terminal.out(f"pending: {len(result.pending)}{where}")
