"""Neo4j's Cypher to the kglite query that has the same answer, in one pass, or to a refusal.

tokens       a cursor over the query, and the two ways to give up on it
values       translated expressions; look-ups and comparisons, where kglite is looser than Neo4j
functions    each function that is known to agree, and its form in kglite
expressions  the grammar of expressions
patterns     the grammar of patterns
clauses      the grammar of queries, and `translate`
"""
