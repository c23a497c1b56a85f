"""Run an authenticated Neo4j 5.26 on loopback without Docker. Needs Java 17 or 21, and Maven.

The password is read from NEO4J_PASSWORD and initialises a new data folder only.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

POM = Path(__file__).resolve().with_name("pom.xml")
CACHE = POM.parent.parent / ".cache"
START_SECONDS = 180


class ServerError(Exception):
    pass


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


def missing_tool() -> str | None:
    """Why no server can be started on this machine, if so."""
    for tool, name in (("java", "Java 17"), ("mvn", "Maven")):
        if not shutil.which(tool):
            return f"{name} is not installed (no `{tool}` on PATH)"
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', banner)
    return None if version and int(version[1]) >= 17 else "Java is older than 17"


def fetch_jars() -> Path:
    jars = CACHE / f"neo4j-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.is_dir():
        CACHE.mkdir(exist_ok=True)
        with (CACHE / "neo4j.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not jars.is_dir():  # another process may have fetched them during the wait
                _download(jars)
    return jars


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(
    home: Path,
    password: str,
    port: int | None = None,
    heap: str = "2g",
    settings: Mapping[str, str] | None = None,
    java_options: Sequence[str] = (),
) -> Iterator[Server]:
    """A server that keeps its data under `home` and stops when the block ends."""
    if reason := missing_tool():
        raise ServerError(reason)
    port = port or free_port()
    if _listening(port):
        raise ServerError(f"port {port} is taken; choose another with --port")
    home = home.resolve()
    is_new = not (home / "data" / "databases").exists()
    if is_new and (len(password) < 8 or not password.isprintable()):
        raise ServerError("set NEO4J_PASSWORD to at least 8 printable characters")
    _configure(home, port, settings or {})
    java = ["java", "-cp", f"{fetch_jars()}/*"]
    environment = {name: v for name, v in os.environ.items() if not name.startswith("NEO4J_")}
    environment |= {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
    if is_new:
        _set_password(java, environment, home, password)
    command = [
        *java,
        f"-Xmx{heap}",
        *java_options,
        *(f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "sun.nio.ch")),
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
        "--console-mode",
    ]
    log = home / "console.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while b" Started." not in log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                raise ServerError(f"Neo4j did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.2)
        yield Server(port, process)
    finally:
        process.terminate()
        try:
            process.wait(60)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _download(jars: Path) -> None:
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        command = [
            *("mvn", "-q", "-B", "-f", str(POM), "dependency:copy-dependencies"),
            f"-Dmaven.repo.local={scratch}/repository",
            f"-DoutputDirectory={scratch}/lib",
            "-DincludeScope=runtime",
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            output = (done.stdout + done.stderr)[-2000:]
            raise ServerError(f"Maven could not fetch Neo4j:\n{output}")
        Path(scratch, "lib").rename(jars)


def _configure(home: Path, port: int, extra: Mapping[str, str]) -> None:
    settings = {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"127.0.0.1:{port}",
        "server.bolt.advertised_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "server.memory.pagecache.size": "512m",
        "dbms.security.auth_enabled": "true",
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "dbms.usage_report.enabled": "false",
        "db.tx_log.preallocate": "false",
        **extra,
    }
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "conf").mkdir(exist_ok=True)
    (home / "conf" / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))


def _set_password(java: list[str], environment: dict[str, str], home: Path, password: str) -> None:
    # The launcher reads its arguments from a pipe, so the password is in no file or process list.
    quoted = password.replace("\\", "\\\\").replace('"', '\\"')
    arguments = f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"\n'
    done = subprocess.run(
        [*java, "@/dev/stdin"], input=arguments, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise ServerError(f"Neo4j refused the initial password; see the logs under {home}")


def _listening(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


def main() -> int:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, default=data / "handoff-memory" / "neo4j")
    parser.add_argument("--port", type=int, default=os.environ.get("NEO4J_BOLT_PORT") or "7687")
    parser.add_argument("--heap", default="2g")
    args = parser.parse_args()
    if not 0 < args.port < 2**16:
        parser.error("--port is a number from 1 to 65535")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    password = os.environ.get("NEO4J_PASSWORD", "")
    try:
        with running(args.home, password, args.port, args.heap) as server:
            print(f"Neo4j is ready at {server.uri}; Ctrl-C stops it", flush=True)
            return server.process.wait()
    except KeyboardInterrupt:
        return 0
    except (ServerError, OSError) as cause:
        print(f"error: {cause}", file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main())
