"""Only `graphmodel.git` runs git or names its folder. The import contracts hold the rest."""

import ast
import re
from pathlib import Path

import graphmodel

PACKAGE = Path(graphmodel.__file__).parent
# The program, or a path into its folder. A sentence about either has spaces.
BY_HAND = re.compile(r"git|(\S*/)?\.git(/\S*)?")


def by_hand(file):
    nodes = ast.walk(ast.parse(file.read_text("utf-8")))
    texts = (it.value for it in nodes if isinstance(it, ast.Constant))
    return any(isinstance(text, str) and BY_HAND.fullmatch(text) for text in texts)


def test_no_other_package_runs_git_or_looks_into_its_folder():
    found = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py") if by_hand(file)}
    assert found == {"git"}
