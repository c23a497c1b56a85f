"""The user's files, to `Handoff` values. In running order:

conventions  places, headings and metadata keys, as data
discovery    roots to collections, with `places` (names), `identity` and `project`
sources      a collection to digested bytes, with `git` for the revisions of a rolling file
document     one source's text to a `Handoff`:
  blocks       Markdown to headings, items, rows and paragraphs
  outline      blocks to a tree of sections, typed by `headings`
  records      sections to records
  metadata     `frontmatter`, `.meta.yaml` and `header` lines to typed `values`
history      revisions to a chain, and their records to lineages
references   what a predecessor's name may mean; `order` and `dates` put handoffs in sequence
"""
