"""Request ids are a stored format. The digests here are those of release 0.2.0: never change them.

The notes reach every part of `ai/request_ids/`, and what it takes from the reader: dates, zones,
the order of names and the paths of predecessors.
"""

import json
from hashlib import sha256

import pytest

import graphmodel

TEXTS = [
    "Migrate the ovens to gas, and stop migrating tills.",
    "The oven migration is postponed until the flour arrives.",
    "Queue the rye orders; queued orders are baked first.",
    "Die Öfen werden mit Gas geheizt, nicht mit Strom.",
    "烤箱改用燃气，面包先烤。",
    "오븐을 가스로 바꾼다",
    "ओवन गैस से चलेगा",
    "\uff2f\uff56\uff45\uff4e ﬂour and STRASSE deliveries",
    "Log in to the till with DB_PASSWORD=rye4bread77 only.",
    "The van's token is " + "ghp" + "_" + "a1B2" * 9 + " for now.",
    "Orders go to postgres://baker:crumb5andcrust@db.invalid/orders today.",
    "Call the mill with `Authorization: Bearer a1b2c3d4e5f6g7h8` and a key of $MILL_KEY.",
    "Proof the dough" + " slowly and" * 200 + " then migrate the ovens.",
]
# Each note's name and front matter. No two ways to order them agree.
NOTES = {
    "HANDOFF-002.md": "date: 2026-01-05",
    "HANDOFF-010.md": "date: 2026-01-02",
    "HANDOFF-011.md": "",
    "issue-9.md": "",
    "Issue-10.md": "",
    "25-03-2026.md": "",
    "2026-05-15.md": "",
    "2026-05-15-2.md": "",
    "east.md": "date: 2026-02-01T09:00:00+09:00",
    "west.md": "date: 2026-01-31T20:00:00-08:00",
    "plan.md": "created: 2026-01-01\nlast_updated: 2026-09-01",
    "after.md": "date: 2026-01-03\ncontinues: ./west.md#end",
    "hen.md": "date: 2026-04-01\ncontinues: egg",
    "egg.md": "date: 2026-04-02\ncontinues: .handoff/hen.md",
}
RELEASED = {
    "earlier": "47 ab56de1b506dfaa5",
    "same_or_earlier": "51 7d329c92ed750b78",
    "same_or_later": "50 f0aa5e1e51f645d3",
    "later": "48 5c0ed8b2bb63dfa9",
    "any": "48 22e228f3335b5a82",
}


def digest_of_ids(folder, candidates):
    (notes := folder / ".handoff").mkdir()
    (notes / "graph-project-id").write_text("0b0f6f0e-6c1d-4c57-9d53-5a1f3c2e7b11\n")
    for number, (name, header) in enumerate(NOTES.items()):
        texts = [TEXTS[(number * step) % len(TEXTS)] for step in (1, 3, 5)]
        items = "".join(f"- {text}\n" for text in (*texts, f"Bake batch {number} in the oven."))
        front = f"---\n{header}\n---\n" if header else ""
        (notes / name).write_text(f"{front}# Handoff\n\n## Decisions\n\n{items}", "utf-8")
    rule = {"candidates": candidates, "max_candidates": 3, "instruction": 'Was ändert "es"?'}
    model = {"extends": "default", "rules": {"supersedes": rule}}
    lines = graphmodel.ai_requests(folder, model=model).jsonl.split("\n")[:-1]
    ids = sorted(json.loads(line)["request_id"] for line in lines)
    return f"{len(ids)} {sha256(' '.join(ids).encode()).hexdigest()[:16]}"


@pytest.mark.parametrize("candidates", RELEASED)
def test_request_ids_are_those_that_were_released(tmp_path, candidates):
    assert digest_of_ids(tmp_path, candidates) == RELEASED[candidates]
