"""Every verb, its module, and the two lists of them that help shows."""

from __future__ import annotations

from importlib import import_module

import click

import graphmodel
from graphmodel.cli import terminal
from graphmodel.cli.parsing import Verb
from graphmodel.diagnostics import USAGE, Code, error, suggest

HELP_WIDTH = 100

# Each module of this package is imported when one of its verbs is asked for.
_MODULES = {
    "agents": "setup remember retire hook",
    "graph": "sync status forget snapshot feed",
    "search": "search show",
    "recall": "brief query view serve",
    "model": "read explain test validate-model compile dump",
    "ai": "ai-run ai-requests ai-apply",
    "sidecars": "export validate import reconcile rebuild import-saved import-pending"
    " collect extract",
    "recovery": "inventory recover publish",
}
VERBS = {name: module for module, names in _MODULES.items() for name in names.split()}

EVERYDAY = {
    "Keep a graph": "sync status forget",
    "Ask it": "search show query view",
    "Write a model": "validate-model explain test compile",
    "Memory for agents": "setup brief remember retire read",
}
GROUPS = EVERYDAY | {
    "For other programs": "serve hook feed dump snapshot",
    "AI rules": _MODULES["ai"],
    "The file pipeline": f"{_MODULES['sidecars']} {_MODULES['recovery']}",
}
THE_REST = "The file pipeline (export, import, rebuild…) and all other verbs: `graphmodel help all`"


def verb_named(name: str) -> Verb:
    if name not in VERBS:
        raise error(Code.BAD_USAGE, f"there is no verb `{name}`", None, suggest(name, VERBS))
    module = import_module(f"graphmodel.cli.{VERBS[name]}")
    return next(it for it in vars(module).values() if isinstance(it, Verb) and it.name == name)


class _Verbs(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> Verb:
        return verb_named(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args in ([], ["--"]):
            terminal.note(ctx.get_help())
            ctx.exit(USAGE)
        if args[:2] == ["help", "all"]:
            ctx.meta["all_verbs"], args = True, ["--help"]
        elif args[0] == "help":
            args = [*args[1:2], "--help"]
        try:
            return super().parse_args(ctx, args)
        except click.UsageError:
            message = f"there is no verb `{args[0].partition('=')[0]}`"
            raise error(Code.BAD_USAGE, message, None, "options go after the verb") from None

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.width = HELP_WIDTH  # a line for each verb, also in a pipe
        super().format_help(ctx, formatter)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = GROUPS if ctx.meta.get("all_verbs") else EVERYDAY
        for group, names in groups.items():
            with formatter.section(group):
                formatter.write_dl([(f"{n:<14}", verb_named(n).help or "") for n in names.split()])
        if groups is EVERYDAY:
            formatter.write(f"\n{THE_REST}\n")


@click.group(
    cls=_Verbs,
    options_metavar="",
    subcommand_metavar="VERB [OPTIONS]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": HELP_WIDTH},
    epilog="\b\n"  # which tells click to keep the lines
    "`graphmodel VERB --help` lists a verb's options; `--version` gives the release.\n"
    "Exit codes: 0 done, 1 invalid input, 2 usage, 3 configuration or database.",
)
@click.version_option(graphmodel.__version__, message="%(prog)s %(version)s")
def command() -> None:
    """Compile a YAML model to Cypher plans, and keep a graph true to your documents.

    Start with `graphmodel sync . --model base`, or for an agent `graphmodel setup AGENT`.
    """
