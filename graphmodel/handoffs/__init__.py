"""The user's files, to `Handoff` values. In running order:

conventions  places, headings and metadata keys, as data
previews     what a search asks about a file before it is read
revisions    a rolling file to those of its revisions that git has, or only a graph
sources      a collection to digested bytes, and those to handoffs with their ids
inline       the same for text that is in no file
document     one source's text, read by `body/` and `metadata/`
skimming     many revisions, without parsing in each the sections that stay
history      revisions to a chain, and their records to lineages
thinning     a revision to what it is the first or the last to have
references   what a predecessor's name may mean
order        handoffs in sequence, and which may be the newest
"""
