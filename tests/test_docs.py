"""The manual's examples run, its links resolve, and its generated pages are current."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import graphmodel
from graphmodel.cli.options import parser_of
from graphmodel.cli.verbs import GROUPS
from graphmodel.diagnostics import Code
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    return tmp_path


@pages_with("console")
def test_commands_print_what_the_page_shows(page, folder, monkeypatch):
    """A YAML block whose first line is `# NAME.yaml` is that file. `...` stands for any text."""
    for model in blocks(page, "yaml"):
        if name := re.match(r"# (\S+\.yaml)\n", model):
            (folder / name[1]).write_text(model, "utf-8")
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, shown = re.fullmatch(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        if moved := re.search(r"(?:^|&& )cd (\S+)", command):
            monkeypatch.chdir(moved[1])
        assert (done.returncode != 0) == shown.startswith("error"), f"{command}\n{done.stdout}"
        for line in shown.split("\n"):
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(pattern, done.stdout), f"{command}\nlacks: {line}\n{done.stdout}"


@pages_with("yaml")
def test_models_are_valid(page, folder):
    for model in blocks(page, "yaml"):
        if re.match(r"(#.*\n)?extends:", model) and not model.startswith("# broken"):
            (folder / "m.yaml").write_text(model, "utf-8")
            assert graphmodel.validate_model(folder / "m.yaml").rules


@pages_with("python")
def test_python_runs(page, folder):
    script = "".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(shown in done.stdout for shown in re.findall(r"print\(.*\)  # (.*)", script))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


def check_generated(name, lines):
    """`make generated` writes everything from the page's first `## ` heading on."""
    page = ROOT / "docs" / name
    text = page.read_text("utf-8").partition("\n## ")[0].rstrip() + "\n" + "\n".join(lines) + "\n"
    if os.environ.get("REGENERATE"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text


def arguments(actions):
    yield from ("", "| argument | meaning |", "|---|---|")
    for action in actions:
        value = action.metavar or "\\|".join(action.choices or ()) or action.dest.upper()
        value = "" if action.nargs == 0 else value + "…" * (action.nargs in ("+", "*"))
        name = f"{', '.join(action.option_strings)} {value}".strip()
        assert action.help, name
        meaning = action.help.removesuffix(" (default: %(default)s)") % vars(action)
        yield f"| `{name}` | {meaning.replace('|', chr(92) + '|')} |"


def test_generated_cli_reference():
    lines, target = [], []
    for group, verbs in GROUPS.items():
        lines += ["", f"## {group}"]
        for verb, (_, summary) in verbs.items():
            parser = parser_of(verb)[0]
            shared = [
                a for g in parser._action_groups if g.title == "target" for a in g._group_actions
            ]
            target = shared or target
            lines += ["", f"### {verb}", "", summary + " Takes a [target](#target)." * bool(shared)]
            if own := [a for a in parser._actions if a not in shared and a.dest != "help"]:
                lines += arguments(own)
    check_generated("cli.md", [*lines, "", "## Target", *arguments(target)])


def test_generated_error_codes():
    families = {
        "M": "Models and plans",
        "H": "Handoffs and their files",
        "A": "AI rules",
        "G": "Graphs",
        "QU": "Questions and usage",
    }
    lines = []
    for letters, title in families.items():
        lines += ["", f"## {title}", "", "| code | exit | meaning |", "|---|---|---|"]
        lines += [f"| {c.id} | {c.exit_code} | {c.meaning} |" for c in Code if c.id[0] in letters]
    check_generated("errors.md", lines)


def test_every_error_code_is_in_use():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "graphmodel").rglob("*.py"))
    assert [code.name for code in Code if not re.search(rf"Code\.{code.name}\b", source)] == []
