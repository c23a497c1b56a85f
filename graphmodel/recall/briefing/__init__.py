"""The briefing: one Markdown file for whoever takes over, made whole from the graph each time.

contents  lessons and a model's queries, to parts and sections
prose     a record's text as one inert line of Markdown, whole or shortened
budget    which entries fit, and at what length
brief     the file: where it is, its text, and `brief`

`brief.briefing_of(folder, max_chars, target)` is the text for one project, and writes nothing.
"""
