"""Public repositories in the embedded graph, beside kglite's loader, qmd and the last release."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from bench import peers, report
from bench.timing import COMMAND, ENVIRONMENT, ROOT, medians, new_home, run, settle

WIKI = "obsidian-community+obsidian-hub", "dae4bcf14"
PROPOSALS = "ethereum+EIPs", "f767a1e80"
HANDOFFS = "gutohuida+AgentWeave", "2588126e"

PLAIN, SECTIONS = "kglite", "kglite with sections"
_OPEN = "import sys, kglite.okf as o; print(o.open(sys.argv[1], dialect='obsidian').shape[0])"
_WITH_SECTIONS = """kglite_vault: 1
default_label: Note
structure: {sections: {}}
text_indexes: {Note: [body]}
"""


def wiki(folder: Path, repos: Path, most: int | None) -> Iterator[report.Row]:
    vault = Vault(folder, _clone(repos, WIKI, folder / "notes"), "wiki", "*.md", most)
    first, idle, edited, added = map(vault.each, (vault.first, vault.update, vault.edit, vault.add))
    yield report.speed("wiki, first `sync` with text and index", *_beside(first, "qmd"), 2.2)
    yield report.time("the same", *_beside(first, PLAIN), 5)
    yield report.speed("wiki, one edit", *_beside(edited), 3)
    yield report.speed("wiki, one new note", *_beside(added), 3)
    yield report.speed("wiki, nothing changed", *_beside(idle, SECTIONS), 2)


def proposals(folder: Path, repos: Path, most: int | None) -> Iterator[report.Row]:
    model = ROOT / "examples" / "eips" / "model.yaml"
    vault = Vault(folder, _clone(repos, PROPOSALS, folder / "notes"), model, "EIPS/eip-*.md", most)
    first, idle, edited = map(vault.each, (vault.first, vault.update, vault.edit))
    yield report.speed("Ethereum proposals, first `sync`", *_beside(first, "qmd"))
    yield report.time("the same", *_beside(first, PLAIN))
    yield report.speed("Ethereum proposals, one edit", *_beside(edited))
    yield report.speed("Ethereum proposals, nothing changed", *_beside(idle, SECTIONS))


def handoffs(
    folder: Path, repos: Path, most: int | None, released: Path | None
) -> Iterator[report.Row]:
    project = _clone(repos, HANDOFFS, folder / "project")
    for file in sorted(project.glob(".claude/handoffs/*.md"))[most:] if most else ():
        file.unlink()

    def set_up(command: Path) -> float:
        new_home(folder)
        run("git", "clean", "-dfx", cwd=project)
        seconds = run(command, "setup", "claude", cwd=project).cpu_seconds
        assert json.loads(run(command, "search", "session", "--json", cwd=project).output)
        return seconds

    released = released or peers.python(peers.RELEASED).with_name("graphmodel")
    commands = {"ours": COMMAND, peers.RELEASED: released}
    taken = medians({name: partial(set_up, it) for name, it in commands.items()}, budget=8)
    yield report.time("AgentWeave, `setup` from nothing", *_beside(taken), 0.5)


class Vault:
    """The same Markdown files, in a copy for each tool."""

    def __init__(
        self, folder: Path, root: Path, model: str | Path, pattern: str, most: int | None
    ) -> None:
        self.notes = sorted(it.relative_to(root) for it in root.rglob(pattern))
        self.notes = [it for it in self.notes if not any(p[0] == "." for p in it.parts)][:most]
        for file in set(root.rglob("*.md")) - {root / it for it in self.notes}:
            file.unlink()
        self.folder, self.model, self.changes = folder, model, count()
        self.roots = {"ours": root} | {it: folder / it for it in (PLAIN, SECTIONS, "qmd")}
        for name in (PLAIN, SECTIONS, "qmd"):
            for note in self.notes:
                (self.roots[name] / note).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / note, self.roots[name] / note)
        (self.roots[SECTIONS] / ".kglite").mkdir()
        (self.roots[SECTIONS] / ".kglite" / "vault.yaml").write_text(_WITH_SECTIONS)
        self.qmd = peers.qmd()
        settle()

    def each(self, step: Callable[[str], float]) -> dict[str, float]:
        """CPU seconds by tool."""
        return medians({tool: partial(step, tool) for tool in self.roots})

    def first(self, tool: str) -> float:
        if tool == "qmd":
            for kept in Path(ENVIRONMENT["HOME"]).glob(".*/qmd"):  # its settings and its index
                shutil.rmtree(kept)
            done = run(*self.qmd, "collection", "add", self.roots[tool], "--name", "notes")
            assert " 0 new" not in done.output, done.output
            return done.cpu_seconds
        holder = self.folder if tool == "ours" else self.roots[tool] / ".kglite"
        (holder / "graph.kgl").unlink(missing_ok=True)
        return self.update(tool, changed=len(self.notes))

    def edit(self, tool: str) -> float:
        with open(self.roots[tool] / self.notes[len(self.notes) // 2], "a") as note:
            note.write(f"\nThis is revision {next(self.changes)}.\n")
        return self.update(tool, changed=1)

    def add(self, tool: str) -> float:
        name = f"New note {next(self.changes)}"
        (self.roots[tool] / f"{name}.md").write_text(f"# {name}\n\nSee [[{self.notes[0].stem}]].\n")
        return self.update(tool, changed=1)

    def update(self, tool: str, changed: int = 0) -> float:
        root = self.roots[tool]
        if tool == "ours":
            db = self.folder / "graph.kgl"
            done = run(COMMAND, "sync", root, "--model", self.model, "--json", "--db", db)
            counts = json.loads(done.output)["documents"]
            assert changed * 0.99 <= counts["changed"] <= changed, counts
        elif tool == "qmd":
            done = run(*self.qmd, "update")
        else:
            done = run(sys.executable, "-c", _OPEN, root)
            assert int(done.output) >= len(self.notes) * 0.99, done.output
        return done.cpu_seconds


def _beside(taken: dict[str, float], peer: str = "") -> tuple[float, str, float]:
    """Ours, and that peer or else the fastest."""
    peer = peer or min(taken.keys() - {"ours"}, key=taken.__getitem__)
    return taken["ours"], peer, taken[peer]


def _clone(repos: Path, repository: tuple[str, str], folder: Path) -> Path:
    name, commit = repository
    run("git", "clone", "--shared", "--no-checkout", repos / name / "repo", folder)
    run("git", "checkout", "-B", "main", commit, cwd=folder)
    return folder
