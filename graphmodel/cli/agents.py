"""`setup` and `hook`. The second must start quickly, so the first imports as it runs."""

from __future__ import annotations

from typing import NoReturn

import graphmodel
from graphmodel.agents.hosts import HOSTS
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run


def setup(parser: Parser) -> Run:
    parser.add_argument("agent", choices=list(HOSTS), help="the coding agent")
    help = "write the agent's settings for all projects, not those of this folder"
    parser.add_argument("--user", dest="everywhere", action="store_true", help=help)
    parser.add_argument("--remove", action="store_true", help="take out what `setup` put in")
    parser.add_argument("--dry-run", action="store_true", help="print the changes; write nothing")
    options.add_target(parser, user="--neo4j-user")

    def run(args: Args) -> int:
        from dataclasses import replace

        from graphmodel.cli.writing import print_synced
        from graphmodel.diagnostics import INVALID_INPUT

        with terminal.progress() as progress:
            result = graphmodel.setup(
                args.agent,
                user=args.everywhere,
                remove=args.remove,
                dry_run=args.dry_run,
                target=options.target_of(args),
                progress=progress,
            )
        if synced := result.synced:
            print_synced(replace(synced, changes=()), as_json=False, verbose=False)
        elif not args.remove:
            terminal.out("No handoffs here yet. Ask the agent to write one when it ends its work.")
        for file in result.files:
            terminal.out(
                f"{'would be ' * args.dry_run}{file.change} {terminal.short(str(file.path))}"
            )
            for line in file.lines:
                terminal.out(f"  {line}")
        terminal.report(result.warnings)
        host = HOSTS[args.agent]
        if not result.files:
            state = "hold nothing of graphmodel" if args.remove else "are up to date"
            terminal.out(f"The settings of {host.title} {state}.")
        elif not args.dry_run:
            kept = "The graph is kept; `graphmodel forget .` takes this project out of it."
            terminal.out(kept if args.remove else host.then)
        return INVALID_INPUT if synced and synced.errors else 0

    return run


def hook(parser: Parser) -> Run:
    parser.add_argument("agent", choices=list(HOSTS), help="the coding agent")
    help = "reply with what is ready by then; a sync at the start gets half (default: 10)"
    parser.add_argument(
        "--deadline", type=options.seconds, default=10, metavar="SECONDS", help=help
    )
    options.add_target(parser)

    def complain(message: str) -> NoReturn:
        """An agent takes the usual exit code, 2, for an order to block what it was doing."""
        terminal.note(f"graphmodel hook: {message.partition(': -')[0]}")  # no option's value
        raise SystemExit(0)

    parser.error = complain  # type: ignore[method-assign]

    def run(args: Args) -> None:
        from graphmodel.agents.hook.run import hook

        hook(args.agent, options.target_fields(args), args.deadline)

    return run
