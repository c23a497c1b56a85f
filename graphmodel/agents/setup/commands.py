"""What an agent runs, in words that hold on every machine: no path, and no graph.

Each function takes the command as it stands, keeps what the user added, and moves the options
that name a graph into `graph`.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from graphmodel.agents.graphs import FOLDER

_SH_PATH = f'PATH="$PATH":~/{FOLDER}'
_SH = f"{_SH_PATH}; command -v graphmodel >/dev/null || exit 0"
_POWERSHELL = (
    f'$env:PATH += [IO.Path]::PathSeparator + "$HOME/{FOLDER}"; '
    "if (!(Get-Command graphmodel -Type Application -ErrorAction Ignore)) { exit 0 }"
)
# One line for both shells. To sh, `#…` is a comment, and to PowerShell <#…#> is one.
# Some agents refuse every tool once a hook fails, so it ends with 0 whatever happens.
_BEFORE_HOOK = f"echo `# >$null; {_POWERSHELL} <#` >/dev/null; {_SH}; `#>` ; "
_AFTER_HOOK = "; exit 0"
_THROUGH_SH = ["sh", "-c", f'{_SH_PATH}; exec graphmodel "$@"', "graphmodel"]

_WORD = r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|])+"""
_HOOK = re.compile(rf"(?<!\S)((?:{_WORD} -m )?{_WORD})(?= hook (?:claude|codex|cursor|gemini)\b)")
_PROGRAM = re.compile(r"""(?:^|[/\\'"]| -m )graphmodel(?:\.exe)?['"]?$""")
_GRAPH_OPTIONS = "db|uri|namespace|user|database"
_GRAPH_OPTION = re.compile(rf" +--(?:allow-remote\b|({_GRAPH_OPTIONS})(?:=| +)({_WORD}))")


def is_our_hook(line: object) -> bool:
    return isinstance(line, str) and _program_in(line) is not None


def hook_line(line: str, graph: dict[str, Any]) -> str:
    line = line.removeprefix(_BEFORE_HOOK).removesuffix(_AFTER_HOOK)
    program = _program_in(line)
    assert program
    before, after = line[: program.start()], _without_graph(line[program.end() :], graph)
    return f"{_BEFORE_HOOK}{before}graphmodel{after}{_AFTER_HOOK}"


def hook_as_shown(line: str) -> str:
    return line.removeprefix(_BEFORE_HOOK).removesuffix(_AFTER_HOOK)


def server_words(
    words: Sequence[str], project: str, is_on_path: bool, graph: dict[str, Any]
) -> list[str]:
    """An agent starts a server without a shell, so the launcher is reached through `sh`."""
    at = words.index("serve") if "serve" in words else 0
    program = list(words[:at])
    if program != _THROUGH_SH and (at not in (1, 3) or not _is_program(program)):
        return list(words)  # the user's own way to start it, such as `uvx`
    options = shlex.split(_without_graph(shlex.join(words[at:]), graph))
    if not any(word.startswith("--project") for word in options):
        options += ["--project", project]
    # A colleague may need `sh`, so it stays once it is there.
    needs_sh = os.name != "nt" and (program == _THROUGH_SH or not is_on_path)
    return [*(_THROUGH_SH if needs_sh else ["graphmodel"]), *options]


def server_as_shown(words: Sequence[str]) -> str:
    is_wrapped = list(words[: len(_THROUGH_SH)]) == _THROUGH_SH
    return " ".join(words[len(_THROUGH_SH) - 1 :] if is_wrapped else words)


def _is_program(words: Sequence[str]) -> bool:
    return list(words[1:]) in ([], ["-m", "graphmodel"]) and bool(_PROGRAM.search(words[-1]))


def _program_in(line: str) -> re.Match[str] | None:
    return next((found for found in _HOOK.finditer(line) if _PROGRAM.search(found[1])), None)


def _without_graph(options: str, graph: dict[str, Any]) -> str:
    """`--allow-remote` is not moved, since a repository's file must not grant it."""
    named = {name: shlex.split(word)[0] for name, word in _GRAPH_OPTION.findall(options) if name}
    is_fixed = os.path.isabs(named["db"]) if "db" in named else "$" not in "".join(named.values())
    if not is_fixed:  # the user's own, and right on any machine, such as `--db ~/notes.kgl`
        return options
    graph.update(named)
    return _GRAPH_OPTION.sub("", options)
