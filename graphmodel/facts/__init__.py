"""IR and a handoff to the nodes and edges that the handoff asserts.

facts       the result
evaluate    expressions as Python functions
matching    regular expressions on RE2
extract     the deterministic rules
constraints `max_out` and `acyclic` over a set of edges
ai/         requests, answers, the cache and the derived edges of `ai` rules
"""
