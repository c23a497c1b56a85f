"""A verb's parser, and the options that several verbs share."""

from __future__ import annotations

import argparse
import keyword
import math
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import graphmodel
from graphmodel.cli.verbs import VERBS

Args = argparse.Namespace
Run = Callable[[Args], int | None]  # gives the exit code; None is 0


class Parser(argparse.ArgumentParser):
    def parsed(self, args: list[str]) -> Args:
        """Options may stand anywhere, but what directly follows `--` is none."""
        if "--" not in args:
            return self.parse_intermixed_args(args)
        start, ours = args.index("--"), self._option_string_actions
        later = (i for i in range(start + 2, len(args)) if args[i].partition("=")[0] in ours)
        end = next(later, len(args))
        args = [*args[:start], *args[end:], *args[start:end]]
        # Older Pythons' intermixed parser loses a `--` that only options precede.
        found, rest = self.parse_known_args(args)
        return self.parse_intermixed_args(args) if rest else found

    def error(self, message: str) -> NoReturn:
        from graphmodel.diagnostics import Code, error

        hint = f"`{self.prog} --help` lists its arguments"
        if message.startswith("unrecognized arguments: -"):
            # Only the option is repeated, since its value may be a password.
            message = f"unknown option {message.split()[2].partition('=')[0]}"
            if "password" in message:
                hint = "the password is read from NEO4J_PASSWORD, never from the command line"
        raise error(Code.BAD_USAGE, message, None, hint)


def parser_of(verb: str, *, for_help: bool = True) -> tuple[Parser, Run]:
    module, summary = VERBS[verb]
    vars(argparse)["_"] = str  # `Parser.error` reads English, and translations are slow to look up
    # No abbreviations: a later option would break the scripts that used them.
    parser = Parser(
        prog=f"graphmodel {verb}", description=summary, allow_abbrev=False, add_help=False
    )
    if not for_help:  # or argparse lays out the usage, and imports `shutil` for its width
        parser.usage = parser.prog
        parser.formatter_class = partial(argparse.HelpFormatter, width=80)
    parser.add_argument("-h", "--help", action="help", help="show this help message and exit")
    name = verb.replace("-", "_") + "_" * keyword.iskeyword(verb)
    return parser, getattr(import_module(f"graphmodel.cli.{module}"), name)(parser)


def add_model(parser: Parser, default: str | None = "default") -> None:
    fallback = "`default`" if default else "the one that the graph was built with, else `default`"
    help = f"`default`, `memory` or a model file (default: {fallback})"
    parser.add_argument("--model", metavar="MODEL", default=default, help=help)


def add_engine(parser: Parser) -> None:
    parser.add_argument(
        "--engine", choices=["neo4j", "embedded"], default="neo4j", help="default: neo4j"
    )


def add_roots(parser: Parser, metavar: str) -> None:
    help = "a project with .handoff/, a folder of HANDOFF-*.md, or any Markdown handoff"
    parser.add_argument("paths", nargs="+", metavar=metavar, help=help)


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_mask(parser: Parser) -> None:
    help = "leave credentials as they are written, in what is printed or sent to a server"
    parser.add_argument("--no-mask", dest="mask", action="store_false", help=help)


def add_target(parser: Parser, user: str = "--user", title: str = "target") -> None:
    group = parser.add_argument_group(title)
    group.add_argument("--uri", help="a Neo4j server (default: NEO4J_URI)")
    help = "an embedded graph, or `:memory:` for one that is not kept (default: GRAPHMODEL_DB)"
    group.add_argument("--db", metavar="FILE", help=help)
    group.add_argument("--namespace", help="default: spec-as-source/handoff/v1")
    group.add_argument(
        user, dest="user", help="the Neo4j user (default: NEO4J_USERNAME, else neo4j)"
    )
    group.add_argument("--database", help="default: NEO4J_DATABASE, else neo4j")
    group.add_argument("--allow-remote", action="store_true", help="allow another host, over TLS")


def add_excluding(parser: Parser) -> None:
    """For a verb that finds notes and needs no graph."""
    add_target(parser, title="the graph whose exclusions hold")


def target_of(args: Args) -> graphmodel.Target:
    return graphmodel.Target(**target_fields(args))


def target_fields(args: Args) -> dict[str, Any]:
    """For `engines.location.locate`, which is quicker to import than `Target`."""
    names = "uri", "db", "namespace", "user", "database", "allow_remote"
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def add_write(parser: Parser) -> None:
    """The options of every verb that changes a graph."""
    add_model(parser, default=None)
    parser.add_argument("--plan", metavar="FILE", help="a compiled plan, in place of the model")
    parser.add_argument("--dry-run", action="store_true", help="print the changes; write nothing")
    add_mask(parser)
    add_json(parser)
    add_target(parser)


def positive_int(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and 0 < int(text) < 2**63):
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= 10**6:
        raise argparse.ArgumentTypeError(f"`{text}` is not a number of seconds above 0")
    return value
