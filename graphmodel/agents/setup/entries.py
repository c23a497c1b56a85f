"""Our hooks, server and skill, put into an agent's files or taken out of them.

An entry that is there already is the user's to edit: only its command is brought up to date.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from graphmodel.agents.hosts import Host
from graphmodel.agents.setup import commands, launcher
from graphmodel.agents.setup.jsonc import Keys
from graphmodel.agents.setup.settings import SettingsFile

SERVER = "graphmodel"
SKILL = "graphmodel-handoff"
TIMEOUT_SECONDS = 30  # well past the hook's own deadline

_SEAL = (
    "<!-- `graphmodel setup` replaces or removes this file only while it is unedited: {:08x} -->\n"
)


class Hook(NamedTuple):
    event: str
    group: dict[str, Any]  # its matcher and the like, where handlers are grouped
    handler: dict[str, Any]


def take_hooks(file: SettingsFile, host: Host) -> list[Hook]:
    found = list(_our_hooks(file))
    for keys, _ in reversed(found):
        _delete_hook(file, keys)
    file.changes += dict.fromkeys(f"- hooks.{hook.event}" for _, hook in found)
    if found and host.is_flat and file.get((), dict).keys() == {"version"}:
        file.delete(["version"])
    return [hook for _, hook in found]


def put_hooks(
    file: SettingsFile, host: Host, agent: str, moved: list[Hook], graph: dict[str, Any]
) -> None:
    """`moved` were taken from another file. `graph` gains what the commands said of one."""
    if host.is_flat and "version" not in file.get((), dict):
        file.set(["version"], 1)
        file.changes.append("+ version: 1")
    present = {hook.event for _, hook in _our_hooks(file)}
    covered = {hook.event for hook in moved}
    usual = [_usual_hook(host, agent, event) for event in host.events if event not in covered]
    for event, group, handler in (*moved, *usual):
        if event not in present:
            handler = handler | {"command": commands.hook_line(handler["command"], graph)}
            entry = handler if host.is_flat else group | {"hooks": [handler]}
            file.set(["hooks", event, len(file.get(("hooks", event), list))], entry)
            file.changes.append(f"+ hooks.{event}: {commands.hook_as_shown(handler['command'])}")
    # One that is already there keeps its place, by which Codex remembers that it is trusted.
    for keys, (event, group, handler) in list(_our_hooks(file)):
        matcher = host.events.get(event, ("", ""))[1]
        # As 0.2.0 wrote it, and for our handler alone.
        if matcher == f"{group.get('matcher')}|PowerShell" and len(_group_at(file, keys)) == 1:
            file.set([*keys[:3], "matcher"], matcher)
            file.changes.append(f"~ hooks.{event}: matches {matcher}")
        if (line := commands.hook_line(handler["command"], graph)) != handler["command"]:
            file.set([*keys, "command"], line)
            file.changes.append(f"~ hooks.{event}: {commands.hook_as_shown(line)}")
    while repeated := _repeated_hook(file):
        _delete_hook(file, repeated[0])
        file.changes.append(f"- hooks.{repeated[1].event}, which was there twice")


def take_server(file: SettingsFile, host: Host) -> None:
    """An entry that names a URL is not ours."""
    if "command" in file.get((host.servers_key, SERVER), dict):
        file.delete([host.servers_key, SERVER])
        file.changes.append(f"- {host.servers_key}.{SERVER}")


def put_server(file: SettingsFile, host: Host, graph: dict[str, Any]) -> None:
    keys = host.servers_key, SERVER
    entry = file.get(keys, dict)
    if entry and "command" not in entry:
        return
    old = [entry["command"], *file.get((*keys, "args"), list)] if entry else ["graphmodel", "serve"]
    new = commands.server_words([*map(str, old)], host.project, launcher.is_on_path(), graph)
    if not entry:
        file.set(keys, {"command": new[0], "args": new[1:], **host.server})
    elif new == old:
        return
    else:
        file.set([*keys, "command"], new[0])
        file.set([*keys, "args"], new[1:])
    sign = "~" if entry else "+"
    file.changes.append(f"{sign} {'.'.join(keys)}: {commands.server_as_shown(new)}")


def add_to_server(file: SettingsFile, host: Host, more: Mapping[str, Any]) -> None:
    keys = host.servers_key, SERVER
    for key, value in more.items():
        if "command" in (entry := file.get(keys, dict)) and key not in entry:
            file.set([*keys, key], value)
            file.changes.append(f"+ {'.'.join(keys)}.{key}")


def skill() -> bytes:
    text = Path(__file__).with_name("skill.md").read_text("utf-8")
    return (text + _SEAL.format(zlib.crc32(text.encode()))).encode()


def is_unedited_skill(data: bytes) -> bool:
    """Whether some release wrote just this. Git may have changed its line ends."""
    text, mark, rest = data.replace(b"\r\n", b"\n").rpartition(b"<!--")
    return mark + rest == _SEAL.format(zlib.crc32(text)).encode()


def _usual_hook(host: Host, agent: str, event: str) -> Hook:
    matching = {"matcher": matcher} if (matcher := host.events[event][1]) else {}
    timeout = TIMEOUT_SECONDS * host.ticks_per_second
    handler = {"command": f"graphmodel hook {agent}", "timeout": timeout}
    if host.is_flat:
        return Hook(event, {}, handler | matching)
    return Hook(event, matching, {"type": "command", **handler})


def _our_hooks(file: SettingsFile) -> Iterator[tuple[Keys, Hook]]:
    for event, entries in file.get(("hooks",), dict).items():
        for at, entry in _objects_in(entries):
            if commands.is_our_hook(entry.get("command")):
                yield ["hooks", event, at], Hook(event, {}, entry)
            for inner, handler in _objects_in(entry.get("hooks")):
                if commands.is_our_hook(handler.get("command")):
                    yield ["hooks", event, at, "hooks", inner], Hook(event, entry, handler)


def _objects_in(value: Any) -> list[tuple[int, dict[str, Any]]]:
    items = value if isinstance(value, list) else []
    return [(at, item) for at, item in enumerate(items) if isinstance(item, dict)]


def _repeated_hook(file: SettingsFile) -> tuple[Keys, Hook] | None:
    seen = []
    for keys, hook in _our_hooks(file):
        trigger = hook.event, (hook.group | hook.handler).get("matcher"), hook.handler.get("if")
        if trigger in seen:
            return keys, hook
        seen.append(trigger)
    return None


def _delete_hook(file: SettingsFile, keys: Keys) -> None:
    """A group goes with its last handler."""
    file.delete(keys if len(_group_at(file, keys)) > 1 else keys[:3])


def _group_at(file: SettingsFile, keys: Keys) -> list[Any]:
    """The handlers that share a matcher with the one at `keys`."""
    return list(file.get(("hooks", str(keys[1])), list)[int(keys[2])].get("hooks", ()))
