# Exact things come first, in the command and on the page.
#
# `files` are one project, synced with the `memory` model. In `first`, the first row for each query
# holds the text beside it. Each has rivals that are newer, shorter or of a weightier type, and hold
# its words loosely. The order is: what has that name, what holds it as typed, and then the rest.
files:
  .handoff/HANDOFF-001.md: |
    ---
    date: 2026-08-01
    ---
    # HANDOFF-001

    ## What Worked

    - The night bake was started by hand at 2026-08-22T10:44:19 and ran to its end without a watcher.
    - The long wait at the counter is tracked in #14, along with the rest of the complaints.
    - The rota is only overwritten when `--force` is passed to the script that prints it for the week.
    - The scales were set right in commit 4f2a9c1d7e3b5a60c8d9e1f2a3b4c5d6e7f80912, after a long hunt.
    - The labels have been printed on both sides since 9be04d7, which nobody had asked for.
    - Prices are rounded in `src/till/api.py`, just before the receipt is put together and printed.
    - The till's driver is pinned at v6.3.1 until the maker has mended the drawer that sticks.
    - The card reader answers E0432 when its cable is loose, and then starts again by itself.
    - The printer exits with 0x80070005 when the spool folder belongs to someone else.
    - The kiosk is written in C++ and is built on the old laptop that stands in the office.
    - Rye needs a night in the cold room.
  .handoff/HANDOFF-002.md: |
    ---
    date: 2026-09-01
    ---
    # HANDOFF-002

    ## What Didn't Work

    - Baking 22 loaves at 08 sharp in 2026.
    - Batch 2026-08-2 and batch 2026-08-221.
    - Tray 14 fell, and 14 rolls with it.
    - Closing #140 and #141.
    - Force, and more force, on the dough.
    - Pushing with `--force-with-lease`.
    - The till API in `src/api/till.py`.
    - Moving `src/till/api.pyi`.
    - Driver 6.3.10, driver 16.3.1 and driver 1.3.6.
    - Code E04321.
    - The kiosk in C.
    - Following ADR-0003 to the letter, as ADR-0003 asks.
    - Reading ADR-0030 and `docs/ovens.md`.
    - Never go, and come back empty.
    - Doubting r-1542e197.
  docs/adr/0003-one-oven.md: |
    # 3. One oven

    ## Status

    Accepted

    ## Decision

    All bread is baked in the deck oven, since two ovens never agree on the heat.
  docs/adr/0004-early-shift.md: |
    # 4. An early shift

    ## Status

    Accepted

    ## Decision

    Because of ADR-0003, the first shift starts at four.
  .handoff/2026-07-04-0915-flour.md: |
    # Flour

    ## Decisions

    - Spelt comes from the mill on the hill, and the van must never go back empty.
  docs/ovens.md: |
    # Heat

    The deck takes an hour to warm up.

first:
  "2026-08-22": The night bake
  "2026-08-22T10:44": The night bake
  "what happened on 2026-08-22?": The night bake
  "10:44:19": The night bake
  "#14": The long wait
  "what came of #14 and the tray that fell?": The long wait
  "--force": The rota
  "`--force`": The rota
  "--force-with-lease": Pushing with
  4f2a9c1: The scales
  4F2A9C1D7E: The scales
  9be04d7a1c2e3f405162738495a6b7c8d9e0f1a2: The labels
  src/till/api.py: Prices are rounded
  till/api.py: Prices are rounded
  'src\till\api.py': Prices are rounded
  6.3.1: The till's driver
  v6.3.1: The till's driver
  driver 6.3.1: The till's driver
  E0432: The card reader
  "0x80070005": The printer exits
  c++: The kiosk is written
  '"never go back empty"': Spelt comes
  # Names
  "1542e197": Rye needs a night
  2026-07-04-0915: Spelt comes
  r-1542e197: Rye needs a night
  ADR-0003: All bread is baked
  adr-3: All bread is baked
  docs/adr/0003-one-oven.md: All bread is baked
  docs/ovens.md: The deck takes an hour
