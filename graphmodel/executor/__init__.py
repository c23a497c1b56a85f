"""A delta through the plan's Cypher. Every statement comes from the compiler.

graph    typed reads and checked writes of one namespace of a Cypher graph
apply    a change set to statements and rows
drift    a delta against a server's real graph, which people may have edited or joined to
external our edges to other people's nodes
indexes  the model's indexes, after the commit
"""
