import os
import re
import subprocess
import sys

import pytest

import graphmodel
from graphmodel.agents.hosts import HOSTS
from graphmodel.cli.agents import AGENTS
from graphmodel.cli.verbs import VERBS
from runtime.local_neo4j import free_port
from tests.support import COMMAND, EXAMPLE, HEAVY, write_handoff

BAD = {
    "broken model": (
        ["sync", EXAMPLE, "--model", EXAMPLE / ".handoff/graph-project-id"],
        1,
        "a model is a mapping",
    ),
    "misspelt model": (["sync", EXAMPLE, "--model", "memroy"], 1, "did you mean `memory`?"),
    "missing path": (["sync", "nowhere"], 1, "--> nowhere"),
    "no handoffs": (["sync", "."], 1, "no handoffs found"),
    "model and plan": (
        ["sync", EXAMPLE, "--model", "memory", "--plan", "p"],
        2,
        "give `--model` or `--plan`",
    ),
    "two targets": (["sync", EXAMPLE, "--uri", "bolt://127.0.0.1:1"], 2, "name two graphs"),
    "other namespace": (["sync", EXAMPLE, "--namespace", "other"], 3, "a file holds only one"),
    "password flag": (["sync", EXAMPLE, "--password", "hunter2hunter2"], 2, "NEO4J_PASSWORD"),
    "batch": (["sync", EXAMPLE, "--batch", "0"], 2, "above 0"),
    "option for a value": (["sync", EXAMPLE, "--exclude", "--dry-run"], 2, "needs a value"),
    "password after =": (["sync", EXAMPLE, "--password=hunter2hunter2"], 2, "NEO4J_PASSWORD"),
    "abbreviation": (["sync", EXAMPLE, "--dry"], 2, "unknown option --dry"),
    "no root": (["sync"], 2, "missing argument"),
    "option before the verb": (["--json", "sync", EXAMPLE], 2, "options go after the verb"),
    "verb": (["snyc"], 2, "did you mean `sync`?"),
}


@pytest.mark.parametrize("kind", BAD)
def test_bad_input_gets_a_short_message_and_leaves_the_graph(
    kind, embedded, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    embedded.sync(EXAMPLE)
    stamp = embedded.last_commit()
    args, code, words = BAD[kind]
    outcome = cli(*args, "--db", embedded.target.db)
    assert (outcome.code, outcome.out) == (code, "")
    assert words in outcome.err
    assert "hunter2" not in outcome.err
    assert len(outcome.err.split("\n")) < 9
    assert embedded.last_commit() == stamp


def test_an_unreachable_server_is_named_with_the_fix():
    uri = f"bolt://127.0.0.1:{free_port()}"
    environment = os.environ | {"NEO4J_PASSWORD": "not-a-real-one"}
    done = subprocess.run(
        [*COMMAND, "sync", EXAMPLE, "--uri", uri], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 3
    assert done.stderr.startswith(f"error[G003]: ServiceUnavailable: cannot reach {uri}")
    assert len(done.stderr.strip().split("\n")) == 2


def test_only_sync_creates_the_default_graph(cli, home):
    assert cli("snapshot").code == 3
    assert "NEO4J_PASSWORD" in cli("rebuild", "--markdown", EXAMPLE).err
    default = home / ".local/share/handoff-memory/graph.kgl"
    assert cli("sync", EXAMPLE).out.startswith(f"{default}\n")
    assert cli("rebuild", "--markdown", EXAMPLE, "--json").json["target"] == str(default)


def test_a_word_after_two_dashes_is_no_option(cli, embedded, tmp_path):
    write_handoff(tmp_path / ".handoff", 1, decisions=["Never commit with --no-verify."])
    embedded.sync(tmp_path)
    for args in (
        ["search", *embedded.flags],
        ["search", "commit", *embedded.flags],
        ["query", *embedded.flags, "about"],
        ["query", "about", *embedded.flags],
    ):
        assert "Never commit" in cli(*args, "--", "--no-verify").out, args


@pytest.mark.parametrize(
    "words", [["commit"], ["--no-verify"], ["--json"], ["with", "--no-verify"]]
)
def test_options_may_follow_the_words_after_two_dashes(cli, embedded, tmp_path, words):
    text = "Never commit with --no-verify or --json."
    write_handoff(tmp_path / ".handoff", 1, decisions=[text])
    embedded.sync(tmp_path)
    out = cli("search", "--format", "csv", "--", *words, *embedded.flags).out
    assert out.startswith("type,") and text in out


@pytest.mark.parametrize("word", ["--no-verify is banned", "- the hooks", "-15", "-1.5"])
def test_a_sentence_or_a_number_may_start_with_a_dash(cli, embedded, tmp_path, word):
    text = "The hooks say --no-verify is banned, and exit with -15 after -1.5 degrees."
    write_handoff(tmp_path / ".handoff", 1, decisions=[text])
    embedded.sync(tmp_path)
    assert text in cli("search", word, *embedded.flags).out


def test_an_option_may_take_several_values(cli, tmp_path):
    one, two, three = (tmp_path / name for name in ("one", "two", "three"))
    for root in (one, two, three):
        write_handoff(root / ".handoff", 1, decisions=[f"Bake {root.name}."])
    assert cli("explain", "--corpus", one, two, "--json", "--corpus", three).json["handoffs"] == 3


def test_the_last_format_holds(cli, embedded):
    embedded.sync(EXAMPLE)
    ask = "query", "decisions", *embedded.flags
    assert cli(*ask, "--format", "csv", "--json").json
    assert cli(*ask, "--json", "--format", "csv").out.startswith("type,")


def test_every_agent_is_offered():
    assert tuple(HOSTS) == AGENTS


def test_no_text_controls_the_terminal(cli, embedded, tmp_path):
    file = write_handoff(tmp_path / ".handoff", 1, decisions=["a\x1b[2Jb\x9b\u202ec"])
    embedded.sync(tmp_path)
    for args in (
        ["read", file],
        ["read", file, "--json"],
        ["explain", "--handoff", file],
        ["snapshot", *embedded.flags],
    ):
        assert "a\\u001b[2Jb\\u009b\\u202ec" in cli(*args).out


def test_a_closed_pipe_and_a_full_disk_give_no_traceback():
    with subprocess.Popen(
        [*COMMAND, "compile"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    if os.path.exists("/dev/full"):
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                [*COMMAND, "compile"], stdout=full, stderr=subprocess.PIPE, text=True
            )
        assert (done.returncode, done.stderr) == (
            3,
            "error[H040]: output: No space left on device\n",
        )


@pytest.mark.parametrize(
    ("args", "unwanted"),
    [
        (["--help"], HEAVY),
        (
            ["validate-model", "--model", "memory"],
            HEAVY - {"chardet", "jsonschema_rs", "lark", "yaml"},
        ),
    ],
)
def test_a_verb_imports_no_heavy_package_that_it_can_do_without(args, unwanted):
    script = (
        f"import sys; from graphmodel.cli import main; assert not main({args}); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not unwanted & set(loaded.stdout.split("\n")[-2].split())


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(verb, cli):
    outcome = cli(verb, "--help")
    assert (outcome.code, outcome.out.split()[:3]) == (0, ["Usage:", "graphmodel", verb])


def test_help_shows_the_everyday_verbs_and_leads_to_the_rest(cli):
    short, whole = cli("--help").out, cli("help", "all").out
    everyday, verbs = (re.findall(r"^  ([a-z-]+)  ", it, re.MULTILINE) for it in (short, whole))
    assert {"sync", "search", "compile", "setup", "brief"} <= set(everyday)
    assert {"export", "import", "import-saved", "hook", "publish"}.isdisjoint(everyday)
    assert re.search(r"^The file pipeline .*`graphmodel help all`$", short, re.MULTILINE)
    assert sorted(verbs) == sorted(VERBS)


def test_every_public_name_resolves_and_is_documented():
    assert all(getattr(graphmodel, name).__doc__ for name in graphmodel.__all__)


def test_compile_does_not_overwrite_a_model(cli, tmp_path):
    (model := tmp_path / "m.yaml").write_text("extends: default")
    assert cli("compile", "--model", model, "-o", model).code == 2
    assert model.read_text() == "extends: default"


def test_a_briefing_does_not_replace_a_handoff_of_another_graph(cli, embedded, tmp_path):
    embedded.sync(EXAMPLE)
    (file := tmp_path / "HANDOFF.md").write_text("## Decisions\n\n- Mine\n")
    assert cli("brief", "-o", file, *embedded.flags).code == 2
    assert file.read_text().endswith("Mine\n")


def test_sync_works_from_a_folder_that_was_deleted(cli, embedded, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert cli("sync", EXAMPLE, *embedded.flags).code == 0
