"""Answers from a graph. Nothing here changes it.

They read the store, and what records mean comes from `compiler.meaning`.

timeline     the handoffs in time order, and their citations
projects     which project a name or a path means
selection    the part of the graph that a question is about
memory       one read of a namespace: handoffs, records, derived edges, mentions
revisions    an earlier revision of a rolling file, whole again
standing     what closes a record, and the line that retires it
repeats      whether a record holds, and near-identical records as one row
subjects     whether a text is about a file or a subject
passages     a section cut into passages
commits      what git knows of a handoff
paths        the files that a note names, and what became of them
since        the work after a note, and the steps that it leaves standing
unwritten    a repository without notes
newest       which handoffs and parts are current, and the doubts about that
steps        their next actions
named        a query's name and parameters
questions    the questions about one record type, and `changes`
about        what the notes say of a file or a subject
browse       the named queries that walk the graph as it is stored
results      `Answer`
query        `query`
show         `show`
destination  writing a generated file
"""
