"""The briefing: Markdown for whoever takes over, quoted from the notes and made whole each time.

`brief.briefing_of(folder, max_chars, target, instructions)` is the text for one project, and writes
nothing. In running order:

excerpts  a note's records and other blocks, each with its subject
notes     one project's notes: the account that leads, the older ones, the instruction files
prose     a text in pieces that can be left out, and as inert Markdown
worth     what a piece is worth
log       git's lines: the commits since, the work that is not committed, other branches
lead      the sentences that open a project's part
rows      the sections that list a model's query
contents  each section's entries
budget    which pieces fit
layout    a part's text, with its footnotes
origin    the graph that the file was made from
brief     the projects' parts as one file, and `brief`
"""
