"""The cost of `ai` rules on generated handoffs: `python -m tests.ai_verbs.measure 100 1000`."""

import json
import random
import string
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

import graphmodel
from graphmodel import ai_apply, ai_requests
from tests.ai_verbs.judging import cache_of, jsonl
from tests.support import write_handoff

RECORDS = {"decisions": 8, "failures": 4, "next": 7, "facts": 6}


def generate(folder, numbers, records=RECORDS):
    """Records of 8 to 24 words, drawn by Zipf's law from 20,000 invented ones."""
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=6)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in numbers:
        draw = random.Random(number)
        texts = {
            kind: [
                " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(8, 24)))
                for _ in range(count)
            ]
            for kind, count in records.items()
        }
        write_handoff(folder, number, **texts)


def answers_to(requests):
    """Every tenth names a target."""
    for index, request in enumerate(map(json.loads, requests.splitlines())):
        named = request["data"]["candidates"][: index % 10 == 0]
        targets = [{"id": candidate["id"], "confidence": 0.9} for candidate in named]
        yield {"request_id": request["request_id"], "model": "generated", "targets": targets}


def measure(count, scratch):
    folder, figures = scratch / ".handoff", {"handoffs": count}
    target = graphmodel.Target(db=scratch / "graph.kgl")

    def timed(name, verb, **options):
        start = time.process_time()
        result = verb(folder, **options)
        figures[f"{name}, CPU s"] = round(time.process_time() - start, 2)
        return result

    generate(folder, range(1, count + 1))
    asked = timed("ai-requests", ai_requests)
    figures |= {"requests": asked.requests, "request bytes": asked.bytes}
    timed("ai-apply", ai_apply, responses=jsonl(answers_to(asked.jsonl)))
    figures["cache bytes"] = cache_of(folder).stat().st_size
    graphmodel.sync(folder, target=target)
    timed("sync of no change", graphmodel.sync, target=target)
    generate(folder, [count + 1])
    timed("sync of one more handoff", graphmodel.sync, target=target)
    figures["requests after one more handoff"] = dict(ai_requests(folder).by_rule)
    return figures


if __name__ == "__main__":
    for count in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(measure(count, Path(scratch)), indent=2))
