"""The graph as files for other tools.

dump      sync into memory, then write one format
feed      what a graph has changed since a cursor, as JSON Lines
contents  the nodes and edges, with nothing of this machine
steps     those as the executor's statements, for a feed or a script
tables    CSV for `neo4j-admin database import`
graphml   GraphML

The script for cypher-shell is Cypher, so it is in `compiler/script.py`.
"""
