import re
import sys
from pathlib import Path

import pytest
import yaml

from graphmodel import GraphModelError, search
from graphmodel.cli import terminal
from graphmodel.searching import matches, ranking
from graphmodel.searching.excerpt import excerpt
from graphmodel.searching.question import SearchQuery
from tests.repositories import git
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
    beside = "A webhook is signed."  # in the note of a full match
    assert found("webhook retries") == [dead, live, beside]
    derive(live, "SUPERSEDES", dead, 0.8)
    rows = cli("search", "webhook", "retries", "--json", *graph.flags).json
    assert [(row["text"], row["status"]) for row in rows[:2]] == [
        (live, "not checked"),
        (dead, "superseded"),
    ]
    assert found("webhook retries", min_confidence=0.9) == [dead, live, beside]
    assert found("webhook", since="2026-01-02") == [live]
    assert found("webhook", type="durable_fact") == [beside]
    outcome = cli("search", "webhook", "oven", "--limit", "1", "--json", *graph.flags)
    assert [row["text"] for row in outcome.json] == ["Ovens cool."]  # the rarer word
    assert "these hold some" in outcome.err and "more rows than these 1" in outcome.err


def note(folder, number, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"HANDOFF-{number:03}.md").write_text(text, "utf-8")


def rows_of(graph, words, **more):
    return search(words, target=graph.target, **more).rows


NAMES = [
    "We get the params from the form.",
    "`get_params` copies its defaults, which is slow on large forms with many optional fields.",
    "`refreshAccessToken` races.",
    "The volume is read-only.",
    "Open it readonly.",
    "Pin the driver at v6.3.1 for now.",
    "Driver 6.30 is out, with 3 fixes.",
    "Edit `src/pay/api.py` with care.",
    "Never pass `--force-with-lease`.",
    "It ends in `OperationalError: no such table: orders` after migrating.",
    "There is no such operational table; the error is in the orders.",
]


def test_names_versions_paths_flags_and_errors(embedded, folder):
    write_handoff(folder, 1, facts=NAMES)
    embedded.sync([folder])
    for words, first in {
        "get_params": [1, 0], "getParams": [1, 0], "access token": [2], "readonly": [4, 3],
        "read-only": [3, 4], "6.3": [5], "6.3.1": [5], "pay/api.py": [7], "migrations": [9],
        "--force-with-lease": [8], "OperationalError: no such table: orders": [9, 10],
        '"no such table"': [9, 10], "Why would the token refresh be racing?": [2],
    }.items():  # fmt: skip
        texts = [row["text"] for row in rows_of(embedded, words)]
        assert texts == [NAMES[at] for at in first], words


def test_exact_things_come_first(embedded, tmp_path):
    table = yaml.safe_load(Path(__file__).with_name("exact.yaml").read_text("utf-8"))
    for name, text in table["files"].items():
        (file := tmp_path / "bakery" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    git(tmp_path / "bakery", "init")
    git(tmp_path / "bakery", "add", ".")
    embedded.sync([tmp_path / "bakery"], model="memory")
    first = {words: rows_of(embedded, words)[0] for words in table["first"]}
    wrong = {it: row["text"] for it, row in first.items() if table["first"][it] not in row["text"]}
    assert wrong == {}
    assert [it for it, row in first.items() if row["type"] == "passage"] == ["docs/ovens.md"]
    notes = {it: search(it, target=embedded.target).notes for it in ("#14", "#22")}
    assert notes == {"#14": (), "#22": ("Nothing holds this exactly as it was typed.",)}


def test_a_passage_has_its_heading_and_line_and_is_one_row_with_its_record(graph, folder):
    state = "The proofer holds 28 degrees.\n\n" + "Trays stack. " * 60 + "\n\nThe mixer leaks oil."
    note(folder, 1, f"# Bakery\n\n## Current state\n\n{state}\n\n## Decisions\n\n- Oil it daily.\n")
    graph.sync([folder], model="memory")
    (row,) = rows_of(graph, "mixer")
    assert (row["type"], row["text"]) == ("passage", "The mixer leaks oil.")
    assert (row["heading"], row["source"]) == (
        "Bakery > Current state",
        ".handoff/HANDOFF-001.md:9",
    )
    assert [row["type"] for row in rows_of(graph, "oil")] == ["decision", "passage"]
    assert [row["text"] for row in rows_of(graph, "oil", type="passage", limit=1)] == [
        "- Oil it daily."
    ]


def test_restatements_are_one_row_and_no_text_is_too_long(embedded, folder):
    for number in range(1, 21):
        lesson = "The label printer jams on damp paper" + " again" * (number % 2)
        text = f"## Current state\n\nThe till is {'still ' * (number % 3)}offline in the back room."
        note(folder, number, f"{text}\n\n## What Didn't Work\n\n- {lesson}.\n")
    note(folder, 21, "## Current state\n\n" + "crumb" * 1000 + " loaf" * 1000)
    embedded.sync([folder], model="memory")
    for words, type in (("printer jams", "failure"), ("till offline", "passage")):
        assert [(row["type"], row["count"]) for row in rows_of(embedded, words)] == [(type, 20)]
    assert 0 < max(len(row["text"]) for row in rows_of(embedded, "loaf")) <= 1200


def test_what_was_learnt_and_what_is_newer_come_first(embedded, folder):
    write_handoff(folder, 1, failures=["Freezing dough in tins."])
    write_handoff(folder, 2, next=["Freeze dough in bags."], facts=["Glaze with egg."])
    write_handoff(folder, 3, facts=["Glaze with jam."])
    embedded.sync([folder])
    plan = "I am about to freeze the dough"
    assert [row["type"] for row in rows_of(embedded, plan)] == ["failure", "next_action"]
    assert rows_of(embedded, "glaze")[0]["text"] == "Glaze with jam."


def test_the_telling_keyword_follows_a_few_full_matches(embedded, folder):
    write_handoff(folder, 1, facts=["Sourdough failure noted.", "The failure came from cold."])
    write_handoff(folder, 2, facts=["Sourdough needs a day.", *(f"Failure {n}." for n in "1234")])
    embedded.sync([folder])
    answer = search("sourdough failure", target=embedded.target)
    first, *others = [row["text"] for row in answer.rows]
    assert first == "Sourdough failure noted."
    assert sorted(others) == ["Sourdough needs a day.", "The failure came from cold."]
    assert answer.notes == ("Only the first row holds all of these words; the others hold some.",)


def test_an_excerpt_marks_the_parts_of_a_name_only_without_the_whole():
    def marked(text):
        return [piece.text for piece in excerpt(text, SearchQuery("svm.rs"), 80) if piece.is_match]

    assert marked("See " + "knn.rs, " * 20 + "and svm.rs.") == ["svm.rs"]
    assert marked("The SVM is in lib.rs.") == ["SVM", "lib.rs"]


def test_the_bounds_of_a_large_index_lose_no_row(embedded, folder, monkeypatch):
    facts = [
        f"Tray {n} is {('hot', 'hotter', 'cold')[n % 3]}{' rye' * (n < 9)}." for n in range(40)
    ]
    write_handoff(folder, 1, facts=facts[:20])
    write_handoff(folder, 2, facts=facts[20:])
    embedded.sync([folder])
    bounds = {"FIRST_TEXTS": 10, "COMMON": 20, "MANY": 8, "NEWEST_NOTES": 1}
    questions = "hot", "tray hot", "rye tray", "which rye tray is too hot"
    whole = [{row["text"] for row in rows_of(embedded, it, limit=None)} for it in questions]
    for name, value in bounds.items():
        monkeypatch.setattr(matches, name, value)
    monkeypatch.setattr(ranking, "POOL", 4)
    for words, expected in zip(questions, whole, strict=True):
        rows = rows_of(embedded, words, limit=None)
        assert sorted(row["text"] for row in rows) == sorted(expected), words
        assert rows_of(embedded, words, limit=3) == rows[:3]
    # The shortest text would lead, but is in no newest note.
    write_handoff(folder, 1, facts=[*facts[:20], "Cold, cold."])
    embedded.sync([folder])
    assert {row["text"] for row in rows_of(embedded, "cold", limit=4)} <= set(facts[20:])


def test_a_terminal_gets_marked_excerpts(embedded, folder, cli, monkeypatch):
    text = "Trays stack. " * 40 + "The \x1b[2J mixers leak 机油 daily. " + "Racks roll. " * 10
    note(folder, 1, f"## Current state\n\n{text}\n")
    embedded.sync([folder], model="memory")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = cli("search", "leaking", "mixer", "机油", *embedded.flags).out
    assert re.findall(r"\x1b\[1;33m(.*?)\x1b\[0m", out) == ["mixers", "leak", "机油"]
    monkeypatch.setenv("NO_COLOR", "1")
    source, facts, *lines = cli("search", "mixer", *embedded.flags).out.splitlines()
    assert (source, facts) == (".handoff/HANDOFF-001.md:3", "    Current state")
    assert lines[0].startswith("    … ") and "\\u001b[2J" in "".join(lines)
    assert len(lines) <= 4 and max(map(terminal.width, lines)) <= 50


def test_a_record_under_its_own_heading_is_one_row_with_its_passage(embedded, folder):
    text = "## Decisions\n\n### Own trays\n\nEach oven gets its own trays, so that none warps.\n"
    note(folder, 1, f"# Bakery\n\nOpen daily.\n\n{text}")
    embedded.sync([folder], model="memory")
    assert [row["type"] for row in rows_of(embedded, "why do the trays of an oven warp")] == [
        "decision"
    ]
