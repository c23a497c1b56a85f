"""The verbs of the retry queue. Its file is `ingest.queuefile`.

retry         `import-saved` and `import-pending`
predecessors  the sidecars that a queued one brings with it
acknowledge   taking committed work off the queue
"""
