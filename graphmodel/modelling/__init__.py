"""The modeller's verbs. None of them needs a graph.

load     a model or a plan by name or file; `validate-model` and `compile`
lowered  a model's IR, remembered while its files stay the same
queries  the check of a model's declared queries
check    `compile --check`
reader   Markdown to facts under one model
read     `read`
explain  `explain`
workbench/  `test`, and `explain` of a file or a corpus
"""
