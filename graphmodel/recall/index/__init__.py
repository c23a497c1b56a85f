"""The search index: a disposable SQLite cache of one namespace. The graph stays the truth.

While the index is current, a search needs nothing else. So only `update` may import the engines,
the compiler or YAML as it loads.

terms     text to the terms that are indexed
passages  a section cut into passages
file      where the index lies, its tables, and whether it can be trusted
update    the graph to the index, by handoff
current   an index that matches the graph, for a reader and after a write
question  typed words to full-text expressions
matches   the texts that match, and the places where they stand
ranking   matches to rows, best first
"""
