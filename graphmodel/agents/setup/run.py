"""`setup`: which files and which graph, the first sync, and the writes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from graphmodel import git
from graphmodel.agents import graphs
from graphmodel.agents.hosts import Host, host_named
from graphmodel.agents.setup import entries, launcher
from graphmodel.agents.setup.settings import SettingsFile
from graphmodel.agents.syncing import sync_project
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.engines.target import Embedded, Location, Server, Target, default_graph, resolve
from graphmodel.files import atomic, slashed
from graphmodel.files.text import read_bytes
from graphmodel.syncing.results import Progress, WriteResult


@dataclass(frozen=True)
class FileChange:
    path: Path
    change: str  # `created`, `changed` or `removed`
    lines: tuple[str, ...]  # each entry, after `+`, `~` or `-`


@dataclass(frozen=True)
class SetupResult:
    files: tuple[FileChange, ...]
    synced: WriteResult | None  # None with `remove`, or when there are no handoffs yet
    agent: str  # its full name
    next_step: str  # what is left for the user to do
    warnings: tuple[Diagnostic, ...] = ()
    read_only: bool = False


class _SettingsFiles(NamedTuple):
    hooks: Path
    servers: Path
    skill: Path
    shared_hooks: Path | None = None  # the team's file, where `hooks` is a personal one


class _Write(NamedTuple):
    path: Path
    data: bytes | None
    lines: list[str]
    is_program: bool = False

    def described(self) -> FileChange:
        change = "removed" if self.data is None else "changed" if self.path.exists() else "created"
        return FileChange(self.path, change, tuple(self.lines))


def setup(
    agent: str,
    *,
    folder: str | os.PathLike[str] = ".",
    user: bool = False,
    remove: bool = False,
    read_only: bool | None = None,
    ask: bool | None = None,
    dry_run: bool = False,
    target: Target | None = None,
    progress: Progress | None = None,
) -> SetupResult:
    """Sync the project in `folder`, and give `agent` the hooks, the MCP server and the skill.

    They go into the project's settings or, with `user`, into those for all projects. `remove`
    takes them out, and leaves the graph. Nothing is written unless every file can be parsed.
    Without a `target`, a project that was set up before keeps its graph. With `read_only`, which
    is remembered too, neither this nor a hook syncs. So is `ask=False`: no hook asks for a note.
    """
    host, project, home = host_named(agent), Path(os.path.realpath(folder)), Path.home().resolve()
    if project == home and not user:
        message = "this is the home folder, whose settings hold for every project"
        raise error(Code.BAD_USAGE, message, None, "run it in a project, or give `--user`")
    paths = _paths_of_user(host, home) if user else _paths_in(host, project)
    files = {it: SettingsFile(it) for it in (paths.hooks, paths.servers, paths.shared_hooks) if it}
    hooks, servers = files[paths.hooks], files[paths.servers]
    projects = SettingsFile(Path(graphs.file()))
    key = graphs.ALL_PROJECTS if user else str(project)
    moved = entries.take_hooks(files[paths.shared_hooks], host) if paths.shared_hooks else []
    location = None
    if remove:
        entries.take_hooks(hooks, host)
        entries.take_server(servers, host)
    else:
        named: dict[str, Any] = {}
        entries.put_hooks(hooks, host, agent, moved, named)
        entries.put_server(servers, host, named)
        target = _target(target or Target(), named, projects.get((key, "graph"), dict))
        location = resolve(target, create=True)
        if isinstance(location, Server):
            entries.add_to_server(servers, host, host.password)
    given = {graphs.READ_ONLY: read_only, graphs.NO_ASK: None if ask is None else not ask}
    old = projects.get((key,), dict)
    switches = [name for name, it in given.items() if (old.get(name) if it is None else it)]
    read_only = graphs.READ_ONLY in switches
    _record(projects, key, agent, location, switches)
    warnings = [] if remove else [*_left_to_do()]
    # In this order, a write that fails leaves no hook lost, and none without its graph.
    writes = [
        *_own_files(projects, home, remove),
        *(_kept_from_git(paths.hooks) if paths.shared_hooks and not remove else ()),
        *(_Write(it.path, it.to_bytes(), it.changes) for it in files.values() if it.changes),
        *_skill(paths.skill, remove, warnings),
    ]
    synced = None
    if location and project != home and not read_only:
        synced = sync_project(
            slashed.realpath(project), target, is_setup=True, dry_run=dry_run, progress=progress
        )
    changes = tuple(write.described() for write in writes)
    for write in () if dry_run else writes:
        _apply(write, home if user else project)
    return SetupResult(changes, synced, host.title, host.then, tuple(warnings), read_only)


def _paths_in(host: Host, top: Path) -> _SettingsFiles:
    skill = top / host.skills / entries.SKILL / "SKILL.md"
    hooks, servers = top / host.folder / host.hooks, top / host.servers
    if host.personal_hooks:
        return _SettingsFiles(hooks.with_name(host.personal_hooks), servers, skill, hooks)
    return _SettingsFiles(hooks, servers, skill)


def _paths_of_user(host: Host, home: Path) -> _SettingsFiles:
    usual, own = home / host.folder, Path(host.user_folder())
    paths = _paths_in(host, home)
    hooks, servers, skill = (
        own / path.relative_to(usual) if path.is_relative_to(usual) else path
        for path in (usual / host.hooks, paths.servers, paths.skill)
    )
    if servers.parent == home:  # `.mcp.json` is for projects only
        servers = (own if os.environ.get(host.folder_variable) else home) / f"{host.folder}.json"
    return _SettingsFiles(hooks, servers, skill)


def _target(given: Target, named: dict[str, Any], recorded: dict[str, Any]) -> Target:
    """The graph that this run names, else that of the agent's commands, else the last run's."""
    is_chosen = replace(given, password=None, allow_remote=False) != Target()
    if is_chosen or os.environ.get("NEO4J_URI") or os.environ.get("GRAPHMODEL_DB"):
        return given
    if "db" in named and not Path(named["db"]).parent.is_dir():  # it is on a colleague's machine
        named = {}
    return replace(given, **(named or recorded))


def _record(
    projects: SettingsFile, key: str, agent: str, location: Location | None, switches: list[str]
) -> None:
    """Note that `agent` is set up for that graph or, without one, that it no longer is."""
    old = projects.get((key,), dict)
    agents = set(projects.get((key, "agents"), list))
    agents = agents | {agent} if location else agents - {agent}
    graph = _fields_of(location) if location else old.get("graph", {})
    on = dict.fromkeys(switches, True)
    new: dict[str, Any] = {"agents": sorted(agents), "graph": graph, **on} if agents else {}
    if new == old:
        return
    if new:
        projects.set([key], new)
    else:
        projects.delete([key])
    graph_is = f"the graph is {location}" + ", which it only reads" * (graphs.READ_ONLY in on)
    graph_is += "; it asks for no notes" * (graphs.NO_ASK in on)
    projects.changes.append(f"+ {agent}: {graph_is}" if location else f"- {agent}")


def _own_files(projects: SettingsFile, home: Path, remove: bool) -> Iterator[_Write]:
    """The record of projects, and the launcher, which goes with the last of them."""
    if projects.changes:
        yield _Write(projects.path, projects.to_bytes(), projects.changes)
    for path, script in launcher.scripts(home):
        if not remove and not (path.exists() and path.read_bytes() == script):
            yield _Write(path, script, [], is_program=True)
        elif path.exists() and not projects.get((), dict):
            yield _Write(path, None, [])


def _kept_from_git(path: Path) -> Iterator[_Write]:
    """Through this clone's own list, since `.gitignore` is the team's."""
    with suppress(GraphModelError):  # git cannot read this repository, or the file is behind a link
        if (top := git.top_of(str(path.parent))) and git.index.not_ignored([path]):
            exclude = git.index.exclude_file(git.Checkout(top))
            pattern = f"**/{path.parent.name}/{path.name}"
            lines = read_bytes(exclude).splitlines() if exclude.exists() else []
            if pattern.encode() not in lines:
                yield _Write(exclude, b"\n".join([*lines, pattern.encode(), b""]), [f"+ {pattern}"])


def _left_to_do() -> Iterator[Diagnostic]:
    if find_spec("mcp") is None:
        message = "the MCP server will not start without the `mcp` package"
        yield warning(Code.SERVE, message, None, "install graphmodel with `[mcp]`")
    if os.name == "nt" and not launcher.is_on_path():
        message = "the MCP server will not start until `graphmodel` is on the agent's PATH"
        hint = "start the agent from this environment, or install graphmodel with `pipx`"
        yield warning(Code.SERVE, message, None, hint)


def _skill(path: Path, remove: bool, warnings: list[Diagnostic]) -> Iterator[_Write]:
    wanted = None if remove else entries.skill()
    found = read_bytes(path).replace(b"\r\n", b"\n") if path.exists() else None
    if found is not None and not entries.is_unedited_skill(found):
        message = "this skill was edited, so it stays as it is"
        warnings.append(warning(Code.HELD, message, Span(str(path)), "delete it to get ours"))
    elif found != wanted:
        yield _Write(path, wanted, [])


def _fields_of(location: Location) -> dict[str, Any]:
    """These name the graph to a process that has none of our variables."""
    fields: dict[str, tuple[Any, Any]] = {"namespace": (location.namespace, Target().namespace)}
    if isinstance(location, Embedded):
        default = os.path.realpath(default_graph(location.namespace))
        fields["db"] = location.file, "" if "XDG_DATA_HOME" in os.environ else default
    else:
        fields["uri"] = location.uri, ""
        fields["user"] = location.user, "neo4j"
        fields["database"] = location.database, "neo4j"
        fields["allow_remote"] = location.remote, False
    return {name: value for name, (value, default) in fields.items() if value != default}


def _apply(write: _Write, top: Path) -> None:
    path = write.path
    with atomic.writing(path):
        if write.data is not None:
            if path.parent.match(graphs.FOLDER):  # it names projects, and lies beside the graph
                atomic.make_private_folder(path.parent)
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.write(path, write.data)
            if write.is_program:
                path.chmod(0o700)
            return
        path.unlink()
    with suppress(OSError):  # at the first folder that holds something else
        for folder in path.parents:
            if top in folder.parents:
                folder.rmdir()
