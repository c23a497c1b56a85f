"""`import`, `reconcile` and `rebuild`: one input in one of three forms, applied in three ways."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

from graphmodel.compiler.plan import Plan
from graphmodel.diagnostics import Code, error, suggest
from graphmodel.engines.target import Target, resolve
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.sidecars.input import SidecarInput
from graphmodel.sidecars.queue import acknowledging
from graphmodel.syncing.job import Job
from graphmodel.syncing.passes import write_markdown
from graphmodel.syncing.results import Progress, WriteResult
from graphmodel.syncing.writer import Options, Writer

Form = Literal["sidecars", "facts", "markdown"]
Verb = Literal["import", "reconcile", "rebuild"]


@dataclass(frozen=True)
class _Loader:
    verb: Verb

    def write(
        self,
        paths: Paths,
        *,
        form: Form = "sidecars",
        target: Target | None = None,
        model: ModelLike | None = None,
        plan: Plan | StrPath | None = None,
        git_history: bool | None = None,
        dry_run: bool = False,
        batch: int | None = None,
        mask: bool = True,
        progress: Progress | None = None,
    ) -> WriteResult:
        """Make the supplied handoffs current. With `import_handoffs`, all others stay.

        `reconcile` then removes those gone from the supplied folders, and whatever none asserts.
        `rebuild` makes the namespace exactly the supplied handoffs, across all projects.
        """
        verb, options = self.verb, Options(model, plan, dry_run, batch, progress, mask)
        if form not in get_args(Form):
            hint = suggest(form, get_args(Form))
            raise error(Code.BAD_USAGE, f"there is no input form `{form}`", None, hint)
        if form == "markdown":
            writer = Writer(resolve(target), options)
            return write_markdown(Job(verb, as_list(paths), git_history), writer)
        if git_history:
            raise error(Code.BAD_USAGE, "only Markdown has a git history", None, "add `--markdown`")
        supplied = SidecarInput(as_list(paths), verb, facts=form == "facts")
        writer = Writer(resolve(target), options)
        if verb == "import" and form == "sidecars" and supplied.files and not dry_run:
            return acknowledging(writer.location, supplied.files, lambda: supplied.write(writer))
        return supplied.write(writer)


import_handoffs = _Loader("import").write
reconcile = _Loader("reconcile").write
rebuild = _Loader("rebuild").write
