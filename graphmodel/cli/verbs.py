"""Every verb and its summary, by group: the everyday verbs first and the file pipeline last.

Each group is the module of `graphmodel.cli` with its name. That module has a function named like
the verb (`_` for `-`; `import_` for `import`), which adds the verb's arguments to a parser and
returns the function that runs it.
"""

GROUPS = {
    "Agents": {
        "setup": "Give a coding agent this project's memory: sync, hooks, MCP and a skill.",
        "hook": "Answer an agent's event on stdin from the memory; always exits 0.",
    },
    "Graph": {
        "sync": "Bring the graph up to date with the Markdown handoffs.",
        "status": "Show what the graph holds and what needs attention.",
        "forget": "Remove a project from the graph.",
        "snapshot": "Print the namespace as sorted JSON Lines.",
    },
    "Search": {
        "search": "Find the records and passages that answer some words.",
        "show": "Print the section or the note that a row cites.",
    },
    "Recall": {
        "brief": "Write a briefing for the next person or agent.",
        "query": "Run a named query or read-only Cypher.",
        "view": "Write the graph as one offline web page.",
        "serve": "Answer coding agents over MCP, read-only.",
    },
    "Model": {
        "read": "Show the records and metadata that a handoff gives.",
        "explain": "Describe a model or a rule, or what they make of your notes.",
        "test": "Run a model's examples, and check its expectations.",
        "validate-model": "Report every error in a model.",
        "compile": "Write a model's plan: its IR and all its Cypher.",
        "dump": "Write the graph as Cypher, CSV, GraphML or JSON Lines.",
    },
    "AI": {
        "ai-run": "Answer the open requests with a program that you name.",
        "ai-requests": "Write the requests that the AI cache does not answer.",
        "ai-apply": "Check a file of answers and store it in the AI cache.",
    },
    "Sidecars": {
        "export": "Write a handoff's sidecar.",
        "validate": "Check sidecars or facts files, offline.",
        "import": "Make the supplied handoffs current; others stay.",
        "reconcile": "Import, repair drift and remove what is gone from the folders.",
        "rebuild": "Make the namespace exactly the supplied handoffs.",
        "import-saved": "Queue a saved handoff's sidecar, then try the whole queue.",
        "import-pending": "Retry the queued sidecars.",
        "collect": "List handoffs with their SHA-256.",
        "extract": "Write each handoff's facts file.",
    },
    "Recovery": {
        "inventory": "Freeze the inventory and manifest that `recover` reads.",
        "recover": "Stage v2 metadata and sidecars for historical handoffs.",
        "publish": "Put staged files beside their handoffs, create-only.",
    },
}
VERBS = {
    verb: (group.lower(), summary)
    for group, verbs in GROUPS.items()
    for verb, summary in verbs.items()
}


def overview() -> str:
    lines = [
        "usage: graphmodel VERB [options]",
        "",
        "Keep a graph true to your Markdown handoffs. Start with: graphmodel setup AGENT",
    ]
    for group, verbs in GROUPS.items():
        lines += ["", group, *(f"  {verb:<16}{summary}" for verb, summary in verbs.items())]
    lines += [
        "",
        "`graphmodel VERB --help` lists a verb's options; `--version` gives the release.",
        "Exit codes: 0 done, 1 invalid input, 2 usage, 3 configuration or database.",
    ]
    return "\n".join(lines)
