"""Finding files and reading them share one parse of each."""

from collections import Counter

import pytest

from graphmodel.handoffs import document
from tests.repositories import commit, repository

NOTES = {
    "HANDOFF.md": "Project notes: none\n\n## Next Steps\n\n- Bake.\n",
    ".handoff/HANDOFF-001.md": "Project: bakery\n\n## Decisions\n\n- Use rye.\n",
    ".handoff/HANDOFF-002.md": "The project has one oven: gas.\n\n## Decisions\n\n- Use spelt.\n",
    ".handoff/latest.md": "## Decisions\n\n- Use oats.\n",
    "docs/handoff-oven.md": "## Decisions\n\n- Heat it first.\n",
    "docs/handoff-design.md": "How handoffs are written.\n",
}


@pytest.fixture
def parses(monkeypatch):
    counts, parse = Counter(), document.Markdown

    def counting(text, file, *rest):
        counts[file] += 1
        return parse(text, file, *rest)

    monkeypatch.setattr(document, "Markdown", counting)
    return counts


@pytest.mark.parametrize("in_git", [False, True])
def test_a_sync_parses_each_file_once(embedded, tmp_path, parses, in_git):
    shop = tmp_path / "shop"
    for name, text in NOTES.items():
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text(text)
    (shop / "docs/handoff-oven.meta.yaml").write_text("date: 2026-03-01\n")
    if in_git:
        commit(repository(shop))
    result = embedded.sync(shop)
    assert (list(result.projects), result.handoffs.changed) == (["bakery"], 5)
    assert parses == {(shop / name).as_posix(): 1 for name in NOTES}
