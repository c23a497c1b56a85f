"""Every verb, by group: the everyday verbs first and the file pipeline last."""

from __future__ import annotations

from importlib import import_module

import click

import graphmodel
from graphmodel.cli import terminal
from graphmodel.cli.parsing import Verb
from graphmodel.diagnostics import USAGE, Code, error, suggest

HELP_WIDTH = 100

# Each group is a module of this package, which is imported when one of its verbs is asked for.
GROUPS = {
    "Agents": ("setup", "remember", "retire", "hook"),
    "Graph": ("sync", "status", "forget", "snapshot", "feed"),
    "Search": ("search", "show"),
    "Recall": ("brief", "query", "view", "serve"),
    "Model": ("read", "explain", "test", "validate-model", "compile", "dump"),
    "AI": ("ai-run", "ai-requests", "ai-apply"),
    "Sidecars": (
        "export",
        "validate",
        "import",
        "reconcile",
        "rebuild",
        "import-saved",
        "import-pending",
        "collect",
        "extract",
    ),
    "Recovery": ("inventory", "recover", "publish"),
}
VERBS = {name: group.lower() for group, names in GROUPS.items() for name in names}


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
        if args[0] == "help":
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
        for group, names in GROUPS.items():
            with formatter.section(group):
                formatter.write_dl([(f"{it:<14}", verb_named(it).help or "") for it in names])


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
    """Keep a graph true to your Markdown handoffs. Start with: graphmodel setup AGENT"""
