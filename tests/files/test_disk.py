"""A kept result is given again if its noted looks are the same. So no look may go unnoted."""

import builtins
import io
import json
import os
import subprocess
import sys
import time
import traceback
from collections import defaultdict
from functools import partial

import pytest

import graphmodel
from graphmodel.agents import freshness
from graphmodel.agents.hook.projects import HookProject
from graphmodel.agents.hook.start import briefings
from graphmodel.agents.hosts import HOSTS
from graphmodel.files import bundled, disk, stamps
from graphmodel.graphs import kept
from graphmodel.syncing.faults import written_by
from tests.ai_verbs.judging import judge

IS_THERE = os.access
LOOKS = {
    "stamp": [(os, "open"), (io, "open"), (builtins, "open")],
    "listing": [(os, "scandir"), (os, "listdir")],
    "any": [(os, "stat"), (os, "lstat"), (os, "access"), (os, "readlink")],
    "getenv": [(type(os.environ), "__getitem__")],
    "abspath": [(os, "getcwd")],
    "strftime": [(time, "time"), (time, "time_ns"), (time, "strftime")],
    "_git": [(subprocess, "run")],
}
# The seal of a record covers the graph and the home folder. The others only save work, or write.
SEALED = "store/database.py", "graphs/embedded.py", "engines/target.py", "migrations/files.py"
SEALED += "graphs/projection.py", "modelling/lowered.py", "files/atomic.py"

NOTE = r"printf '# Oven\n\n## Decisions\n\n- Use %s.\n\n## Next steps\n\n- Mend oven.py.\n'"
REPOSITORY = f"""
git init -qb main .; git remote add origin https://example.invalid/bakery/shop
mkdir .handoff docs; echo '# Plan' > docs/plan.md; echo '# Rules' > AGENTS.md
echo build > .gitignore; {NOTE} rye > .handoff/HANDOFF-001.md; {NOTE} salt > HANDOFF.md
git add .; git commit -qm Notes
{NOTE} malt > HANDOFF.md; git commit -qam Malt; : > oven.py; git add .; git commit -qm 'Add an oven'
{NOTE} spelt > .handoff/HANDOFF-002.md; echo 'status: open' > .handoff/HANDOFF-002.meta.yaml
"""
PROJECTS = {
    "a repository": REPOSITORY,
    "worktrees": f"""{REPOSITORY} git worktree add -qb van ../van
        {NOTE} vans > ../van/.handoff/HANDOFF-003.md; git clone -q --depth 1 file://$PWD mill""",
    "no notes": "git init -q .; echo '# Rules' > AGENTS.md; git add .; git commit -qm Rules",
    "no repository": f"""mkdir -p .handoff; {NOTE} rye > ../rye.md; ln -s ../../rye.md .handoff
        {NOTE} oats > .handoff/HANDOFF-1.md
        printf -- '---\\na: [\\n---\\n' > .handoff/HANDOFF-2.md""",
    "git refuses": f"{REPOSITORY} git config core.repositoryformatversion 9",
    "excluded": f"{REPOSITORY} mkdir drafts; {NOTE} gold > drafts/HANDOFF.md",
    "answers": REPOSITORY,
}


class Audit:
    """Runs `stamps.recorded`, and holds what the work touched against what it noted."""

    def __init__(self):
        self.records, self.unnoted = 0, set()

    def recorded(self, given, find):
        def watched():
            self.looks, self.touched = disk._looks.get(), defaultdict(set)
            with pytest.MonkeyPatch.context() as patch:
                for kind, functions in LOOKS.items():
                    for owner, name in functions:
                        patch.setattr(owner, name, self.spy(kind, getattr(owner, name)))
                return find()

        value, record = stamps.recorded(given, watched)
        if record:
            self.records += 1
            noted = {name: set(its) for name, its in self.looks.answers.items()}
            noted["any"] = set().union(*noted.values())
            noted["_git"] = {json.loads(it)[0] for it in noted.get("_git", ())}
            for kind, touched in self.touched.items():
                self.unnoted |= {(kind, *it) for it in touched if it[0] not in noted.get(kind, ())}
        return value, record

    def spy(self, kind, function):
        def look(*given, **options):
            subject = options.get("cwd") or next(iter(given[kind == "getenv" :]), "")
            if place := self.place_of_unnoted(kind, subject):
                is_there = kind not in ("stamp", "listing") or IS_THERE(subject, os.F_OK)
                self.touched[kind if is_there else "any"].add((str(subject), place))
            return function(*given, **options)

        return look

    def place_of_unnoted(self, kind, subject):
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())]
        ours = [it for it in files if it.startswith(str(bundled.PACKAGE))]
        is_noted = disk.__file__ in ours and disk._looks.get() is self.looks
        is_code = "<frozen importlib._bootstrap>" in files
        is_code |= str(subject).startswith((str(bundled.PACKAGE), str(bundled.MODELS)))
        is_sealed = subject in ("HOME", "PATH") or any(it.endswith(SEALED) for it in ours[:2])
        is_of_git = kind != "_git" and any(it.endswith("git/process.py") for it in ours[:1])
        if is_noted or is_code or is_sealed or is_of_git or isinstance(subject, int):
            return None
        return next(iter(ours), None)


@pytest.mark.parametrize("project", PROJECTS)
def test_all_that_is_touched_is_noted(project, embedded, tmp_path, monkeypatch):
    (shop := tmp_path / "shop").mkdir()
    subprocess.run(PROJECTS[project], shell=True, cwd=shop, check=True)
    (tmp_path / "model.yaml").write_text("extends: memory\n")
    if project == "answers":
        judge(shop / ".handoff", {("Use spelt.", "Use rye."): 0.9}, model="memory")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(disk, "TICK_NANOSECONDS", 0)
    graphmodel.compile_model("model.yaml")  # after which it is not checked again
    options = {"model": "model.yaml", "git_history": project != "git refuses", "keep_going": True}
    sync = partial(embedded.sync, "shop", exclude=["drafts"] * (project == "excluded"), **options)
    written_by(sync)

    audit = Audit()
    for module in kept, freshness:
        monkeypatch.setattr(module, "recorded", audit.recorded)
    written_by(sync)
    freshness.Disk(embedded.target).notes(str(shop))
    hooked = [HookProject(str(shop), embedded.target)]
    assert list(briefings(HOSTS["claude"], hooked, 6000, time.monotonic() + 60))
    assert not audit.unnoted, "\n".join(map(str, sorted(audit.unnoted)))
    assert audit.records >= 3
