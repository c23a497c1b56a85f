"""A program that was written against a release keeps working, and each pin can fail."""

import sys

import click
import pytest

import graphmodel
import graphmodel.cli
from graphmodel.cli.verbs import verb_named
from tests.releases import interface

# Changed on purpose. CHANGELOG.md has the upgrade step of each.
ACCEPTED = {
    "lost: query mask defaults to False",
    "lost: search mask defaults to False",
    "lost: show mask defaults to False",
    "lost: compile takes --contract alone",
    "lost: compile --check, stale: $.contract is a bool",
    "lost: compile --check, stale: $.contract is there",
    "lost: compile --check: $.contract is a bool",
    "lost: compile --check: $.contract is there",
    "lost: check_plan().contract is a bool",
    "lost: check_plan().contract is there",
    "lost: check_plan contract defaults to None",
    "lost: check_plan takes contract by name",
    "lost: compile_model contract defaults to False",
    "lost: compile_model takes contract by name",
}


def breaks(release, kind, today):
    found = interface.breaks(release.text(f"interface/{kind}.txt").splitlines(), set(today))
    return [sentence for sentence in found if sentence not in ACCEPTED]


def verbs(release):
    return {line.split()[0] for line in release.text("interface/flags.txt").splitlines()}


def test_signatures(release):
    assert breaks(release, "signatures", interface.signatures()) == []


def test_verbs_and_flags(release):
    assert breaks(release, "flags", interface.flags(verbs(release))) == []


def test_result_fields(release, tmp_path):
    assert breaks(release, "result-fields", interface.result_fields(tmp_path)) == []


def test_json_keys_and_exit_codes(release, tmp_path):
    assert breaks(release, "json-keys", interface.json_keys(tmp_path)) == []


def test_mcp_tools(release, tmp_path):
    assert breaks(release, "mcp-tools", interface.mcp_tools(tmp_path)) == []


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda model="default", strict=False: None, None),
        (lambda model=None: None, None),
        (lambda file="default": None, "lost: validate_model takes model by name"),
        (lambda *, model="default": None, "lost: validate_model takes model at position 0"),
        (lambda model="memory": None, "lost: validate_model model defaults to 'default'"),
        (lambda model="default", *, strict: None, "new: validate_model requires strict"),
    ],
)
def test_a_signature_may_only_grow(first, monkeypatch, function, expected):
    monkeypatch.setattr(graphmodel, "validate_model", function)
    found = breaks(first, "signatures", interface.signatures())
    assert expected in found if expected else found == []


def test_a_removed_function_is_noticed(first, monkeypatch):
    monkeypatch.setattr(graphmodel, "__all__", [n for n in graphmodel.__all__ if n != "forget"])
    assert "lost: forget exists" in breaks(first, "signatures", interface.signatures())


def test_a_removed_verb_is_noticed(first, monkeypatch):
    main = graphmodel.cli.main
    monkeypatch.setattr(
        graphmodel.cli, "main", lambda args: main([a.replace("forget", "gone") for a in args])
    )
    assert "lost: forget exists" in breaks(first, "flags", interface.flags(verbs(first)))


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["--prune", "--tidy"], {}, []),
        (["--tidy"], {}, ["lost: sync takes --prune alone"]),
        (["--prune"], {"is_flag": False}, ["lost: sync takes --prune alone"]),
        (["--prune"], {"required": True}, ["new: sync requires --prune"]),
    ],
)
def test_flags_may_only_grow(first, monkeypatch, names, options, expected):
    sync = verb_named("sync")
    others = [it for it in sync.params if it.name != "prune"]
    monkeypatch.setattr(
        sync, "params", [*others, click.Option(names, **{"is_flag": True} | options)]
    )
    assert breaks(first, "flags", interface.flags(verbs(first))) == expected


def test_a_removed_result_field_is_noticed_and_a_new_one_passes(first, monkeypatch, tmp_path):
    for each in graphmodel.WriteResult.__mro__[:2]:  # it inherits one too
        monkeypatch.delattr(each, "to_json")
    monkeypatch.setattr(graphmodel.WriteResult, "seconds", 1, raising=False)
    found = breaks(first, "result-fields", interface.result_fields(tmp_path))
    assert "lost: sync().to_json is there" in found
    assert all(line.endswith(".to_json is there") for line in found)


def test_a_removed_json_key_is_noticed_and_a_new_one_passes(first, monkeypatch, tmp_path):
    to_json = graphmodel.WriteResult.to_json

    def changed(result):
        document = to_json(result) | {"seconds": 1, "stale_handoffs": "none"}
        del document["dry_run"]
        return document

    monkeypatch.setattr(graphmodel.WriteResult, "to_json", changed)
    found = breaks(first, "json-keys", interface.json_keys(tmp_path))
    assert {"lost: sync: $.dry_run is there", "lost: sync: $.stale_handoffs is a number"} < {*found}
    assert all(".dry_run " in line or ".stale_handoffs " in line for line in found)


RENAMING_SERVER = """
import sys
from mcp.server import MCPServer
from graphmodel.cli import main

add = MCPServer.add_tool

def add_renamed(server, function, **options):
    if (options.get("name") or function.__name__) == "search":
        options["name"] = "find"
    add(server, function, **options)

MCPServer.add_tool = add_renamed
sys.exit(main())
"""


def test_a_removed_mcp_tool_is_noticed_and_a_new_one_passes(first, tmp_path):
    today = interface.mcp_tools(tmp_path, [sys.executable, "-c", RENAMING_SERVER])
    found = breaks(first, "mcp-tools", today)
    assert "find exists" in today and "lost: search exists" in found
    assert all(line.startswith("lost: search") for line in found)
