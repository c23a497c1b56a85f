"""A model file to a `CheckedModel`, or to every error in it. In running order:

source       YAML files and their `extends` chain, to one tree with positions
shape        the tree to typed data, against the published JSON Schema
declarations node types, relationships, fields, named patterns and queries
documents    the document rule's `document` part, spelled out for each set
examples     each rule's `examples` and `expect`, which go no further than `graphmodel test`
rules        each rule against the declarations, with `scopes`, `expressions`, `patterns`
meaning      what records mean, questions and briefing sections, against the rules
checked      runs the above; its result is all that the compiler needs
"""
