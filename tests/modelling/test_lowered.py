import os
import subprocess
import sys

import pytest

import graphmodel
from graphmodel.compiler import irjson
from graphmodel.compiler.lower import lower
from graphmodel.files import bundled
from graphmodel.modelling.load import load_model
from graphmodel.modelling.lowered import lowered
from graphmodel.validator.checked import check_model
from graphmodel.validator.source import BUILT_IN
from tests.support import EXAMPLE

SCRIPT = """
import sys
from graphmodel.cli import main
code = main(sys.argv[1:])
print(code, *sorted({"jsonschema_rs", "lark", "rich"} & set(sys.modules)))
"""


def run(*args):
    """The exit code, and which of the slow libraries the verb imported."""
    done = subprocess.run([sys.executable, "-c", SCRIPT, *args], capture_output=True, text=True)
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize("own", [False, True])
def test_everyday_verbs_check_no_model_twice(embedded, example, tmp_path, own):
    (file := tmp_path / "m.yaml").write_text("extends: memory")
    model = ["--model", file if own else "memory"]
    (example / ".handoff/graph-ai-cache.json").unlink()
    assert run("sync", example, *model, *embedded.flags) == "0" + " jsonschema_rs lark" * own
    (example / ".handoff/HANDOFF-900.md").write_text("## Decisions\n\n- Keep it\n")
    assert run("sync", example, *embedded.flags) == "0"
    assert "Keep it" in embedded.values("Decision", "text")
    assert run("query", "decisions", "--json", *embedded.flags) == "0"
    assert run("status", *embedded.flags) == "0"


@pytest.mark.parametrize("name", ["default", "memory"])
def test_a_remembered_model_is_the_checked_one(name):
    assert load_model(name, []) == load_model(name, []) == lower(check_model(name).data)


def test_an_edit_to_an_extended_file_counts_whatever_its_size_and_time(tmp_path):
    (base := tmp_path / "base.yaml").write_text("extends: default")
    (model := tmp_path / "m.yaml").write_text("extends: base.yaml")
    before, saved = graphmodel.validate_model(model), base.stat()
    base.write_text("extends: memory ")
    os.utime(base, ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert before != graphmodel.validate_model(model) == graphmodel.validate_model("memory")
    base.unlink()
    with pytest.raises(graphmodel.GraphModelError, match="there is no model"):
        graphmodel.validate_model(model)


def test_a_model_warns_each_time(tmp_path):
    (model := tmp_path / "m.yaml").write_bytes(b"extends: default # caf\xe9")
    first = graphmodel.validate_model(model)
    assert first.warnings
    assert graphmodel.validate_model(model) == first


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (model := tmp_path / "m.yaml").write_text("extends: default")
    read = "read", next(EXAMPLE.glob(".handoff/*.md")), "--model", model
    assert run(*read) == "0 jsonschema_rs lark"
    for entry in (tmp_path / "handoff-memory/checked").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert run(*read) == "0 jsonschema_rs lark"
    assert run(*read) == "0"
    monkeypatch.setenv("XDG_CACHE_HOME", str(entry))  # a file, so nothing can be made in it
    assert run(*read) == "0 jsonschema_rs lark"


@pytest.mark.parametrize("name", BUILT_IN)
def test_generated_ir_of_a_bundled_model(name):
    warnings, shipped = [], bundled.COMPILED / f"{name}.json"
    fresh = irjson.dumps(lowered(str(bundled.MODELS / BUILT_IN[name]), warnings)) + "\n"
    if os.environ.get("REGENERATE"):
        shipped.write_text(fresh, "utf-8")
    assert (shipped.read_text("utf-8"), warnings) == (fresh, []), "run `make generated`"
