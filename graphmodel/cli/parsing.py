"""Where a verb's arguments differ from click's defaults, and the kinds of value that they take."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import click

from graphmodel.diagnostics import Code, GraphModelError, error

_LIKE_AN_OPTION = re.compile(r"-(?![\d.]+$)\S+")  # not `-`, a negative number or a sentence


class Several(click.Option):
    """An option that takes all the words up to the next option: `--corpus A B`."""


class Verb(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, self._options_first(ctx, args))
        except click.NoSuchOption as cause:
            hint = None
            if "password" in cause.option_name:
                hint = "the password is read from NEO4J_PASSWORD, never from the command line"
            raise usage(f"unknown option {cause.option_name}", hint) from None
        except click.UsageError as cause:
            message = " ".join(cause.format_message().split()).rstrip(".")
            raise usage(message[0].lower() + message[1:]) from None

    def _options_first(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The options, then `--`, then the words.

        People search for flags and error messages, so a word may start with a dash, and options
        may still follow `--` and a word. No option is taken for a value, as click would do with
        `--exclude --dry-run`.
        """
        known = {
            name: option
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in (*option.opts, *option.secondary_opts)
        }
        rest = deque(args)
        options: list[str] = []
        words: list[str] = []

        def at_known_option() -> bool:
            return rest[0].partition("=")[0] in known

        def at_word() -> bool:
            return bool(rest) and not (at_known_option() or _LIKE_AN_OPTION.fullmatch(rest[0]))

        while rest:
            if at_word():
                words.append(rest.popleft())
            elif (name := rest.popleft()) == "--":
                if rest:
                    words.append(rest.popleft())
                while rest and not at_known_option():
                    words.append(rest.popleft())
            elif name not in known or known[name].is_flag:
                options.append(name)
            elif at_word():
                options += name, rest.popleft()
                while isinstance(known[name], Several) and at_word():
                    options += name, rest.popleft()
            else:
                raise usage(f"`{name}` needs a value")
        return [*options, "--", *words]


def verb(name: str) -> Callable[[Callable[..., int | None]], Verb]:
    """The function's docstring is the verb's summary, and what it returns is the exit code."""
    return click.command(name, cls=Verb)


def usage(message: str, hint: str | None = None) -> GraphModelError:
    hint = hint or f"`{click.get_current_context().command_path} --help` lists its arguments"
    return error(Code.BAD_USAGE, message, None, hint)


def positive_int(text: str) -> int:
    with suppress(ValueError):
        if 0 < int(text) < 2**63:
            return int(text)
    raise click.BadParameter(f"`{text}` is not a whole number above 0")


def seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 10**6:
            return float(text)
    raise click.BadParameter(f"`{text}` is not a number of seconds above 0")
