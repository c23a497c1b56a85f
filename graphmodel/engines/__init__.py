"""Connect and transact. No other package imports a database driver.

target     a graph as the user names it, to its engine, place and namespace
uri        which server addresses are accepted
engine     what the other packages need of an engine
embedded   kglite
server     Neo4j
aliases    keeps this machine's folders off every server
failures   what its status codes mean
freequery  the limits on Cypher that a user types
confined   a heavy query of kglite, in a process with a memory limit
deadline   one time limit for several reads
"""
