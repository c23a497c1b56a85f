import csv
import io

import pytest
from rich.cells import cell_len

from tests.support import write_handoff

HOSTILE = "[red]x[/red] \x1b]0;title\x07 \x9b2J \u202eabc"


@pytest.mark.parametrize("width", [20, 60, 80, 140])
def test_tables_fit_the_terminal_and_lose_no_text(embedded, folder, cli, monkeypatch, width):
    texts = ["word " * 60 + "end", "数据库迁移" * 30, "x" * 300]
    write_handoff(folder, 1, decisions=texts, date="2026-01-01")
    embedded.sync([folder])
    monkeypatch.setenv("COLUMNS", str(width))
    out = cli("query", "decisions", *embedded.flags).out
    assert max(map(cell_len, out.splitlines())) <= width
    assert (out.count("word"), out.count("迁")) == (60, 30) and out.count("x") >= 300
    assert "HANDOFF-001.md:8" in out


def test_a_pipe_gets_one_line_a_row(embedded, folder, cli, monkeypatch):
    write_handoff(folder, 1, decisions=["word " * 60 + "\n  - and more"])
    embedded.sync([folder])
    monkeypatch.delenv("COLUMNS", raising=False)
    _, _, row = cli("query", "decisions", *embedded.flags).out.splitlines()
    assert "and more" in row and row.endswith("HANDOFF-001.md:5")


def test_control_characters_never_reach_the_terminal(embedded, folder, cli):
    write_handoff(folder, 1, decisions=[HOSTILE])
    embedded.sync([folder])
    runs = [("query", "decisions", "--format", format) for format in ("table", "json", "csv")]
    for args in (*runs, ("search", "title"), ("brief", "-o", "-")):
        out = cli(*args, *embedded.flags).out
        assert "[red]x[/red]" in out and not set(out) & set("\x1b\x07\x9b\u202e")
    assert cli("query", "decisions", "--json", *embedded.flags).json[0]["text"] == HOSTILE


def test_csv_cells_cannot_become_formulas(embedded, example, cli):
    embedded.sync([example])
    cypher = "UNWIND $cells AS cell RETURN cell AS `=head`, -1 AS n, null AS none"
    cells = 'cells=["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\\tx", "\\n=1", "a,\\"b\\"\\nc"]'
    out = cli("query", cypher, "--param", cells, "--format", "csv", *embedded.flags).out
    header, *rows = csv.reader(io.StringIO(out))
    assert header == ["'=head", "n", "none"]
    assert [row[0][0] for row in rows[:-1]] == ["'"] * 7
    assert rows[-1] == ['a,"b"\nc', "-1", ""]
