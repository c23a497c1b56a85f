"""`setup`: which files and which command, the first sync, and the writes."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from graphmodel.agents.hosts import HOSTS, Host
from graphmodel.agents.setup import entries
from graphmodel.agents.setup.settings import SettingsFile
from graphmodel.agents.syncing import sync_project
from graphmodel.diagnostics import Code, Diagnostic, Span, error, suggest, warning
from graphmodel.engines.location import Embedded, Location, Server, default_graph
from graphmodel.engines.target import Target, resolve
from graphmodel.executor.results import WriteResult
from graphmodel.files import atomic, slashed
from graphmodel.files.text import read_bytes
from graphmodel.ingest.writer import Progress
from graphmodel.recall.index.current import with_index


@dataclass(frozen=True)
class FileChange:
    path: Path
    change: str  # `created`, `changed` or `removed`
    lines: tuple[str, ...]  # each entry, after `+`, `~` or `-`


@dataclass(frozen=True)
class SetupResult:
    files: tuple[FileChange, ...]
    synced: WriteResult | None  # None with `remove`, or when there are no handoffs yet
    warnings: tuple[Diagnostic, ...] = ()


class _Paths(NamedTuple):
    hooks: Path
    servers: Path
    skill: Path


class _Write(NamedTuple):
    path: Path
    data: bytes | None
    lines: list[str]

    def described(self) -> FileChange:
        change = "removed" if self.data is None else "changed" if self.path.exists() else "created"
        return FileChange(self.path, change, tuple(self.lines))


def setup(
    agent: str,
    *,
    folder: str | os.PathLike[str] = ".",
    user: bool = False,
    remove: bool = False,
    dry_run: bool = False,
    target: Target | None = None,
    progress: Progress | None = None,
) -> SetupResult:
    """Sync the project in `folder`, and give `agent` the hooks, the MCP server and the skill.

    They go into the project's settings or, with `user`, into those for all projects. `remove`
    takes them out, and leaves the graph. Nothing is written unless every file can be parsed.
    """
    if agent not in HOSTS:
        raise error(Code.BAD_USAGE, f"there is no agent `{agent}`", None, suggest(agent, HOSTS))
    host, project, home = HOSTS[agent], Path(os.path.realpath(folder)), Path.home().resolve()
    if project == home and not user:
        message = "this is the home folder, whose settings hold for every project"
        raise error(Code.BAD_USAGE, message, None, "run it in a project, or give `--user`")
    paths = _paths_of_user(host, home) if user else _paths_in(host, project)
    location = None if remove else resolve(target, create=True)
    warnings: list[Diagnostic] = []
    writes = [*_settings(agent, paths, location), *_skill(paths.skill, remove, warnings)]
    synced = None
    if location and project != home:
        synced = sync_project(
            slashed.realpath(project), target, is_setup=True, dry_run=dry_run, progress=progress
        )
        if synced and not dry_run:  # a hook has no time to build it
            with_index(location, lambda *_: None, progress)
    if not remove and find_spec("mcp") is None:
        message = "the MCP server will not start without the `mcp` package"
        warnings.append(warning(Code.SERVE, message, None, "install graphmodel with `[mcp]`"))
    files = tuple(write.described() for write in writes)
    for write in () if dry_run else writes:
        _apply(write, home if user else project)
    return SetupResult(files, synced, tuple(warnings))


def _paths_in(host: Host, top: Path) -> _Paths:
    skill = top / host.skills / entries.SKILL / "SKILL.md"
    return _Paths(top / host.folder / host.hooks, top / host.servers, skill)


def _paths_of_user(host: Host, home: Path) -> _Paths:
    usual, moved = home / host.folder, os.environ.get(host.folder_variable)
    own = Path(moved).absolute() if moved else usual
    hooks, servers, skill = (
        own / path.relative_to(usual) if path.is_relative_to(usual) else path
        for path in _paths_in(host, home)
    )
    if servers.parent == home:  # `.mcp.json` is for projects only
        servers = (own if moved else home) / f"{host.folder}.json"
    return _Paths(hooks, servers, skill)


def _settings(agent: str, paths: _Paths, location: Location | None) -> Iterator[_Write]:
    host, hook, serve = HOSTS[agent], None, None
    if location:
        program, flags = _program(), _flags(location)
        hook = [*program, "hook", agent, *flags]
        serve = [*program, "serve", "--project", host.project, *flags]
    files = {path: SettingsFile(path) for path in (paths.hooks, paths.servers)}
    lines: dict[Path, list[str]] = {path: [] for path in files}
    lines[paths.hooks] += entries.put_hooks(files[paths.hooks], host, hook)
    more = host.server | (host.password if isinstance(location, Server) else {})
    lines[paths.servers] += entries.put_server(files[paths.servers], host, serve, more)
    return (_Write(path, files[path].to_bytes(), lines[path]) for path in files if lines[path])


def _skill(path: Path, remove: bool, warnings: list[Diagnostic]) -> Iterator[_Write]:
    wanted = None if remove else entries.skill()
    found = read_bytes(path).replace(b"\r\n", b"\n") if path.exists() else None
    if found is not None and not entries.is_unedited_skill(found):
        message = "this skill was edited, so it stays as it is"
        warnings.append(warning(Code.HELD, message, Span(str(path)), "delete it to get ours"))
    elif found != wanted:
        yield _Write(path, wanted, [])


def _program() -> list[str]:
    """The bare name where any shell finds it, so that settings can be shared. Else a full path."""
    ours = shutil.which("graphmodel", path=sysconfig.get_path("scripts"))
    found = shutil.which("graphmodel")
    if found and (not ours or os.path.samefile(found, ours)):
        # An environment is on the PATH only while it is activated.
        above = Path(found).parent.parent
        if not any((above / name).exists() for name in ("pyvenv.cfg", "conda-meta")):
            return ["graphmodel"]
    # On Windows an agent may run a hook in Bash, which would drop each backslash.
    return [slashed.of(ours)] if ours else [slashed.of(sys.executable), "-m", "graphmodel"]


def _flags(location: Location) -> list[str]:
    """These name the graph to a process that has none of our variables."""
    usual = Target()
    flags = {"--namespace": (location.namespace, usual.namespace)}
    if isinstance(location, Embedded):
        default = slashed.of(os.path.realpath(default_graph(location.namespace)))
        flags["--db"] = slashed.of(location.path), "" if "XDG_DATA_HOME" in os.environ else default
    else:
        flags["--uri"] = location.uri, ""
        flags["--user"] = location.user, "neo4j"
        flags["--database"] = location.database, "neo4j"
    named = [word for flag, (it, default) in flags.items() if it != default for word in (flag, it)]
    return [*named, "--allow-remote"] if location.remote else named


def _apply(write: _Write, top: Path) -> None:
    path = write.path
    try:
        if write.data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.write(path, write.data)
            return
        path.unlink()
    except OSError as cause:
        raise atomic.unwritable(path, cause) from None
    with suppress(OSError):  # at the first folder that holds something else
        for folder in path.parents:
            if top in folder.parents:
                folder.rmdir()
