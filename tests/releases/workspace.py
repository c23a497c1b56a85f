"""The repositories of one developer, on which releases from 0.2.0 on are also recorded.

They are pinned as git histories with a layout, and `lay_out` makes the checkouts from those.
"""

import json
import shutil
import tempfile
from pathlib import Path

import graphmodel
from tests.releases.projects import git

PASSWORD = "vG7qL2xNw9TzR4bKd8Hs"  # made up

LAYOUT = {
    "mill": {"remote": "acme/mill", "worktrees": {"mill-sieve": "sieve"}},
    "forge": {"remote": "acme/forge", "shallow": True},
    "acme/api": {"remote": "acme/api"},
    "globex/api": {"remote": "globex/api"},
    "wiki": {"remote": "acme/wiki"},
    "locker": {"remote": "acme/locker"},
}


def _note(title, *blocks, **sections):
    headings = {
        "decisions": "Decisions",
        "failures": "What Didn't Work",
        "rules": "Constraints",
        "next": "Next Steps",
    }
    parts = [f"# {title}", *blocks]
    for key, items in sections.items():
        parts += [f"## {headings[key]}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(parts) + "\n"


def _adr(title, status, decision):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def _mill():
    first = _note(
        "Stones",
        "> Date: 2026-05-04",
        "## Background\n\nThe race runs low in August. <private>The miller is leaving.</private>",
        decisions=["Grind with granite stones."],
        failures=["The hopper jams on damp rye in `mill/hopper.py`."],
        next=["Dress the stones."],
    )
    second = _note(
        "Rollers",
        "> Date: 2026-05-11 | Continues: HANDOFF-001.md",
        decisions=[
            "Grind with steel rollers.\n  Supersedes: HANDOFF-001.md:11",
            'Dry all grain overnight.\n  Resolves: "The hopper jams on damp rye"',
        ],
        next=["Order the second roller."],
    )
    branch = _note("Sieve", "> Date: 2026-05-18", next=["Try the finer sieve."])
    yield {
        ".handoff/HANDOFF-001.md": first,
        ".handoff/graph-project-id": "8c2e41b7-3f5a-4d09-9b6e-1a7d5c0f2e84\n",
        "docs/adr/0001-water.md": _adr(
            "ADR-1: Run on water", "Superseded by ADR-2", "The wheel drives the mill."
        ),
        "docs/adr/0002-motor.md": _adr(
            "ADR-2: Run on a motor", "Accepted", "An electric motor drives the mill."
        ),
        "docs/adr/0003-night.md": _adr(
            "ADR-3: Grind at night", "Proposed\n\nRequires: [ADR-2]", "Power is cheap after ten."
        ),
        "AGENTS.md": _note("Mill", rules=["Never run `mill/hopper.py` with the lid open."]),
        "TODO.md": "# Backlog\n\n- [ ] Paint the loft.\n",
        "drafts/HANDOFF.md": _note("Draft", decisions=["Sell the mill to a brewer."]),
    }
    yield {".handoff/HANDOFF-002.md": second}
    yield "sieve"
    yield {".handoff/HANDOFF-003.md": branch}


def _forge():
    quench = "Quenching in water split the blades."
    for sections in (
        {"decisions": ["Heat with coal."], "failures": [quench], "next": ["Buy an anvil."]},
        {"decisions": ["Heat with gas."], "failures": [quench], "next": ["Line the hearth."]},
        {"decisions": ["Heat with gas."], "next": ["Temper the chisels."]},
    ):
        yield {"HANDOFF.md": _note("Forge", **sections)}


def _histories():
    """For each repository its commits, as the files that they write. A name starts a branch."""
    example = Path(graphmodel.__file__).parents[1] / "examples/wiki"
    wiki = {
        file.relative_to(example).as_posix(): file.read_text("utf-8")
        for file in sorted(example.rglob("*.*"))
    }
    refused = f"Staging refused postgres://locker:{PASSWORD}@db.example.invalid/locker."
    return {
        "mill": _mill(),
        "forge": _forge(),
        "acme/api": [{"HANDOFF.md": _note("API", decisions=["Version the routes by path."])}],
        "globex/api": [{"HANDOFF.md": _note("API", decisions=["Answer in XML only."])}],
        "wiki": [wiki],
        "locker": [{"HANDOFF.md": _note("Locker", failures=[refused], next=["Rotate it."])}],
    }


def write(folder):
    """Write the layout, with each repository's history."""
    layout = {}
    for name, commits in _histories().items():
        with tempfile.TemporaryDirectory() as scratch:
            git(scratch, "init", "-q", "--initial-branch=main")
            for week, files in enumerate(commits):
                if isinstance(files, str):
                    git(scratch, "switch", "-qc", files)
                    continue
                for path, text in files.items():
                    Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, path).write_text(text, "utf-8")
                git(scratch, "add", ".")
                git(scratch, "commit", "-qm", "Write notes", day=f"2026-05-{4 + 7 * week:02}")
            history = f"{name.replace('/', '-')}.fast-import"
            (folder / history).write_bytes(git(scratch, "fast-export", "--all"))
        layout[name] = LAYOUT[name] | {"history": history}
    (folder / "layout.json").write_text(json.dumps(layout, indent=1) + "\n")


def lay_out(folder, into, shallow=True):
    for name, about in json.loads((folder / "layout.json").read_text()).items():
        (checkout := into / name).mkdir(parents=True)
        git(checkout, "init", "-q", "--initial-branch=main")
        git(checkout, "fast-import", "--quiet", input=(folder / about["history"]).read_bytes())
        git(checkout, "reset", "-q", "--hard")
        if shallow and about.get("shallow"):
            make_shallow(checkout)
        git(checkout, "remote", "add", "origin", f"https://example.invalid/{about['remote']}.git")
        for worktree, branch in about.get("worktrees", {}).items():
            git(checkout, "worktree", "add", "-q", into / worktree, branch)


def make_shallow(checkout):
    """Leave only the last commit, as a clone with `--depth 1` has."""
    with tempfile.TemporaryDirectory() as scratch:
        git(scratch, "clone", "-q", "--depth=1", checkout.as_uri(), ".")
        git(scratch, "remote", "remove", "origin")
        shutil.rmtree(checkout / ".git")
        shutil.copytree(Path(scratch, ".git"), checkout / ".git")
