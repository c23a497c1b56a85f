"""Answering requests in tests, by rules of thumb that a test states."""

import json

from graphmodel import ai_apply, ai_requests


def requests(root, rule=None, **options):
    found = map(json.loads, ai_requests(root, **options).jsonl.splitlines())
    return [request for request in found if rule in (None, request["rule"])]


def source(request):
    return request["data"]["source"]["text"]


def candidates(request):
    return sorted(candidate["text"] for candidate in request["data"]["candidates"])


def asked(root, rule=None, **options):
    """The candidates of each source."""
    return {source(request): candidates(request) for request in requests(root, rule, **options)}


def ids(root, rule=None, **options):
    return {request["request_id"] for request in requests(root, rule, **options)}


def answer(request, links=(), model="test"):
    """`links` maps (source text, candidate text) to a confidence."""
    targets = [
        {"id": candidate["id"], "confidence": links[pair]}
        for candidate in request["data"]["candidates"]
        if (pair := (source(request), candidate["text"])) in links
    ]
    return {"request_id": request["request_id"], "model": model, "targets": targets}


def jsonl(answers):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in answers).encode()


def judge(root, links=(), *, only=lambda request: True, **options):
    answers = [answer(request, links) for request in requests(root, **options) if only(request)]
    return ai_apply(root, responses=jsonl(answers), **options)


def cache_of(folder):
    return folder / "graph-ai-cache.json"


def checked(graph):
    return {p["text"]: p.get("checked_by") for p in graph.nodes("HandoffRecord")}


def model_with(path, candidates="any", *, relationship="", rule="", sources="decision"):
    """The default model and a third rule, `relates`, from `sources` to decisions."""
    path.write_text(
        "extends: default\n"
        f"relationships:\n  RELATES: {{from: [{sources}], to: [decision], {relationship}}}\n"
        "rules:\n  relates: {kind: ai, instruction: Name the related ones., edge: RELATES,\n"
        f"    sources: [{sources}], targets: [decision], candidates: {candidates}, {rule}}}\n"
    )
    return path
