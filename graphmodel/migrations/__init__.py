"""What earlier releases stored. No other package knows an older stored form.

files     an embedded graph that was a kglite file, and the caches beside it
graphs    graph formats 1 and 2, on either engine, to entries
settings  what a namespace remembered
facts     facts files that an earlier version of a bundled model made
"""
