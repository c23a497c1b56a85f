"""All that decides the id of an AI request. This is a stored format: never change what it gives.

Paid answers are cached under these ids, and the cache holds no text from which to compute new
ones. So the package has its own masker, stemmer and order, and uses nothing from `text`.
tests/ai/test_request_ids.py pins it.

masking      the credentials that an id leaves out
sequence     the order of the handoffs
terms        the words by which two texts are compared
notes        what the rules need of one handoff
occurrences  wordings, in the order of their handoffs
ranking      a source's candidates
changes      the sources that need no new ranking after a change
requests     the questions, and their ids
"""
