"""The `ai` rules of a model, over one whole collection. Nothing here calls a model.

sequence    the order of the handoffs, which request ids depend on
occurrences records as a rule sees them: masked text, in the order of their handoffs
terms       the words by which two texts are compared
ranking     a source's candidates
requests    the questions, and their ids
answers     the replies, and what makes one valid
cache       the answers as a file
schemas     the published shapes of answers and of the cache
derive      answers to edges and `checked_by`
collection  all of these for one collection and its cache
"""
