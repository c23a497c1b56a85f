"""Our hooks, server and skill, put into an agent's files or taken out of them.

Each function yields a line for each thing that it changes. A command of None takes ours out.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from graphmodel.agents.hosts import Host
from graphmodel.agents.setup.settings import SettingsFile

SERVER = "graphmodel"
SKILL = "graphmodel-handoff"
TIMEOUT_SECONDS = 30  # well past the hook's own deadline

_OUR_HOOK = re.compile(r"graphmodel(?:\.exe)?[\"']? hook (?:claude|codex|cursor|gemini)\b")
_SEAL = (
    "<!-- `graphmodel setup` replaces or removes this file only while it is unedited: {:08x} -->\n"
)


def put_hooks(file: SettingsFile, host: Host, command: Sequence[str] | None) -> Iterator[str]:
    hooks = file.table(file.values, "hooks")
    was_empty = not hooks
    for event, (_, matcher) in host.events.items():
        entries = file.array(hooks, event)
        wanted = [_hook_entry(host, matcher, command)] if command else []
        others = [kept for entry in entries if (kept := _without_ours(entry)) is not _GONE]
        # One that is already there keeps its place, by which Codex remembers that it is trusted.
        if [entry for entry in entries if entry not in others] != wanted:
            sign = "-" if not command else "+" if others == entries else "~"
            yield f"{sign} hooks.{event}" + (f": {shell_line(command)}" if command else "")
            entries[:] = [*others, *wanted]
        if not entries:
            del hooks[event]
    if not hooks:
        del file.values["hooks"]
    if host.is_flat and command:
        file.values.setdefault("version", 1)
    elif host.is_flat and not was_empty and file.values.keys() == {"version"}:
        file.values.clear()


def put_server(
    file: SettingsFile, host: Host, command: Sequence[str] | None, more: Mapping[str, Any]
) -> Iterator[str]:
    """What the user added to our entry stays. So does a whole entry that names a URL."""
    servers = file.table(file.values, host.servers_key)
    name, is_new = f"{host.servers_key}.{SERVER}", SERVER not in servers
    if is_new or "command" in file.table(servers, SERVER):
        if command:
            entry = file.table(servers, SERVER)
            added = {key: value for key, value in more.items() if key not in entry}
            wanted = {"command": command[0], "args": list(command[1:]), **added}
            if any(entry.get(key) != value for key, value in wanted.items()):
                entry.update(wanted)
                yield f"{'+' if is_new else '~'} {name}: {' '.join(command)}"
        elif not is_new:
            del servers[SERVER]
            yield f"- {name}"
    if not servers:
        del file.values[host.servers_key]


def skill() -> bytes:
    text = Path(__file__).with_name("skill.md").read_text("utf-8")
    return (text + _SEAL.format(zlib.crc32(text.encode()))).encode()


def is_unedited_skill(data: bytes) -> bool:
    """Whether some release wrote just this. Git may have changed its line ends."""
    text, mark, rest = data.replace(b"\r\n", b"\n").rpartition(b"<!--")
    return mark + rest == _SEAL.format(zlib.crc32(text)).encode()


def shell_line(command: Sequence[str]) -> str:
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def _hook_entry(host: Host, matcher: str, command: Sequence[str]) -> dict[str, Any]:
    matching = {"matcher": matcher} if matcher else {}
    handler = {"command": shell_line(command), "timeout": TIMEOUT_SECONDS * host.ticks_per_second}
    if host.is_flat:
        return handler | matching
    return matching | {"hooks": [{"type": "command", **handler}]}


_GONE = object()


def _without_ours(entry: Any) -> Any:
    """A handler or a group of them, or `_GONE` if it was all ours."""
    if not isinstance(entry, dict):
        return entry
    if isinstance(handlers := entry.get("hooks"), list) and handlers:
        kept = [handler for handler in handlers if _without_ours(handler) is not _GONE]
        return entry | {"hooks": kept} if kept else _GONE
    return _GONE if _OUR_HOOK.search(str(entry.get("command"))) else entry
