"""Make a graph agree with facts, in one transaction. Every statement comes from the compiler.

store       typed reads of one namespace
ledger      the bookkeeping that makes history not matter
difference  stored state against facts, to a `ChangeSet` (`changes`), with `links` and `checks`
apply       a change set to statements and rows
batches     one request as several transactions
results     a change set as counts and as a list
snapshot    `snapshot`: a namespace as sorted JSON Lines
collector   pausing the cycle collector around bulk work
"""
