"""Every verb, by group: the module of `graphmodel.cli` that defines it, and its summary.

That module has a function named like the verb (`_` for `-`; `import_` for `import`), which adds
the verb's arguments to a parser and returns the function that runs it.
"""

GROUPS = {
    "Graph": {
        "sync": ("graph", "Bring the graph up to date with the Markdown handoffs."),
        "import": ("graph", "Make the supplied handoffs current; others stay."),
        "reconcile": ("graph", "Import, repair drift and remove what is gone from the folders."),
        "rebuild": ("graph", "Make the namespace exactly the supplied handoffs."),
        "import-saved": ("upkeep", "Queue a saved handoff's sidecar, then try the whole queue."),
        "import-pending": ("upkeep", "Retry the queued sidecars."),
        "forget": ("upkeep", "Remove a project from the graph."),
        "status": ("upkeep", "Show what the graph holds and what needs attention."),
        "snapshot": ("graph", "Print the namespace as sorted JSON Lines."),
    },
    "Recall": {
        "query": ("recall", "Run a named query or read-only Cypher."),
        "search": ("recall", "Find records by their words."),
        "brief": ("recall", "Write a briefing for the next person or agent."),
        "view": ("recall", "Write the graph as one offline web page."),
        "serve": ("recall", "Answer coding agents over MCP, read-only."),
    },
    "Model": {
        "validate-model": ("model", "Report every error in a model."),
        "compile": ("model", "Write a model's plan: its IR and all its Cypher."),
        "explain": ("model", "Describe a model, a rule, or what they make of a handoff."),
    },
    "Files": {
        "read": ("model", "Show the records and metadata that a handoff gives."),
        "export": ("files", "Write a handoff's sidecar."),
        "validate": ("files", "Check sidecars or facts files, offline."),
        "collect": ("files", "List handoffs with their SHA-256."),
        "extract": ("files", "Write each handoff's facts file."),
        "inventory": ("files", "Freeze the inventory and manifest that `recover` reads."),
        "recover": ("files", "Stage v2 metadata and sidecars for historical handoffs."),
        "publish": ("files", "Put staged files beside their handoffs, create-only."),
    },
    "AI": {
        "ai-requests": ("ai", "Write the requests that the AI cache does not answer."),
        "ai-apply": ("ai", "Check a file of answers and store it in the AI cache."),
        "ai-run": ("ai", "Answer the open requests with a program that you name."),
    },
}
VERBS = {verb: entry for verbs in GROUPS.values() for verb, entry in verbs.items()}


def overview() -> str:
    lines = [
        "usage: graphmodel VERB [options]",
        "",
        "Keep a graph true to your Markdown handoffs. Start with: graphmodel sync . --model memory",
    ]
    for group, verbs in GROUPS.items():
        lines += ["", group, *(f"  {verb:<16}{summary}" for verb, (_, summary) in verbs.items())]
    lines += [
        "",
        "`graphmodel VERB --help` lists a verb's options; `--version` gives the release.",
        "Exit codes: 0 done, 1 invalid input, 2 usage, 3 configuration or database.",
    ]
    return "\n".join(lines)
