"""The search index: a disposable SQLite cache of one namespace. The graph stays the truth.

While the index is current, a reader needs nothing else:

    location = engines.location.locate(db=...)          # takes the fields of a `Target`
    filters = matches.Filters(project=".", mask=True)  # quick for a name, or a work tree's top
    work = find.by_words(error, filters, limit=5)
    found = current.if_current(location, work)          # None unless it is current; never builds
    found = current.with_index(location, work)          # makes or repairs it first
    found.rows                                          # as in `search --json`

The first reader makes the index, and from then on each write keeps it current.

terms     text to the terms that are indexed
file      where the index lies, its tables, and whether it can be trusted
update    the graph to the index, by handoff
current   an index that matches the graph, for a reader and after a write
question  typed words to full-text expressions
matches   the texts that match, and the places where they stand
scoring   how well each of them answers
ranking   matches to rows, best first, with those that say the same as one
excerpt   the part of a text that shows why it was found
find      the questions that it answers
"""
