"""Roots, as the user names them, to collections of handoffs.

places     which names of files and folders mean a handoff
address    where a collection is, and which of its files is meant
exclusions what one run leaves out
anchors    how an exclusion outlasts a move or a rename
search     looking through folders
ignored    other projects' notes in folders that git ignores
globs      the patterns of document sets and exclusions
sets       looking for the files of document sets
meta       the `.meta.yaml` beside a handoff
ids        stable ids, of collections and of all that is in them
identity   a collection's technical id
project    the project that a collection belongs to
copies     one collection in several checkouts, with each note counted once
register   what a graph remembers of each repository, and the rule of identity
belonging  which project a path means
discovery  all of these together
"""
