import pytest

from graphmodel import GraphModelError, search
from tests.samples import KEY
from tests.support import codes, write_handoff

FACTS = [
    "Perché la Città di Łódź è così lenta?",
    "使用redis缓存会导致数据库迁移失败",
    "データベースの移行はバックアップの後に行う",
    "데이터베이스를 먼저 백업한다",
    "C++ builds need `-Wall` and a[0] => 100%",
    "The C parser is good.",
    "Go is fine on port 140.",
    f"The token is {KEY}",
]


@pytest.fixture
def found(graph):
    return lambda words, **more: [
        r["text"] for r in search(words, target=graph.target, **more).rows
    ]


def test_case_accents_scripts_and_punctuation(graph, folder, found):
    write_handoff(folder, 1, facts=FACTS)
    graph.sync([folder])
    for words, index in {
        "PERCHE citta lodz": 0, "Perche\u0301": 0, "迁移": 1, "库": 1, "Redis": 1, "数据库迁移": 1,
        "ﾊﾞｯｸｱｯﾌﾟ": 2, "移行": 2, "데이터베이스": 3, "백업": 3, "=>": 4, "a[0]": 4, "-Wall": 4,
        "parsers": 5, "go": 6,
    }.items():  # fmt: skip
        assert found(words) == [FACTS[index]], words
    assert found("c++") == FACTS[4:6]
    for words in ("14", "ハッ", "(((", "\\", "*:*", "\"' OR 1=1 //", "\udcff", "$x ~2^"):
        assert found(words) == [], words
    assert found("a1B2a1B2", mask=True) == found(KEY, mask=True) == []
    assert found("token", mask=True) == ["The token is [masked]"]
    for words, options, code in ((" ", {}, "U001"), ("go", {"type": "fact"}, "Q001")):
        with pytest.raises(GraphModelError) as caught:
            found(words, **options)
        assert codes(caught) == [code]


def test_ranking(graph, folder, found, derive, cli):
    dead, live = "Webhook retries.", "Queue each webhook, with retries, behind a slow worker."
    write_handoff(folder, 1, decisions=[dead], facts=["A webhook is signed."], date="2026-01-01")
    write_handoff(folder, 2, decisions=[live], facts=["Ovens cool."], date="2026-01-02")
    graph.sync([folder])
    assert found("webhook retries") == [dead, live]
    derive(live, "SUPERSEDES", dead, 0.8)
    rows = cli("search", "webhook", "retries", "--json", *graph.flags).json
    assert [(row["text"], row["status"]) for row in rows] == [
        (live, "not checked"),
        (dead, "superseded"),
    ]
    assert found("webhook retries", min_confidence=0.9) == [dead, live]
    assert found("webhook", since="2026-01-02") == [live]
    assert found("webhook", type="durable_fact") == ["A webhook is signed."]
    outcome = cli("search", "webhook", "oven", "--limit", "1", "--json", *graph.flags)
    assert [row["text"] for row in outcome.json] == ["Ovens cool."]  # the rarer word
    assert "these hold some" in outcome.err and "more rows than these 1" in outcome.err
