"""What a model makes of real or sample Markdown, and why. The rules run as they do in `sync`.

corpus    documents to the graph that they give, with each rule's trail
attempts  what became of each hit
outcomes  that, in words
refusals  why a rule made nothing of a document or a line
trace     `explain --handoff`
coverage  `explain --corpus`
effect    `explain --corpus --against`
examples  one example against its rule
testing   `test`
"""
