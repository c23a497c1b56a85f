"""How often the hook finds the note that has seen an error, and how often it speaks in vain.

`errors.jsonl` is model-labelled. A line with `note` points `at` an error that a public note quotes.
Its `output` sets that in a tool's output, at `{}`, with the changes of `vary`. The others are what
failing commands printed. Even lines were used for tuning, and odd ones were held back.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import apsw

from graphmodel.agents.hook.errors import notes_that_saw, seems_failed
from graphmodel.engines.target import Target, resolve
from graphmodel.searching.current import with_index
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.searching.tables import State

PARTS = ("tuning", "held back")


def holds(text: str, error: str) -> bool:
    """Whether `text` has two thirds of the words of `error` in a row, and at least two."""
    theirs, words = (re.findall(r"[a-z]\w*|\d{3,}", it.lower()) for it in (text, error))
    run = max(2, len(words) * 2 // 3)
    runs = (" ".join(words[at : at + run]) for at in range(len(words) - run + 1))
    return any(it in " ".join(theirs) for it in runs)


def measure(repos: Path, db: Path, parts: list[str], verbose: bool) -> Counter[tuple[str, str]]:
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
    cases: list[dict[str, Any]] = list(map(json.loads, lines))
    counts: Counter[tuple[str, str]] = Counter()

    def work(connection: apsw.Connection, state: State) -> None:
        projects = sorted({origin[0] for origin in state["origins"]})
        indexes = {it: SearchIndex(connection, state, Filters(it, mask=True)) for it in projects}
        for number, case in enumerate(cases):
            if (part := PARTS[number % 2]) not in parts:
                continue
            output = case["output"]
            if "note" in case:
                note = (repos / case["project"] / case["note"]).read_text("utf-8")
                error = message = " ".join(note[slice(*case["at"])].split())
                for old, new in case.get("vary", ()):
                    message = message.replace(old, new)
                output = output.replace("{}", message)
            for project, index in indexes.items():
                quotes = notes_that_saw(index, state, output)[:2]
                if project == case.get("project"):
                    is_right = any(holds(quote.text, error) for quote in quotes)
                    counts[part, "known"] += 1
                    counts[part, "recalled"] += is_right
                    counts[part, "without exit code"] += is_right and seems_failed("make", output)
                else:  # an alarm counts as false even if this project has met the error too
                    is_right = not quotes
                    counts[part, "unrelated"] += 1
                    counts[part, "alarms"] += bool(quotes)
                    counts[part, f"alarms in {project}"] += bool(quotes)
                    counts[part, f"unrelated in {project}"] += 1
                if verbose and not is_right:
                    said = [quote.text[max(0, quote.focus) :][:120] for quote in quotes]
                    asked = message if "note" in case else case["command"]
                    kind = "missed" if project == case.get("project") else "alarm"
                    print(f"{number} {kind} in {project}: {asked!r} -> {said}")

    with_index(resolve(Target(db=db)), work)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.errors", description=__doc__)
    parser.add_argument("repos", type=Path, help="a folder with a checkout of each project")
    parser.add_argument("db", type=Path, help="their graph, synced with `memory`")
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    args = parser.parse_args()
    counts = measure(args.repos, args.db, parts := args.part or list(PARTS), args.verbose)
    for part in parts:
        of = {name: count for (its, name), count in counts.items() if its == part}
        worst = max((it for it in of if it.startswith("alarms in")), key=of.__getitem__)
        print(
            f"{part}: {of['recalled']} of {of['known']} recalled "
            f"({of['without exit code']} without an exit code); "
            f"{of['alarms']} alarms for {of['unrelated']} unrelated; "
            f"{of[worst]} {worst} for {of[worst.replace('alarms', 'unrelated')]}"
        )


if __name__ == "__main__":
    main()
