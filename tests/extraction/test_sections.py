import json
from textwrap import dedent

import pytest

import graphmodel
from graphmodel.answers.memory import recall
from graphmodel.answers.selection import Selection
from tests.repositories import git, repository
from tests.support import codes, write_handoff

NOTE = """\
---
date: 2026-03-01
---
A line above the title.

# Oven status report

## Current state
The **oven** heats.

**Why:** a new fuse.

### Rear element
Slow.

### How to test
```sh
# not a heading
make test
```

## Files changed
### Tests
- `oven_test.py`: covers the fuse

## Next steps
### 1. Verification
Run it twice.

## State machine
Three states.

**Decisions:**
- Keep the fuse
"""
TOKEN = "ghp_" + "a1B2" * 9


def sections(graph):
    return recall(graph.target, Selection(), True, lambda memory: memory.sections)


def synced(graph, folder, text, **options):
    (folder / "HANDOFF.md").write_text(dedent(text))
    return graph.sync(folder, **{"model": "memory", **options})


def test_every_line_is_in_one_section_with_its_headings_and_role(graph, tmp_path):
    synced(graph, tmp_path, NOTE)
    found = sections(graph)
    assert [(s.line, s.last_line, " > ".join(s.headings[1:]), s.role) for s in found] == [
        (1, 4, "", None),
        (6, 6, "", None),
        (8, 11, "Current state", "state"),
        (13, 14, "Current state > Rear element", "state"),
        (16, 20, "Current state > How to test", "verification"),
        (22, 22, "Files changed", "changed_files"),
        (23, 24, "Files changed > Tests", "changed_files"),
        (26, 26, "Next steps", "next_action"),
        (27, 28, "Next steps > 1. Verification", "next_action"),
        (30, 31, "State machine", None),
        (33, 34, "State machine > Decisions:", "decision"),
    ]
    lines = NOTE.split("\n")
    assert [s.text for s in found] == ["\n".join(lines[s.line - 1 : s.last_line]) for s in found]
    assert (list(found[0].headings), list(found[1].headings)) == ([], ["Oven status report"])
    assert len(graph.nodes("HandoffRecord")) == 2


def test_a_bold_line_starts_no_section_in_a_model_without_roles(embedded, tmp_path):
    synced(embedded, tmp_path, NOTE, model="wiki")
    last = sections(embedded)[-1]
    assert (last.line, last.last_line, last.headings[-1]) == (30, 34, "State machine")


def test_the_text_after_a_tag_belongs_to_the_section_around_it(embedded, tmp_path):
    synced(embedded, tmp_path, "## Status\nUp.\n<details>\nLog.\n</details>\n\nStill up.\n")
    assert [(s.text, list(s.headings)) for s in sections(embedded)] == [
        ("## Status\nUp.", ["Status"]),
        ("<details>\nLog.\n</details>", ["Status", "<details>"]),
        ("Still up.", ["Status"]),
    ]


def test_equal_sections_of_one_note_are_two(embedded, tmp_path):
    synced(embedded, tmp_path, "## Log\nSame.\n## Log\nSame.\n")
    assert [s.line for s in sections(embedded)] == [1, 3]


def test_credentials_are_masked_and_the_lines_stay(embedded, tmp_path):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIBOgIBAAJB\n-----END RSA PRIVATE KEY-----"
    synced(embedded, tmp_path, f"## Access {TOKEN}\n{key}\nThen log in.\n")
    [section] = embedded.nodes("Section")
    assert section["text"] == "## Access [masked]\n[masked]\n\n\nThen log in."
    assert section["headings"] == ["Access [masked]"]


def test_one_line_of_yaml_turns_sections_off(embedded, tmp_path):
    synced(embedded, tmp_path, NOTE)
    model = tmp_path / "model.yaml"
    model.write_text("extends: memory\nrules: {document: {section: {when: false}}}\n")
    embedded.sync(tmp_path, model=model)
    assert embedded.nodes("Section") == []
    assert len(embedded.nodes("HandoffRecord")) == 2


def test_sections_are_read_whatever_the_model_calls_their_parts(graph, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text(
        "extends: default\nnodes: {part: {labels: [Part], identity: source}}\n"
        "relationships: {WITH: {from: [handoff], to: [part]}}\nrules:\n  document:\n"
        "    section: {node: part, edge: WITH, props: {body: section.text, at: section.line_start}}"
    )
    synced(graph, tmp_path, "\n## Status\nUp.\n", model=model)
    [found] = recall(graph.target, Selection(), True, lambda m: m.sections_of(m.newest))
    assert (found.text, found.line, found.role) == ("## Status\nUp.", 2, None)


def test_a_facts_file_carries_sections_and_an_edited_one_is_refused(embedded, tmp_path):
    (tmp_path / "HANDOFF.md").write_text(NOTE)
    options = {"model": "memory", "headers": True, "create_identity": True}
    [written] = graphmodel.extract(tmp_path / "HANDOFF.md", **options).files
    graphmodel.import_handoffs(written.file, target=embedded.target, model="memory")
    imported = embedded.entries()
    assert len(embedded.nodes("Section")) == 11
    embedded.sync(tmp_path, model="memory")
    assert embedded.entries() == imported
    with open(written.file, "r+") as file:
        edited = file.read().replace("Three states", "Seven states")
        file.seek(0)
        file.write(edited)
    with pytest.raises(graphmodel.GraphModelError, match="properties of this section"):
        graphmodel.import_handoffs(written.file, target=embedded.target, model="memory")


@pytest.mark.parametrize(
    "private",
    [
        "<private>hush.py</private>",
        "<PRIVATE why='no'>hush.py</Private>",
        "<private>\n- hush.py\n\n## Decisions on hush\n- hush\n</private>",
        "<private>a <private>b</private> hush.py</private>",
        "<private>`hush.py`</private>",
        "\n  ```\n  KEY=<private>hush.py</private>\n  ```",
    ],
)
def test_private_text_is_nowhere(embedded, tmp_path, private):
    note = f"---\nclient: <private>hush</private>\n---\n## Decisions\n- Pay {private}\n- Bake\n"
    assert not synced(embedded, tmp_path, note).warnings
    assert "hush" not in json.dumps(embedded.entries())
    assert "hush" not in json.dumps(graphmodel.read(tmp_path / "HANDOFF.md").to_json())
    [last] = [node for node in embedded.nodes("Decision") if node["text"] == "Bake"]
    assert last["source_line_start"] == note.count("\n")


def test_an_unclosed_private_tag_hides_the_rest_and_says_so(embedded, tmp_path):
    result = synced(embedded, tmp_path, "## Decisions\n- Pay <private>hush\n## Next\n- hush\n")
    assert [(w.span.line, "never closed" in w.message) for w in result.warnings] == [(2, True)]
    assert embedded.values("Section", "text") == ["## Decisions\n- Pay "]
    assert embedded.values("HandoffRecord", "text") == ["Pay"]


def test_speaking_of_the_tag_hides_nothing(embedded, tmp_path):
    texts = ["Hold a PKey<Private>", "Wrap secrets in `<private>` tags"]
    result = synced(embedded, tmp_path, "## Decisions\n" + "".join(f"- {t}\n" for t in texts))
    assert (embedded.values("Decision", "text"), codes(result)) == (texts, [])


def test_private_text_is_in_no_ai_request(tmp_path):
    for number, text in enumerate(["Pay by card <private>hush</private>", "Pay by cash"], 1):
        write_handoff(tmp_path / ".handoff", number, decisions=[text])
    graphmodel.ai_requests(tmp_path, out=tmp_path / "requests.jsonl")
    requests = (tmp_path / "requests.jsonl").read_text()
    assert "Pay by card" in requests
    assert "hush" not in requests


def test_revisions_share_an_unchanged_section_and_each_has_its_own_lines(graph, tmp_path):
    shop = tmp_path / "shop"
    repository(shop)
    for status in ("Cold.", "Warm.\nRising.", "Hot."):
        (shop / "HANDOFF.md").write_text(f"## Status\n{status}\n## Verification\nmake test\n")
        git(shop, "add", ".")
        git(shop, "commit", "-m", "Note the status")
        graph.sync(shop, model="memory", git_history=True)
    checks = [section for section in sections(graph) if section.role == "verification"]
    assert [(s.line, s.last_line) for s in checks] == [(3, 4), (3, 4)]  # the first and the last
    revisions = graph.nodes("HandoffDocument")
    shown = [
        graphmodel.show(f"{it['filename']}@{it['git_commit']}:4", target=graph.target)
        for it in revisions
    ]
    assert sorted(it.line for it in shown if it.heading == "Verification") == [3, 3, 4]
    assert len({section.id for section in checks}) == 1
    assert len(graph.nodes("Section")) == 4
    # The revision that goes takes only its own section, and the shared one keeps its text.
    git(shop, "reset", "--hard", "HEAD~1")
    graph.sync(shop, model="memory", git_history=True)
    assert graph.values("Section", "text") == [
        "## Status\nCold.",
        "## Status\nWarm.\nRising.",
        "## Verification\nmake test",
    ]
