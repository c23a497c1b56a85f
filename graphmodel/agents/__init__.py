"""The graph for coding agents.

tools  the MCP tools
serve  `serve`: those tools over stdio or HTTP
"""
