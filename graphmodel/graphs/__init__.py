"""A target, opened: its store, and the Cypher graph that follows from it.

graph       what every verb needs of either kind, and `open_graph`
kept        a result that holds until the graph or what it looked at changes
embedded    the store is the truth, in a file or in memory
projection  its Cypher graph, made when someone asks
server      Neo4j is the truth, and the store is a replica
replica     that store's file, which is made again after any fault
publishing  a write's delta, ledgers and settings to a server
ledgers     how a server holds each file's entry, and how a replica pulls them
"""
