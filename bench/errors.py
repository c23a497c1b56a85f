"""How often the hook finds the note that has seen an error, and how often it speaks in vain.

`errors.jsonl` is model-labelled. A line with `note` points `at` an error that a public note quotes.
Its `output` sets that in a tool's output, at `{}`, with the changes of `vary`. The others are what
failing commands printed.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from graphmodel.agents.hook.cues import of_error
from graphmodel.agents.hook.recall import recall
from graphmodel.engines.target import Target, resolve
from graphmodel.searching.current import with_index
from graphmodel.searching.matches import Filters, SearchIndex
from graphmodel.store.store import Store


def holds(text: str, error: str) -> bool:
    """Whether `text` has two thirds of the words of `error` in a row, and at least two."""
    theirs, words = (re.findall(r"[a-z]\w*|\d{3,}", it.lower()) for it in (text, error))
    run = max(2, len(words) * 2 // 3)
    runs = (" ".join(words[at : at + run]) for at in range(len(words) - run + 1))
    return any(it in " ".join(theirs) for it in runs)


def measure(repos: Path, db: Path, verbose: bool) -> Counter[str]:
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
    cases: list[dict[str, Any]] = list(map(json.loads, lines))
    counts: Counter[str] = Counter()

    def work(store: Store) -> None:
        projects = sorted({origin[0] for origin in store.state["index"]["origins"]})
        indexes = {it: SearchIndex(store, Filters(it, mask=True)) for it in projects}
        for number, case in enumerate(cases):
            output = case["output"]
            if "note" in case:
                note = (repos / case["project"] / case["note"]).read_text("utf-8")
                error = message = " ".join(note[slice(*case["at"])].split())
                for old, new in case.get("vary", ()):
                    message = message.replace(old, new)
                output = output.replace("{}", message)
            for project, index in indexes.items():
                reply = recall(index, list(of_error("make", output, True)), lambda _: True)
                quotes = re.findall("(?m)^> (.*)", reply)
                if project == case.get("project"):
                    is_right = any(holds(quote, error) for quote in quotes)
                    counts["known"] += 1
                    counts["recalled"] += is_right
                    is_seen = any(of_error("make", output, None))
                    counts["without exit code"] += is_right and is_seen
                else:  # an alarm counts as false even if this project has met the error too
                    is_right = not quotes
                    counts["unrelated"] += 1
                    counts["alarms"] += bool(quotes)
                if verbose and not is_right:
                    said = [quote[:200] for quote in quotes]
                    asked = message if "note" in case else case["command"]
                    kind = "missed" if project == case.get("project") else "alarm"
                    print(f"{number} {kind} in {project}: {asked!r} -> {said}")

    with_index(resolve(Target(db=db)), work)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.errors", description=__doc__)
    parser.add_argument("repos", type=Path, help="a folder with a checkout of each project")
    parser.add_argument("db", type=Path, help="their graph, synced with `memory`")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    args = parser.parse_args()
    of = measure(args.repos, args.db, args.verbose)
    print(
        f"{of['recalled']} of {of['known']} recalled ({of['without exit code']} without an exit "
        f"code); {of['alarms']} alarms for {of['unrelated']} unrelated"
    )


if __name__ == "__main__":
    main()
