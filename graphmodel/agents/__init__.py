"""The graph for coding agents.

tools    the MCP tools, with `draft` for `check_handoff` and `freshness` for their notes
protocol their arguments, token and hosts
serve    `serve`: those tools over stdio or HTTP
capture  `remember` and `retire`
hosts    what differs between the agents
syncing  the `sync` of one project, for `capture` and the next two
setup    `setup`: hooks, server and skill, merged into an agent's settings
hook     `hook`: the memory, at the moments of an agent's loop
"""
