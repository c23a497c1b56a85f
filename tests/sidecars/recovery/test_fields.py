import pytest

from graphmodel.handoffs.conventions import load_conventions
from graphmodel.sidecars.recovery.fields import recover_fields


def recovered(header, body, labels=None):
    text = f"# Title\n\n{header}\n\n## Decisions\n\n- One.\n\n## Notes\n\n{body}\n"
    return recover_fields(text.encode(), "HANDOFF-009.md", load_conventions(), labels or {})


@pytest.mark.parametrize(
    ("header", "body", "name", "value", "origin"),
    [
        ("Data: 2025-03-01", "Date: 2020-01-01", "date", "2025-03-01", "header"),
        ("Data: 2025-03-01 09:05", "", "date", "2025-03-01T09:05", "header"),
        ("", "**Date:** 2025-03-01", "date", "2025-03-01", "body"),
        ("", "- **Cliente**: Lizia's Cake", "client", "Lizia's Cake", "body"),
        ("", "Operatore: Utente + a model", "operator_models", ["a model"], "body"),
        ("", "Continua da `HANDOFF-003.md`.", "continues", "HANDOFF-003.md", "body"),
        ("", "This session continues from HANDOFF-003.", "continues", "HANDOFF-003", "body"),
        ("", "Continues HANDOFF-3\n\nContinues: HANDOFF-3.md", "continues", "HANDOFF-3", "body"),
    ],
)  # fmt: skip
def test_the_header_comes_first_then_an_explicit_statement(header, body, name, value, origin):
    found = recovered(header, body)
    assert (found.values[name], found.origins[name]) == (value, origin)


@pytest.mark.parametrize(
    ("header", "body", "name", "reason"),
    [
        ("", "We shipped on 2025-03-01.", "date", "not stated"),
        ("", "Last updated: 2025-03-01\n\nMore.\n\nAnd more.", "date", "not stated"),
        ("", "See HANDOFF-003.md for the reasons.", "continues", "not stated"),
        ("", "HANDOFF-004 continues HANDOFF-003.", "continues", "not stated"),
        ("", "```\nClient: a sample\n```", "client", "not stated"),
        ("", "- A sample:\n  ```\n  Client: a sample\n  ```", "client", "not stated"),
        ("", "> Client: a quotation", "client", "not stated"),
        ("", "Client: One\n\nClient: Two", "client", "lines 11 and 13 disagree"),
        ("Data: 1/2/2025", "Date: 2025-03-01", "date", "line 3 gives no usable value: 1/2/2025"),
        ("Continua da: —", "Continues HANDOFF-003", "continues", "line 3 gives no usable value: —"),
    ],
)  # fmt: skip
def test_nothing_is_invented(header, body, name, reason):
    found = recovered(header, body)
    assert (name in found.values, found.nulls[name]) == (False, reason)


def test_a_header_track_wins_over_the_classification():
    labels = {"track": "labelled", "work_context": []}
    found = recovered("Filone: ovens | Contesto di lavoro: baking", "", labels)
    assert (found.values["track"], found.values["work_context"]) == ("ovens", [])
    assert recovered("", "Track: ovens", labels).values["track"] == "labelled"
