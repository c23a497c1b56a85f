"""What earlier releases stored. No other package knows an older stored form.

facts  facts files that an earlier version of a bundled model made
"""
