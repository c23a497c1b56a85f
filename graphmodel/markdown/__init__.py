"""Markdown as people write it, to blocks and front matter. It knows nothing of handoffs.

In running order:

private      what the writer marked as private, taken out
frontmatter  YAML or TOML at the top, to keys and values
repairs      a fence around the whole note, conflict markers, and what was never closed
markers      list markers that CommonMark does not know
inline       a text's links, code spans and comments
blocks       headings, items, rows, paragraphs and code
statements   plain sentences, from paragraphs, items, tables and frontmatter
markup       a short value as it is shown
"""
