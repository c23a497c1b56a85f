"""Roots, as the user names them, to collections of handoffs.

places     which names of files and folders mean a handoff
exclusions what one run leaves out
search     looking through folders
identity   a collection's technical id
project    the project that a collection belongs to
names      telling apart projects that are called alike
repository a repository, its worktrees and its remote
copies     one collection in several checkouts, with each note counted once
belonging  which stored folders a path stands for
git        what is asked of git
discovery  all of these together
"""
