"""`setup`: everything that one coding agent needs, merged into its settings.

jsonc, toml  one value set or deleted in a text, whose comments and layout stay
settings     a file of either kind that is someone else's
commands     what an agent runs, in words that hold on every machine
launcher     what makes those words find this installation
entries      our hooks, server and skill, put into an agent's files or taken out
run          `setup`: which files and which graph, the first sync, the writes
"""
