"""What differs between the coding agents: where their settings lie, and what their hooks get."""

from __future__ import annotations

import os
from typing import NamedTuple

from graphmodel.diagnostics import Code, error, suggest

# The moments at which an agent runs the hook.
START = "start"  # of a session, or again after compaction
SUBAGENT = "subagent"  # starts, without the session's context
PROMPT = "prompt"
COMPACTING = "compacting"  # takes no reply, so the briefing goes with the next one
BEFORE_TOOL = "before tool"  # the reply is still read with the tool's result
AFTER_TOOL = "after tool"
TOOL_FAILED = "tool failed"
TURN_END = "turn end"  # a reply makes the agent go on


class Host(NamedTuple):
    title: str
    folder: str  # of its settings, in a project and in the home folder
    hooks: str  # the file in `folder`
    servers: str  # the file of MCP servers, from the project
    skills: str  # their folder, from the project or the home folder
    events: dict[str, tuple[str, str]]  # by name: the moment, and the matcher
    instructions: tuple[str, ...]  # the files that it reads by itself
    then: str  # what is left for the user to do
    personal_hooks: str = ""  # beside `hooks` in a project: a file that is not for committing
    max_bytes: int = 0  # of a briefing, for an agent that counts those and not characters
    folder_variable: str = ""  # moves `folder` out of the home folder
    home_variable: str = ""  # replaces the home folder
    project_variable: str = ""  # the folder in which the session began
    servers_key: str = "mcpServers"
    project: str = "."  # the project's folder, in a server's arguments
    password: dict[str, object] = {}  # noqa: RUF012  how a server's entry passes it on
    server: dict[str, object] = {}  # noqa: RUF012  what else that entry needs
    ticks_per_second: int = 1  # the unit of a hook's timeout
    is_flat: bool = False  # hooks are not grouped under a matcher, and a reply has no envelope
    gives_exit_code: bool = True
    resumes_context: bool = True  # a resumed session still has what the hooks said
    always_starts: bool = True  # each session runs the hook of its start
    go_on: tuple[dict[str, str], str] | None = None  # a reply at a turn's end, and its text's key

    def hook_files(self) -> list[str]:
        """From a project's folder."""
        return [f"{self.folder}/{name}" for name in (self.hooks, self.personal_hooks) if name]

    def user_folder(self) -> str:
        """Of its settings for all projects."""
        home = os.environ.get(self.home_variable) or os.path.realpath(os.path.expanduser("~"))
        moved = os.environ.get(self.folder_variable)
        return os.path.abspath(moved or os.path.join(home, self.folder))


_EDITS = "Edit|Write|MultiEdit|NotebookEdit"

HOSTS = {
    "claude": Host(
        "Claude Code",
        ".claude",
        hooks="settings.json",
        servers=".mcp.json",
        skills=".claude/skills",
        events={
            "SessionStart": (START, ""),
            "SubagentStart": (SUBAGENT, ""),
            "UserPromptSubmit": (PROMPT, ""),
            "PreToolUse": (BEFORE_TOOL, _EDITS),
            "PostToolUse": (AFTER_TOOL, f"{_EDITS}|Bash|PowerShell"),
            "PostToolUseFailure": (TOOL_FAILED, "Bash|PowerShell"),
            "Stop": (TURN_END, ""),
        },
        instructions=("CLAUDE.md", ".claude/CLAUDE.md"),
        then="Start Claude Code, and approve the `graphmodel` server if it asks.",
        personal_hooks="settings.local.json",
        folder_variable="CLAUDE_CONFIG_DIR",
        project_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Host(
        "Codex",
        ".codex",
        hooks="hooks.json",
        servers=".codex/config.toml",
        skills=".agents/skills",
        events={
            "SessionStart": (START, ""),
            "SubagentStart": (SUBAGENT, ""),
            "UserPromptSubmit": (PROMPT, ""),
            "PreToolUse": (BEFORE_TOOL, "apply_patch"),
            "PostToolUse": (AFTER_TOOL, "apply_patch|Bash"),
            "Stop": (TURN_END, ""),
        },
        instructions=("AGENTS.md",),
        then="Start Codex, and trust the project and then the hooks, in `/hooks`.",
        folder_variable="CODEX_HOME",
        servers_key="mcp_servers",
        password={"env_vars": ["NEO4J_PASSWORD"]},
        server={"startup_timeout_sec": 60},  # a busy machine can miss the default of 10
        gives_exit_code=False,
        max_bytes=9400,  # of 10,000, which it takes for 2,500 tokens
        go_on=({"decision": "block"}, "reason"),
    ),
    "cursor": Host(
        "Cursor",
        ".cursor",
        hooks="hooks.json",
        servers=".cursor/mcp.json",
        skills=".cursor/skills",
        events={
            "sessionStart": (START, ""),
            "beforeSubmitPrompt": (PROMPT, ""),
            "preCompact": (COMPACTING, ""),
            "postToolUse": (AFTER_TOOL, "Write|Shell"),
            "postToolUseFailure": (TOOL_FAILED, "Shell"),
            "stop": (TURN_END, ""),
        },
        instructions=("AGENTS.md", ".cursorrules"),
        then="Open Cursor, and enable the `graphmodel` server in its MCP settings.",
        project="${workspaceFolder}",  # it may start a server in the home folder
        password={"env": {"NEO4J_PASSWORD": "${env:NEO4J_PASSWORD}"}},
        is_flat=True,
        always_starts=False,  # not in its cloud agents
        go_on=({}, "followup_message"),
    ),
    "gemini": Host(
        "Gemini CLI",
        ".gemini",
        hooks="settings.json",
        servers=".gemini/settings.json",
        skills=".gemini/skills",
        events={
            "SessionStart": (START, ""),
            "BeforeAgent": (PROMPT, ""),
            # With the trigger `auto` it fires before every request, compressing or not.
            "PreCompress": (COMPACTING, "manual"),
            "AfterTool": (AFTER_TOOL, "^(write_file|replace|run_shell_command)$"),
            "AfterAgent": (TURN_END, ""),
        },
        instructions=("GEMINI.md",),
        then="Start Gemini CLI, and trust the folder.",
        password={"env": {"NEO4J_PASSWORD": "${NEO4J_PASSWORD}"}},
        ticks_per_second=1000,
        home_variable="GEMINI_CLI_HOME",
        project_variable="GEMINI_PROJECT_DIR",
        resumes_context=False,
        go_on=({"decision": "deny"}, "reason"),
    ),
}


def host_named(agent: str) -> Host:
    if agent not in HOSTS:
        raise error(Code.BAD_USAGE, f"there is no agent `{agent}`", None, suggest(agent, HOSTS))
    return HOSTS[agent]
