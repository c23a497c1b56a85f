"""`hook`: an agent's event on stdin, and what the project's memory says to it on stdout.

An agent runs this around every edit and command. So it loads as little as a search
does, and `notes` and `start` only when they are needed.

events    an agent's JSON to a `HookEvent`, and text to its reply
session   what a session has been told
projects  the projects that answer an event, and their index
cues      what to look for in the notes at a prompt, a command, an edit or an error
recall    the warnings that are close to those, as cited quotations
notes     the sync at a start or after a save, and what it could not read
start     the briefing
turn      what a turn has learned that no note holds, and the request to write it down
deadline  giving up in time, and leaving nothing running
run       which of these an event gets
"""
