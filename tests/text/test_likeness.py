from itertools import islice

import pytest

from graphmodel.searching.terms import terms_of
from graphmodel.text import likeness as module
from graphmodel.text.likeness import REPEATED, Said, SimilarityIndex, likeness, wording_of, words_of
from tests.samples import sentences

LONG = "the nightly export job writes order rows into the archive bucket"


@pytest.mark.parametrize(
    ("a", "b", "loose", "strict"),
    [
        ("Use the café's API.", "**use** CAFE’S api", True, True),
        (f"{LONG} slowly", f"{LONG} slowly, in batches", True, True),
        (f"{LONG} slowly", f"{LONG} late, having waited too long", True, False),
        (
            "数据库迁移在启动时运行会导致两个实例冲突",
            "数据库迁移在启动时运行会导致两个实例再次冲突",
            True,
            False,
        ),
        (f"{LONG} is safe", f"{LONG} is not safe", False, False),
        (f"{LONG} is safe", f"{LONG} isn’t safe", False, False),
        ("这个缓存在多线程环境下是安全的", "这个缓存在多线程环境下不是安全的", False, False),
        (f"{LONG} at 6", f"{LONG} at 10", False, False),
        (f"{LONG} from a.py", f"{LONG} from b.py", False, False),
        (f"{LONG} if size > limit", f"{LONG} if size < limit", False, False),
        ("Redis cache failed on start", "Postgres cache failed on start", False, False),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", False, False),
        (
            f"{LONG} and hangs",
            "Nightly export jobs writing order rows into archive buckets hang",
            True,
            True,
        ),
        (f"{LONG} slowly", f"Note: {LONG} slowly", True, True),
        ("The migrations of orders hang", "Migrating the orders hangs", True, True),
        ("🎉", "🔥", False, False),
    ],
)
def test_what_counts_as_the_same(a, b, loose, strict):
    for x, y in ((a, b), (b, a)):
        found = [bool(likeness(wording_of(x), wording_of(y), it)) for it in (False, True)]
        assert found == [loose, strict]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        *(("is safe", "is unsafe"), ("when enabled", "when disabled"), ("passes", "fails")),
        *(("before the deploy", "after the deploy"), ("is broken", "is fixed"), ("✅", "❌")),
        *(("with Redis", "with Postgres instead of Redis"), ("", "(rejected)"), ("", "~~")),
        *(("with retries", "with retries removed"), ("with the cache on", "with the cache off")),
        ("by Redis faster than Memcached", "by Memcached faster than Redis"),
        ("from staging to production", "to staging from production"),
        ("with tabs, not spaces", "with spaces, not tabs"),
        *(("if paid and sent", "if paid or sent"), ("at offset 1", "at offset -1")),
        *(("by `git push`", "by `git push --force`"), ("under plan A", "under plan B")),
        *(("on staging", "on production"), ("(nightly checkout)", "(weekly billing)")),
        ("on staging", "too, as seen twice yesterday on production"),
        ("with Safari", "whenever someone starts using Firefox"),
        ("fails on staging, passes on production", "fails on production, passes on staging"),
        *(("is stable", "is unstable"), ("is complete", "is incomplete"), ("allowed", "denied")),
        *(("with locks", "avoiding locks"), ("was successful", "was unsuccessful")),
        ("测试环境", "生产环境"),
    ],
)
def test_opposites_stay_apart(a, b):
    one, other = wording_of(f"{LONG} {a}"), wording_of(f"{LONG} {b}")
    for x, y in ((one, other), (other, one)):
        index = SimilarityIndex([x, y], strict=False)
        index.add(x, "x")
        index.settle(x, "x")
        assert not likeness(x, y, strict=False) and list(index.like(y)) == []


def test_comparisons_are_bounded_however_common_the_words(monkeypatch):
    calls = []
    monkeypatch.setattr(module, "likeness", lambda *pair: calls.append(1) or likeness(*pair))
    wordings = [wording_of(text) for text in islice(sentences(1), 4000)]
    index = SimilarityIndex(wordings, strict=False)
    for number, wording in enumerate(wordings):
        assert list(index.like(wording)) == []
        index.add(wording, number)
    # Without the cap on a bucket, a wording would meet a growing share of all the others.
    assert 0 < len(calls) < 2 * len(wordings)
    assert list(index.like(wording_of(" ".join([*wordings[-1].sequence, "more"])))) == [3999]


@pytest.mark.parametrize("word", ["migrations", "migrating", "retries", "configured", "notes"])
def test_search_and_likeness_know_a_word_by_one_stem(word):
    assert words_of(word) == set(terms_of(word).split())


@pytest.mark.parametrize(
    ("text", "is_said", "is_repeated"),
    [
        ("Never deploy tills to staging on Fridays", True, True),
        ("Do not deploy the till to staging on a Friday", True, False),
        ("Never deploy the till to production on a Friday", True, False),
        ("Deploy the till to staging on a Friday", False, False),
        ("The till", False, False),
        ("Sweep up!", True, True),
    ],
)
def test_what_was_said_already(text, is_said, is_repeated):
    said = Said(["Never deploy the till to staging on a Friday.", "Sweep up."])
    assert (said.has(text), said.share_of(text) >= REPEATED) == (is_said, is_repeated)
