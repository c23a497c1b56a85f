"""The modeller's verbs. None of them needs a graph.

load     a model or a plan by name or file; `validate-model` and `compile`
reader   Markdown to facts under one model
read     `read`
explain  `explain`
"""
