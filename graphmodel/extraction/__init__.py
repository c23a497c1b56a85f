"""IR and a handoff to the nodes and edges that the handoff asserts.

facts       the result
evaluate    expressions as Python functions
values      their conversions and arithmetic
matching    regular expressions on RE2
trail       what the rules looked at, for the workbench
draft       one handoff's facts while its rules run
keys        a document that is known by its own fields
sections    a node for each section
patterns    pattern rules
citations   the names by which a note cites a record
paths       the names by which a link finds a document
names       `known_as`, and the rules that link by name
extract     the deterministic rules, in their order
secrets     the marks that mask a note's credentials in its facts
constraints `max_out` and `acyclic` over a set of edges
ai/         requests, answers, the cache and the derived edges of `ai` rules
"""
