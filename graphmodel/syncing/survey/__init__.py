"""From the folders that the user named to whole projects, in the light of what the graph holds.

families  which folders are one project: a repository's clones and their worktrees
reach     reading in every checkout of a project what was asked for in one
proofs    evidence that a folder which is gone is one that was found
moves     which stored folders a project has left
naming    a name that no other project has
survey    all of these together
"""
