"""The text of one handoff to its records. In running order:

blocks    Markdown to headings, items, rows and paragraphs, with `markup` for what is inline
outline   blocks to a tree of sections, typed by `headings`
records   sections to records
"""
