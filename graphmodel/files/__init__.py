"""File handling that several stages need and that knows nothing of models or handoffs.

text      bytes as people save them, to clean text
yamltree  YAML with positions, scalars as written
jsontext  strict JSON in, canonical JSON out
schemas   the one JSON Schema checker
formats   versioned JSON files, against their schemas
atomic    durable replacement and interprocess locks
slashed   one spelling for a path, on every system
disk      every look at the user's files, so that it can be repeated
stamps    answers that hold until one of those looks gives something else
bundled   the models and schemas that ship with the package
"""
