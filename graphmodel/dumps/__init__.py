"""`dump`: the graph of some Markdown as files for other tools. It needs no database.

dump      sync into memory, then write one format
contents  the nodes and edges, with nothing of this machine
tables    CSV for `neo4j-admin database import`
graphml   GraphML

The script for cypher-shell is Cypher, so it is in `compiler/script.py`.
"""
