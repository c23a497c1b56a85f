"""A checked model to IR, and the IR to a plan. Pure: no file, no clock, no driver.

ir         the frozen, typed rules: all that later stages know of a model
lower      checked model to IR
irjson     IR to JSON and back; the model version
dialects   the few ways in which the engines' Cypher differs
indexes    those that a model declares
statements IR to the parameterised Cypher of a plan
feeding    those that a feed puts around them
script     statements and their parameters as a script for cypher-shell
roles      which rule or property plays a part, whatever the model calls it
drops      where a record's `dropped_in` is stored, and the reads that keep it current
meaning    what records mean to a reader: the model's entries over those of meaning.yaml
combined   several models as one, for a reader of all projects
plan       the IR and its statements for one engine; the plan file
translation/  a user's Cypher to the kglite query that has Neo4j's answer
querynames what a translated query names, against a model
explain    a model or a rule in words, or as a diagram
compare    what a model change adds, rewrites and removes
"""
