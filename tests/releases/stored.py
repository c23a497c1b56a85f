"""Opening what a release wrote, and telling what of it is lost today."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.releases.projects import git, roots, run

RELEASES = Path(__file__).parent
PLACE = Path("/srv/example")  # where every release was recorded


@dataclass(frozen=True)
class Release:
    folder: Path

    @staticmethod
    def all():
        return [Release(folder) for folder in sorted(RELEASES.glob("[0-9]*"))]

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

    def restore_graph(self, model, graph):
        if graph.target.db:
            shutil.copyfile(self.folder / f"graphs/{model}/graph.kgl", graph.target.db)
            return
        with graph.driver() as driver:
            for statement in self.text(f"graphs/{model}/neo4j.cypher").split(";\n")[:-1]:
                driver.execute_query(statement)


def ask(graph, question):
    """The part of an answer that is promised: not scores, nor how current the model is."""
    answer = run(*question, "--json", *graph.flags).json
    if question == ["status"]:
        return [_without(answer["graph"], {"model_version", "stale_handoffs", "gone"})]
    return _without(answer, {"score"})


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
    return released is None or today == released


def lost(released, today):
    return [item for item in released if not any(covers(other, item) for other in today)]


def lost_answers(release, model, graph):
    found = []
    for entry in release.json(f"graphs/{model}/answers.json"):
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
