"""From the folders that the user named to whole projects, in the light of what the graph holds.

families  which folders are one project: a repository's clones and their worktrees
reach     reading in every checkout of a project what was asked for in one
proofs    evidence that a stored collection is gone, or is one that was found elsewhere
moves     which stored folders a project has left
naming    a name that no other project has
survey    all of these together
"""
