"""What a user keeps out stays out: private text, exclusions, ignored files, forgotten projects."""

import shutil
import subprocess
import sys

import pytest

import graphmodel
from graphmodel import Target
from tests.support import write_handoff

SECRET = "quillfeather"
STAFF = "docs/handoffs/2026-03-02-staff.md"


def git(folder, *arguments):
    who = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
    subprocess.run(
        ["git", "-C", folder, *who, *map(str, arguments)], check=True, capture_output=True
    )


def put(file, *decisions):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("## Decisions\n" + "".join(f"- {each}\n" for each in decisions), "utf-8")


def commit(folder, name, *decisions):
    put(folder / name, *decisions)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "more")


def holding(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if SECRET[:9].encode() in file.read_bytes().lower()]


def shown(target=None):
    return SECRET in graphmodel.snapshot(target=target).lower()


@pytest.fixture
def shop(tmp_path):
    git(tmp_path, "init", "-qb", "main", "shop")
    return tmp_path / "shop"


@pytest.fixture
def staffed(shop):
    commit(shop, "docs/handoffs/2026-03-01.md", "Keep the night shift.")
    commit(shop, STAFF, f"End the night shift and dismiss {SECRET}.")
    return shop


@pytest.mark.parametrize(
    "text",
    [
        "客户是<Private>%s</Private>",
        "client<Private>%s</Private>",
        "client<Private>%s",
        "< private >%s</ private >",
        '<PRIVATE why="a < b">%s</private>',
        "<private>a Key<Private> b</private> c<Private>%s</Private>",
    ],
)
def test_a_tag_is_known_however_it_is_written(shop, text):
    put(shop / "HANDOFF.md", "Bake.", text % SECRET)
    graphmodel.sync(shop, model="memory")
    assert not shown()


@pytest.mark.parametrize(
    "marked",
    [
        f"<private>End the contract with {SECRET} in June.</private>",
        f"<private>End the\n  contract with {SECRET}\n  in June.</private>",
        f"End the contract with <private>{SECRET}</private> in June.",
        f"<private>End the contract with {SECRET} in May.</private>",
    ],
)
@pytest.mark.parametrize("is_committed", [True, False])
def test_text_marked_later_leaves_every_revision_and_file(shop, home, marked, is_committed):
    commit(shop, "HANDOFF.md", f"End the contract with {SECRET} in June.", "Bake at night.")
    commit(shop, "HANDOFF.md", f"End the contract with {SECRET} in June.", "Bake by day.")
    graphmodel.sync(shop, model="memory", git_history=True)
    graphmodel.search("contract"), graphmodel.brief()
    assert holding(home)
    put(shop / "HANDOFF.md", marked, "Bake by day.")
    if is_committed:
        git(shop, "commit", "-qam", "mark")
        commit(shop, "HANDOFF.md", "Bake by day.")
    graphmodel.sync(shop)
    assert not shown() and holding(home) == []
    graphmodel.sync(shop, model="memory", git_history=True, target=(new := Target(db=":memory:")))
    assert graphmodel.snapshot() == graphmodel.snapshot(target=new)
    assert "Bake at night." in graphmodel.snapshot()


@pytest.mark.parametrize("is_deleted", [False, True])
def test_text_marked_in_another_worktree_is_hidden(shop, tmp_path, is_deleted):
    commit(shop, "HANDOFF.md", f"Dismiss {SECRET}.", "Bake.")
    git(shop, "worktree", "add", "-q", tmp_path / "side")
    graphmodel.sync(shop, model="memory", git_history=True)
    put(tmp_path / "side/HANDOFF.md", f"Dismiss <private>{SECRET}</private>.", "Bake.")
    if is_deleted:
        git(tmp_path / "side", "commit", "-qam", "mark")
        commit(tmp_path / "side", "HANDOFF.md", "Bake.")
    graphmodel.sync(shop)
    assert not shown()


def test_a_revision_that_a_shallow_clone_cannot_read_goes_if_it_shows_the_text(shop, tmp_path):
    for decision in ("Bake at night.", f"Dismiss {SECRET}.", "Bake by day.", "Sell rye."):
        commit(shop, "HANDOFF.md", decision)
    graphmodel.sync(shop, model="memory", git_history=True)
    git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), "shallow")
    shutil.copy(tmp_path / "shallow/.git/shallow", shop / ".git/shallow")
    put(shop / "HANDOFF.md", "Sell rye.", f"<private>Dismiss {SECRET}.</private>")
    assert graphmodel.sync(shop).handoffs.removed == 1
    snapshot = graphmodel.snapshot()
    assert not shown() and "Bake at night." in snapshot and "Bake by day." in snapshot
    graphmodel.sync(shop)
    assert graphmodel.snapshot() == snapshot


@pytest.mark.parametrize("start", ["./", "shop/"])
def test_an_exclusion_follows_its_repository_and_its_file(staffed, tmp_path, monkeypatch, start):
    monkeypatch.chdir(staffed)
    graphmodel.sync(staffed, exclude=start + STAFF)
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "clone", "-q", staffed, "clone")
    moved = staffed.rename(tmp_path / "moved")
    git(moved, "worktree", "add", "-q", tmp_path / "side")
    put(tmp_path / "side" / STAFF, f"Keep {SECRET}.")
    graphmodel.sync([moved, tmp_path / "clone"])
    git(moved, "mv", STAFF, "docs/handoffs/2026-03-02.md")
    graphmodel.sync(moved)
    git(moved, "commit", "-qm", "rename")
    graphmodel.sync(moved)
    assert not shown()


def test_a_path_excludes_nothing_in_another_project(staffed, tmp_path):
    graphmodel.sync(staffed, exclude=str(staffed / STAFF))
    put(tmp_path / "other" / STAFF, f"Hire {SECRET}.")
    graphmodel.sync(tmp_path / "other")
    assert shown()


def test_a_path_is_dropped_by_where_it_is_now(staffed, tmp_path):
    graphmodel.sync(staffed, exclude=str(staffed / STAFF))
    moved = staffed.rename(tmp_path / "moved")
    graphmodel.sync(moved, no_exclude=str(moved / STAFF))
    assert shown()


@pytest.mark.parametrize("is_readable", [True, False])
def test_each_verb_that_finds_notes_leaves_out_what_is_excluded(
    staffed, cli, tmp_path, is_readable
):
    flags = () if is_readable else ("--db", tmp_path / "g.kgl")
    assert SECRET in cli("ai-requests", staffed).out
    assert cli("sync", staffed, "--exclude", "*-staff.md", *flags).code == 0
    if not is_readable:
        (tmp_path / "g.kgl").write_bytes(b"damaged")
    sent = tmp_path / "sent"
    program = f"{sys.executable} -c \"import sys; open(sys.argv[1], 'a').write(input())\" {sent}"
    for verb, *rest in (
        ["ai-requests", staffed],
        ["ai-run", staffed, "--command", program],
        ["dump", staffed, "--format", "jsonl"],
        ["explain", "--corpus", staffed],
        ["export", *(staffed / "docs/handoffs").glob("*.md")],
    ):
        code, out, _ = cli(verb, *rest, *flags)
        assert code == 0 and SECRET not in out
    assert holding(staffed / "docs") == ["2026-03-02-staff.md"] and not sent.exists()
    assert "excluded by" in cli("explain", "--handoff", staffed / STAFF, *flags).err


def test_an_earlier_sidecar_of_an_excluded_note_is_not_imported(shop):
    for number, decision in enumerate(["Bake.", f"Dismiss {SECRET}.", "Sell rye."], 1):
        write_handoff(shop / ".handoff", number, decisions=[decision])
    graphmodel.export(shop)
    graphmodel.sync(shop, exclude="HANDOFF-002.md")
    graphmodel.import_handoffs(shop / ".handoff")
    assert not shown() and "Sell rye." in graphmodel.snapshot()


def test_such_a_verb_makes_no_graph(staffed, home):
    graphmodel.ai_requests(staffed)
    assert list(home.rglob("*.kgl*")) == []


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize(
    ("name", "rule"),
    [("CLAUDE.md", "CLAUDE.md"), ("tools/AGENTS.md", "tools/"), (".claude/CLAUDE.md", ".claude/")],
)
def test_a_document_leaves_when_git_ignores_it_unless_it_is_tracked(shop, rules, name, rule):
    commit(shop, "HANDOFF.md", "Bake.")
    put(shop / name, f"Ask {SECRET}.")
    graphmodel.sync(shop, model="memory")
    assert shown()
    (shop / rules).write_text(f"{rule}\n")
    graphmodel.sync(shop)
    assert not shown()
    git(shop, "add", "-f", name)
    graphmodel.sync(shop)
    assert shown()


@pytest.mark.parametrize(
    ("rules", "rule", "name"),
    [
        (".gitignore", "*.md\n!AGENTS.md\nbad\\", "CLAUDE.md"),
        (".git/info/exclude", "tools/", "tools/x/AGENTS.md"),
        ("tools/.gitignore", "/GEMINI.md", "tools/GEMINI.md"),
        (".gitignore", "tmp/", "tmp/upstream/HANDOFF.md"),
    ],
)
def test_ignore_rules_hold_where_git_cannot_run(shop, monkeypatch, rules, rule, name):
    commit(shop, "HANDOFF.md", "Bake.")
    commit(shop, "AGENTS.md", "Knead by hand.")
    put(shop / name, f"Ask {SECRET}.")
    (shop / rules).write_text(f"{rule}\n")
    monkeypatch.setenv("PATH", "")
    graphmodel.sync(shop, model="memory")
    assert not shown() and "Knead by hand." in graphmodel.snapshot()


@pytest.mark.parametrize("pattern", ["*-staff.md", f"./{STAFF}"])
def test_a_verb_that_names_no_graph_keeps_out_what_any_graph_of_the_project_does(
    staffed, tmp_path, monkeypatch, pattern
):
    def is_dumped(root):
        return SECRET in graphmodel.dump(root, format="jsonl").text

    other = shutil.copytree(staffed, tmp_path / "other", ignore=shutil.ignore_patterns(".git"))
    monkeypatch.chdir(staffed)
    graphmodel.sync(staffed, exclude=pattern, target=Target(db=tmp_path / "own.kgl"))
    assert not is_dumped(staffed) and not is_dumped(staffed / "docs") and is_dumped(other)
    (tmp_path / "own.kgl").unlink()
    assert is_dumped(staffed)


def test_forget_leaves_no_byte_of_the_project(graph, shop, tmp_path, home):
    put(shop / "HANDOFF.md", f"Dismiss {SECRET}.")
    put(tmp_path / "other/HANDOFF.md", "Bake.")
    graph.sync([shop, tmp_path / "other"], model="memory")
    graphmodel.search("dismiss", target=graph.target)
    briefing = graphmodel.brief(target=graph.target).path
    shutil.copy(briefing, briefing.with_name(".tmp-0123456789ab"))
    graphmodel.forget(shop, target=graph.target)
    shutil.rmtree(shop)
    assert holding(home, tmp_path) == [] and list(home.rglob("*.origin")) == []
