"""The file pipeline: handoffs as JSON files beside their Markdown, and those files into a graph.

sidecar    the sidecar format
factsfile  the facts format
selection  which files a path gives
export     `collect`, `export` and `extract`, which write through `outputs`
inline     `facts`, of text that is in no file
supplied   a set of sidecars and facts files, checked offline, and `validate`
input      supplied files as a request to the executor
imports    `import`, `reconcile` and `rebuild`
queue      `import-saved` and `import-pending`
recovery/  `inventory`, `recover` and `publish`
"""
