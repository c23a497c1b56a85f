import itertools
import sys

from graphmodel.cli import terminal


def test_progress_shows_on_a_terminal_only_and_as_plain_text(capsys, monkeypatch):
    with terminal.progress() as show:
        assert show is None
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(terminal.time, "monotonic", itertools.count(step=2).__next__)
    with terminal.progress() as show:
        show("[red]reading", 1200, 5000)
    out, err = capsys.readouterr()
    assert out == "" and "[red]reading" in err and "1,200/5,000" in err
    assert err.endswith("\x1b[2K")  # the line is erased
