"""Keep a graph current.

sync       `sync`
  idle          the last result again, if nothing has changed
passes     a write of Markdown by any verb
  job           what the user asked for
  chain         one pass: find, read, extract, put, apply
  baseline      the models and the stored handoffs, read without a lock
  models        which model each project is read by
  readers       a reader for each model, and the search by all of them
  survey/       whole projects: their other checkouts, their moves and their names
  fingerprints  which handoffs need reading
  steps         a hook's sync, which commits as it goes
  newest        which files it reads first
  history       the stored revisions of a rolling file, and what a later change does to them
  removals      which stored ones go
  colleagues    which changes wait, because another clone wrote something newer
  excluded      `--exclude`, which the graph remembers
  faults        what is set aside, so that the rest is synced
  reading       files to facts, a part at a time
  workers       the parts on all cores
  derived       the edges and `checked_by` that an AI cache gives
  notices       warnings that are stored
  secrets       credentials: their marks, and what a server is sent
  writer        lock, put, apply: the end of every write verb
  batches       one request as several transactions
  outcome       a transaction as counts and as a list
  results       what a write verb returns
watch      `sync --watch`
status     `status`
snapshot   `snapshot`, and its portable form
traces     text that has left the graph, in the files made from it
forget     `forget`
queuefile  the retry queue on disk, which `status` and `forget` report on
"""
