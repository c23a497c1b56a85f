import shutil

import pytest

import graphmodel
from graphmodel.handoffs import document
from tests import editing
from tests.ai_verbs.judging import judge
from tests.rolling import Rolling
from tests.support import codes, write_handoff


@pytest.fixture
def shop(tmp_path):
    shop = Rolling(tmp_path / "shop")
    shop.commits = [shop.commit("Kept", text) for text in ("One", "Two", "Three")]
    return shop


@pytest.fixture
def synced(embedded, shop):
    embedded.sync(shop.root, git_history=True)
    return embedded


def standing(graph):
    return sorted({d["text"] for d in graph.nodes("Decision") if "dropped_in" not in d})


def commits_in(graph):
    return set(graph.values("HandoffDocument", "git_commit"))


def test_one_more_commit_parses_two_revisions_even_if_it_drops_an_old_line(
    graph, shop, monkeypatch
):
    graph.sync(shop.root, git_history=True)
    parsed = parsed_by(monkeypatch)
    shop.commit("Kept", "Three", "Four")
    assert (graph.sync(shop.root).handoffs.changed, len(parsed)) == (2, 2)
    last = shop.commit("Three", "Four")
    preview = graph.sync(shop.root, dry_run=True)
    # The run's first copy and its last.
    assert [c["props"]["dropped_in"] for c in preview.changes if "before" in c] == [last] * 2
    result = graph.sync(shop.root)
    assert (result.handoffs.changed, result.nodes.updated, len(parsed)) == (3, 2, 6)
    assert graph.snapshot() == shop.rebuilt()


@pytest.mark.parametrize("verb", ["sync", "reconcile", "import_handoffs"])
@pytest.mark.parametrize("option", ["--depth=1", "--depth=3", "--filter=blob:none"])
def test_an_incomplete_clone_keeps_the_stored_history_and_adds_to_it(synced, shop, option, verb):
    def write():
        form = {"prune": True} if verb == "sync" else {"form": "markdown"}
        return getattr(graphmodel, verb)(shop.root, target=synced.target, **form)

    shop.commit()  # the clone's edge need not be a change to the file
    before = synced.snapshot()
    shop.clone_again(option)
    for _ in range(2):
        [warning] = write().warnings
        assert (warning.code.id, synced.snapshot()) == ("H011", before)
        assert "stored revision(s) were kept" in warning.message
    shop.commit("Three", "Four")
    write()
    assert standing(synced) == ["Four", "Three"]
    carried_on = synced.snapshot()
    shop.git(*(["log", "-p"] if "filter" in option else ["fetch", "--unshallow"]))
    assert write().warnings == ()
    assert synced.snapshot() == carried_on == shop.rebuilt()


def test_commits_that_a_shallow_clone_skipped_arrive_when_it_is_deepened(synced, shop):
    skipped, edge = shop.commit("Four"), shop.commit("Five")
    other = shop.commit()
    shop.clone_again("--depth=1")
    synced.sync(shop.root)
    assert (commits_in(synced), standing(synced)) == ({*shop.commits, other}, ["Five"])
    shop.git("fetch", "--deepen=2")
    synced.sync(shop.root)
    assert commits_in(synced) == {*shop.commits, skipped, edge}
    assert len(synced.edges("CONTINUES")) == 4
    shop.git("fetch", "--unshallow")
    synced.sync(shop.root)
    assert synced.snapshot() == shop.rebuilt()


def test_a_commit_that_is_undone_in_a_shallow_clone_goes(synced, shop):
    shop.commit()
    shop.clone_again("--depth=1")
    before = synced.snapshot()
    shop.commit("Four")
    synced.sync(shop.root)
    amended = shop.commit("Kept", "Five", amend=True)
    synced.sync(shop.root)
    assert (commits_in(synced), standing(synced)) == ({*shop.commits, amended}, ["Five", "Kept"])
    shop.git("reset", "--hard", "HEAD^")
    synced.sync(shop.root)
    assert synced.snapshot() == before


def test_a_shallow_clone_of_an_older_commit_keeps_the_newer_revisions(synced, shop):
    shop.git("branch", "old", shop.commits[1])
    shop.clone_again("--depth=1", "--branch=old")
    synced.sync(shop.root)
    assert (commits_in(synced), standing(synced)) == (set(shop.commits), ["Kept", "Two"])


def test_a_file_deleted_before_a_shallow_clones_edge_is_kept_and_ended(synced, shop):
    shop.file.unlink()
    shop.commit()
    shop.clone_again("--depth=1")
    assert codes(synced.sync(shop.root, prune=True)) == ["H011"]
    assert (commits_in(synced), standing(synced)) == (set(shop.commits), [])


def test_a_graph_without_notes_on_its_revisions_keeps_them_in_order(synced, shop):
    before = synced.snapshot()

    def as_migrated(entry):
        about = {"revision": [None, entry.file.about["revision"][1]]}
        return editing.with_fields(about=about, fingerprint="old:old")(entry)

    editing.rewrite(synced, as_migrated)
    shop.clone_again("--depth=1")
    synced.sync(shop.root)
    assert synced.snapshot() == before


def test_a_shallow_clone_keeps_the_derived_edges(synced, shop):
    judge(shop.root, {("Three", "One"): 0.9}, git_history=True)
    synced.sync(shop.root)
    before = synced.snapshot()
    shop.commit()
    shop.clone_again("--depth=2")
    synced.sync(shop.root)
    assert synced.edges("SUPERSEDES", "text", "text") == [("Three", "One")]
    assert synced.snapshot() == before


def spoil(shop, name, keep=None):
    id = shop.git("rev-parse", name)
    file = shop.root / ".git" / "objects" / id[:2] / id[2:]
    data = file.read_bytes()
    file.unlink()
    if keep is not None:
        file.write_bytes(data[:keep])


DAMAGE = {
    "HEAD": lambda shop: (shop.root / ".git/HEAD").write_text("damaged"),
    "config": lambda shop: (shop.root / ".git/config").write_text("[damaged"),
    "empty branch": lambda shop: (shop.root / ".git/refs/heads/main").write_text(""),
    "wrong branch": lambda shop: (shop.root / ".git/refs/heads/main").write_text("1" * 40 + "\n"),
    "no branch": lambda shop: (shop.root / ".git/refs/heads/main").unlink(),
    "no objects": lambda shop: shutil.rmtree(shop.root / ".git/objects"),
    "lost tip": lambda shop: spoil(shop, "HEAD"),
    "empty tip": lambda shop: spoil(shop, "HEAD", 0),
    "lost commit": lambda shop: spoil(shop, "HEAD^"),
    "lost tree": lambda shop: spoil(shop, "HEAD^^{tree}"),
    "lost blob": lambda shop: spoil(shop, "HEAD^:HANDOFF.md"),
    "cut blob": lambda shop: spoil(shop, "HEAD:HANDOFF.md", -8),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_history_costs_only_itself(synced, shop, tmp_path, damage):
    sound = shutil.copytree(shop.root / ".git", tmp_path / "sound")
    DAMAGE[damage](shop)
    shop.write("Three", "Four")
    write_handoff(shop.root / "docs/handoffs", 1, decisions=["Beside"])
    write_handoff(tmp_path / "mill/.handoff", 1, decisions=["Elsewhere"])
    result = synced.sync([shop.root, tmp_path / "mill"], prune=True)
    assert set(codes(result)) == {"H011"}
    assert commits_in(synced) == set(shop.commits)
    assert standing(synced) == ["Beside", "Elsewhere", "Four", "Three"]

    shutil.rmtree(shop.root / ".git")
    sound.rename(shop.root / ".git")
    shop.git("checkout", "HANDOFF.md")
    graphmodel.forget(str(tmp_path / "mill"), target=synced.target)
    assert synced.sync(shop.root).warnings == ()
    assert synced.snapshot() == shop.rebuilt()


@pytest.mark.parametrize("damage", ["lost commit", "lost blob"])
def test_a_damaged_repository_that_moves_loses_no_history(synced, shop, tmp_path, damage):
    DAMAGE[damage](shop)
    synced.sync(shop.root.rename(tmp_path / "moved"))
    assert commits_in(synced) == set(shop.commits)


def test_each_worktree_of_a_shallow_clone_keeps_to_its_own_revisions(synced, shop, tmp_path):
    shop.commit()
    shop.clone_again("--depth=1")
    shop.git("worktree", "add", "-b", "side", side := tmp_path / "side")
    (side / "HANDOFF.md").write_text("## Decisions\n- Aside\n")
    shop.git("-C", side, "commit", "-am", "Aside")
    synced.sync(shop.root)
    before = synced.last_commit()
    synced.sync(shop.root)
    assert synced.last_commit() == before
    assert standing(synced) == ["Aside", "Kept", "Three"]
    assert commits_in(synced) >= {*shop.commits, shop.git("rev-parse", "side")}


def test_a_first_sync_of_a_damaged_history_reads_the_working_file(embedded, shop):
    DAMAGE["HEAD"](shop)
    assert codes(embedded.sync(shop.root, git_history=True)) == ["H011"]
    assert standing(embedded) == ["Kept", "Three"]


@pytest.mark.parametrize("verb", ["import_handoffs", "reconcile", "rebuild"])
def test_the_other_write_verbs_refuse_a_damaged_history(synced, shop, verb):
    before = synced.snapshot()
    DAMAGE["HEAD"](shop)
    shop.file.unlink()
    with pytest.raises(graphmodel.GraphModelError, match=r"H011.*cannot read the history"):
        getattr(graphmodel, verb)(shop.root, form="markdown", target=synced.target)
    assert synced.snapshot() == before


def test_the_advice_of_git_reaches_the_user(synced, shop, cli, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for number in range(1, 5):  # so many warnings are counted, not listed
        write_handoff(shop.root / ".handoff", number)
    done = cli("sync", shop.root, *synced.flags)
    assert f"git config --global --add safe.directory {shop.root}" in done.err
    assert (done.code, commits_in(synced)) == (0, set(shop.commits))


def session(n):
    return (
        f"\n## Session 2026-{n // 28 + 1:02}-{n % 28 + 1:02}\n\nWorked on `src/part{n}.py`.\n"
        f"\n### Decisions\n\n- Keep part {n} in the queue.\n- Never deploy on Fridays.\n"
        f"\n### Next Steps\n\n- Build part {n + 1}\n"
    )


GROWTH = {
    "at its end": lambda count: range(count),
    "at its top": lambda count: reversed(range(count)),
    "and is trimmed": lambda count: range(max(0, count - 16), count),
}


def log_of(folder, count, growth="at its end", text=session):
    """A file that gains a session with each commit. `texts` has it by commit, oldest first."""
    log = Rolling(folder)
    log.texts = {}
    for size in range(1, count + 1):
        written = f"# Handoff {size}\n" + "".join(map(text, GROWTH[growth](size)))
        log.file.write_text(written)
        log.texts[log.commit()] = written
    return log


def parsed_by(monkeypatch):
    parsed, read = [], document.read_document

    def counted(data, *arguments, **options):
        parsed.append(data)
        return read(data, *arguments, **options)

    monkeypatch.setattr(document, "read_document", counted)
    return parsed


def flat_session(n):
    return session(n).replace("### ", "## ") + "\n## Blockers\n\n- None\n"


@pytest.mark.parametrize(
    ("growth", "text"),
    [("at its end", session), ("at its top", session), ("at its end", flat_session)],
)
def test_a_growing_file_costs_what_was_written(tmp_path, monkeypatch, growth, text):
    log, parsed, costs = log_of(tmp_path / "log", 80, growth, text), parsed_by(monkeypatch), []
    for commit in (list(log.texts)[39], "main"):
        log.git("checkout", commit)
        parsed.clear()
        graph = log.rebuilt(model="memory")
        costs.append((graph.count("\n"), len(graph), b"".join(parsed).count(b"## Session")))
    assert all(large < 2.4 * small for small, large in zip(*costs, strict=True))


@pytest.mark.parametrize("growth", GROWTH)
def test_every_revision_is_shown_whole_and_one_sync_gives_what_many_do(embedded, tmp_path, growth):
    log = log_of(tmp_path / "log", 24, growth)
    for commit in log.texts:
        log.git("checkout", commit)
        embedded.sync(log.root, git_history=True, model="memory")
    assert embedded.snapshot() == log.rebuilt(model="memory")
    embedded.clear()
    embedded.sync(log.root, git_history=True, model="memory")
    for commit, text in log.texts.items():
        name, lines = f"HANDOFF.md@{commit}", text.splitlines()
        shown = graphmodel.show(name, target=embedded.target)
        assert (shown.text, shown.warnings) == (text.rstrip(), ())
        rows = graphmodel.query("handoff", name, target=embedded.target).rows
        cited = {int(row["source"].rpartition(":")[2]): f"- {row['text']}" for row in rows}
        assert cited == {n: line for n, line in enumerate(lines, 1) if line.startswith("- ")}
    commit, text = list(log.texts.items())[14]
    line = text.splitlines().index("- Keep part 5 in the queue.") + 1
    shown = graphmodel.show(f"HANDOFF.md@{commit}:{line}", target=embedded.target)
    assert (shown.date, shown.line) == ("2026-01-06", line - 2)
    assert shown.heading == "Handoff 15 > Session 2026-01-06 > Decisions"


def test_a_section_that_changes_what_the_others_give_is_read_with_all_of_them(embedded, tmp_path):
    def text(n):
        if n == 22:  # from here on, a label is no longer taken for a decision
            return "\n## Decisions\n\n- Use SQLite.\n"
        return f"\n## Part {n}\n\n- **Decisions:**\n  - Keep part {n}.\n"

    log = log_of(tmp_path / "log", 30, text=text)
    for commit in log.texts:
        log.git("checkout", commit)
        embedded.sync(log.root, git_history=True, model="memory")
    assert len(standing(embedded)) == 23  # nobody deleted the earlier ones
    assert embedded.snapshot() == log.rebuilt(model="memory")


def test_a_run_is_stored_at_its_ends_and_answers_with_both_dates(synced, shop):
    last, gone = shop.commit("Kept", "Four"), shop.commit("Five")
    synced.sync(shop.root)
    copies = [d for d in synced.nodes("Decision") if d["text"] == "Kept"]
    assert {(d["source_file"], d["dropped_in"]) for d in copies} == {
        (f"HANDOFF.md@{commit}", gone) for commit in (shop.commits[0], last)
    }
    rows = graphmodel.query("decisions", target=synced.target).rows
    [row] = [row for row in rows if row["text"] == "Kept"]
    assert (row["first_date"][:10], row["date"][:10]) == ("2025-06-17", "2025-06-20")
    assert row["source"] == f"HANDOFF.md@{last[:10]}:2"


def test_a_note_retires_a_record_by_its_line_in_a_revision_that_only_carried_it(embedded, shop):
    shop.commit("Kept", f"Let it go. Supersedes: HANDOFF.md@{shop.commits[1][:10]}:2")
    assert embedded.sync(shop.root, git_history=True, model="memory").warnings == ()
    rows = graphmodel.query("decisions", target=embedded.target).rows
    assert [row["text"] for row in rows if row["status"] == "superseded"] == ["Kept"]


def test_a_carried_record_is_no_remark_of_the_section_around_it(embedded, shop):
    embedded.sync(shop.root, git_history=True, model="memory")
    rows = graphmodel.query("about", "Kept", target=embedded.target).rows
    assert [(row["type"], row["count"]) for row in rows] == [("decision", 1)]


def test_the_last_revision_of_a_track_stays_whole(embedded, tmp_path):
    shop = Rolling(tmp_path / "shop")
    for track, step in (("till", "Count"), ("till", "Sort"), ("vans", "Load")):
        shop.file.write_text(f"---\ntrack: {track}\n---\n## Next Steps\n- Sweep\n- {step}\n")
        shop.commit()
    embedded.sync(shop.root, git_history=True)
    assert embedded.values("NextAction", "text").count("Sweep") == 3


def test_the_file_stays_current_if_an_edit_is_undone_while_git_refuses(synced, shop):
    shop.commit("Kept", "Three", "Four")
    shop.write("Kept", "Three", "Five")
    synced.sync(shop.root)
    shop.git("checkout", "HANDOFF.md")
    DAMAGE["HEAD"](shop)
    synced.sync(shop.root)
    rows = graphmodel.query("handoff", "HANDOFF.md", target=synced.target).rows
    assert sorted(row["text"] for row in rows) == ["Four", "Kept", "Three"]
    assert standing(synced) == ["Four", "Kept", "Three"]


def test_a_revision_whose_successor_is_lost_says_that_it_is_a_part(synced, shop):
    shop.write("Kept", "Four")
    synced.sync(shop.root)
    shop.write("Five")
    DAMAGE["HEAD"](shop)
    synced.sync(shop.root)
    shown = graphmodel.show(f"HANDOFF.md@{shop.commits[2]}", target=synced.target)
    assert (shown.text, "H011" in codes(shown)) == ("Three", True)


def test_a_line_of_an_earlier_revision_keeps_the_date_of_a_part_inside_its_section(
    embedded, tmp_path
):
    shop = Rolling(tmp_path / "shop")
    for last in ("Fired the kiln.", "Swept."):
        log = f"**2025-05-01**\n\nMixed clay.\n\n**2025-05-02**\n\n{last}\n"
        shop.file.write_text(f"## Log\n\n{log}\n## Decisions\n- Kept\n")
        shop.commit()
    embedded.sync(shop.root, git_history=True, model="memory")
    [row] = graphmodel.query("about", "kiln", target=embedded.target).rows
    assert row["date"] == "2025-05-02"
