"""A server that one test may have to itself. It speaks TLS and has Compose's settings."""

import subprocess
from contextlib import ExitStack

import yaml

import graphmodel
from runtime import local_neo4j
from tests.support import RELEASE, ROOT, Graph

PASSWORD = 'a "quoted" \\ pass/word'
# graphmodel takes it for another host's name; the resolver reads it as 127.0.0.1, with no look-up.
REMOTE = "127.1"


def compose_settings():
    """By the image's rule for names. Neo4j does not start with a setting that it does not know."""
    compose = yaml.safe_load((ROOT / "runtime/compose.yaml").read_text())
    return {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in compose["services"]["neo4j"]["environment"].items()
        if name != "NEO4J_AUTH" and "$" not in value
    }


class Spare(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home, self.port, self.process = home, local_neo4j.free_port(), None
        self.graph = Graph(graphmodel.Target(uri=f"bolt://127.0.0.1:{self.port}"))
        self.certificate = home / "tls/public.crt"
        self.certificate.parent.mkdir()
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=graphmodel-test"
        names = ["-addext", f"subjectAltName=DNS:{REMOTE},IP:127.0.0.1"]
        files = ["-keyout", home / "tls/private.key", "-out", self.certificate]
        subprocess.run([*request.split(), *names, *files], check=True, capture_output=True)

    def start(self):
        if self.process is None or self.process.poll() is not None:
            settings = compose_settings() | {
                "db.memory.transaction.max": "12m",
                "server.bolt.tls_level": "OPTIONAL",
                "dbms.ssl.policy.bolt.enabled": "true",
                "dbms.ssl.policy.bolt.base_directory": "tls",
                "dbms.ssl.policy.bolt.client_auth": "NONE",
            }
            server = local_neo4j.running(
                self.home, PASSWORD, self.port, "512m", settings, release=RELEASE
            )
            self.process = self.enter_context(server).process
