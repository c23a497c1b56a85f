"""`make score-rules`: the reader against the labelled notes from which its rules are drawn.

reader.json gives each note's repository, commit and path, and the first line and type of each of
its records (model-labelled). A record that starts in an `arguable` range counts neither way. To
see whether a rule is needed, switch it off and compare the notes that this lists.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.document import read_document

LABELS = Path(__file__).with_name("reader.json")


def score(label: dict[str, Any], repos: Path) -> float:
    """The note's F1. One that is read wrongly is printed."""
    repo = repos / label["repo"].replace("/", "+") / "repo"
    if not repo.exists():
        sys.exit(f"clone https://github.com/{label['repo']} to {repo}")
    data = subprocess.check_output(["git", "-C", repo, "show", "{commit}:{path}".format(**label)])
    entries = read_document(data, None, label["path"], load_conventions(), headers=True).entries
    wanted = {(line, it["type"]) for it in label["sections"] for line in it["item_lines"]}
    found = {
        (it.first.start, it.type)
        for it in entries
        if not any(start <= it.first.start <= end for start, end in label["arguable"])
    }
    if wanted == found:
        return 1
    print(f"{label['file']}: missed {sorted(wanted - found)}, invented {sorted(found - wanted)}")
    return 2 * len(wanted & found) / (len(wanted) + len(found))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", type=Path, help="holds each repository as OWNER+NAME/repo")
    parser.add_argument("--at-least", type=float, default=0)
    arguments = parser.parse_args()
    batches = defaultdict(list)
    for label in json.loads(LABELS.read_text("utf-8")):
        batches[label["batch"]].append(score(label, arguments.repos))
    batches["all"] = [f1 for scores in batches.values() for f1 in scores]
    for batch, scores in batches.items():
        print(f"{batch}: {len(scores)} notes, mean F1 {mean(scores):.3f}")
    return int(mean(batches["all"]) < arguments.at_least)


if __name__ == "__main__":
    sys.exit(main())
