import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmodel import GraphModelError, ai_apply, sync
from graphmodel.files import atomic
from tests.ai_verbs.judging import answer, cache_of, jsonl, judge, requests, source
from tests.support import COMMAND, codes, write_handoff

LINKS = {("Use Postgres", "Use SQLite"): 0.9, ("SQLite locks", "Use Postgres"): 1}


def test_answers_are_stored_without_text_and_no_target_is_an_answer(shop, tmp_path, cli):
    answers = [answer(r, LINKS) | {"reason": source(r)} for r in requests(shop)]
    (file := tmp_path / "responses.jsonl").write_bytes(jsonl(answers))
    assert cli("ai-apply", shop.parent, "--responses", file, "--json").json == {
        "added": 3,
        "replaced": 0,
        "unchanged": 0,
        "unanswered": 0,
        "edges": 2,
        "caches": [str(cache_of(shop))],
        "warnings": [],
    }
    stored = cache_of(shop).read_text()
    assert not any(word in stored for word in ("SQLite", "Postgres", "Friday", "HANDOFF"))
    assert json.loads(stored)["version"] == 1
    assert [path.name for path in shop.iterdir() if path.suffix != ".md"] == [cache_of(shop).name]
    assert "3 unchanged" in cli("ai-apply", shop, "--responses", file).out

    cache_of(shop).unlink()
    for each in reversed(answers):
        ai_apply(shop, responses=jsonl([each]))
    assert cache_of(shop).read_text() == stored
    result = ai_apply(shop, responses=jsonl(each | {"targets": []} for each in answers))
    assert (result.replaced, result.unchanged, result.edges) == (2, 1, 0)


def test_a_reopened_request_keeps_its_edge_until_it_is_answered_otherwise(shop, graph):
    def resolved():
        sync(shop, target=graph.target)
        return "RESOLVED_BY" in str(graph.entries())

    judge(shop, LINKS)
    write_handoff(shop, 4, decisions=["Bake at night"])
    assert "SQLite locks" in map(source, requests(shop)) and resolved()
    judge(shop)
    assert not resolved()
    write_handoff(shop, 5, decisions=["Sweep at dawn"])
    assert not resolved()


def test_a_json_list_gets_one_error_that_says_how_to_convert_it(shop):
    with pytest.raises(GraphModelError, match=r"not JSON Lines.*jq -c") as caught:
        ai_apply(shop, responses=json.dumps([*map(answer, requests(shop))], indent=2).encode())
    assert codes(caught) == ["A001"]


def test_an_empty_file_changes_nothing(shop):
    result = ai_apply(shop, responses=b"\n")
    assert (result.added, result.unanswered, result.caches) == (0, 3, ())
    assert not cache_of(shop).exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"request_id": "0123", "model": "m", "targets": []}', "unknown request 0123"),
        ('{"request_id": "FIRST", "model": "m", "targets": []}', "also answered on line 1"),
        ('{HEAD, "targets": [{"id": "abc", "confidence": 1}]}', "not among the request's"),
        ('{HEAD, "targets": [{TARGET: 1}, {TARGET: 1}]}', "named twice"),
        ('{HEAD, "targets": [{TARGET: 1.01}]}', "`targets[0].confidence`: 1.01"),
        ('{HEAD, "targets": [{TARGET: -0.1}]}', "`targets[0].confidence`: -0.1"),
        ('{HEAD, "targets": [{TARGET: NaN}]}', "NaN is not a finite number"),
        ('{HEAD, "targets": [{TARGET: true}]}', "`targets[0].confidence`"),
        ('{HEAD, "targets": [{TARGET: "0.9"}]}', "`targets[0].confidence`"),
        ('{HEAD, "targets": null}', "`targets`"),
        ('{HEAD, "targets": [], "targets": []}', "appears twice"),
        ('{HEAD, "targets": [', "invalid JSON"),
        ("{HEAD}", '"targets" is a required'),
        ('{"request_id": "SECOND", "targets": []}', '"model" is a required'),
        ('{"request_id": "SECOND", "model": "a\\nb", "targets": []}', "`model`"),
        ("[]", "object"),
    ],
)
def test_one_invalid_answer_rejects_the_file(shop, tmp_path, cli, line, cause):
    first, second, third = requests(shop)
    ai_apply(shop, responses=jsonl([answer(third)]))
    before = cache_of(shop).read_bytes()
    for name, text in {
        "HEAD": '"request_id": "SECOND", "model": "m"',
        "FIRST": first["request_id"],
        "SECOND": second["request_id"],
        "TARGET": f'"id": "{second["data"]["candidates"][0]["id"]}", "confidence"',
    }.items():
        line = line.replace(name, text)
    (file := tmp_path / "responses.jsonl").write_bytes(
        jsonl([answer(first)]) + f"\n{line}".encode()
    )
    outcome = cli("ai-apply", shop, "--responses", file)
    assert outcome.code == 1
    assert f"{file}:3" in outcome.err
    assert cause in outcome.err
    assert cache_of(shop).read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_saved_on_windows_read_the_same(shop, encoding):
    def resaved(data):
        return data.decode().replace("\n", "\r\n").encode(encoding)

    answers = jsonl(answer(request, LINKS, "modèle") for request in requests(shop))
    assert ai_apply(shop, responses=resaved(answers)).edges == 2
    cache_of(shop).write_bytes(resaved(cache_of(shop).read_bytes()))
    result = ai_apply(shop, responses=answers)
    assert (result.unchanged, result.edges) == (3, 2)


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda data: data[:-30], "A002"),
        (lambda data: b"", "A002"),
        (lambda data: b"[]", "A002"),
        (lambda data: data + b"\0\0\0", "A002"),
        (lambda data: data.replace(b"0.9", b"9"), "A002"),
        (lambda data: data.replace(b"null", b"=======\nnull"), "A002"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "H023"),
    ],
)
def test_a_damaged_cache_is_named_and_never_overwritten(
    shop, tmp_path, cli, embedded, damage, code
):
    (file := tmp_path / "responses.jsonl").write_bytes(jsonl(map(answer, requests(shop))))
    judge(shop, LINKS)
    cache_of(shop).write_bytes(damaged := damage(cache_of(shop).read_bytes()))
    for verb, *flags in (
        ["ai-requests"],
        ["ai-apply", "--responses", file],
        ["ai-run", "--command", "true"],
        ["sync", *embedded.flags],
    ):
        outcome = cli(verb, shop, *flags)
        assert outcome.code == 1
        assert f"error[{code}]" in outcome.err
        assert str(cache_of(shop)) in outcome.err
    assert cache_of(shop).read_bytes() == damaged


def test_answers_that_are_not_current_are_kept(shop):
    judge(shop)
    write_handoff(shop, 1, decisions=["Use files"])
    assert judge(shop).added == 2
    write_handoff(shop, 1, decisions=["Use SQLite"], failures=["SQLite locks"])
    assert requests(shop) == []


def test_concurrent_writers_lose_nothing(shop):
    def apply(request):
        command = [*COMMAND, "ai-apply", shop, "--responses", "-"]
        return subprocess.run(command, input=jsonl([answer(request)]), capture_output=True)

    write_handoff(shop, 4, decisions=["Rest", "Bake"])
    with ThreadPoolExecutor(5) as pool:
        assert [run.returncode for run in pool.map(apply, requests(shop))] == [0] * 5
    assert requests(shop) == []


def test_a_writer_reads_the_cache_again_under_the_lock(shop, monkeypatch):
    first, *rest = map(answer, requests(shop))
    locked = atomic.locked

    def overtaken(path):
        monkeypatch.setattr(atomic, "locked", locked)
        ai_apply(shop, responses=jsonl([first]))
        return locked(path)

    monkeypatch.setattr(atomic, "locked", overtaken)
    assert ai_apply(shop, responses=jsonl(rest)).unanswered == 0
    assert requests(shop) == []


def test_each_collection_has_its_own_cache_and_none_changes_unless_all_can(shop, tmp_path):
    twin = shutil.copytree(shop, tmp_path / "twin" / ".handoff")
    (rolling := tmp_path / "mill" / "HANDOFF.md").parent.mkdir()
    rolling.write_text("## Decisions\n- Oil it\n## What Didn't Work\n- It squeaks\n")
    roots = [shop, twin, rolling]
    answers = jsonl(map(answer, requests(roots)))
    assert answers.count(b"\n") == 4, "the twins ask the same"

    (obstacle := rolling.parent / ".handoff").write_text("not a folder")
    with pytest.raises(GraphModelError) as caught:
        ai_apply(roots, responses=answers)
    assert codes(caught) == ["H040"]
    assert not cache_of(shop).exists()

    obstacle.unlink()
    folders = shop, twin, obstacle / "HANDOFF.md"
    assert ai_apply(roots, responses=answers).caches == tuple(str(cache_of(f)) for f in folders)
    assert [cache_of(f).read_text().count("request_id") for f in folders] == [3, 3, 1]


def test_branches_merge_by_union(shop, git):
    first, second, third = requests(shop)
    (shop / ".gitattributes").write_text("graph-ai-cache.json merge=union\n")
    ai_apply(shop, responses=jsonl([answer(first)]))
    git("branch", "side", git.commit())
    ai_apply(shop, responses=jsonl([answer(second, model="one")]))
    ours = git.commit()
    git("switch", "side")
    ai_apply(shop, responses=jsonl([answer(second, model="other"), answer(third)]))
    git.commit()
    git("merge", "--no-edit", ours)
    assert requests(shop) == []
    assert ai_apply(shop, responses=jsonl([answer(second, model="other")])).unchanged == 1
