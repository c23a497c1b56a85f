"""One name means one thing."""

import ast
from collections import defaultdict

from tests.support import ROOT


def test_no_two_classes_have_one_name():
    files = defaultdict(list)
    for file in sorted((ROOT / "graphmodel").rglob("*.py")):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(file.relative_to(ROOT).as_posix())
    assert "Collection" in files
    assert {name: where for name, where in files.items() if len(where) > 1} == {}
