from graphmodel.ai.request_ids.notes import notes_of
from graphmodel.ai.request_ids.sequence import oldest_first
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.sources import read_file
from graphmodel.modelling.load import load_model


def test_finer_evidence_does_not_change_the_order_that_request_ids_depend_on(tmp_path):
    released = {
        "25-03-2026.md": "",
        "plan.md": "Created: 2026-01-01\nLast updated: 2026-09-01",
        "2026-05-15-2.md": "",
        "2026-05-15.md": "",
    }
    for name, header in released.items():
        (tmp_path / name).write_text(f"# Handoff\n\n{header}\n")
    handoffs = [read_file(tmp_path / name, load_conventions()) for name in sorted(released)]
    notes = notes_of(load_model("default", []), handoffs)
    assert [note.path for note in oldest_first(notes)] == list(released)
