"""The user's files, to `Handoff` values. In running order:

conventions  places, headings and metadata keys, as data
revisions    a rolling file to those of its revisions that git has, or only a graph
sources      a collection to digested bytes, and those to handoffs with their `ids`
inline       the same for text that is in no file
document     one source's text, read by `body/` and `metadata/`
history      revisions to a chain, and their records to lineages
references   what a predecessor's name may mean
order        handoffs in sequence, and which may be the newest
"""
