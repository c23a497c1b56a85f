"""Every test runs in a private home, and every graph test on both real engines."""

import os
import secrets
import shutil
import socket
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import graphmodel
from graphmodel.cli import main
from runtime import local_neo4j
from tests.support import EXAMPLE, RELEASE, Graph, Outcome, lacking

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

pytest_plugins = ["tests.asking"]

SHARED = Path(__file__).resolve().parents[2] / "shared"
# These servers live too briefly to repay Java's optimising compiler, its concurrent collector or
# the verification of Neo4j's classes. Without that compiler, the default code cache is too small.
JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC"
    " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)

# Their tests that need Neo4j are marked `slow`. The laws go over the same ground on it.
SLOW_ON_A_SERVER = ("agents", "answers", "faults", "releases", "syncing")


def pytest_configure(config):
    """Modules are imported before any fixture runs, and some of them fill the cache."""
    cache = tempfile.TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    os.environ["XDG_CACHE_HOME"] = cache.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Under xdist, keep together the tests of each Neo4j server, and otherwise of each file.

    A server takes long to start and to warm up, so only one worker should have it.
    """
    servers = ["neo4j_server", "spare_home"]

    def group(item):
        if hasattr(item, "callspec") and item.callspec.params.get("graph") == "neo4j":
            return "neo4j_server"
        file = item.nodeid.partition("::")[0]
        return next((name for name in servers if name in item.fixturenames), file)

    for item in items:
        if group(item) in servers and item.path.parent.name in SLOW_ON_A_SERVER:
            item.add_marker(pytest.mark.slow)
    if not hasattr(config, "workerinput"):
        return
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    # The servers' groups are the longest, so they start first.
    items.sort(key=lambda item: group(item) not in servers)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = "NEO4J_", "NEO_", "XDG_", "GRAPHMODEL_", "HANDOFF_", "GIT_"
            if name.startswith((*ours, "CLAUDE_", "CODEX_", "GEMINI_")):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        patch.setenv("JAVA_TOOL_OPTIONS", JAVA_OPTIONS)
        # Otherwise every process that a test starts compiles the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("COLUMNS", "")  # which `readline` sets behind `os.environ`'s back
        patch.delenv("COLUMNS")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.chdir(folder)  # in this checkout, a command would answer for it alone
    return folder


@pytest.fixture(scope="session")
def public_handoffs():
    if not (SHARED / "handoffs").is_dir():
        lacking("the public handoffs are not beside this checkout, in ../shared/handoffs")
    return SHARED / "handoffs"


@pytest.fixture(scope="session")
def neo4j_tools():
    if reason := local_neo4j.missing_tool(RELEASE):
        lacking(f"no Neo4j: {reason}")


@pytest.fixture(scope="session")
def neo4j_server(neo4j_tools, tmp_path_factory):
    """The URI and password of one server for the whole run.

    TEST_NEO4J_PORT and TEST_NEO4J_PASSWORD name a running one instead, which the tests EMPTY.
    """
    if port := os.environ.get("TEST_NEO4J_PORT"):
        yield f"bolt://127.0.0.1:{port}", os.environ["TEST_NEO4J_PASSWORD"]
        return
    folder, password = tmp_path_factory.mktemp("neo4j"), secrets.token_urlsafe(16)
    # Planning a statement costs far more than running it here. Every test empties the graph, and
    # Neo4j would plan each statement again whenever the graph's size has changed much.
    keep_plans = {
        "dbms.cypher.min_replan_interval": "1h",
        "server.memory.query_cache.per_db_cache_num_entries": "4000",
    }
    with local_neo4j.running(
        folder, password, heap="1g", settings=keep_plans, release=RELEASE
    ) as server:
        yield server.uri, password
        server.process.kill()  # its data is thrown away, so nothing waits for a clean stop


@pytest.fixture
def embedded(tmp_path_factory):
    return Graph(graphmodel.Target(db=tmp_path_factory.mktemp("graph") / "graph.kgl"))


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    """The server's default namespace, with the whole database emptied first."""
    uri, password = neo4j_server
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    graph = Graph(graphmodel.Target(uri=uri))
    graph.clear()
    return graph


@pytest.fixture(params=["embedded", "neo4j"])
def graph(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cli(capsys):
    """Run the command in this process: `cli("sync", folder, *graph.flags)`."""

    def run(*args):
        capsys.readouterr()
        code = main([str(arg) for arg in args])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def example(tmp_path):
    """A copy of the example project."""
    return Path(shutil.copytree(EXAMPLE, tmp_path / EXAMPLE.name))


@pytest.fixture
def down(monkeypatch):
    """A server that is down: its port is bound, so nobody else gets it, but does not listen."""
    monkeypatch.setenv("NEO4J_PASSWORD", "never-checked")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield Graph(graphmodel.Target(uri=f"bolt://127.0.0.1:{held.getsockname()[1]}"))


@pytest.fixture(scope="session")
def program():
    """The path of a program that is no Python package, or a skip."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        return lacking(f"{names[0]} is not on PATH")

    return find


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shop" / ".handoff"
