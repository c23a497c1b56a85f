"""Keep a graph current.

sync       `sync`, and the Markdown form of the other write verbs
writer     what every write verb does once it has its input
watch      `sync --watch`
status     `status`
forget     `forget`
projects   the stored handoffs by project
queuefile  the retry queue on disk, which `status` and `forget` report on
"""
