"""Search by meaning, with the `semantic` extra. Only `model` and `similar` import its packages.

model    a sentence model in ONNX, from the hub or a folder
vectors  the file that keeps a graph's vectors, by model and text
similar  how near each text is to a question, for the ranking
"""
