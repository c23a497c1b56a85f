"""The options that several verbs share. Each is named like the keyword of the public function."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from click import Choice, argument, option

import graphmodel
from graphmodel.cli.parsing import positive_int

Run = Callable[..., int | None]
Decorator = Callable[[Run], Run]

TARGET_FIELDS = "uri", "db", "namespace", "login", "database", "allow_remote"


def together(*decorators: Decorator) -> Decorator:
    def decorate(run: Run) -> Run:
        for decorator in reversed(decorators):
            run = decorator(run)
        return run

    return decorate


def flag(*names: str, help: str) -> Decorator:
    return option(*names, is_flag=True, help=help)


def ignored(name: str, why: str, **attributes: Any) -> Decorator:
    return option(name, expose_value=False, help=f"accepted; {why}", **attributes)


def paths(metavar: str, help: str) -> Decorator:
    return argument("paths", nargs=-1, required=True, metavar=f"{metavar}...", help=help)


def limit(default: int | None) -> Decorator:
    help = f"at most N rows (default: {default or 'all'})"
    return option("--limit", type=positive_int, default=default, metavar="N", help=help)


def batch(why: str) -> Decorator:
    help = f"commit N handoffs at a time, for {why} too large for one transaction"
    return option("--batch", type=positive_int, metavar="N", help=help)


def git_history(keeper: str) -> Decorator:
    help = f"read each committed revision of a rolling file; the {keeper} remembers the choice"
    return option("--git-history/--no-git-history", default=None, help=help)


def target_with(user_flag: str) -> Decorator:
    """The verb gets these options as one `target`, which is None if none was given."""

    def gathered(run: Run) -> Run:
        @wraps(run)
        def with_target(**given: Any) -> int | None:
            fields = {name: it for name in TARGET_FIELDS if (it := given.pop(name)) is not None}
            if "login" in fields:  # `setup` has a `user` of its own
                fields["user"] = fields.pop("login")
            return run(target=graphmodel.Target(**fields) if fields else None, **given)

        return with_target

    return together(
        option("--uri", metavar="URI", help="a Neo4j server (default: NEO4J_URI)"),
        option(
            "--db",
            metavar="FILE",
            help="an embedded graph, or `:memory:` for one that is not kept "
            "(default: GRAPHMODEL_DB)",
        ),
        option("--namespace", metavar="NAME", help="default: spec-as-source/handoff/v1"),
        option(
            user_flag,
            "login",
            metavar="NAME",
            help="the Neo4j user (default: NEO4J_USERNAME, else neo4j)",
        ),
        option("--database", metavar="NAME", help="default: NEO4J_DATABASE, else neo4j"),
        option("--allow-remote", is_flag=True, default=None, help="allow another host, over TLS"),
        gathered,
    )


MODELS = "`base`, `default`, `adrs`, `memory`, `wiki` or a model file"

target = target_with("--user")
roots = paths("ROOT", "a project, handoff folder or file")
as_json = flag("--json", "as_json", help="print the result as JSON")
dry_run = flag("--dry-run", help="print the changes; write nothing")
mask = option(
    "--no-mask",
    "mask",
    is_flag=True,
    callback=lambda _context, _option, is_given: not is_given,
    help="leave credentials as they are written, in what is printed or sent to a server",
)
model = option("--model", metavar="MODEL", default="default", help=f"{MODELS} (default: `default`)")
stored_model = option(
    "--model",
    metavar="MODEL",
    help=f"{MODELS} (default: each project's own; for a new one the last given, else `default`)",
)
engine = option("--engine", type=Choice(["neo4j", "embedded"]), help="default: neo4j")

# Of the verbs that change a graph.
write = together(
    stored_model,
    option("--plan", metavar="FILE", help="a compiled plan, in place of the model"),
    dry_run,
    mask,
    as_json,
    target,
)
write_handoffs = together(
    git_history("graph"),
    ignored("--headers", "always on for Markdown", is_flag=True),
    batch("input"),
    write,
)

# Of the verbs that ask a graph.
project = option(
    "--project",
    metavar="NAME|PATH",
    callback=lambda _context, _option, name: graphmodel.Here(os.curdir) if name is None else name,
    help="this project, that folder's, or `*` for all (default: the one that you are in)",
)
since = option(
    "--since",
    metavar="DATE",
    help="only handoffs from then on: a date, a time, `yesterday`, `7d` or `2w`",
)
min_confidence = option(
    "--min-confidence",
    type=float,
    metavar="N",
    help="ignore what AI rules derived with less confidence, from 0 to 1",
)
scope = together(project, since, min_confidence)
row_format = together(
    option(
        "--format", type=Choice(["table", "json", "csv"]), default="table", help="default: table"
    ),
    option("--json", "format", flag_value="json", help="the same as `--format json`"),
)
