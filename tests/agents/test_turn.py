"""The request for a note at the end of a turn, and the skill that it leans on."""

import io
import json
import re
import subprocess
import sys
import time

import pytest

import graphmodel
from graphmodel.agents.hosts import HOSTS, PROMPT, TURN_END
from graphmodel.agents.setup.entries import skill
from tests.agents.clients import Agent
from tests.agents.test_hook import edit, shell, start
from tests.repositories import commit, repository
from tests.samples import KEY
from tests.support import write_handoff

ERROR = f"npm ERR! ERESOLVE could not resolve the oven, token={KEY}"


class Session:
    def __init__(self, top, monkeypatch, capsys, agent="claude"):
        self.top, self.agent, self._monkeypatch, self._capsys = top, agent, monkeypatch, capsys

    def send(self, event):
        data = json.dumps({"cwd": str(self.top), "session_id": "one"} | event).encode()
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        graphmodel.hook(self.agent, deadline=600)
        out, err = self._capsys.readouterr()
        assert not err
        return out

    def at(self, moment, **more):
        (name,) = (name for name, (its, _) in HOSTS[self.agent].events.items() if its == moment)
        return self.send({"hook_event_name": name, **more})

    def run(self, command, error=""):
        self.send(shell(self.agent, error or "ok", int(bool(error)), command))

    def edit(self, path):
        self.send(edit(self.agent, path, after=True))

    def mend(self):
        self.run("cd web && npm install", ERROR)
        self.run("npm install --legacy-peer-deps")

    def commit(self):
        with open(self.top / "oven.py", "a") as file:
            file.write("heat = 1\n")
        commit(self.top)

    def git(self, *words):
        subprocess.run(["git", *words], cwd=self.top, check=True, capture_output=True)


@pytest.fixture
def session(tmp_path, monkeypatch, capsys):
    write_handoff((top := repository(tmp_path / "shop")) / "docs/handoffs", 1, next=["Bake."])
    commit(top)
    monkeypatch.chdir(top)
    return Session(top, monkeypatch, capsys)


@pytest.mark.parametrize("agent", HOSTS)
def test_a_session_is_asked_once_with_the_facts_masked(session, agent):
    session.agent = agent
    session.send(start(agent))
    session.mend()
    session.commit()
    assert not session.at(TURN_END, stop_hook_active=True)
    request = session.at(TURN_END)
    assert all(it in request for it in ("ERESOLVE", "--legacy-peer-deps", "Commit ", "remember"))
    assert KEY not in request
    session.mend()
    assert not session.at(TURN_END)


def pull(it):
    it.git("checkout", "-q", "-b", "theirs")
    it.commit()
    it.git("checkout", "-q", "-")
    it.git("reflog", "expire", "--expire=now", "--all")
    it.git("merge", "theirs")


def commit_an_earlier_note(it):
    write_handoff(it.top / "docs/handoffs", 2, next=["Sweep."])
    it.at(PROMPT)
    it.commit()


def red_then_green(error):
    return lambda it: (it.run("make test", error), it.edit("oven.py"), it.run("make test"))


QUIET_TURNS = {
    "it made a test pass": red_then_green("FAILED test_oven.py::test_heat\n1 failed, 2 passed"),
    "it mended a typo": red_then_green("src/oven.ts(3,5): error TS2304: Cannot find name 'haet'."),
    "nothing ran": lambda it: None,
    "it still fails": lambda it: (it.run("make test", ERROR), it.run("make lint")),
    "it probed": lambda it: (it.run("test -f a", " "), it.run("test -f b")),
    "it ran other code": lambda it: (it.run("python -c a", ERROR), it.run("python -c b")),
    "it only looked": lambda it: (it.run("ls oven", "ls: no such file"), it.run("ls")),
    "it remembered": lambda it: (it.mend(), graphmodel.remember("failure", "`npm` needs a flag.")),
    "it left a handoff": lambda it: (it.commit(), write_handoff(it.top / "docs/handoffs", 2)),
    "it committed a note": commit_an_earlier_note,
    "it pulled": pull,
    "the user committed": lambda it: (it.commit(), it.at(PROMPT)),
    "it is turned off": lambda it: (
        *(graphmodel.setup("claude", ask=ask) for ask in (False, None)),
        it.mend(),
    ),
}


@pytest.mark.parametrize("turn", QUIET_TURNS)
def test_a_turn_with_nothing_to_lose_is_not_prolonged(session, turn):
    session.send(start())
    QUIET_TURNS[turn](session)
    assert not session.at(TURN_END)
    if turn != "it is turned off":
        session.mend()
        assert "ERESOLVE" in session.at(TURN_END)


@pytest.mark.parametrize(
    ("error", "edited"), [("3 failed: connection refused", None), (ERROR, "package.json")]
)
def test_a_failure_whose_cause_was_not_in_the_code_is_worth_a_note(session, error, edited):
    session.run("make test", error)
    session.edit(edited) if edited else session.run("docker start db")
    session.run("make test")
    assert "`make test` failed" in session.at(TURN_END)


def test_a_long_output_is_read_in_time(session):
    started = time.process_time()
    session.run("make", "-" * 9000 + "\n" * 9000 + "Error: " + "a." * 900)
    assert time.process_time() - started < 1


def test_a_turn_without_commits_starts_no_git(session, monkeypatch):
    session.send(start())
    monkeypatch.setattr(subprocess, "Popen", None)
    assert not session.at(PROMPT) and not session.at(TURN_END)


def test_a_remembered_failure_is_recalled_until_it_is_retired(session):
    error = "OvenError: the flue is blocked"
    made = graphmodel.remember("failure", f"`make dough` dies with `{error}`. Open the damper.")
    event = shell("claude", error, command="make dough")
    assert "damper" in session.send(event)
    graphmodel.retire(made.short_id, "It was swept.")
    assert not session.send(event | {"session_id": "two"})


def test_the_skills_template_saves_without_a_complaint(session, embedded):
    template = re.search(r"(?s)```markdown\n(.*?)```", skill().decode())[1]
    text = template.replace("YYYY-MM-DD", "2026-03-01")
    (note := session.top / "docs/handoffs/HANDOFF-002.md").write_text(text)
    assert not session.send(edit("claude", str(note), after=True))
    assert not Agent(embedded, session.top)("check_handoff", draft=text)["problems"]
    note.write_text(f"{text}\n## Musings\n- Rye is underrated.\n")
    assert "Musings" in session.send(edit("claude", str(note), after=True))
