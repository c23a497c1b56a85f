"""A seeded corpus: projects of 100 chained handoffs, each of 25 records and about 5 kB.

Its prose is a random walk over the word pairs in the docstrings of Python's standard library, so
words, identifiers and punctuation are as frequent as in real technical English.
"""

from __future__ import annotations

import random
import re
import sysconfig
import uuid
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path

SECTIONS = {"Decisions": 6, "What Worked": 7, "What Didn't Work": 5, "Next Steps": 7}
_DOCSTRING = re.compile(r'"""(.+?)"""', re.DOTALL)
_WORD = re.compile(r"[A-Za-z][\w'-]*(?:\(\))?,?")


def generate(root: Path, handoffs: int, per_project: int = 100) -> list[Path]:
    """Write the corpus under `root` and give its projects."""
    chance = random.Random(1)
    names = [word for word in _followers() if word.isalpha() and word.islower() and len(word) > 4]
    common = ["README.md", "pyproject.toml", "src/main.py", "docs/design.md", "tests/conftest.py"]
    projects = []
    for start in range(0, handoffs, per_project):
        projects.append(project := root / f"project-{start // per_project:03}")
        (folder := project / ".handoff").mkdir(parents=True)
        (folder / "graph-project-id").write_text(f"{uuid.UUID(int=chance.getrandbits(128))}\n")
        files = common + [
            f"src/{chance.choice(names)}/{chance.choice(names)}.py" for _ in range(40)
        ]
        for number in range(1, min(per_project, handoffs - start) + 1):
            text = _handoff(chance, files, project.name, number, per_project)
            (folder / f"HANDOFF-{number:03}.md").write_text(text)
    return projects


def edit(file: Path, round: int) -> None:
    """Reword one decision and change the file that it mentions, as a person revising would."""
    lines = file.read_text().split("\n")
    first = lines.index("## Decisions") + 2
    lines[first] = f"- Revised in round {round}: keep the limit in `src/revised/round_{round}.py`."
    file.write_text("\n".join(lines))


@cache
def _followers() -> dict[str, list[str]]:
    """The words that follow each word, as often as they do. Sentences start after ""."""
    followers: dict[str, list[str]] = {}
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        for docstring in _DOCSTRING.findall(file.read_text("utf-8")):
            for sentence in re.split(r"\.\s", f"{docstring} "):
                if all(map(_WORD.fullmatch, words := sentence.split())):
                    for word, following in pairwise(["", *words]):
                        followers.setdefault(word, []).append(following)
    return followers


def _handoff(chance: random.Random, files: list[str], project: str, number: int, last: int) -> str:
    def sentence(length: int) -> str:
        followers, words = _followers(), [""]
        while len(words) <= length:
            words.append(chance.choice(followers.get(words[-1]) or followers["the"]))
        return " ".join(words[1:]).rstrip(",")

    def record() -> str:
        mention = f" in `{chance.choice(files)}`" if chance.random() < 0.45 else ""
        return f"- {sentence(chance.randint(8, 18))}{mention}. {sentence(chance.randint(6, 16))}."

    metadata = {
        "project_id": project,
        "date": date(2025, 1, 1) + timedelta(days=300 * number // max(last, 100)),
        "agent_session": f"{project}-session-{number}",
        "client": f"Client {chance.randrange(20)}",
        "work_context": f"[{chance.choice(['development', 'operations', 'testing'])}]",
        "track": f"track-{chance.randrange(4)}",
    }
    if number > 1:
        metadata["continues"] = f"HANDOFF-{number - 1:03}.md"
    if number % 5 == 0:
        metadata["parent_session"] = f"{project}-session-{number - 1}"
    lines = ["---", *(f"{key}: {value}" for key, value in metadata.items()), "---", ""]
    lines += [f"# HANDOFF-{number:03}", "", "## Current state", ""]
    lines += [" ".join(f"{sentence(14)}." for _ in range(3)), "", "## Files changed", ""]
    lines += (f"- `{file}`: {sentence(8)}" for file in chance.sample(files, 3))
    lines += ["", "## Verification", "", "```sh", f"pytest -q  # {number + 200} passed", "```"]
    for heading, count in SECTIONS.items():
        lines += ["", f"## {heading}", "", *(record() for _ in range(count))]
    return "\n".join(lines) + "\n"
