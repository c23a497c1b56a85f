"""Search by meaning, with the `semantic` extra. Only this package imports its packages.

model    a sentence model in ONNX, from the hub or a folder
similar  how near each text is to a question, for the ranking
"""
