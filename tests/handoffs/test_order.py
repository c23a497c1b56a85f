from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmodel.handoffs.metadata.dates import instant
from graphmodel.handoffs.order import in_order
from graphmodel.handoffs.references import candidate_paths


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
    assert candidate_paths(handoff, reference) == expected
