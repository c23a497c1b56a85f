"""The manual's examples run, its links resolve, and its generated pages are current."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphmodel
from graphmodel.cli.verbs import GROUPS, VERBS, verb_named
from graphmodel.diagnostics import Code
from tests.machines import Team, decisions
from tests.repositories import commit, git, note, repository
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TRANSCRIPTS = sorted((ROOT / "tests/transcripts").glob("*.md"))  # examples too long for the manual
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language, but=None):
    pages = [p for p in (*PAGES, *TRANSCRIPTS) if p != but and blocks(p, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda p: f"{p.parent.name}/{p.name}")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("node_modules")
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=ignored)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    return tmp_path


def run_console(text, monkeypatch, any_figures=False):
    """`...` stands for any text."""
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, shown = re.fullmatch(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        if moved := re.search(r"(?:^|&& )cd (\S+)", command):
            monkeypatch.chdir(moved[1])
        assert (done.returncode != 0) == shown.startswith("error"), f"{command}\n{done.stdout}"
        for line in shown.split("\n"):
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            if any_figures:
                pattern = re.sub(r"((?:\\ )*)\b[0-9]+", r" *[0-9]+", pattern)
            assert re.search(pattern, done.stdout), f"{command}\nlacks: {line}\n{done.stdout}"


@pages_with("console", but=TUTORIAL)
def test_commands_print_what_the_page_shows(page, folder, monkeypatch):
    """A YAML block whose first line is `# NAME.yaml` is that file."""
    for model in blocks(page, "yaml"):
        if name := re.match(r"# (\S+\.yaml)\n", model):
            (folder / name[1]).write_text(model, "utf-8")
    run_console("".join(blocks(page, "console")), monkeypatch)


def stand_in(folder):
    """A few ADRs with the layout and the faults of those in the tutorial's repository."""
    headers = {
        "0003-keys": "Status: Draft",
        "0008-vault": "Status: Accepted\nRequires: [ADR-0003]\n\n\n\nSupersedes: ADR-0003",
        "0011-state": "Status: Draft\nRequires: [ADR-0027]",
        "0014-disks": "Status: Accepted",
        "0014-implementation": "Requires: [ADR-0008, ADR-0014]",
        "0027-wiki": "Status: Draft\nRequires: [ADR-0011, ADR-0014]",
    }
    (repository(folder) / "docs").mkdir()
    for name, header in headers.items():
        (folder / f"docs/adr-{name}.md").write_text(f"# {name}\n\n{header}\n", "utf-8")
    git(commit(folder, {"docs/handoffs/HANDOFF-001.md": "SQLite"}), "tag", "dca4eda")
    return folder


def test_the_tutorial(folder, monkeypatch):
    """TEST_TUTORIAL_CLONE names a clone of its repository. Without one, figures do not count."""
    text, real = TUTORIAL.read_text("utf-8"), os.environ.get("TEST_TUTORIAL_CLONE")
    url = re.search(r"git clone .*(https:\S+)", text)[1]
    git(folder, "config", "--global", f"url.{real or stand_in(folder / 'a')}.insteadOf", url)
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        if language == "console":
            run_console(block, monkeypatch, any_figures=not real)
        elif language == "diff":
            lines, model = block.splitlines(keepends=True), Path("adrs.yaml").read_text("utf-8")
            old, new = ("".join(line[1:] for line in lines if line[0] != s) for s in "+-")
            assert model.count(f"\n{old}") == 1, block
            Path("adrs.yaml").write_text(model.replace(f"\n{old}", f"\n{new}"), "utf-8")
        else:
            Path(re.match(r"# (\S+)", block)[1]).write_text(block, "utf-8")


@pytest.mark.parametrize("graph", ["neo4j"], indirect=True)
def test_the_recipe_for_a_team(graph, folder, monkeypatch):
    recipe = {it.split()[1]: it for it in blocks(ROOT / "docs/neo4j.md", "sh") if it[0] == "#"}
    monkeypatch.setenv("NEO4J_URI", graph.target.uri)
    team = Team(graph, folder, monkeypatch)

    def run(machine, script, event=None):
        stdin = json.dumps({"cwd": str(machine.at_work().top), "session_id": "1", **(event or {})})
        done = subprocess.run(
            ["bash", "-ec", script], cwd=machine.top, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    commit((ann := team.join("ann")).top, {"HANDOFF.md": "ovens", "docs/handoffs/1.md": "tills"})
    ann.push()
    run(team.join("job-1"), recipe["ci"])
    bob, late = team.join("bob", folder="my-shop"), team.join("late-job")
    shutil.rmtree(ann.top / "docs")
    note(ann.top / "HANDOFF.md", "vans")
    ann.push()
    run(team.join("job-2"), recipe["ci"])
    run(late, recipe["ci"])
    assert decisions(graph) == ["ovens", "vans"]

    written = graph.last_commit()
    note(draft := bob.top / "docs/handoffs/2.md", "drafts")
    assert "Use vans" in run(bob, recipe["reader"])
    briefing = run(bob.pull(), "graphmodel hook claude", {"hook_event_name": "SessionStart"})
    assert "vans" in briefing and "Git cannot say" not in briefing
    saved = {"tool_name": "Write", "tool_input": {"file_path": str(draft)}}
    run(bob, "graphmodel hook claude", {"hook_event_name": "PostToolUse", **saved})
    assert graph.last_commit() == written


@pages_with("yaml")
def test_models_are_valid(page, folder):
    """The examples of a named file are run by the page's commands, and may be meant to fail."""
    for model in blocks(page, "yaml"):
        if re.match(r"(#.*\n)?extends:", model) and not model.startswith("# broken"):
            name = re.match(r"# (\S+\.yaml)\n", model)
            (file := folder / (name[1] if name else "m.yaml")).write_text(model, "utf-8")
            assert graphmodel.validate_model(file, strict=True).rules
            assert name or graphmodel.test_model(file).failures == ()


@pages_with("python")
def test_python_runs(page, folder):
    script = "".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(shown in done.stdout for shown in re.findall(r"print\(.*\)  # (.*)", script))


OTHERS = [ROOT / name for name in ("CHANGELOG.md", "bench/README.md", "examples/README.md")]


@pytest.mark.parametrize("page", PAGES + OTHERS, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_resolve(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page_and_the_api_page_every_name():
    readme, api = (ROOT / "README.md").read_text("utf-8"), (ROOT / "docs/api.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in graphmodel.__all__ if f"`{name}" not in api] == []


def verb_reference():
    for group, verbs in GROUPS.items():
        yield from ("", f"## {group}", "")
        yield from (f"- `{verb}`: {verb_named(verb).help}" for verb in verbs.split())


def test_help_explains_each_argument():
    assert [(v, it.name) for v in VERBS for it in verb_named(v).params if not it.help] == []


def error_codes():
    yield from ("", "## Error codes", "")
    yield "M is for models, H for files, A for AI rules, G for graphs, Q for questions and U for"
    yield "usage. As an error, a code exits with 1 unless it has another number in brackets."
    yield ""
    for code in Code:
        exit_code = "" if code.exit_code == 1 else f" ({code.exit_code})"
        yield f"- **{code.id}**{exit_code} {code.meaning}"


def test_generated_reference():
    """`make generated` writes everything from the page's first `## ` heading on."""
    page = ROOT / "docs/cli.md"
    introduction = page.read_text("utf-8").partition("\n## ")[0].rstrip()
    text = "\n".join([introduction, *verb_reference(), *error_codes()]) + "\n"
    if os.environ.get("REGENERATE"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text


def test_every_error_code_is_in_use():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "graphmodel").rglob("*.py"))
    assert [code.name for code in Code if not re.search(rf"Code\.{code.name}\b", source)] == []
