"""What CI runs: `compile --check`, `sync --strict` and `snapshot --portable`."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import graphmodel
from tests.support import EXAMPLE, ROOT, codes, write_handoff
from tests.test_docs import blocks


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.yaml").write_text("extends: default\n")
    return tmp_path / "model.yaml"


@pytest.mark.parametrize("flags", [(), ("--engine", "embedded")])
def test_a_stale_plan_fails_with_a_difference_and_the_command_that_mends_it(cli, model, flags):
    plan = model.with_name("plan.json")
    cli("compile", "--model", model, "-o", plan, *flags)
    plan.write_bytes(plan.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli("compile", "--model", model, "--check", plan, "--json").json["current"]

    model.write_text("extends: default\nnodes: {client: {labels: [Customer]}}\n")
    saved, stale = plan.read_bytes(), cli("compile", "--model", model, "--check", plan)
    assert (stale.code, plan.read_bytes()) == (1, saved)
    assert "~ node client" in stale.out and '+     "Customer"' in stale.out
    assert cli(*stale.err.split("`")[-2].split()[1:]).code == 0
    assert graphmodel.check_plan(plan, model=model).current
    assert json.loads(plan.read_bytes()) == json.loads(cli("compile", "--model", model, *flags).out)


@pytest.mark.parametrize(
    "edit", [{"ir": 1}, {"statements": []}, {"engine": []}, {"generator": "1"}]
)
def test_an_edited_plan_is_stale(tmp_path, edit):
    plan = json.loads(graphmodel.compile_model().to_json()) | edit
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    assert not graphmodel.check_plan(tmp_path / "plan.json").current


def test_what_is_no_plan_is_refused(cli, model):
    assert "M040" in cli("compile", "--check", model).err
    assert "H001" in cli("compile", "--check", model.with_name("absent.json")).err


def test_strict_fails_on_a_warning_each_time_and_still_writes(cli, folder, embedded):
    write_handoff(folder, 1, decisions=["Use Postgres"])
    assert cli("sync", folder, "--strict", *embedded.flags).code == 0
    write_handoff(folder, 2, decisions=["Use Redis"], continues="HANDOFF-009.md")
    first = cli("sync", folder, "--strict", "--json", *embedded.flags)
    assert first.code == 1 and [e["code"] for e in json.loads(first.out)["errors"]] == ["H039"]
    with pytest.raises(graphmodel.GraphModelError) as caught:
        embedded.sync(folder, strict=True)
    assert codes(caught.value.result) == ["H010"]
    assert len(embedded.nodes("Decision")) == 2
    assert cli("sync", folder, *embedded.flags).code == 0


def test_strict_fails_on_a_dangling_link_each_time(tmp_path, embedded):
    wiki = shutil.copytree(ROOT / "examples/wiki", tmp_path / "wiki")
    (wiki / "vault/Flour.md").write_text("See [[Nowhere]].\n")
    model = {"extends": "wiki", "rules": {"links": {"missing": "warn"}}}
    for _ in range(2):
        with pytest.raises(graphmodel.GraphModelError) as caught:
            embedded.sync(wiki, model=model, strict=True)
        assert sum("Nowhere" in each.message for each in caught.value.result.warnings) == 1


def git(folder, *args):
    subprocess.run(["git", "-C", folder, *args], check=True, capture_output=True)


def portable(*roots, **options):
    target = graphmodel.Target(db=":memory:")
    graphmodel.sync(roots, target=target, model="memory", **options)
    return graphmodel.snapshot(target=target, portable=True), graphmodel.snapshot(target=target)


@pytest.fixture
def clones(tmp_path):
    """Of a repository that states neither an identity nor a project."""
    one = tmp_path / "docs"
    write_handoff(one / "docs/handoffs", 1, decisions=["Keep docs in `a/b.py`"] * 2, branch="docs")
    write_handoff(one / ".handoff", 1, next=["Fix #12"], track="api")
    git(one, "init")
    for steps in ("- One\n- Two\n", "- Two\n- Three\n"):
        (one / "HANDOFF.md").write_text(f"## Next Steps\n{steps}")
        git(one, "add", ".")
        git(one, "commit", "-m", "notes")
    git(tmp_path, "clone", one, "deep/er/other")
    return one, tmp_path / "deep/er/other"


def test_two_clones_give_one_portable_snapshot_that_loses_no_node(clones):
    (one, plain), (other, other_plain) = (portable(it, git_history=True) for it in clones)
    assert one == other and plain != other_plain
    entries = [json.loads(line) for line in one.splitlines()]
    nodes = {entry["node"] for entry in entries if "node" in entry}
    assert len(nodes) == plain.count('{"node"') and len(entries) == plain.count("\n")
    assert all({entry["from"], entry["to"]} <= nodes for entry in entries if "edge" in entry)
    assert "project-1/docs/handoffs:HANDOFF-001.md#decision~2" in nodes
    assert "Keep docs in" in one and '"name": "docs"' in one


def test_the_recipe_of_the_manual(clones, tmp_path):
    one, other = clones
    (recipe,) = (it for it in blocks(ROOT / "docs/testing.md", "sh") if it.startswith("# check-"))
    (one / "model.yaml").write_text("extends: memory\n")
    (one / "plan.json").write_text(graphmodel.compile_model(one / "model.yaml").to_json(), "utf-8")
    (one / "graph.jsonl").write_text(portable(one)[0], "utf-8")
    git(one, "add", ".")
    git(one, "commit", "-m", "gates")
    git(other, "pull")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])

    def run():
        options = {"cwd": other, "env": os.environ | {"PATH": path, "TMPDIR": str(tmp_path)}}
        done = subprocess.run(["sh", "-c", recipe], capture_output=True, text=True, **options)
        return done.returncode, done.stdout + done.stderr

    assert run()[0] == 0
    for file, text, said in (
        ("HANDOFF.md", "## Next Steps\n- Something new\n", "Something new"),
        ("HANDOFF.md", "No records.\n", "H039"),
        ("model.yaml", "extends: default\n", "M043"),
    ):
        (other / file).write_text(text)
        code, output = run()
        assert code == 1 and said in output


def test_an_edit_changes_only_its_own_lines_of_a_portable_snapshot(clones):
    before = portable(clones[0])[0].splitlines()
    (clones[1] / "HANDOFF.md").write_text("## Next Steps\n- Two\n- Four\n")
    changed = set(before).symmetric_difference(portable(clones[1])[0].splitlines())
    assert changed and all("HANDOFF.md" in line for line in changed)


def test_projects_are_numbered_alike_whatever_their_folders_are_called(clones, tmp_path):
    copies = [shutil.copytree(EXAMPLE, tmp_path / name) for name in ("zz", "aa")]
    assert portable(clones[0], copies[0])[0] == portable(copies[1], clones[1])[0]
