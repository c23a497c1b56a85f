"""What a handoff says about itself. In running order:

sibling      the `.meta.yaml` beside the file
header       `Key: value` lines in the text
fields       which of these, or the frontmatter, decides each field
values       a written value to its declared type, with `dates`
evidence     all else that places it in time, with its `names` and dated `parts`
"""
