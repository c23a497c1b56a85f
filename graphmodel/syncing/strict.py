"""`sync --strict`: a warning is a failure, on the run that meets it and on every later one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmodel.diagnostics import Code, Diagnostic
from graphmodel.files import slashed
from graphmodel.files.slashed import is_within
from graphmodel.store.names import standing_faults
from graphmodel.syncing.results import WriteResult
from graphmodel.syncing.writer import Writer


def fail_on_warnings(result: WriteResult, roots: Sequence[str], writer: Writer) -> WriteResult:
    """With an error if there is a warning. A plain sync tells of a link's fault only once."""
    warnings, folders = list(result.warnings), list(map(slashed.realpath, roots))
    if not result.changes:  # what a dry run would change may mend the stored links
        with writer.connected():
            warnings += (
                fault
                for fault in writer.read(standing_faults)
                if fault.span and any(is_within(fault.span.file, folder) for folder in folders)
            )
    warnings = list(dict.fromkeys(warnings))
    if not (count := sum(each.severity == "warning" for each in warnings)):
        return result
    message = f"{count} warning(s), which `--strict` does not allow"
    fault = Diagnostic(Code.STRICT, message, None, "correct the files, or `--exclude` them")
    return replace(result, warnings=tuple(warnings), errors=(*result.errors, fault))
