"""`setup`."""

from __future__ import annotations

from dataclasses import replace

import graphmodel
from graphmodel.agents.hosts import HOSTS
from graphmodel.cli import options, terminal
from graphmodel.cli.options import Args, Parser, Run
from graphmodel.cli.writing import print_synced
from graphmodel.diagnostics import INVALID_INPUT


def setup(parser: Parser) -> Run:
    parser.add_argument("agent", choices=list(HOSTS), help="the coding agent")
    help = "write the agent's settings for all projects, not those of this folder"
    parser.add_argument("--user", dest="everywhere", action="store_true", help=help)
    parser.add_argument("--remove", action="store_true", help="take out what `setup` put in")
    parser.add_argument("--dry-run", action="store_true", help="print the changes; write nothing")
    options.add_target(parser, user="--neo4j-user")

    def run(args: Args) -> int:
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
