"""The laws use only the public API and the command, so that they outlast any inside."""

import ast

import graphmodel
from tests.support import ROOT


def names_in(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        match node:
            case ast.Import(names=names):
                yield from (name.name for name in names)
            case ast.ImportFrom(module=module, names=names):
                yield from (module, *(f"{module}.{name.name}" for name in names))
            case ast.Attribute(value=ast.Name(id="graphmodel"), attr=name):
                yield f"graphmodel.{name}"


def test_the_laws_and_what_they_import_name_nothing_private():
    public = {f"graphmodel.{name}" for name in (*graphmodel.__all__, "__all__")}
    files = sorted(ROOT.glob("tests/laws/*.py"))
    killer = ROOT / "tests/faults/forked.py"  # reaches inside, to kill a write at any step
    for file in files:  # which grows
        names = set(names_in(file))
        assert {name for name in names if name.startswith("graphmodel.")} <= public, file
        imported = (ROOT / f"{name.replace('.', '/')}.py" for name in names if "tests." in name)
        files += (it for it in imported if it.is_file() and it not in (*files, killer))
    assert ROOT / "tests/support.py" in files
