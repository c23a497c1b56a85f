import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tomlkit

import graphmodel
from graphmodel.agents import graphs
from graphmodel.agents.hosts import HOSTS
from tests.releases.stored import each_release
from tests.support import write_handoff

THEIRS = {"type": "command", "command": "say ready"}
NESTED = {"model": "é", "hooks": {"SessionStart": [{"hooks": [THEIRS]}], "Notification": []}}
SERVERS = {"mcpServers": {"other": {"command": "other"}}}
EXISTING = {
    "claude": {
        ".claude/settings.json": json.dumps(NESTED),
        ".claude/settings.local.json": json.dumps(NESTED, indent="\t", ensure_ascii=False),
        ".mcp.json": "\ufeff" + json.dumps(SERVERS, indent=4).replace("\n", "\r\n") + "\r\n",
    },
    "codex": {
        ".codex/config.toml": "# mine\nmodel = 'x'  # fast\n\n[mcp_servers.other]\ncommand='o'\n"
        "\n[tui]\ntheme = 'dark'\n"
    },
    "cursor": {
        ".cursor/hooks.json": json.dumps(
            {"version": 1, "hooks": {"sessionStart": [THEIRS]}}, indent=2
        )
    },
    "gemini": {".gemini/settings.json": json.dumps(NESTED | SERVERS, indent=2, ensure_ascii=False)},
}


@pytest.fixture
def project(folder, monkeypatch):
    write_handoff(folder, 1, decisions=["Keep orders in SQLite."])
    monkeypatch.chdir(folder.parent)
    return folder.parent


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def tree(top):
    return {path: path.is_file() and path.read_bytes() for path in top.rglob("*")}


def hooks_in(path):
    return json.loads(Path(path).read_text())["hooks"]


def server_in(path):
    text = Path(path).read_text("utf-8-sig")
    values = tomlkit.loads(text) if str(path).endswith(".toml") else json.loads(text)
    return (values.get("mcpServers") or values["mcp_servers"])["graphmodel"]


@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize("agent", HOSTS)
def test_it_merges_does_nothing_twice_and_is_undone(agent, has_settings, project, home, cli):
    host = HOSTS[agent]
    put(EXISTING[agent] if has_settings else {})
    before = tree(project)
    assert "would be created" in cli("setup", agent, "--dry-run").out
    assert tree(project) == before and cli("snapshot").code == 3

    first = cli("setup", agent)
    assert first.code == 0 and "1 changed" in first.out and f"hook {agent}" in first.out
    assert server_in(host.servers)["args"][-3:] == ["serve", "--project", host.project]
    hooks = json.loads(Path(host.folder, host.personal_hooks or host.hooks).read_text("utf-8"))[
        "hooks"
    ]
    assert all(f"graphmodel hook {agent}" in str(hooks[event][-1]) for event in host.events)
    installed = tree(project)

    second = cli("setup", agent)
    assert "up to date" in second.out and "0 changed, 1 unchanged" in second.out
    assert tree(project) == installed
    assert cli("setup", agent, "--remove").code == 0
    assert tree(project) == before
    assert not any((home / graphs.FOLDER).iterdir())
    assert "hold nothing" in cli("setup", agent, "--remove").out


def test_the_first_sync_has_memory_and_git_history(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for rule in ("Never use port 8000.", "Never edit the ledger."):
        (tmp_path / "HANDOFF.md").write_text(f"## Constraints\n- {rule}\n")
        subprocess.run("git add -A && git commit -qm c", shell=True, cwd=tmp_path, check=True)
    graphmodel.sync(tmp_path)  # with `default`, and no history
    assert graphmodel.setup("claude", folder=tmp_path).synced.model == "memory"
    assert graphmodel.search("port 8000", type="constraint").rows


def test_a_model_of_the_users_own_stays(project):
    put({"mine.yaml": "extends: default\nversion: 1\n"})
    graphmodel.sync(project, model="mine.yaml")
    assert graphmodel.setup("codex").synced.model.endswith("mine.yaml")


def _repository(folder):
    folder.mkdir()
    (folder / "HANDOFF.md").write_text(f"## Constraints\n- Never edit the {folder.name} ledger.\n")
    commit = "git init -q && git add -A && git commit -qm c"
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(("base", "expected"), [("default", "memory"), ("memory", "mine.yaml")])
def test_a_new_project_inherits_only_a_model_that_serves_as_memory(base, expected, tmp_path):
    (model := tmp_path / "mine.yaml").write_text(f"extends: {base}\nversion: 1\n")
    wiki, shop = _repository(tmp_path / "wiki"), _repository(tmp_path / "shop")
    graphmodel.sync(wiki, model=model)
    assert graphmodel.setup("claude", folder=shop).synced.model.endswith(expected)
    assert graphmodel.search("shop ledger", type="constraint", project="shop").rows
    assert graphmodel.sync(shop).model.endswith(expected)
    assert graphmodel.sync(wiki).model.endswith("mine.yaml")


def test_a_moved_project_keeps_its_own_model(tmp_path):
    (model := tmp_path / "mine.yaml").write_text("extends: default\nversion: 1\n")
    graphmodel.sync(shop := _repository(tmp_path / "shop"), model=model)
    graphmodel.sync(_repository(tmp_path / "other"), model="default")
    moved = shop.rename(tmp_path / "moved")
    assert graphmodel.setup("claude", folder=moved).synced.model.endswith("mine.yaml")


def test_a_project_without_handoffs_is_set_up(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    for agent in HOSTS:  # and no skill is taken for a handoff
        outcome = cli("setup", agent)
        assert (outcome.code, outcome.err) == (0, "") and "No handoffs here yet" in outcome.out


@pytest.mark.parametrize(
    ("agent", "file", "text", "words"),
    [
        ("claude", ".mcp.json", '{"mcpServers": {,}}', "invalid JSON"),
        ("claude", ".mcp.json", '{"mcpServers": []}', "`mcpServers` is not an object"),
        ("claude", ".claude/settings.local.json", '{"hooks": {"PreToolUse": 1}}', "is not a list"),
        ("cursor", ".cursor/mcp.json", "[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        ("gemini", ".gemini/settings.json", '{"a": "//"\n  // mine\n"b": 1}', "line 3"),
        ("codex", ".codex/config.toml", "model = ", "invalid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = 1", "is not a table"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_everything(agent, file, text, words, project, cli):
    put({file: text})
    before = tree(project)
    outcome = cli("setup", agent)
    assert outcome.code == 1 and words in outcome.err and file in outcome.err
    assert tree(project) == before and cli("snapshot").code == 3


@pytest.mark.parametrize(
    "text",
    [
        "[mcp_servers]\nother = { command = 'o' }\n",
        "mcp_servers = { other = { command = 'o' } }  # mine\n",
        "mcp_servers.other.command = 'o'\nmodel = 'x'\n",
        "[mcp_servers.other]\ncommand = 'o'\n[tui]\n[mcp_servers.third]\ncommand = 't'",
    ],
)
def test_every_way_to_write_a_toml_table_is_merged(text, project):
    put({".codex/config.toml": text})
    graphmodel.setup("codex")
    values = tomlkit.loads(Path(".codex/config.toml").read_text())
    assert values["mcp_servers"].pop("graphmodel")["args"][-3] == "serve"
    assert values == tomlkit.loads(text)
    graphmodel.setup("codex", remove=True)
    assert tomlkit.loads(Path(".codex/config.toml").read_text()) == values


def test_a_toml_entry_of_the_users_is_brought_up_to_date(project):
    rest = "# my look\n[tui]\ntheme = 'dark'\n"
    old = "[mcp_servers.graphmodel]\ncommand = '/old/graphmodel'\nargs = [\n  'serve',\n]\n\n"
    put({".codex/config.toml": f"{old}[mcp_servers.graphmodel.env]\n'A b' = 'c'\n\n{rest}"})
    graphmodel.setup("codex")
    server = server_in(".codex/config.toml")
    assert server["env"] == {"A b": "c"} and "--project" in server["args"]
    graphmodel.setup("codex", remove=True)
    assert Path(".codex/config.toml").read_text() == rest


def test_what_the_user_added_to_ours_stays(project, cli):
    old = {"type": "command", "command": "'/old place/graphmodel' hook claude"}
    server = {"command": "graphmodel", "args": ["serve"], "env": {"A": "b"}}
    put(
        {
            ".claude/settings.json": json.dumps(
                {"hooks": {"SessionStart": [{"hooks": [old, THEIRS]}]}}
            ),
            ".mcp.json": json.dumps({"mcpServers": {"graphmodel": server}}),
        }
    )
    assert "- hooks.SessionStart" in cli("setup", "claude").out
    assert hooks_in(".claude/settings.json") == {"SessionStart": [{"hooks": [THEIRS]}]}
    (ours,) = hooks_in(".claude/settings.local.json")["SessionStart"]
    assert "hook claude" in str(ours) and "old place" not in str(ours) and "say" not in str(ours)
    assert server_in(".mcp.json")["env"] == {"A": "b"}
    skill = Path(".claude/skills/graphmodel-handoff/SKILL.md")
    skill.write_text(edited := skill.read_text().replace("Decisions", "Choices"))
    for flags in ((), ["--remove"]):
        assert "was edited" in cli("setup", "claude", *flags).err
        assert skill.read_text() == edited


def test_user_settings_go_where_each_agent_reads_them(project, home, tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    before = tree(project)
    written = {f.path for agent in HOSTS for f in graphmodel.setup(agent, user=True).files}
    assert {path for path in written if path.suffix in (".json", ".toml")} == {
        Path(graphs.file()),
        *(home / ".claude.json", home / ".claude/settings.json", home / ".gemini/settings.json"),
        *(home / ".cursor/hooks.json", home / ".cursor/mcp.json"),
        *(tmp_path / "codex/hooks.json", tmp_path / "codex/config.toml"),
    }
    assert tree(project) == before


@pytest.mark.parametrize("agent", HOSTS)
def test_the_project_holds_no_path_and_no_graph(agent, project, graph, monkeypatch, cli):
    if graph.target.db:
        monkeypatch.setenv("GRAPHMODEL_DB", named := f"{graph.target.db} $x")
    else:
        monkeypatch.setenv("NEO4J_URI", named := graph.target.uri)
    assert cli("setup", agent).code == 0
    written = b"".join(filter(None, tree(project).values())).decode()
    assert named not in written and sys.prefix not in written and str(Path.home()) not in written
    assert graphs.graph_for(str(project)) == graphmodel.Target(
        **{"db" if graph.target.db else "uri": named}
    )
    for key, value in HOSTS[agent].password.items():
        assert server_in(HOSTS[agent].servers).get(key) == (graph.target.uri and value)


def test_a_project_keeps_its_graph_until_another_is_named(project, tmp_path_factory):
    first, second = (str(tmp_path_factory.mktemp("graph") / "g.kgl") for _ in range(2))
    graphmodel.setup("codex", target=graphmodel.Target(db=first))
    assert not graphmodel.setup("codex").files
    graphmodel.setup("cursor")
    graphmodel.setup("codex", remove=True)
    assert graphs.graph_for(str(project / "src")) == graphmodel.Target(db=first)
    assert graphs.graph_for(f"{project}-other") == graphmodel.Target()
    graphmodel.setup("cursor", target=graphmodel.Target(db=second))
    assert graphs.graph_for(str(project)) == graphmodel.Target(db=second)


def test_git_does_not_pick_up_the_personal_file(project):
    subprocess.run(["git", "init", "-q"], check=True)
    Path(".git/info/exclude").write_text("mine")
    for _ in range(2):
        graphmodel.setup("claude")
    status = subprocess.check_output(["git", "status", "--short", "-uall"], text=True)
    assert ".mcp.json" in status and "settings" not in status
    assert Path(".git/info/exclude").read_text() == "mine\n**/.claude/settings.local.json\n"


@pytest.mark.parametrize("agent", HOSTS)
def test_edits_of_our_hooks_stay(agent, project):
    graphmodel.setup(agent)
    file = Path(HOSTS[agent].folder, HOSTS[agent].personal_hooks or HOSTS[agent].hooks)
    text = file.read_text().replace('"timeout": 30', '/* slow disk */ "timeout": 95')
    text = text.replace('"matcher": "', '"matcher": "Mine|').replace('"."', '".", "--no-mask"')
    file.write_text(text := text.replace(f"hook {agent}", f"hook {agent} --deadline 80"))
    assert not graphmodel.setup(agent).files and file.read_text() == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "/v/bin/python3 -m graphmodel hook codex --deadline 5",
            "graphmodel hook codex --deadline 5",
        ),
        ('"C:/my env/graphmodel.exe" hook codex', "graphmodel hook codex"),
        ("'/o'\"'\"'neil/graphmodel' hook codex --db '/gone/a b.kgl'", "graphmodel hook codex"),
        ("TZ=UTC /v/bin/graphmodel hook codex 2>>log", "TZ=UTC graphmodel hook codex 2>>log"),
        ("uv run graphmodel hook codex --db ~/g.kgl", "uv run graphmodel hook codex --db ~/g.kgl"),
    ],
)
def test_an_older_command_is_mended_in_its_place(old, new, project):
    ours = {"matcher": "startup", "hooks": [{"command": old, "timeout": 7}]}
    put(
        {
            ".codex/hooks.json": json.dumps(
                {"hooks": {"SessionStart": [ours, {"hooks": [THEIRS]}, ours]}}
            )
        }
    )
    graphmodel.setup("codex")
    mended, theirs = hooks_in(".codex/hooks.json")["SessionStart"]
    assert mended["hooks"][0].pop("command").endswith(f"; {new}; exit 0")
    assert mended == {"matcher": "startup", "hooks": [{"timeout": 7}]}
    assert theirs == {"hooks": [THEIRS]} and graphs.graph_for(str(project)) == graphmodel.Target()


def test_a_repository_cannot_choose_a_remote_server(project, cli):
    line = "graphmodel hook cursor --uri neo4j+s://graph.invalid --allow-remote"
    put({".cursor/hooks.json": json.dumps({"hooks": {"sessionStart": [{"command": line}]}})})
    before = tree(project)
    outcome = cli("setup", "cursor")
    assert outcome.code == 3 and "--allow-remote" in outcome.err and tree(project) == before


def test_a_server_that_is_started_in_the_users_own_way_stays(project):
    server = {"command": "uvx", "args": ["--from", "graphmodel[mcp]", "graphmodel", "serve"]}
    put({".mcp.json": json.dumps({"mcpServers": {"graphmodel": server}})})
    graphmodel.setup("claude")
    assert server_in(".mcp.json") == server


@each_release("settings")
@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("agent", HOSTS)
def test_a_second_setup_mends_what_a_release_wrote(release, agent, scope, project, home):
    top, user = (home, True) if scope == "user" else (project, False)
    target = graphmodel.Target(db=home / "mine.kgl")

    def settings():
        files = [*top.glob(".*/*.json"), *top.glob(".*/*.toml"), *top.glob(".*.json")]
        return {file: file.read_text() for file in files}

    graphmodel.setup(agent, user=user, target=target)
    fresh = settings()
    for pin in sorted((release.folder / "settings").iterdir()):
        graphmodel.setup(agent, user=user, remove=True)
        for file in release.restore_settings(pin.stem, scope, agent, top):
            if file.suffix == ".json":
                file.write_text(file.read_text().replace('"timeout": 30', '"timeout": 95'))
        edited = "".join(settings().values()).count('"timeout": 95')
        graphmodel.setup(agent, user=user, target=target)
        mended = "".join(settings().values())
        assert settings().keys() == fresh.keys()
        assert mended.count(f"; graphmodel hook {agent}; exit 0") == len(HOSTS[agent].events)
        assert mended.count('"timeout": 95') == edited > 0
        assert all(f'"{it}"' in mended for _, it in HOSTS[agent].events.values() if it)
        assert not re.search("/graphmodel[\"' ]|python|--db|--uri", mended)


def test_the_graph_that_an_older_command_named_is_kept(project, home):
    line = f"/old/graphmodel hook claude --namespace mine --db '{home}/my graph.kgl' --deadline 5"
    put(
        {
            ".claude/settings.json": json.dumps(
                {"hooks": {"SessionStart": [{"hooks": [{"command": line}]}]}}
            )
        }
    )
    graphmodel.setup("claude")
    assert graphs.graph_for(str(project)) == graphmodel.Target(
        namespace="mine", db=f"{home}/my graph.kgl"
    )
    assert "hook claude --deadline 5;" in Path(".claude/settings.local.json").read_text()
    assert (home / "my graph.kgl").exists() and not Path(".claude/settings.json").exists()
