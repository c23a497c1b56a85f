"""The three AI verbs. What an `ai` rule asks and derives is in `facts.ai`.

pending   the requests of some collections, and their caches
exchange  `ai-requests` and `ai-apply`
run       `ai-run`
programs  running the user's answering program
"""
