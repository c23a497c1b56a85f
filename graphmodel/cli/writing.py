"""What a verb that changes a graph prints."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from pathlib import PurePath
from typing import Any

import graphmodel
from graphmodel.cli import terminal, warnings

_SIGNS = {"create": "+", "update": "~", "delete": "-"}
PLACES_SHOWN = 4


def target_line(target: str, dry_run: bool) -> str:
    return f"{target} (dry run: nothing was written)" if dry_run else target


def print_result(result: graphmodel.WriteResult, as_json: bool) -> None:
    terminal.report(result.warnings)
    _print(result, as_json, _folder_rows(result))


def print_synced(result: graphmodel.WriteResult, as_json: bool, *, verbose: bool) -> None:
    """Errors come last, where they are seen."""
    (warnings.detail if verbose else warnings.count)(result.warnings)
    _print(result, as_json, _folder_rows(result) if verbose else _project_rows(result))
    sys.stdout.flush()
    terminal.report(result.errors)


def _print(result: graphmodel.WriteResult, as_json: bool, found: Iterator[str]) -> None:
    if as_json:
        terminal.out_json(result.to_json())
        return
    for change in result.changes:
        terminal.out("\n".join(_diff(change)))
    h, n, r = result.handoffs, result.nodes, result.relationships
    terminal.out(target_line(result.target, result.dry_run))
    for row in found:
        terminal.out(f"  found          {row}")
    if result.excluded:
        terminal.out(f"  excluded       {', '.join(result.excluded)}")
    for name, it in (("handoffs", h), ("documents", result.documents)):
        if any(astuple(it)) or (it is h and not any(astuple(result.documents))):
            counts = f"{it.changed} changed, {it.unchanged} unchanged, {it.removed} removed"
            terminal.out(f"  {name:<15}{counts}")
    terminal.out(
        f"  nodes          {n.created} created, {n.updated} updated, {n.deleted} deleted\n"
        f"  relationships  {r.created} created, {r.updated} updated, {r.deleted} deleted"
    )


def _folder_rows(result: graphmodel.WriteResult) -> Iterator[str]:
    return (f"{count} in {terminal.short(folder)}" for folder, count in result.found.items())


def _project_rows(result: graphmodel.WriteResult) -> Iterator[str]:
    for name, folders in result.projects.items():
        shown = [terminal.short(folder) for folder in folders[:PLACES_SHOWN]]
        if len(shown) > 1 and all(map(os.path.isabs, shown)):
            above = os.path.commonpath([os.path.dirname(folder) for folder in shown])
            shown = [PurePath(folder).relative_to(above).as_posix() for folder in shown]
            shown[-1] += f" under {above}"
        more = f" and {len(folders) - len(shown)} more" if len(folders) > len(shown) else ""
        count = sum(result.found[folder] for folder in folders)
        yield f"{count} in {', '.join(shown)}{more} ({name})"


def _diff(change: Mapping[str, Any]) -> Iterator[str]:
    yield f"{_SIGNS[change['change']]} {'node' if 'node' in change else 'edge'} {change['name']}"
    if change.get("labels_before", labels := change.get("labels")) != labels:
        yield f"    labels: {':'.join(change['labels_before'])} -> {':'.join(change['labels'])}"
    for name, old in change.get("before", {}).items():
        values = (
            json.dumps(v, ensure_ascii=False, default=str) for v in (old, change["props"][name])
        )
        yield f"    {name}: {' -> '.join(values)}"
