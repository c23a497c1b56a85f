from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import Note, Order
from graphmodel.handoffs.references import candidate_paths, written_paths


def in_order(entries):
    return list(Order(Note(*entry) for entry in entries).places)


def test_instants_sort_in_utc():
    dates = [
        None,
        "0001-01-01T00:00+01:00",
        "2026-03",
        "2026-03-02T01:00+09:00",
        "2026-03-01T17:00",
    ]
    dates += ["2026-03-01T17:00:00.5Z", "2026-03-01T13:00-05:00", "2026-03-02"]
    assert all(instant(a) < instant(b) for a, b in pairwise(dates))
    assert instant("2026-03-01") == instant("2026-03-01T01:00+01:00")


def test_numbers_then_dates_then_natural_names():
    entries = [
        ("issue-9.md", None, None),
        ("issue-10.md", None, None),
        ("HANDOFF-999.md", "2026-03-01", None),
        ("HANDOFF-1000.md", "2025-01-01", None),
        ("b.md", "2026-04-01", None),
        ("a.md", "2020-01-01", "b.md"),
    ]
    assert in_order(reversed(entries)) == [path for path, _, _ in entries]


@pytest.mark.parametrize(
    "series",
    [
        "2026-05-15.md 2026-05-15-2.md 2026-05-15-10.md",
        "handoff-2026-05-15.md handoff-2026-05-15-b.md handoff-2026-05-15-c.md",
        "2026-05-15.md 2026-05-15b.md",
        "2026-05-15-auth.md 2026-05-15-auth-2.md",
        "2026-05-15-auth.md 2026-05-15-auth_v2.md",
        "2026-05-15-auth.md 2026-05-15-auth(2).md",
        "2026-05-15-web.md 2026-05-15-2-billing.md",
        "2026-05-15-session-1-web.md 2026-05-15-session-2-billing.md",
        "2026-05-15.md=2026-05-15T09:00 2026-05-15-2.md=2026-05-15",
        "2026-05-15-2.md=2026-05-15T09:00 2026-05-15.md=2026-05-15T17:00",
        "auth-2.md=2026-03-01 auth.md=2026-08-01",
        "2026-03-01_09-00-00_z.md=2026-03-01T09:00:00 2026-03-01_17-00-00_a.md=2026-03-01",
        "z-2026-03-01-0900.md a-2026-03-01T1700.md",
        "z-20260301090000.md a-20260301-170000.md",
        "2026-03-01-11am.md 2026-03-01-2pm.md",
        "2026-03-01-morning.md 2026-03-01-afternoon.md 2026-03-01-evening.md",
        "a.md=2026-03-01T09:00+09:00 b.md=2026-03-01T17:00+09:00 2026-03-01-1800.md",
        "z.md=2026-03-01T09:00-08:00 2026-03-01-1000.md",
        "2026-03-01/0900-z.md 2026-03-01/1400-a.md 2026-03-02/notes.md",
        "25-02-2026.md 05-03-2026.md 01-04-2026.md",
        "02-25-2026.md 03-05-2026.md 04-01-2026.md",
        "05.03.2026.md 01.04.2026.md",
        "01-03-2026.md 02-03-2026.md",
        "05-03-2026.md=2026-03-05 01-04-2026.md",
        "001-z.md=2026-03-09 002-a.md=2026-03-01",
        "handoff-0009-z.md handoff-0010-a.md",
        "session-9.md session-10.md",
        "9-z.md 10-a.md",
        "482-fix-login.md=2026-03-01 17-old-bug.md=2026-03-09",
    ],
)
def test_the_evidence_settles_the_order(series):
    notes = [Note(*written.split("=")) for written in series.split()]
    paths = [note.path for note in notes]
    order = Order(reversed(notes))
    assert list(order.places) == paths
    assert order.contenders(paths) == paths[-1:]


@pytest.mark.parametrize(
    "series",
    [
        "2026-05-15-billing.md 2026-05-15-webhooks.md",
        "2026-05-15-pr-9.md 2026-05-15-pr-12.md",
        "2026-05-15-a-fix.md=2026-05-15T09:00 2026-05-15-web.md",
        "2026-03-01-setup.md move-billing.md",
        "05-03-2026.md 01-04-2026.md",
        "2026-03-05.md 2026-03-09.md=2026-03-01",
    ],
)
def test_what_the_evidence_leaves_open_is_a_tie(series):
    notes = [Note(*written.split("=")) for written in series.split()]
    paths = [note.path for note in notes]
    assert sorted(Order(notes).contenders(paths)) == sorted(paths)


@given(st.lists(st.text("0129-_./:abpmtv() ", min_size=1), unique=True, min_size=1), st.data())
def test_any_names_have_one_order(names, data):
    days = st.sampled_from(["", "2026-03-01", "01-02-2026", "20260301"])
    dates = st.sampled_from([None, "2026-03", "2026-03-01", "0001-01-01T00:00+01:00"])
    notes = {(path := data.draw(days) + name): Note(path, data.draw(dates)) for name in names}
    order = Order(notes.values())
    assert list(order.places) == list(Order(reversed(notes.values())).places)
    assert order.contenders(notes)[0] == list(order.places)[-1]


def test_a_long_chain_needs_no_recursion():
    entries = [(f"{n}.md", None, f"{n + 1}.md") for n in range(5000)]
    assert in_order(entries) == [f"{n}.md" for n in reversed(range(5000))]


@given(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from("abcdefg")))
def test_only_a_cycle_puts_a_handoff_before_its_predecessor(predecessors):
    entries = [(path, None, before) for path, before in predecessors.items()]
    ordered = in_order(entries)
    assert ordered == in_order(reversed(entries))
    assert sorted(ordered) == sorted(predecessors)
    for path, before in predecessors.items():
        if before in predecessors and ordered.index(before) > ordered.index(path):
            ancestors = [before := predecessors.get(before) for _ in predecessors]
            assert path in ancestors


@pytest.mark.parametrize(
    ("path", "directory", "reference", "expected"),
    [
        ("b.md", ".handoff", "a", ("a.md",)),
        ("b.md", ".handoff", "./a.md#next", ("a.md",)),
        ("b.md", ".handoff", "a%20z.md", ("a z.md", "a%20z.md")),
        ("b.md", ".handoff", "../.handoff/a.md", ("a.md",)),
        ("t/b.md", "docs/handoffs", "a.md", ("t/a.md", "a.md")),
        ("t/b.md", "docs/handoffs", "../u/a.md", ("u/a.md",)),
        ("t/b.md", "docs/handoffs", "docs/handoffs/u/a.md", ("u/a.md",)),
        ("b.md", "docs/handoffs", "D:\\shop\\docs\\handoffs\\a.md", ("a.md",)),
        ("b.md", "handoffs", ".claude/handoffs/a.md", ("a.md",)),
        ("b.md", None, "/home/dev/shop/.handoff/a.md", ("a.md",)),
        ("H.md", ".", "H.md@" + "a" * 40, ("H.md@" + "a" * 40,)),
        ("b.md", ".handoff", "b.md", ()),
        ("b.md", ".handoff", "../docs/a.md", ()),
        ("b.md", ".handoff", "../../mill/.handoff/a.md", ()),
        ("b.md", ".handoff", "/etc/a.md", ()),
        ("b.md", ".handoff", "https://example.com/a.md", ()),
    ],
)
def test_what_a_reference_may_mean(path, directory, reference, expected):
    handoff = SimpleNamespace(path=path, source_directory=directory)
    assert written_paths(handoff, reference) == expected
    assert candidate_paths(handoff, reference)[: len(expected)] == expected
