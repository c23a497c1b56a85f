"""Opening what a release wrote, and telling what of it is lost today."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.releases import workspace
from tests.releases.projects import git, roots, run

RELEASES = Path(__file__).parent
PLACE = Path("/srv/example")  # where every release was recorded
IN_FIRST_NOTES = "n0t-a-real-0ne"  # a made-up password in 0.1.0's shop, which may be masked today


@dataclass(frozen=True)
class Release:
    folder: Path

    @staticmethod
    def all(having=""):
        folders = sorted(RELEASES.glob("[0-9]*"))
        return [Release(folder) for folder in folders if (folder / having).exists()]

    def __str__(self):
        return self.folder.name

    def text(self, name):
        return (self.folder / name).read_text("utf-8")

    def json(self, name):
        return json.loads(self.text(name))

    def json_lines(self, name):
        return [json.loads(line) for line in self.text(name).splitlines()]

    def copy(self, name, into):
        return Path(shutil.copytree(self.folder / name, into / name))

    def restore_projects(self, into):
        projects = self.copy("projects", into)
        history = (self.folder / "kiln.fast-import").read_bytes()
        git(projects / "kiln", "init", "-q", "--initial-branch=main")
        git(projects / "kiln", "fast-import", "--quiet", input=history)
        git(projects / "kiln", "reset", "-q")
        return roots(projects)

    def restore_workspace(self, into, shallow=True):
        workspace.lay_out(self.folder / "workspace", into / "workspace", shallow)
        return into / "workspace"

    def restore_settings(self, command, scope, agent, into):
        """`command` names a file in `settings/`, and `scope` is `project` or `user`."""
        files = self.json(f"settings/{command}.json")[scope][agent]
        for name, text in files.items():
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            (into / name).write_bytes(text.encode())
        return [into / name for name in files]

    def entries(self, name):
        return self.json_lines(f"graphs/{name}/snapshot.jsonl")

    def restore_graph(self, name, graph):
        if graph.target.db:
            for file in self.folder.glob(f"graphs/{name}/graph.kgl*"):
                shutil.copyfile(file, f"{graph.target.db}{file.name.removeprefix('graph.kgl')}")
            return
        with graph.driver() as driver:
            for statement in self.text(f"graphs/{name}/neo4j.cypher").split(";\n")[:-1]:
                driver.execute_query(statement)


def each_release(having):
    """Run a test on the releases that pinned this file or folder."""
    releases = Release.all(having)
    assert releases, having
    return pytest.mark.parametrize("release", releases, ids=str)


def each_graph(*names):
    """Run a test on every pinned graph, or on those with these names, on its engines."""
    found = [
        pytest.param(release, folder.name, engine, id=f"{release}-{folder.name}-{engine}")
        for release in Release.all()
        for folder in sorted(release.folder.glob("graphs/*"))
        for engine, file in (("embedded", "graph.kgl"), ("neo4j", "neo4j.cypher"))
        if (folder / file).exists() and (folder.name in names or not names)
    ]
    assert {case.values[1] for case in found} >= {*names}
    return pytest.mark.parametrize(("release", "name", "graph"), found, indirect=["graph"])


def ask(graph, question):
    """The part of an answer that is promised: not scores, nor how current the model is."""
    answer = run(*question, "--json", *graph.flags).json
    if question == ["status"]:
        return [_without(answer["graph"], {"model_version", "stale_handoffs", "gone"})]
    return _without([answer] if question[0] == "show" else answer, {"score"})


def _without(value, keys):
    if isinstance(value, dict):
        return {key: _without(inner, keys) for key, inner in value.items() if key not in keys}
    return [_without(inner, keys) for inner in value] if isinstance(value, list) else value


def covers(today, released):
    """Today's value may have more keys, more items, and a value in place of null."""
    if isinstance(released, dict):
        return isinstance(today, dict) and all(
            key in today and covers(today[key], inner) for key, inner in released.items()
        )
    if isinstance(released, list):
        return isinstance(today, list) and not lost(released, today)
    if isinstance(released, str):
        return today in (released, released.replace(IN_FIRST_NOTES, "[masked]"))
    return released is None or today == released


def outline(entries):
    """The ids of a snapshot's nodes with their labels, and its edges, each as often as it is."""
    return sorted(
        (e["node"], *e["labels"]) if "node" in e else (e["from"], e["edge"], e["to"])
        for e in entries
    )


def lost(released, today):
    return [item for item in released if not any(covers(other, item) for other in today)]


def lost_answers(release, name, graph):
    found = []
    for entry in release.json(f"graphs/{name}/answers.json"):
        question, released = entry["question"], entry["answer"]
        today = ask(graph, question)
        # A `handoff` row only points at a note, and a better pointer may replace it.
        released = [row for row in released if row.get("type") != "handoff"]
        found += [(question, row) for row in lost(released, today)]
        may_find_more = question[0] == "search" or question[1:2] == ["about"]
        if len(today) != len(released) and not may_find_more:
            found.append((question, f"{len(today)} rows in place of {len(released)}"))
    return found


def files_by_path(entries):
    """A snapshot in which a `File` goes by its path, since a bundled model may key it anew."""
    paths = {e["node"]: e["props"]["path"] for e in entries if "File" in e.get("labels", ())}

    def rename(value):
        if isinstance(value, dict):
            return {key: rename(inner) for key, inner in value.items()}
        return paths.get(value, value) if isinstance(value, str) else value

    return [rename(entry) for entry in entries]
