"""Cypher is written in the compiler only, and the bundled models' names in their YAML only."""

import ast
import re

import graphmodel
from graphmodel.files.bundled import PACKAGE, meaning

CYPHER = re.compile(r"\b(MATCH|MERGE|UNWIND|RETURN|CREATE|DELETE|WHERE|SHOW|CALL) ")
# These use the same keywords.
WITH_SQL = ("store", "searching", "semantic", "graphs", "executor", "syncing", "briefing", "page")
ONLY_CYPHER = re.compile(r"\b(MERGE|UNWIND|RETURN) |(MATCH|CREATE) \(")


def texts(path):
    """The strings of a module, without its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]


def cypher_in(path):
    return [text for text in texts(path) if CYPHER.search(text)]


def test_cypher_is_written_only_in_the_compiler():
    assert cypher_in(PACKAGE / "compiler/statements.py")
    for path in (
        path for path in PACKAGE.rglob("*.py") if PACKAGE / "compiler" not in path.parents
    ):
        if path.parent.name in WITH_SQL:
            assert not ONLY_CYPHER.search(" ".join(texts(path))), path
        else:
            assert cypher_in(path) == [], path


def test_only_the_migrations_know_the_bookkeeping_of_earlier_releases():
    earlier = re.compile(
        r"\b_(ledger|claims|stated|naming|names|references|targets|written|epoch|scope|about"
        r"|fingerprint|history|folder)\b"
    )
    knowing = {path for path in PACKAGE.rglob("*.py") if any(map(earlier.search, texts(path)))}
    assert knowing == {PACKAGE / "migrations/graphs.py"}


def test_no_reader_of_the_graph_names_a_part_of_the_bundled_models():
    model = graphmodel.compile_model("memory").model
    names = {
        *meaning()["records"],
        *(relationship.id for relationship in model.relationships),
        *(label for node in model.nodes for label in node.labels),
        *(rule.id for rule in (*model.record_rules, *model.ai_rules)),
    }
    rooms = ("compiler", "engines", "executor", "answers", "searching", "briefing", "page")
    rooms += ("syncing", "agents", "store", "graphs", "migrations")
    # `remember` takes a type of `memory` by name, and `decision` is a key of the agents' replies.
    apart = {PACKAGE / "agents/capture.py", PACKAGE / "agents/hosts.py"}
    for path in {path for room in rooms for path in (PACKAGE / room).rglob("*.py")} - apart:
        assert names.isdisjoint(texts(path)), path
    script = "".join(path.read_text("utf-8") for path in PACKAGE.glob("page/script/*.js"))
    assert script and names.isdisjoint(re.findall(r"\w+", script))
