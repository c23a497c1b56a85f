"""The blocks of one handoff to its records. In running order:

outline   blocks to a tree of sections, typed by `headings` and its `cues`
records   sections to records, with `evidence` for those that no heading names, `subheadings` and
          `prose` for what stands in them, and `surroundings` for their headings and columns
settled   what stands among the steps and is none
whole     a file that is one record
passages  the whole note in pieces, each with its role
"""
