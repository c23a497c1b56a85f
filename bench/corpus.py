"""A seeded corpus: projects of 100 chained handoffs, each of 25 records and about 5 kB."""

from __future__ import annotations

import random
import uuid
from datetime import date, timedelta
from pathlib import Path

PER_PROJECT = 100
SECTIONS = {"Decisions": 6, "What Worked": 7, "What Didn't Work": 5, "Next Steps": 7}
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]


def generate(root: Path, handoffs: int, seed: int = 1) -> list[Path]:
    """Write the corpus under `root` and give its projects."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(4000)]
    words = words[:12] * 80 + words[:200] * 8 + words  # a few words are most of any text
    common = ["README.md", "pyproject.toml", "src/main.py", "docs/design.md", "tests/conftest.py"]
    projects = []
    for start in range(0, handoffs, PER_PROJECT):
        projects.append(project := root / f"project-{start // PER_PROJECT:03}")
        (folder := project / ".handoff").mkdir(parents=True)
        (folder / "graph-project-id").write_text(f"{uuid.UUID(int=chance.getrandbits(128))}\n")
        files = common + [
            f"src/{chance.choice(words)}/{chance.choice(words)}.py" for _ in range(40)
        ]
        for number in range(1, min(PER_PROJECT, handoffs - start) + 1):
            text = _handoff(chance, words, files, project.name, number)
            (folder / f"HANDOFF-{number:03}.md").write_text(text)
    return projects


def edit(file: Path, round: int) -> None:
    """Reword one decision and change the file that it mentions, as a person revising would."""
    lines = file.read_text().split("\n")
    first = lines.index("## Decisions") + 2
    lines[first] = f"- Revised in round {round}: keep the limit in `src/revised/round_{round}.py`."
    file.write_text("\n".join(lines))


def _handoff(
    chance: random.Random, words: list[str], files: list[str], project: str, number: int
) -> str:
    def sentence(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).capitalize()

    def record() -> str:
        mention = f" in `{chance.choice(files)}`" if chance.random() < 0.45 else ""
        return f"- {sentence(chance.randint(8, 18))}{mention}. {sentence(chance.randint(8, 18))}."

    metadata = {
        "project_id": project,
        "date": date(2025, 1, 1) + timedelta(days=3 * number),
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
    lines += [f"# HANDOFF-{number:03}", "", "## Goal", "", f"{sentence(40)}."]
    for heading, count in SECTIONS.items():
        lines += ["", f"## {heading}", "", *(record() for _ in range(count))]
    return "\n".join(lines) + "\n"
