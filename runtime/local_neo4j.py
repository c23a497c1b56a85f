"""Run an authenticated Neo4j on loopback without Docker. Needs Java and Maven.

The password is read from NEO4J_PASSWORD and initialises a new data folder only.
"""

from __future__ import annotations

import argparse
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
from functools import cache
from pathlib import Path
from typing import NamedTuple

POM = Path(__file__).resolve().with_name("pom.xml")
CACHE = POM.parent.parent / ".cache"
START_SECONDS = 180
# As the configuration file of a new install has it, and with nothing that calls home.
_NEWER = {"db.query.default_language": "CYPHER_25", "dbms.fleet_manager.enabled": "false"}


class Release(NamedTuple):
    version: str
    java: int  # the oldest that runs it
    main: str  # the server's class


RELEASES = {
    "5.26": Release("5.26.30", 17, "CommunityEntryPoint"),
    "newest": Release("2026.10.2", 21, "Neo4jCommunity"),
}
DEFAULT = "5.26"


class ServerError(Exception):
    pass


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


def missing_tool(release: str = DEFAULT) -> str | None:
    """Why no server of that release can be started on this machine, if so."""
    if not find_java(release):
        return f"Java {RELEASES[release].java} or newer is not installed, or not in JAVA_HOME"
    return None if shutil.which("mvn") else "Maven is not installed (no `mvn` on PATH)"


@cache
def find_java(release: str) -> str | None:
    """The first that is new enough: on PATH, in JAVA_HOME, or installed beside the first."""
    first = shutil.which("java")
    homes = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    if first and len(above := Path(first).resolve().parents) > 2:
        homes += sorted(above[2].iterdir())
    for java in filter(None, [first, *(shutil.which("java", path=home / "bin") for home in homes)]):
        banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
        version = re.search(r'version "(\d+)', banner)
        if version and int(version[1]) >= RELEASES[release].java:
            return java
    return None


def java_command(release: str, artifact: str = "neo4j") -> list[str]:
    """Java with one of Neo4j's programs on its class path: `neo4j` or `cypher-shell`."""
    if reason := missing_tool(release):
        raise ServerError(reason)
    version = RELEASES[release].version
    jars = CACHE / f"{artifact}-{version}"
    if not jars.is_dir():
        _download(artifact, version, jars)
    opened = "java.nio", "java.io", "java.util.concurrent", "sun.nio.ch"
    opens = (f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened)
    return [str(find_java(release)), *opens, "-cp", str(jars / "*")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def prepare(
    home: Path,
    password: str,
    port: int = 7687,
    settings: Mapping[str, str] | None = None,
    release: str = DEFAULT,
) -> None:
    """Write the configuration and, for a new home, the password."""
    is_new = not (home / "data" / "databases").exists()
    if is_new and (len(password) < 8 or not password.isprintable()):
        raise ServerError("set NEO4J_PASSWORD to at least 8 printable characters")
    _configure(home, port, {**({} if release == DEFAULT else _NEWER), **(settings or {})})
    arguments = "dbms", "set-initial-password", "--", password
    if is_new and admin(home, *arguments, release=release).returncode:
        raise ServerError(f"Neo4j refused the initial password; see the logs under {home}")


def admin(
    home: Path, *arguments: str, release: str = DEFAULT, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Run `neo4j-admin`. Its arguments go through a pipe, so a password is in no process list."""
    quoted = (each.replace("\\", "\\\\").replace('"', '\\"') for each in arguments)
    return subprocess.run(
        [*java_command(release), "@/dev/stdin"],
        input=" ".join(["org.neo4j.cli.AdminTool", *(f'"{each}"' for each in quoted)]) + "\n",
        env=_environment(home),
        cwd=cwd,
        capture_output=True,
        text=True,
    )


@contextmanager
def running(
    home: Path,
    password: str,
    port: int | None = None,
    heap: str = "2g",
    settings: Mapping[str, str] | None = None,
    java_options: Sequence[str] = (),
    release: str = DEFAULT,
) -> Iterator[Server]:
    """A server that keeps its data under `home` and stops when the block ends."""
    if reason := missing_tool(release):
        raise ServerError(reason)
    port = port or free_port()
    if _listening(port):
        raise ServerError(f"port {port} is taken; choose another with --port")
    home = home.resolve()
    prepare(home, password, port, settings, release)
    command = [
        *java_command(release),
        f"-Xmx{heap}",
        *java_options,
        f"org.neo4j.server.{RELEASES[release].main}",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
        "--console-mode",
    ]
    log = home / "console.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=_environment(home), stdin=subprocess.DEVNULL, stdout=output, stderr=output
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


def _download(artifact: str, version: str, jars: Path) -> None:
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        command = [
            *("mvn", "-q", "-B", "-f", str(POM), "dependency:copy-dependencies"),
            *(f"-Dartifact={artifact}", f"-Drelease={version}"),
            f"-Dmaven.repo.local={scratch}/repository",
            f"-DoutputDirectory={scratch}/lib",
            "-DincludeScope=runtime",
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            output = (done.stdout + done.stderr)[-2000:]
            raise ServerError(f"Maven could not fetch Neo4j:\n{output}")
        try:
            Path(scratch, "lib").rename(jars)
        except OSError:
            if not jars.is_dir():  # else another process was faster
                raise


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


def _environment(home: Path) -> dict[str, str]:
    others = {name: v for name, v in os.environ.items() if not name.startswith("NEO4J_")}
    return others | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}


def _listening(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


def main() -> int:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--port", type=int, default=os.environ.get("NEO4J_BOLT_PORT") or "7687")
    parser.add_argument("--heap", default="2g")
    parser.add_argument("--release", choices=list(RELEASES), default=DEFAULT)
    args = parser.parse_args()
    # A newer server would upgrade the store for good, so each release has its own home.
    name = "neo4j" if args.release == DEFAULT else f"neo4j-{args.release}"
    home = args.home or data / "handoff-memory" / name
    if not 0 < args.port < 2**16:
        parser.error("--port is a number from 1 to 65535")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    password = os.environ.get("NEO4J_PASSWORD", "")
    try:
        with running(home, password, args.port, args.heap, release=args.release) as server:
            print(f"Neo4j is ready at {server.uri}; Ctrl-C stops it", flush=True)
            return server.process.wait()
    except KeyboardInterrupt:
        return 0
    except (ServerError, OSError) as cause:
        print(f"error: {cause}", file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main())
