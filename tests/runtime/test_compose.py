"""What Compose itself makes of the file. None of this needs a Docker engine."""

import json
import os
import subprocess

import pytest

from tests.support import ROOT, lacking

PASSWORD = "pa$$ word: #1"


@pytest.fixture(scope="module")
def config():
    for command in (["docker-compose"], ["docker", "compose"]):
        try:
            version = subprocess.run([*command, "version", "--short"], capture_output=True)
        except OSError:
            continue
        if version.returncode == 0 and not version.stdout.startswith(b"1."):
            break
    else:
        lacking("neither `docker-compose` (2 or newer) nor `docker compose` works")

    def run(*options, **variables):
        arguments = [*command, "-f", ROOT / "runtime/compose.yaml", "config", *options]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("COMPOSE_")}
        return subprocess.run(arguments, env=inherited | variables, capture_output=True, text=True)

    return run


def resolved(config, **variables):
    done = config("--format", "json", NEO4J_PASSWORD="12345678", **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_default_profile_is_one_authenticated_neo4j_on_a_named_volume(config):
    project = resolved(config)
    assert (project["name"], list(project["services"])) == ("handoff-memory", ["neo4j"])
    service = project["services"]["neo4j"]
    assert service["image"] == "neo4j:5.26.31-community"
    (data,) = (mount for mount in service["volumes"] if mount["target"] == "/data")
    assert project["volumes"][data["source"]]["name"] == "handoff-memory_handoff-memory-data"
    environment = service["environment"]
    assert environment["NEO4J_AUTH"] == "neo4j/12345678"
    assert environment["NEO4J_server_memory_heap_max__size"] == "2g"
    assert environment["NEO4J_dbms_usage__report_enabled"] == "false"
    # The image would take it for a setting, and a health check's arguments are public.
    assert "NEO4J_PASSWORD" not in environment
    assert "7474" in service["healthcheck"]["test"][-1]
    assert json.dumps(project).count("12345678") == 1


@pytest.mark.parametrize(
    ("variables", "http", "bolt"),
    [({}, "7474", "7687"), ({"NEO4J_HTTP_PORT": "1", "NEO4J_BOLT_PORT": "2"}, "1", "2")],
)
def test_the_ports_can_move_and_stay_on_loopback(config, variables, http, bolt):
    service = resolved(config, **variables)["services"]["neo4j"]
    ports = {(p["host_ip"], p["published"], p["target"]) for p in service["ports"]}
    assert ports == {("127.0.0.1", http, 7474), ("127.0.0.1", bolt, 7687)}


@pytest.mark.parametrize("variables", [{}, {"NEO4J_PASSWORD": ""}])
def test_there_is_no_default_password(config, variables):
    done = config("--quiet", **variables)
    assert done.returncode and "required variable NEO4J_PASSWORD is missing" in done.stderr


def test_a_quiet_check_prints_nothing(config):
    done = config("--quiet", NEO4J_PASSWORD=PASSWORD)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
