"""Make a graph agree with facts, in one transaction. Every statement comes from the compiler.

store       typed reads of one namespace
ledger      the bookkeeping that makes history not matter
tagged      its JSON, which keeps the type of a date
changes     a `Request`, and the `ChangeSet` that it comes to
compare     the one to the other, by way of:
  region       the stored part that the request may change
  wanted       the nodes and edges that it asks for, and `links` for those between handoffs
  names        the links by name, and `naming` for their bookkeeping
  citations    which record a place, a short id or a quotation means
  differences  wanted against stored
  checks       reasons to refuse it
apply       a change set to statements and rows
indexes     the model's indexes, after the commit
batches     one request as several transactions
results     a change set as counts and as a list
snapshot    a namespace as sorted JSON Lines
collector   pausing the cycle collector around bulk work
"""
