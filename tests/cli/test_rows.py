import sys

import pytest

from tests.support import write_handoff


@pytest.fixture(params=[False, True], ids=["pipe", "terminal"])
def ask(request, cli, embedded, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: request.param)
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *words: cli(*words, *embedded.flags).out


def test_a_title_does_not_run_into_its_decision(ask, embedded, tmp_path):
    (folder := tmp_path / "shop/docs/adr").mkdir(parents=True)
    (folder / "0002-rye.md").write_text("# 2. Rye\n\n## Decision\n\nUse rye,\nand spelt.\n")
    embedded.sync([tmp_path / "shop"], model="memory")
    for words in (["query", "decisions"], ["search", "rye", "--type", "decision"]):
        assert "2. Rye · Use rye, and spelt." in ask(*words)
    assert "2. Rye\\nUse rye" in ask("query", "decisions", "--format", "json")


def test_doubtful_names_stand_under_one_heading(ask, embedded, folder):
    facts = ["See `pay/api.py` first.", "`web/api.py` is new.", "api.py is slow.", "Lint api.py."]
    write_handoff(folder, 1, facts=facts)
    embedded.sync([folder], model="memory")
    sure, doubtful = ask("query", "about", "pay/api.py").split("May mean another api.py")
    assert "first" in sure and "slow" not in sure and sure.endswith("\n\n")
    assert doubtful.startswith(":\n") and "slow" in doubtful and "Lint" in doubtful
    assert "May mean" not in ask("query", "about", "api.py")
