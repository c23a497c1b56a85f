"""`hook`: an agent's event on stdin, and what the project's memory says to it on stdout.

An agent runs this around every edit and command. So all but `notes` load as little as
`recall.index` does, and `notes` is loaded only when something must be synced.

events    an agent's JSON to an `Event`, and text to its reply
session   what a session has been told
quotes    records as cited quotations
files     what the notes say of a file
errors    the note that has seen an error
notes     the sync at a start or after a save, and the briefing
deadline  giving up in time, and leaving nothing running
run       which of these an event gets
"""
