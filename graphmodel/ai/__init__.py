"""The `ai` rules of a model, over one whole collection. Nothing here calls a model.

request_ids  the questions and all that decides their ids, which is a stored format
prompts      a question as it is sent
answers      the replies, and what makes one valid
cache        the answers as a file
schemas      the published shapes of answers and of the cache
derive       answers to edges and `checked_by`
collection   all of these for one collection and its cache
"""
