import os
import re
import subprocess

import pytest

from graphmodel import GraphModelError, brief
from graphmodel.briefing.brief import briefing_of, briefing_path
from tests.samples import KEY, MODEL, write_series
from tests.support import COMMAND, codes, write_handoff


def sections(text):
    return {part.partition("\n")[0]: part for part in text.split("\n### ")[1:]}


def test_the_example_gives_the_same_bytes_from_both_engines(embedded, neo4j, example):
    for graph in (embedded, neo4j):
        graph.sync([example], model="memory")
    text = brief(out="-", target=neo4j.target).text
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        command = [*COMMAND, "brief", "-o", "-", *embedded.flags]
        assert subprocess.check_output(command, env=environment).decode() == text
    assert text.startswith("<!-- graphmodel briefing")
    found = sections(text)
    assert list(found)[:3] == ["Current state", "Next actions", "Open questions"]
    assert "Also live: branch `wholesale`" in text and "next: Agree on a plain CSV" in text
    assert "in one file beside the app" not in text and "3 superseded decisions" in text
    assert "(in force) [" in found["Decisions"] and "not checked" not in text
    assert "(unresolved; 2 times) [" in found["Failures"]
    assert "40 simultaneous" not in text and "resolved failure" in text


def test_the_budget_is_kept_and_shared(embedded, folder):
    write_series(folder, 40, each=12)
    for number in (2, 4, 6):
        path = folder / f"HANDOFF-{number:03}.md"
        path.write_text(path.read_text().replace("Work\n\n", "Work\n\n- Never warm the cache.\n"))
    embedded.sync([folder])
    for size in (600, 2500, 16_000):
        briefing = brief(out="-", max_chars=size, target=embedded.target)
        assert size - 150 < len(briefing.text) <= size
        assert briefing.shown == briefing.text.count("\n- ")
        assert f"Left out: {briefing.left_out:,} more" in briefing.text
        assert briefing.left_out == 12 + 3 * 480 + 1 - briefing.shown
    found = sections(brief(out="-", max_chars=9000, target=embedded.target).text)
    assert all(len(part) > 900 for part in found.values()) and len(found) == 4
    assert found["Next actions"].count("\n- ") == 12
    assert "Never warm the cache. (3 times) [" in found["Failures"]
    with pytest.raises(GraphModelError, match="--max-chars"):
        brief(out="-", max_chars=100, target=embedded.target)


def test_each_project_has_a_part_or_a_line(embedded, tmp_path):
    names = ["large", "medium", *(f"small{n}" for n in range(10))]
    roots = [tmp_path / name / ".handoff" for name in names]
    for root, count in zip(roots, (20, 6, *[1] * 10), strict=True):
        write_series(root, count)
    embedded.sync(roots)
    for size, parts in ((30_000, 12), (6000, 2), (1200, 1)):
        text = brief(out="-", max_chars=size, target=embedded.target).text
        found = re.findall(r"^(##|-) (large|medium|small\d)\b", text, re.MULTILINE)
        assert sorted(name for _, name in found) == names and len(text) <= size
        assert found[0] == ("##", "large") and sum(mark == "##" for mark, _ in found) == parts
        assert (", next: " in text) == (size == 6000)
    assert "large" not in briefing_of(tmp_path / "small1", 9000, embedded.target)


def test_a_models_sections_and_masking(graph, folder, tmp_path, cli):
    (model := tmp_path / "model.yaml").write_text(MODEL)
    write_handoff(folder, 1, next=["Old work."])
    write_handoff(folder, 2, decisions=[f"Call it with {KEY}"], failures=["Floats."])
    graph.sync([folder], model=model, mask=False)
    text = cli("brief", "-o", "-", *graph.flags).out
    found = sections(text)
    assert list(found) == [
        "Dead ends",
        "Decisions",
        "Said",
        "Size",
    ]
    assert "Old work" not in text
    assert "- Call it with [masked]; times: 1" in found["Said"] and "a1B2" not in text
    assert "handoffs: 2" in found["Size"]
    assert KEY in cli("brief", "-o", "-", "--no-mask", *graph.flags).out


def test_its_path_never_depends_on_the_current_folder(embedded, example, cli, home, monkeypatch):
    embedded.sync([example])
    monkeypatch.chdir(example)
    data = home / ".local/share/handoff-memory"
    for setting, path in (
        ("", data / "sandman_handoff.md"),
        ("mine.md", data / "mine.md"),
        ("~/a/b.md", home / "a/b.md"),
    ):
        monkeypatch.setenv("NEO_HANDOFF_FILE_PATH", setting)
        assert str(path) in cli("brief", *embedded.flags).err
        assert briefing_path() == path and "# Briefing" in path.read_text()
    assert [path.name for path in example.iterdir()] == [".handoff"]


def test_it_is_never_read_as_a_handoff(embedded, example):
    embedded.sync([example], model="memory")
    before = embedded.snapshot()
    for name in (".handoff/HANDOFF-009.md", "HANDOFF.md"):
        brief(out=example / name, target=embedded.target)
    embedded.sync([example])
    assert embedded.snapshot() == before


def test_a_failure_is_loud_and_keeps_the_old_file(graph, folder, tmp_path, cli):
    (out := tmp_path / "old.md").write_text("old")

    def fails(code, id, path=out):
        outcome = cli("brief", "-o", path, *graph.flags)
        assert (outcome.code, outcome.err[:11]) == (code, f"error[{id}]")
        assert out.read_text() == "old"

    fails(3, "G008")
    handoff = write_handoff(folder, 1)
    graph.sync([folder])
    fails(3, "G008")
    write_handoff(folder, 1, decisions=["Use SQLite."])
    graph.sync([folder])
    fails(3, "H040", out / "below.md")
    fails(3, "H040", tmp_path)
    fails(2, "U001", handoff)
    assert "## Decisions\n\n- Use SQLite.\n" in handoff.read_text()


def test_a_write_that_stops_half_way_keeps_the_old_file(embedded, example, tmp_path):
    embedded.sync([example])
    (out := tmp_path / "out" / "old.md").parent.mkdir()
    out.write_text("old")
    # Under the limit, Python would cache bytecode that is cut short.
    script = 'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 exec "$@"'
    limited = ["sh", "-c", script, "sh", *COMMAND, "brief", "-o", str(out)]
    run = subprocess.run([*limited, *embedded.flags], capture_output=True, text=True)
    assert run.returncode == 3 and str(out) in run.stderr
    assert [path.read_text() for path in out.parent.iterdir()] == ["old"]
    with pytest.raises(GraphModelError) as caught:
        brief(out=embedded.target.db, target=embedded.target)
    assert codes(caught) == ["U001"]
