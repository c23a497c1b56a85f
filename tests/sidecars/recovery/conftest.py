import subprocess

import pytest

HANDOFFS = {
    1: "# One\n\n> Data: 2025-03-01 | Continua da: — | Progetto: shop\n\n## Decisions\n\n- Bake.\n",
    2: "# Two\n\n> Data: 2025-03-02 14:30 | Continua da: HANDOFF-001 | Filone: ovens\n\n"
    "## Decisions\n\n- Sell.\n",
    3: "# Three\n\n## Decisions\n\n- Deliver.\n\n"
    "## Notes\n\nThis handoff continues HANDOFF-001.md.\n",
}


@pytest.fixture
def old(tmp_path):
    """Three handoffs without frontmatter or an identity."""
    folder = tmp_path / "shop" / ".handoff"
    folder.mkdir(parents=True)
    for number, text in HANDOFFS.items():
        (folder / f"HANDOFF-{number:03}.md").write_text(text, "utf-8")
    return folder


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """The usual private folder, in a repository that is the current folder."""
    repository = tmp_path / "audit"
    subprocess.run(["git", "init", "-q", repository], check=True)
    (repository / ".gitignore").write_text("output/private/\n")
    monkeypatch.chdir(repository)
    return repository / "output/private/handoff-v2/recovery"


@pytest.fixture
def tree():
    """Every file under a folder, with its bytes."""
    return lambda root: {
        p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()
    }
