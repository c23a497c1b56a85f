from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from graphmodel.ai.request_ids import requests
from graphmodel.ai.request_ids.notes import notes_of
from graphmodel.ai.request_ids.ranking import candidates_of as rank
from graphmodel.ai.request_ids.requests import surveys_of
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.modelling.load import load_model
from graphmodel.sources.address import FileKey
from tests.support import examples

DEFAULT = load_model("default", [])

texts = st.lists(
    st.sampled_from(["oven", "flour", "rye", "till", "van", "面包", "烤箱"]), min_size=1, max_size=4
)
some = st.lists(texts.map(" ".join), max_size=5)
contents = st.tuples(some, some)  # decisions and failures
collections = st.lists(contents, min_size=1, max_size=12)


def with_only(rule, **changes):
    (found,) = (it for it in DEFAULT.ai_rules if it.id == rule)
    return replace(DEFAULT, rules=(*DEFAULT.record_rules, replace(found, **changes)))


def notes(model, by_number):
    handoffs = []
    for number, (decisions, failures) in by_number.items():
        typed = [*(("decision", t) for t in decisions), *(("failure", t) for t in failures)]
        records = tuple(Record(f"{number}.{i}", *each, "", i, i) for i, each in enumerate(typed))
        path = f"HANDOFF-{number:03}.md"
        handoffs.append(Handoff(path, "", "", FileKey(path), path, records))
    return list(notes_of(model, handoffs, with_text=True))


def survey(collection, rule, **changes):
    """The candidates of each (position, source)."""
    model = with_only(rule, **changes)
    (found,), _ = surveys_of(model, notes(model, dict(enumerate(collection))))
    return {
        (it.source.position, it.source.first.text): {it.wordings[id].text for id in it.candidates}
        for it in found.requests
    }


@pytest.mark.parametrize("side", ["earlier", "same_or_earlier", "same_or_later", "later", "any"])
@pytest.mark.parametrize("vocabulary", [4, 25, 300])
def test_a_ranking_that_follows_changes_is_that_of_a_fresh_start(side, vocabulary):
    draw = Random(f"{side}{vocabulary}")
    words = [f"w{n}" for n in range(vocabulary)]

    def some():
        return [" ".join(draw.sample(words, draw.randint(1, 2))) for _ in range(draw.randint(0, 3))]

    model = with_only(
        "supersedes", candidates=side, max_candidates=2, sources=("decision", "failure")
    )
    files, ranking = {number: (some(), some()) for number in range(0, 80, 2)}, None
    for _ in range(40):
        for number in draw.sample(range(84), draw.randint(1, 2)):
            if not files.pop(number, None) or draw.random() < 0.5:
                files[number] = some(), some()
        now = notes(model, files)
        _, ranking = surveys_of(model, now, ranking)
        assert ranking == surveys_of(model, now)[1]


@pytest.mark.parametrize(("rule", "most"), [("supersedes", 1), ("resolved_by", 17)])
def test_only_sources_within_reach_of_a_change_are_ranked_again(monkeypatch, rule, most):
    model, ranked = with_only(rule), []
    files = {n: ([f"oven {n}0"], [f"oven {n}1"]) for n in range(200)}
    _, ranking = surveys_of(model, notes(model, files))
    monkeypatch.setattr(requests, "candidates_of", lambda *it: ranked.extend(it[1]) or rank(*it))
    del files[0]
    _, ranking = surveys_of(model, notes(model, files), ranking)
    assert len(ranked) <= 16
    ranked.clear()
    surveys_of(model, notes(model, files | {200: (["oven door"], ["oven cold"])}), ranking)
    assert len(ranked) == most


@settings(max_examples=examples(100))
@given(collections, contents, st.integers(1, 4))
def test_a_new_last_handoff_asks_again_only_where_its_decision_enters(old, last, room):
    before, after = (survey(c, "supersedes", max_candidates=room) for c in (old, [*old, last]))
    assert before.items() <= after.items()
    before, after = (survey(c, "resolved_by", max_candidates=room) for c in (old, [*old, last]))
    for key, candidates in before.items():
        entered = after[key] - candidates
        assert entered <= set(last[0])
        assert entered or after[key] == candidates


@settings(max_examples=examples(50))
@given(collections, collections, collections)
def test_ineligible_records_have_no_say(kept, one, other):
    def of_kept(collection, rule, first):
        found = survey(collection, rule, max_candidates=2).items()
        return {(p - first, text): c for (p, text), c in found if 0 <= p - first < len(kept)}

    assert of_kept(kept + one, "supersedes", 0) == of_kept(kept + other, "supersedes", 0)
    assert of_kept(one + kept, "resolved_by", len(one)) == of_kept(kept, "resolved_by", 0)


@settings(max_examples=examples(100))
@given(
    collections,
    st.sampled_from(["earlier", "same_or_earlier", "same_or_later", "later", "any"]),
    st.sampled_from([1, 3, 1000]),
)
def test_candidates_are_eligible_and_fill_the_room(collection, side, room):
    found = survey(collection, "supersedes", candidates=side, max_candidates=room)
    for (here, source), candidates in found.items():
        eligible = {
            text
            for there, (decisions, _) in enumerate(collection)
            for text in decisions
            if (there, text) != (here, source)
            and (
                side == "any"
                or ("earlier", "same", "later")[(there >= here) + (there > here)] in side
            )
        }
        assert candidates <= eligible
        assert len(candidates) == min(room, len(eligible))
    shuffled = [(decisions[::-1], failures) for decisions, failures in collection]
    assert survey(shuffled, "supersedes", candidates=side, max_candidates=room) == found


@pytest.mark.parametrize(
    ("old", "noise", "new"),
    [
        (
            "Store orders in SQLite",
            "Orders of kind {} go by van",
            "Move orders from SQLite to Redis",
        ),
        (
            "Salvare gli ordini in memoria",
            "Il forno {} resta acceso",
            "L'ordine va salvato su disco",
        ),
        ("订单保存在本地数据库", "第{}号烤箱每天清洗", "把数据库迁移到云端"),
        (
            "注文はデータベースに保存する",
            "オーブン{}を毎日掃除する",
            "データベースをやめてファイルにする",
        ),
        (
            "주문은 데이터베이스에 저장한다",
            "오븐 {}번은 매일 청소한다",
            "데이터베이스를 파일로 바꾼다",
        ),
    ],
)
def test_a_shared_word_finds_a_decision_far_back(old, noise, new):
    decisions = [old, *map(noise.format, range(200)), new]
    found = survey([([text], []) for text in decisions], "supersedes", max_candidates=3)
    assert old in found[201, new]


def test_a_failure_that_shares_no_word_gets_the_nearest_decisions():
    collection = [([], ["Dough collapsed"]), *(([f"Van {n}"], []) for n in "abcde")]
    found = survey(collection, "resolved_by", max_candidates=2)
    assert found == {(0, "Dough collapsed"): {"Van a", "Van b"}}
