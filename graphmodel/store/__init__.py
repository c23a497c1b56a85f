"""One SQLite database for each target: the files, their facts, and the graph that these give.

database   the file: its tables, its transactions and its faults
pages      a checksum on each page of that file
entry      one file's facts as rows, and the `Request` that supplies or removes some
tables     files' rows, in and out
models     the models that it remembers, and which collection has which
store      `Store`: one transaction's files, settings and models
reads      the same as handoffs, records and sections, whatever a model calls them
put        a request into the tables, which gives a `Delta`, by way of:
  keys       the documents that have one key
  links      the edges to another file's node by its id, and the limits on edges
  names      the edges to whichever node has a name
  citations  which record a place, a short id or a quotation means
settle     what the graph should hold for some ids
delta      the ids that a write has touched, and the log of them
collector  pausing the cycle collector around bulk work
changes    two states of the same ids, to the difference between them
"""
