"""What a handoff says about itself. In running order:

header       `Key: value` lines in the text
fields       which of these, or the frontmatter, decides each field
values       a written value to its declared type, with `dates`
evidence     all else that places it in time, with its `names` and dated `parts`
"""
