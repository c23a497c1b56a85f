"""A session's briefing is given again only while a new one would be the same."""

import subprocess
import time
from datetime import timedelta

import pytest

from graphmodel.agents.hook import start
from graphmodel.agents.hook.projects import HookProject
from graphmodel.agents.hosts import HOSTS
from graphmodel.files import disk
from graphmodel.handoffs import order

NOTE = r"printf '# Oven\n\n## Next steps\n\n- Mend the oven.\n' >"
START = "git init -qb main .; echo '# Rules' > AGENTS.md; git add .; git commit -qm Rules;"
WORK = ": > oven.py; git add oven.py; git commit -qm 'Add an oven';"
NOTED = f"{START} mkdir .handoff; {NOTE} .handoff/HANDOFF-001.md;"
COMMITTED = f"{NOTED} git add .; git commit -qm Note;"
# What makes a project, and then what changes its briefing though not its graph.
CHANGES = {
    "a commit": (COMMITTED, WORK),
    "a commit on no branch": (f"{COMMITTED} git checkout -q --detach", WORK),
    "a file that is not committed": (COMMITTED, ": > van.py"),
    "a note's time": (f"{NOTED} {WORK} touch -t 202001010000 .handoff/*", "touch .handoff/*.md"),
    "a plan": (f"{START} mkdir docs; : > docs/a.txt", ": > docs/roadmap.md"),
    "a deeper fetch": (
        f"mkdir ../source; (cd ../source; {COMMITTED} {WORK});"
        "git clone -q --depth 1 file://$PWD/../source .",
        "git fetch -q --unshallow",
    ),
}


@pytest.fixture
def briefing(embedded, tmp_path, monkeypatch):
    def briefing(script=":"):
        subprocess.run(script, shell=True, cwd=shop, check=True)
        hooked = [HookProject(str(shop), embedded.target)]
        return [*start.briefings(HOSTS["claude"], hooked, 6000, time.monotonic() + 60)]

    (shop := tmp_path / "shop").mkdir()
    monkeypatch.setattr(disk, "TICK_NANOSECONDS", 0)
    return briefing


@pytest.mark.parametrize("change", CHANGES)
def test_it_goes_with_whatever_it_looked_at(change, briefing, monkeypatch):
    before = briefing(CHANGES[change][0])
    with monkeypatch.context() as patch:
        patch.delattr("graphmodel.briefing.brief.briefing_of")
        assert briefing() == before
    after = briefing(CHANGES[change][1])
    monkeypatch.setattr(start, "kept", lambda *given: given[-1]())
    assert briefing() == after != before


def test_it_expires_while_a_date_lies_in_the_future(briefing, monkeypatch):
    later = r"printf -- '---\ndate: 2199-01-01\n---\n## Next steps\n\n- Wait.\n' >"
    assert "in the future" in briefing(f"{COMMITTED} {later} .handoff/HANDOFF-002.md")[0]
    monkeypatch.setattr(order, "_ZONES_AHEAD", timedelta(days=100_000))
    monkeypatch.setitem(disk.QUESTIONS, "strftime", lambda _: "a minute later")
    assert "in the future" not in briefing()[0]
