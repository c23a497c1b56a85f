"""An agent's JSON to an `HookEvent`, and text to its reply."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from graphmodel.agents.hosts import AFTER_TOOL, TOOL_FAILED, Host
from graphmodel.files import slashed

_SHELLS = ("Bash", "Shell", "run_shell_command")
_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace")
_PATH_KEYS = ("file_path", "notebook_path", "path")
_OUTPUT_KEYS = ("error", "error_message", "message", "llmContent", "output", "stdout", "stderr")


class HookEvent(NamedTuple):
    name: str
    moment: str
    session: str
    folder: str
    is_resumed: bool = False  # the agent still has what it was told
    edited: tuple[str, ...] = ()  # real paths
    command: str = ""
    output: str = ""
    has_failed: bool | None = False  # None: the exit code is unknown, or a pipe may hide it


def event_of(host: Host, data: bytes) -> HookEvent | None:
    """None for an event that is not ours, as when Cursor runs the hooks of Claude Code."""
    given = None
    with suppress(ValueError):
        given = json.loads(data.decode(json.detect_encoding(data), "replace"))
    if not isinstance(given, dict):
        raise ValueError("stdin must hold the event of an agent, as one JSON object")
    if (name := given.get("hook_event_name")) not in host.events or given.get("is_interrupt"):
        return None
    moment = host.events[name][0]
    if given.get("trigger") == "auto" and host.events[name][1] == "manual":
        return None
    folder = slashed.realpath(given.get("cwd") or (given.get("workspace_roots") or ["."])[0])
    session = given.get("conversation_id") or given.get("session_id") or folder
    # A subagent has the session's id, but not its context.
    session = f"{session} {given.get('agent_id', '')}"
    event = HookEvent(name, moment, session, folder, given.get("source") in ("resume", "fork"))
    tool, arguments = given.get("tool_name"), _unpacked(given.get("tool_input"))
    if tool in _EDITORS and moment != TOOL_FAILED:
        paths = (slashed.realpath(os.path.join(folder, path)) for path in _paths(arguments))
        return event._replace(edited=tuple(dict.fromkeys(paths)))
    if tool not in _SHELLS or moment not in (AFTER_TOOL, TOOL_FAILED):
        return event
    command = str(arguments.get("command", "") if isinstance(arguments, dict) else "")
    result = _unpacked(given.get("tool_response") or given.get("tool_output") or given)
    output = _output(result)
    has_failed = moment == TOOL_FAILED or _has_failed(host, command, result, output)
    return event._replace(command=command, output=output, has_failed=has_failed)


def reply_of(host: Host, event: HookEvent, text: str) -> str:
    if host.is_flat:
        return json.dumps({"additional_context": text})
    reply = {"hookEventName": event.name, "additionalContext": text}
    return json.dumps({"hookSpecificOutput": reply})


def _unpacked(value: Any) -> Any:
    """Cursor gives an object as a string."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            if (
                not (inner := json.loads(value))
                .keys()
                .isdisjoint((*_PATH_KEYS, "exitCode", "command"))
            ):
                return inner
    return value


def _paths(arguments: Any) -> list[str]:
    if isinstance(arguments, dict) and (key := next(filter(arguments.get, _PATH_KEYS), None)):
        return [arguments[key]]
    patch = "\n".join(map(str, arguments.values())) if isinstance(arguments, dict) else arguments
    return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", str(patch))


def _output(result: Any) -> str:
    if isinstance(result, dict):
        return "\n".join(_output(result[key]) for key in _OUTPUT_KEYS if result.get(key))
    return str(result)


def _has_failed(host: Host, command: str, result: Any, output: str) -> bool | None:
    fields = result if isinstance(result, dict) else {}
    code = fields.get("exitCode", fields.get("exit_code"))
    if stated := re.search(r"(?m)^(?:Exit [Cc]ode:?|Process exited with code) (\d+)", output):
        code = int(stated[1]) if code is None else code
    if code or fields.get("error"):
        return True
    return None if "|" in command or (code is None and not host.gives_exit_code) else False
