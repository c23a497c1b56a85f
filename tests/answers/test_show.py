import pytest

from graphmodel import GraphModelError, search, show
from tests.samples import KEY
from tests.support import codes, write_handoff

NOTE = f"""\
# Ovens

## Current state

The oven heats.

### Door

It sticks. The token is {KEY}

## Decisions

- Bake at night.
- Keep the \x1b[31mstarter cold.
"""


def write(folder, text=NOTE, name="HANDOFF-001.md"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return folder / name


def refusal(source, graph):
    with pytest.raises(GraphModelError) as caught:
        show(source, target=graph.target)
    return str(caught.value)


def test_a_section_and_a_note_come_from_the_graph(graph, folder, cli):
    file = write(folder)
    graph.sync([folder], model="memory")
    file.unlink()
    lines = NOTE.replace(KEY, "[masked]").splitlines()

    source = search("sticks", target=graph.target).rows[0]["source"]
    door = show(source, target=graph.target)
    assert (door.source, door.text) == (".handoff/HANDOFF-001.md:7", "\n".join(lines[6:9]))
    assert door.heading == "Ovens > Current state > Door"
    for cited in ("HANDOFF-001.md:5", f"{file}:3", "`.handoff\\HANDOFF-001.md#L4-L5`"):
        assert show(cited, target=graph.target).text == "\n".join(lines[2:9]), cited
    whole = cli("show", "HANDOFF-001.md", "--json", *graph.flags).json
    assert (whole["text"], whole["heading"], whole["line"]) == ("\n".join(lines), None, 1)
    printed = cli("show", "HANDOFF-001.md:14", *graph.flags)
    assert printed.out == "## Decisions\n\n- Bake at night.\n- Keep the \\u001b[31mstarter cold.\n"


def test_what_names_no_one_note_is_refused(embedded, tmp_path, monkeypatch):
    for name in ("shop", "mill"):
        write(tmp_path / name / ".handoff", NOTE.replace("Ovens", name))
    embedded.sync([tmp_path / "shop", tmp_path / "mill"], model="memory")
    assert "is 2 notes" in refusal(".handoff/HANDOFF-001.md", embedded)
    assert "did you mean `.handoff/HANDOFF-001.md`" in refusal("HANDOF-001.md", embedded)
    assert "no note" in refusal("\0", embedded) and "no path" in refusal(" ", embedded)
    assert show("HANDOFF-001.md", project="mill", target=embedded.target).project == "mill"
    monkeypatch.chdir(tmp_path / "shop")
    assert show(".handoff/HANDOFF-001.md", target=embedded.target).project == "shop"
    assert "lines 1 to 14" in refusal(".handoff/HANDOFF-001.md:15", embedded)
    assert "graphmodel sync" in refusal(write(tmp_path, name="new.md"), embedded)


def test_a_revision(embedded, folder, commit):
    write(folder.parent, name="HANDOFF.md")
    first = commit("2026-01-01")
    write(folder.parent, NOTE.replace("night", "dawn"), "HANDOFF.md")
    commit("2026-01-02")
    embedded.sync([folder.parent], model="memory", git_history=True)
    assert "night" in show(f"HANDOFF.md@{first}:13", target=embedded.target).text
    assert "night" in show(f"HANDOFF.md@{first[:7]}:13", target=embedded.target).text
    for cited in ("HANDOFF.md:13", "/HANDOFF.md:13"):  # the second as in a briefing's footnote
        assert "dawn" in show(cited, target=embedded.target).text


def test_a_model_without_sections_shows_its_records(embedded, folder):
    write_handoff(folder, 1, decisions=["Bake.", f"Use {KEY}"], failures=["It burnt."])
    embedded.sync([folder])
    shown = show("HANDOFF-001.md:6", mask=True, target=embedded.target)
    assert (shown.text, shown.line, codes(shown)) == ("Bake.\nUse [masked]", 5, ["Q011"])
