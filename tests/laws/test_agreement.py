"""Law 6: every verb says the same of what is current and of what holds."""

import io
import json
import re
import sys
from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import graphmodel
from tests.repositories import commit, git, repository
from tests.support import examples

# Each record is known by a word of its own, and names a file so that `about` and a hook find it.
STEPS = ["anchor", "bridge", "candle", "dagger", "engine"]
FAILURES = ["falcon", "garden"]
RULES = ["harbor", "island"]
WORDS = [*STEPS, *FAILURES, *RULES]
KINDS = [
    (STEPS, "Next Steps", "Done", "Repair `{0} {0}wheel {0}spring failed` in {0}.py"),
    (FAILURES, "Failures", "Resolves", "Got `{0} {0}wheel {0}spring failed` in {0}.py"),
    (RULES, "Constraints", "Supersedes", "Never `{0} {0}wheel {0}spring failed` {0}.py"),
]
TEXTS = {word: text.format(word) for words, _, _, text in KINDS for word in words}
BRANCHES = ["auth", "billing"]
FOLDERS = ["docs/handoffs", "docs/handoffs", "docs/handoffs/archive", ".handoff", "HANDOFF.md"]
HOLDS, OUTDATED, DROPPED = "holds", "perhaps done", "dropped"
CLOSED = ("done", "resolved", "superseded")


class Note(NamedTuple):
    words: tuple
    day: int = 1  # of the year
    place: str = FOLDERS[0]
    branch: str | None = None
    track: str | None = None
    project: str = "shop"
    retires: tuple = ()
    earlier: tuple = ()  # the words of a dated part before its own


def some(words, **sizes):
    return st.lists(st.sampled_from(words), unique=True, **sizes).map(tuple)


NOTES = st.builds(
    Note,
    words=some(WORDS + STEPS, min_size=1, max_size=4),
    day=st.sampled_from([2, 3, 3, 4, 12, 25, 70]),
    place=st.sampled_from(FOLDERS),
    branch=st.sampled_from([None, "main", *BRANCHES]),
    track=st.sampled_from([None, None, "web", "Web", "api"]),
    project=st.sampled_from(["shop", "shop", "shop", "shop", "cafe"]),
    retires=st.just(()) | some(WORDS, max_size=2),
    earlier=st.just(()) | some(WORDS, max_size=2),
)
# What happens in git after the sync, and so without a change of the graph.
MOVES = st.tuples(st.sampled_from(["switch", "merge", "delete"]), st.sampled_from(BRANCHES))


def date_of(day):
    return f"2026-{1 + day // 28:02}-{1 + day % 28:02}"


def markdown(note):
    def sections(words, marks):
        for kind, heading, _, _ in KINDS:
            if items := [f"- {TEXTS[word]}" for word in words if word in kind]:
                yield "\n".join([f"{marks} {heading}", "", *items])

    fields = {"date": date_of(note.day), "project_id": note.project}
    fields |= {"branch": note.branch, "track": note.track}
    header = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    blocks = [f"---\n{header}---\n# Handoff"]
    if note.earlier:
        blocks += [f"## Session {date_of(note.day - 1)}", *sections(note.earlier, "###")]
        blocks += [f"## Session {date_of(note.day)}"]
    blocks += sections(note.words, "###" if note.earlier else "##")
    for word in note.retires:
        line = next(line for words, _, line, _ in KINDS if word in words)
        opening = TEXTS[word].replace("`", "").partition(f" {word}wheel")[0]
        blocks.append(f'## Aside\n\n- Seen to.\n  {line}: "{opening}"')
    return "\n\n".join(blocks) + "\n"


def lay_out(root, notes, has_git):
    root.mkdir()
    if has_git:
        commit(repository(root))
    for note, name in zip(notes, ["plum", "fig", "pear", "lime", "kiwi", "yam"], strict=False):
        file = root / note.place
        file = file if file.suffix == ".md" else file / f"{date_of(note.day)}-{name}-handoff.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(markdown(note))
        if has_git:
            commit(root)
    for branch in BRANCHES if has_git else ():
        git(root, "switch", "-qc", branch)
        git(root, "commit", "-q", "--allow-empty", "-m", branch)
        git(root, "switch", "-q", "main")


def move(root, verb, branch):
    if git(root, "branch", "--list", branch):
        git(root, "switch", "-q", branch if verb == "switch" else "main")
        if verb == "merge":
            git(root, "merge", "-q", "--no-ff", "-m", "Merge", branch)
        elif verb == "delete":
            git(root, "branch", "-qD", branch)


def word_in(text):
    return next((word for word in WORDS if f"{word}.py" in text), None)


def said_by(answer):
    """Of an answer about one word. Only a note beside the rows says that a step is outdated."""
    (row,) = (row for row in answer.rows if row["short_id"])
    if row["status"] in CLOSED:
        return row["status"]
    if row["dropped_in"]:
        return DROPPED
    return OUTDATED if any(OUTDATED in note for note in answer.notes) else HOLDS


def on_the_page(html):
    """For each project and word, what the row of its lesson says."""
    page = json.loads(re.search(r'<script id="graph"[^>]*>(.*?)</script>', html, re.DOTALL)[1])
    said, current = {}, set()
    for record in page["records"]:
        record["key"] = page["handoffs"][record["handoff"]]["project"], word_in(record["text"])
        if record.get("current") and not (record.get("closed") or record.get("dropped")):
            current.add(record["key"])
    for lesson in page["lessons"]:
        record = page["records"][lesson["newest"]]
        is_old = page["types"][record["type"]]["newest_only"] and not record.get("current")
        open = DROPPED if record.get("dropped") else OUTDATED if is_old else HOLDS
        said[record["key"]] = record["status"] if record.get("closed") else open
    return said, current


def check_briefing(text, said, rows):
    """It gives one note's steps, and may leave out those of other notes that stand."""
    items = [line for line in text.splitlines() if re.match(" *- ", line) and word_in(line)]
    standing = {word_in(line) for line in items if OUTDATED not in line}
    standing |= set(re.findall(r"next: Repair \W*(\w+)", text))
    assert {said[word] for word in standing} <= {HOLDS}
    assert {said[word_in(line)] for line in items if OUTDATED in line} <= {OUTDATED}
    quoted = re.search(r"Quoted first: \[1\] `(.*?)`", text)[1]
    own = {word_in(row["text"]) for row in rows if row["source"].startswith(f"{quoted}:")}
    assert own <= standing
    assert {word for word in said if word not in STEPS and said[word] == HOLDS} <= standing


class Verbs:
    def __init__(self, graph, root, hook):
        self.target, self.root, self.hook = graph.target, root, hook

    def query(self, name, project="*", **params):
        return graphmodel.query(name, params=params, project=project, target=self.target)

    def agree(self):
        """Gives what all say of each project's words."""
        graphmodel.view(
            out=(file := self.root.parent / "page.html"), project="*", target=self.target
        )
        said, current = on_the_page(file.read_text("utf-8"))
        steps = self.query("next").rows
        assert {(row["project"], word_in(row["text"])) for row in steps} == current
        assert {key for key in said if key[1] in STEPS and said[key] == HOLDS} == current
        projects = {project for project, _ in said}
        for project in projects:
            own = {word: it for (its, word), it in said.items() if its == project}
            self.agree_on(project, own, [row for row in steps if row["project"] == project])
        return said

    def agree_on(self, project, said, steps):
        options = {"project": project, "target": self.target}
        assert list(self.query("next", project).rows) == steps
        for row in self.query("failures", project).rows:
            is_closed = row["status"] in CLOSED
            status = row["status"] if is_closed else DROPPED if row["dropped_in"] else HOLDS
            assert status == said[word_in(row["text"])]
        for word, expected in said.items():
            assert said_by(graphmodel.search(f"{word}.py", **options)) == expected, word
            assert said_by(self.query("about", project, text=f"{word}.py")) == expected, word
        check_briefing(graphmodel.brief(out="-", **options).text, said, steps)

    def hooks_agree(self, said, steps):
        check_briefing(self.hook(self.root, "SessionStart", source="startup"), said, steps)
        for word, expected in said.items():
            if word not in STEPS:
                file = {"file_path": str(self.root / f"{word}.py")}
                told = self.hook(self.root, "PreToolUse", tool_name="Edit", tool_input=file)
                assert (TEXTS[word] in told) == (expected == HOLDS), word
            error = f"Exit code 1\nError: {word} {word}wheel {word}spring failed"
            told = self.hook(self.root, "PostToolUseFailure", tool_name="Bash", error=error)
            if not told and expected in CLOSED:  # no later record says how it was put right
                continue
            assert told, word
            remark = re.search(r"\(.*, [\d-]+(?:, \d+ times)?(?:, (.*))?\):\n> ", told)[1]
            assert {None: HOLDS, "since deleted": DROPPED}.get(remark, remark) == expected, told


@pytest.fixture
def hook(graph, cli, monkeypatch):
    sessions = count()

    def run(folder, name, **fields):
        event = {"hook_event_name": name, "cwd": str(folder), "session_id": f"s{next(sessions)}"}
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(event | fields).encode()))
        monkeypatch.setattr(sys, "stdin", stdin)
        done = cli("hook", "claude", "--deadline", 600, *graph.flags)
        return done.out and done.json["hookSpecificOutput"]["additionalContext"]

    return run


CHANGED_HANDS = [
    Note(("anchor",), place="HANDOFF.md"),
    Note(("bridge",), 2, "HANDOFF.md", retires=("anchor",)),
    Note(("anchor",), 3, "HANDOFF.md", project="cafe"),
]
LONG_AGO = [Note(("anchor", "bridge"), branch="auth"), Note(("bridge",), 70, branch="main")]
TWO_BRANCHES = [Note(("anchor",), 2, branch="auth"), Note(("bridge",), 3, branch="billing")]


@pytest.mark.hypothesis
def test_all_verbs_agree(graph, hook, tmp_path_factory):
    @settings(
        max_examples=examples(60 if graph.engine == "embedded" else 10),
    )
    @given(st.lists(NOTES, min_size=2, max_size=6), st.booleans(), st.lists(MOVES, max_size=2))
    @example(TWO_BRANCHES, False, [])
    @example([*TWO_BRANCHES, Note(("candle",), 4)], True, [("merge", "auth")])
    @example(CHANGED_HANDS, True, [])
    @example(LONG_AGO, True, [("switch", "auth")])
    def law(notes, has_git, moves):
        graph.clear()
        lay_out(root := tmp_path_factory.mktemp("world") / "shop", notes, has_git)
        graph.sync(root, model="memory", git_history=has_git)
        verbs = Verbs(graph, root, hook)
        said = verbs.agree()
        if has_git and moves:
            for verb, branch in moves:
                move(root, verb, branch)
            said = verbs.agree()
        if len({note.project for note in notes}) == 1:
            words = {word: it for (_, word), it in said.items()}
            verbs.hooks_agree(words, verbs.query("next").rows)

    law()
