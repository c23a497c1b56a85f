"""The text of one handoff to its records. In running order:

private   what the writer marked as private, taken out
repairs   a fence around the whole note, conflict markers, and what was never closed
blocks    Markdown to headings, items, rows and paragraphs, with `markup` for what is inline
outline   blocks to a tree of sections, typed by `headings` and its `cues`
records   sections to records, with `evidence` for those that no heading names, `subheadings` and
          `prose` for what stands in them, and `surroundings` for their headings and columns
whole     a file that is one record
passages  the whole note in pieces, each with its role
skipping  a text without its code or frontmatter
"""
