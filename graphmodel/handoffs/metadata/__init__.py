"""What a handoff says about itself. In running order:

header       `Key: value` lines in the text
paths        the values at a model's JMESPath `path`s
places       the statements at the places in a field's `from`
fields       which of these, or the frontmatter, decides each field
values       a written value to its declared type, with `dates` and the `choices` of `one_of`
checks       `required` and `unique`
evidence     all else that places it in time, with its `names` and dated `parts`
"""
