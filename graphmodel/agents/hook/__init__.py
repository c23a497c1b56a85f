"""`hook`: an agent's event on stdin, and what the project's memory says to it on stdout.

An agent runs this around every edit and command. So it loads as little as `recall.index`
does, and `notes` and `start` only when they are needed.

events    an agent's JSON to a `HookEvent`, and text to its reply
session   what a session has been told
projects  the projects that answer an event, and their index
quotes    records as cited quotations
files     what the notes say of a file
errors    the note that has seen an error
notes     the sync at a start or after a save, and what it could not read
start     the briefing
deadline  giving up in time, and leaving nothing running
run       which of these an event gets
"""
