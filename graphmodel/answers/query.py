"""`query`: by name, or in Cypher."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

from graphmodel.answers import browse, questions
from graphmodel.answers.about import about
from graphmodel.answers.memory import Memory, locate, recall
from graphmodel.answers.named import Named, bind, text_parameter, untyped
from graphmodel.answers.projects import ALL, Confined, Here
from graphmodel.answers.results import Answer, limited, tabulate
from graphmodel.answers.selection import Selection, check_limit
from graphmodel.compiler import ir
from graphmodel.compiler.meaning import meaning_of
from graphmodel.diagnostics import Code, GraphModelError, error, suggest
from graphmodel.engines import freequery
from graphmodel.engines.engine import Engine
from graphmodel.engines.target import Location, Target
from graphmodel.files import bundled
from graphmodel.graphs.graph import open_graph
from graphmodel.store.store import Store
from graphmodel.text.exits import is_masking, learn

DEFAULT_TIMEOUT = 30.0
COUNTED = 1000  # rows of Cypher that are fetched past a limit, to say how many there are

_NAME = re.compile(r"[\w-]*")
# The parameters through which Cypher receives each option.
RECEIVERS = {
    "project": ("project", "projectId"),
    "since": ("since",),
    "min_confidence": ("min_confidence", "minConfidence"),
}
PROJECT_COLUMNS = ("project", "project_id", "projectId")


class Limits(NamedTuple):
    seconds: float = DEFAULT_TIMEOUT
    rows: int | None = None


def query(
    question: str | None = None,
    value: str | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    project: str | None = None,
    since: str | None = None,
    min_confidence: float | None = None,
    limit: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    mask: bool = True,
    target: Target | None = None,
) -> Answer:
    """Answer a named query or read-only Cypher. Without a `question`, list the names.

    `project` is a name or a path; None and `*` mean all, wherever the program runs.
    `value` is a named query's first parameter. `timeout` is in seconds, for any question.
    `mask` hides values that are shaped like credentials.
    """
    check_limit(limit)
    if not 0 < timeout <= 10**6:
        raise error(Code.BAD_USAGE, f"`--timeout` is {timeout}", None, "give seconds above 0")
    project = None if project == ALL and not isinstance(project, Confined) else project
    selection = Selection(project=project, since=since, min_confidence=min_confidence)
    given = dict(params or {})
    if "namespace" in given:
        raise error(Code.BAD_USAGE, "`$namespace` is always set", None, "use `--namespace`")
    freequery.check("", {**given, "": [value, project]})
    limits = Limits(timeout, limit)
    if question is None:
        answer = _listing(target, selection)
    elif is_name(question):
        answer = _by_name(question.strip(), value, given, selection, limits, mask, target)
    else:
        answer = _free(question, value, given, selection, limits, target)
    return limited(answer, limit)


def is_name(question: str) -> bool:
    return _NAME.fullmatch(question.strip()) is not None


def run_cypher(
    engine: Engine, location: Location, cypher: str, values: Mapping[str, Any], limits: Limits
) -> Answer:
    most = limits.rows and min(limits.rows + COUNTED, 2**63 - 1)
    table = engine.query(cypher, {**values, "namespace": location.namespace}, limits.seconds, most)
    answer = tabulate(table.columns, table.rows)
    return limited(answer, limits.rows, is_whole=len(table.rows) != most)


def catalogue(model: ir.Model | None, limits: Limits) -> dict[str, Named]:
    """A model's query replaces a built-in one of its name, so a new release breaks no model."""
    meaning = meaning_of(model, bundled.meaning())
    of_fields = [browse.by_field(it, it.field) for it in meaning.questions if it.field]
    of_types = [
        questions.about_type(it, meaning.types[it.record_type])
        for it in meaning.questions
        if it.record_type and not it.field
    ]
    declared = [_declared(each, limits) for each in (model.queries if model else ())]
    listed = (
        *of_types,
        Named(
            "about",
            "What the notes say of a file or a subject, failures and rules first.",
            about,
            text_parameter("text"),
            questions.OPTIONS,
        ),
        Named(
            "changes",
            "Records first seen or dropped since a date.",
            questions.changes,
            options=questions.OPTIONS,
        ),
        *browse.HANDOFF_QUERIES,
        *of_fields,
        *browse.EDGE_QUERIES,
    )
    # The first mention of a name gives its place in the list, and the last gives its query.
    return {named.name: named for named in (*listed, *of_types, *of_fields, *declared)}


def _declared(declared: ir.Query, limits: Limits) -> Named:
    def run(memory: Memory, values: Mapping[str, Any]) -> Answer:
        if memory.is_whole:
            return run_cypher(memory.engine, memory.location, declared.cypher, values, limits)
        every_row = limits._replace(rows=None)
        answer = run_cypher(memory.engine, memory.location, declared.cypher, values, every_row)
        ours = {name for each in memory.chosen for name in (each.project, each.collection)}
        if given := [values[name] for name in RECEIVERS["project"] if name in values]:
            if isinstance(memory.selection.project, Confined) and not ours.issuperset(given):
                message = "this server answers only for its own project"
                raise error(Code.UNKNOWN_PROJECT, message, None, "leave the project out")
            return answer
        if column := next((name for name in PROJECT_COLUMNS if name in answer.columns), None):
            return replace(answer, rows=tuple(it for it in answer.rows if str(it[column]) in ours))
        raise _of_all_projects(declared.name)

    return Named(declared.name, declared.description, run, declared.params, options=("project",))


def _of_all_projects(name: str) -> GraphModelError:
    message = f"`{name}` answers for all projects, and only one was asked"
    hint = "give it a `project` parameter or column in the model, or ask with `--project '*'`"
    return error(Code.QUERY_REFUSED, message, None, hint)


def _named(name: str, memory: Memory, limits: Limits) -> Named:
    known = catalogue(memory.model, limits)
    models = [each.model for each in memory.models]
    if len(models) > 1 and len({_definition(name, model) for model in models} - {None}) > 1:
        message = f"the projects' models have different queries called `{name}`"
        raise error(Code.BAD_QUERY, message, None, "name one project with `--project`")
    if name in known:
        return known[name]
    hint = suggest(name, known)
    if name in catalogue(memory.of_all().model, limits):
        hint = "another project's model has it; name that project with `--project`"
    raise error(Code.BAD_QUERY, f"there is no query `{name}`", None, hint)


def _definition(name: str, model: ir.Model) -> object:
    """What decides the answer. None if the model does not know the name."""
    for declared in (it for it in model.queries if it.name == name):
        return declared.cypher, declared.params
    for it in (it for it in meaning_of(model, bundled.meaning()).questions if it.name == name):
        return it.record_type, it.closed, it.field, it.parameter
    return name if name in catalogue(None, Limits()) else None


def _by_name(
    name: str,
    value: str | None,
    given: dict[str, Any],
    selection: Selection,
    limits: Limits,
    mask: bool,
    target: Target | None,
) -> Answer:
    def work(memory: Memory) -> Answer:
        learn(memory.secrets if mask else ())
        if isinstance(selection.project, Here) and any(it in given for it in RECEIVERS["project"]):
            memory = memory.of_all()
        named = _named(name, memory, limits)
        names, values = [parameter.name for parameter in named.params], dict(given)
        if value is not None:
            if not names or names[0] in values:
                hint = "`graphmodel query` lists what each query takes"
                raise error(Code.BAD_USAGE, f"`{name}` has no use for `{value}`", None, hint)
            values[names[0]] = value
        if "min_confidence" in named.options and "minConfidence" in values:
            least = ir.Parameter("minConfidence", "float", None)
            bound = bind(name, (least,), {least.name: values.pop(least.name)})
            memory.selection = replace(memory.selection, min_confidence=bound[least.name])
        heeded = named.options
        if isinstance(selection.project, Here | Confined):  # which nobody typed, so is not needless
            heeded += ("project",)
            is_of_graph = name == "boundary" and not any(
                it.name == name for it in memory.model.queries
            )
            is_named = any(it in values for it in RECEIVERS["project"])
            if isinstance(selection.project, Here) and (is_of_graph or is_named):
                memory = memory.of_all()
            elif is_of_graph and not memory.is_whole:
                raise _of_all_projects(name)
        asked = replace(selection, project=memory.selection.project)
        values = received(f"`{name}`", _for_cypher(asked, names, memory), names, heeded) | values
        answer = named.run(memory, bind(name, named.params, values))
        return replace(answer, warnings=memory.warnings())

    return recall(target, selection, mask, work, limits.seconds)


def _free(
    cypher: str,
    value: str | None,
    given: dict[str, Any],
    selection: Selection,
    limits: Limits,
    target: Target | None,
) -> Answer:
    if value is not None:
        hint = "put the whole query in quotes, and its values in `--param KEY=VALUE`"
        raise error(Code.BAD_USAGE, f"Cypher has no use for `{value}`", None, hint)
    used = freequery.parameters_of(cypher)
    wanted = [name for name in RECEIVERS["project"] if name in used and name not in given]
    if isinstance(selection.project, Here) and not wanted:
        selection = replace(selection, project=None)
    if selection.project is not None:
        try:
            selection = recall(target, selection, False, partial(_for_cypher, selection, used))
        except GraphModelError as cause:
            if cause.diagnostics[0].code is not Code.NO_GRAPH:
                raise
    values = received("this Cypher", selection, used, ())
    values |= {name: untyped(each) for name, each in given.items()}
    # kglite notices a missing parameter only when a row reaches it.
    if missing := [name for name in used if name not in values and name != "namespace"]:
        hint = f"give `--param {missing[0]}=VALUE`"
        raise error(Code.BAD_QUERY, f"the query needs the parameter `{missing[0]}`", None, hint)
    location = locate(target)
    with open_graph(location) as graph:
        if is_masking():
            learn(graph.read(Store.marks))
        return run_cypher(graph.cypher(), location, cypher, values, limits)


def _for_cypher(selection: Selection, parameters: list[str], memory: Memory) -> Selection:
    if not any(name in parameters for name in RECEIVERS["project"]):
        return selection
    return replace(selection, project=memory.named_selection().project)


def received(
    what: str, selection: Selection, names: list[str], heeded: tuple[str, ...]
) -> dict[str, Any]:
    """The options as parameters. One that would change nothing is refused, not ignored."""
    values: dict[str, Any] = {}
    for option, value in asdict(selection).items():
        receivers = [name for name in RECEIVERS[option] if name in names]
        if value is not None and not receivers and option not in heeded:
            message = f"`--{option.replace('_', '-')}` does not apply to {what}"
            hint = f"leave it out; Cypher receives it as `${RECEIVERS[option][0]}`"
            raise error(Code.BAD_USAGE, message, None, hint)
        values |= {name: value for name in receivers if value is not None}
    return values


def _listing(target: Target | None, selection: Selection) -> Answer:
    model, notes = None, []
    try:
        model = recall(target, selection, False, lambda memory: memory.model)
    except GraphModelError as cause:
        if cause.diagnostics[0].code is not Code.NO_GRAPH:
            raise
        notes.append("There is no graph yet, so no model adds its queries.")
    listed = catalogue(model, Limits())
    if model and not any(isinstance(it, ir.DocumentRule) and it.handoff for it in model.rules):
        own = [it.name for it in model.queries] + [it.name for it in model.questions]
        listed = {name: listed[name] for name in (*own, "about", "boundary")}
    rows = ((it.name, list(map(_usage, it.params)), it.description) for it in listed.values())
    return tabulate(("name", "parameters", "description"), rows, notes=notes)


def _usage(parameter: ir.Parameter) -> str:
    return parameter.name if parameter.default is None else f"[{parameter.name}]"
