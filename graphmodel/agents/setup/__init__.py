"""`setup`: everything that one coding agent needs, merged into its settings.

settings  a JSON or TOML file that is someone else's: read, changed, written back in its style
entries   our hooks, server and skill, put into such files or taken out
run       `setup`: which files and which command, the first sync, the writes
"""
