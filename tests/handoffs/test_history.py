import pytest

from graphmodel import GraphModelError
from graphmodel.diagnostics import Code
from graphmodel.handoffs.conventions import load_conventions
from graphmodel.handoffs.history import UNCOMMITTED
from graphmodel.handoffs.previews import Previews
from graphmodel.handoffs.references import candidate_paths
from graphmodel.sources.discovery import discover


def decisions(*texts):
    return "Date: 1999-01-01\n## Decisions\n" + "".join(f"- {text}\n" for text in texts)


@pytest.fixture
def commit(git, write):
    def commit(content=None, day=1, name="HANDOFF.md"):
        if content is not None:
            write(f"shop/{name}", content)
        git("add", "-A")
        git("commit", "-qm", "Hand off", f"--date=2026-03-{day:02}T10:00:00+01:00")
        return git("rev-parse", "HEAD")

    return commit


@pytest.fixture
def history(read_all, tmp_path):
    return lambda root="shop": read_all(tmp_path / root, git_history=True)


def fates(handoffs):
    return [{record.text: record.dropped_in for record in h.records} for h in handoffs]


def test_revisions_form_a_chain_and_records_keep_their_lineage(commit, history):
    commits = [
        commit(decisions(*texts), day) for day, texts in enumerate(["AB", "ABC", "A", "AB"], 1)
    ]
    chain = history()
    assert [(h.path, h.filename, h.commit) for h in chain] == [
        (f"HANDOFF.md@{c}", "HANDOFF.md", c) for c in commits
    ]
    assert chain[0].metadata == {"date": "2026-03-01T10:00:00+01:00"}
    assert candidate_paths(chain[1], chain[1].metadata["continues"]) == (chain[0].path,)
    gone = commits[2]
    assert fates(chain) == [
        {"A": None, "B": gone},
        {"A": None, "B": gone, "C": gone},
        {"A": None},
        {"A": None, "B": None},
    ]
    assert chain[0].records[1].dropped_on == "2026-03-03T10:00:00+01:00"
    assert chain[0].records[1].lineage == chain[3].records[1].lineage != chain[0].records[0].lineage


def test_the_working_copy_is_a_link_only_where_it_differs(commit, history, write):
    first = commit(decisions("A"))
    write("shop/HANDOFF.md", decisions("A").replace("\n", "\r\n").encode())
    assert len(history()) == 1
    write("shop/HANDOFF.md", decisions("B"))
    chain = history()
    assert (chain[1].path, chain[1].commit) == ("HANDOFF.md", None)
    assert chain[1].metadata["continues"] == f"HANDOFF.md@{first}"
    assert fates(chain) == [{"A": UNCOMMITTED}, {"B": None}]


def test_a_rename_is_followed_and_keeps_the_paths(commit, history, git):
    first = commit(decisions("A"))
    git("mv", "HANDOFF.md", "HANDOVER.md")
    commit()
    last = commit(decisions("A", "B"), name="HANDOVER.md")
    assert [h.path for h in history()] == [f"HANDOFF.md@{first}", f"HANDOVER.md@{last}"]


def test_a_deleted_file_is_found_and_drops_its_records(commit, history, read_all, tmp_path):
    commit(decisions("A"), name=".claude/HANDOFF.md")
    file = tmp_path / "shop/.claude/HANDOFF.md"
    file.unlink()
    assert fates(history()) == [{"A": UNCOMMITTED}]
    deletion = commit()
    assert fates(history()) == fates(history(file)) == [{"A": deletion}]
    assert read_all(tmp_path / "shop") == []
    for stored, count in ([str(file)], 1), ([], 0):
        found = discover(
            [tmp_path / "shop"], Previews(load_conventions()), git_history=stored.__contains__
        )
        assert len(found.collections) == count
    commit(decisions("A"), name=".claude/HANDOFF.md")
    assert fates(history()) == [{"A": deletion}, {"A": None}]


def test_a_merge_that_resolves_a_conflict_is_the_last_revision(commit, history, git):
    commit(decisions("A"))
    git("checkout", "-qb", "side")
    commit(decisions("B"))
    git("checkout", "-q", "main")
    commit(decisions("C"))
    git("merge", "-q", "--no-commit", "-s", "ours", "side")
    merge = commit(decisions("B", "C"))
    chain = history()
    assert (len(chain), chain[-1].commit) == (4, merge)


def test_a_revision_that_is_not_text_warns_and_drops_nothing(commit, history):
    for content in (decisions("A"), b"a\0\0\0b", decisions("A", "B")):
        commit(content)
    chain = history()
    assert fates(chain) == [{"A": None}, {}, {"A": None, "B": None}]
    assert [(w.code, w.severity) for w in chain[1].warnings] == [(Code.ENCODING, "warning")]


def test_without_commits_or_a_repository_there_is_the_working_copy(git, write, history):
    write("shop/HANDOFF.md")
    write("mill/HANDOFF.md")
    assert [h.path for h in history() + history("mill")] == ["HANDOFF.md"] * 2


def test_no_configured_program_runs(commit, history, git, write, tmp_path, monkeypatch):
    write("shop/.gitattributes", "*.md diff=spy filter=spy\n")
    commit(decisions("A"))
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.spy.textconv",
        "filter.spy.clean",
    ):
        git("config", key, f"touch {tmp_path}/ran #")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert len(history()) == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "setting",
    [
        "GIT_LITERAL_PATHSPECS=1",
        "GIT_GLOB_PATHSPECS=1",
        "GIT_NOGLOB_PATHSPECS=1",
        "GIT_ICASE_PATHSPECS=1",
        "GIT_OBJECT_DIRECTORY=/nowhere",
        "GIT_INDEX_FILE=/nowhere/index",
        "GIT_CONFIG_PARAMETERS='log.date'='nonsense'",
    ],
)
def test_what_git_sets_for_a_hook_changes_nothing(commit, history, monkeypatch, setting):
    commit(decisions("A"))
    commit(decisions("B"), 2)
    monkeypatch.setenv(*setting.split("=", 1))
    assert [record.text for revision in history() for record in revision.records] == ["A", "B"]


def test_a_missing_git_or_a_broken_repository_is_named(commit, history, write, monkeypatch):
    commit(decisions("A"))
    write("shop/.git/HEAD", "damaged")
    with pytest.raises(GraphModelError, match=r"H011.*cannot read the history"):
        history()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GraphModelError, match="install git"):
        history()


def test_a_shallow_clone_says_that_its_history_is_cut(commit, git, history, tmp_path):
    commit(decisions("A"))
    commit(decisions("B"), 2)
    git("clone", "-q", "--depth=1", (tmp_path / "shop").as_uri(), tmp_path / "copy")
    assert [[w.code for w in h.warnings] for h in history("copy")] == [[Code.GIT]]
    assert not any(h.warnings for h in history())
