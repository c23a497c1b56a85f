"""Make a graph agree with facts, in one transaction. Every write statement comes from the plan.

target      which engine, where, and which namespace
engine      what the rest needs of an engine: `embedded` and `server` provide it
store       typed reads of one namespace
ledger      the bookkeeping that makes history not matter
difference  stored state against facts, to a `ChangeSet` (`changes`), with `links` and `checks`
apply       a change set to statements and rows
snapshot    a namespace as sorted JSON Lines
collector   pausing the cycle collector around bulk work
freequery   the limits on Cypher that a user types
"""
