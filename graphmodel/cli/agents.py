"""`setup`, `remember`, `retire` and `hook`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click

import graphmodel
from graphmodel.cli import AGENTS, HOOK_SECONDS, options, terminal
from graphmodel.cli.options import flag
from graphmodel.cli.parsing import Verb, seconds, verb
from graphmodel.cli.writing import print_synced
from graphmodel.diagnostics import INVALID_INPUT, GraphModelError

agent = click.argument(
    "agent", type=click.Choice(AGENTS), metavar="|".join(AGENTS), help="the coding agent"
)


@verb("setup")
@agent
@flag(
    "--user",
    help="write the agent's settings for all projects, not those of this folder;"
    " it follows CLAUDE_CONFIG_DIR, CODEX_HOME and GEMINI_CLI_HOME",
)
@flag("--remove", help="take out what `setup` put in")
@click.option(
    "--read-only/--no-read-only",
    default=None,
    help="never sync, now or in a hook, since CI keeps the graph current; this is remembered",
)
@click.option(
    "--ask/--no-ask",
    default=None,
    help="ask the agent once for a note when a turn leaves something to lose; this is remembered",
)
@options.dry_run
@options.target_with("--neo4j-user")
def setup(remove: bool, dry_run: bool, **given: Any) -> int:
    """Give a coding agent this project's memory: sync, hooks, MCP and a skill."""
    with terminal.progress() as progress:
        result = graphmodel.setup(remove=remove, dry_run=dry_run, progress=progress, **given)
    if synced := result.synced:
        print_synced(replace(synced, changes=()), as_json=False, verbose=False)
    elif not (remove or result.read_only):
        terminal.out("No handoffs here yet. Ask the agent to write one when it ends its work.")
    for file in result.files:
        change = f"would be {file.change}" if dry_run else file.change
        terminal.out(f"{change} {terminal.short(str(file.path))}")
        for line in file.lines:
            terminal.out(f"  {line}")
    terminal.report(result.warnings)
    if not result.files:
        state = "hold nothing of graphmodel" if remove else "are up to date"
        terminal.out(f"The settings of {result.agent} {state}.")
    elif not dry_run:
        kept = "The graph is kept; `graphmodel forget .` takes this project out of it."
        terminal.out(kept if remove else result.next_step)
    return INVALID_INPUT if synced and synced.errors else 0


@verb("remember")
@click.argument("type", metavar="TYPE", help="failure, constraint, decision or fact")
@click.argument("text", nargs=-1, required=True, help="after `--` if it starts with -")
@options.target
def remember(type: str, text: tuple[str, ...], **given: Any) -> None:
    """Add one record to this project's notes, and sync."""
    terminal.out(graphmodel.remember(type, " ".join(text), **given).message)


@verb("retire")
@click.argument("id", help="a record's `short_id`, as `search` shows it")
@click.argument("reason", nargs=-1, help="why it no longer holds")
@options.target
def retire(id: str, reason: tuple[str, ...], **given: Any) -> None:
    """Close a record that no longer holds, and sync."""
    terminal.out(graphmodel.retire(id, " ".join(reason), **given).message)


class _HookVerb(Verb):
    """An agent takes the usual exit code, 2, for an order to block what it was doing."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except GraphModelError as cause:
            terminal.note(f"graphmodel hook: {cause.diagnostics[0].message}")
            ctx.exit(0)


@click.command("hook", cls=_HookVerb)
@agent
@click.option(
    "--deadline",
    type=seconds,
    default=HOOK_SECONDS,
    metavar="SECONDS",
    help="reply with what is ready by then; a sync at the start gets half (default: 10)",
)
@options.target
def hook(**given: Any) -> None:
    """Answer an agent's event on stdin from the memory; always exits 0."""
    graphmodel.hook(**given)
