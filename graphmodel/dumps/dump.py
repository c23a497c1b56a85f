"""`dump`: what `sync` would put in an empty graph, as files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from graphmodel.compiler.script import script
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, suggest
from graphmodel.dumps.contents import DumpContents, read_contents
from graphmodel.dumps.graphml import graphml
from graphmodel.dumps.steps import StepWriter
from graphmodel.dumps.tables import csv_files
from graphmodel.engines.target import DEFAULT_NAMESPACE, IN_MEMORY, Target, resolve
from graphmodel.files import atomic
from graphmodel.files.jsontext import JsonResult
from graphmodel.files.paths import ModelLike, Paths, StrPath, as_list
from graphmodel.graphs.graph import open_graph
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.modelling.keptout import remembered, settings_of
from graphmodel.sources.places import is_markdown
from graphmodel.syncing.job import Job
from graphmodel.syncing.passes import write_markdown
from graphmodel.syncing.results import Progress
from graphmodel.syncing.snapshot import lines_of
from graphmodel.syncing.writer import Options, Writer

Format = Literal["cypher", "csv", "graphml", "jsonl"]


@dataclass(frozen=True)
class Dump(JsonResult):
    files: tuple[str, ...]
    text: str | None  # where no `out` was given
    nodes: int
    relationships: int
    warnings: tuple[Diagnostic, ...] = ()


def dump(
    roots: Paths,
    *,
    format: Format,
    out: StrPath | None = None,
    model: ModelLike = "default",
    namespace: str = DEFAULT_NAMESPACE,
    git_history: bool = False,
    exclude: str | Sequence[str] = (),
    mask: bool = True,
    progress: Progress | None = None,
    target: Target | None = None,
) -> Dump:
    """Write the graph of the Markdown under `roots` to the file `out`; for `csv`, to that folder.

    The same input gives the same bytes. A bad file is an error, and then nothing is written.
    What the graph `target` excludes is left out too.
    """
    _check(format, out)
    in_memory = Target(db=IN_MEMORY, namespace=namespace)
    patterns = [exclude] if isinstance(exclude, str) else list(exclude)
    roots, places = as_list(roots), load_conventions().places
    settings = settings_of(target or Target(namespace=namespace), roots, places)
    if not (target or remembered(settings) or namespace == DEFAULT_NAMESPACE):
        settings = settings_of(None, roots, places)  # the namespace may be only the dump's
    job = Job("sync", roots, git_history, exclude=patterns, inherited=settings)
    synced = write_markdown(job, Writer(resolve(in_memory), Options(model, progress=progress)))
    if synced.errors:
        raise GraphModelError(each for each in synced.errors if each.code is not Code.SET_ASIDE)
    with open_graph(resolve(in_memory)) as opened:
        graph = opened.read(lambda store: read_contents(store, mask))
    warnings = list(synced.warnings)
    text, files = None, {}
    if format == "csv":
        assert out is not None
        files = {Path(out, name): text for name, text in csv_files(graph).items()}
    elif out is None:
        text = _text(graph, format, warnings)
    else:
        files = {Path(out): _text(graph, format, warnings)}
    write_files(files)
    return Dump(tuple(map(str, files)), text, len(graph.nodes), len(graph.edges), tuple(warnings))


def _check(format: str, out: StrPath | None) -> None:
    if format not in get_args(Format):
        hint = suggest(format, get_args(Format))
        raise error(Code.BAD_USAGE, f"there is no format `{format}`", None, hint)
    if format == "csv" and (not out or os.path.isfile(out)):
        raise error(Code.BAD_USAGE, "`csv` is several files", None, "name a folder with `-o`")
    if out is not None:
        check_file(out, format)


def check_file(out: StrPath, format: str) -> None:
    name = os.fspath(out)
    if format != "csv" and (not name or os.path.isdir(name)):
        raise error(Code.BAD_USAGE, "the output is one file", None, "name a file with `-o`")
    real = os.path.realpath(name)
    if is_markdown(real) or real.lower().endswith((".yaml", ".yml", ".kgl")):
        message = "this is named like a handoff, a model or a graph"
        raise error(Code.BAD_USAGE, message, Span(name), f"call it *.{format}")


def _text(graph: DumpContents, format: Format, warnings: list[Diagnostic]) -> str:
    if format == "graphml":
        return graphml(graph, warnings)
    if format == "jsonl":
        return "".join(f"{line}\n" for line in lines_of(graph.nodes, graph.edges, graph.namespace))
    steps = StepWriter(graph)
    return script(steps.schema(), steps.adding())


def write_files(files: Mapping[Path, str]) -> None:
    for path, text in files.items():
        with atomic.writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(path, text.encode())
