"""Roots, as the user names them, to collections of handoffs with their identities."""

from __future__ import annotations

import os
import stat
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

from graphmodel import git
from graphmodel.diagnostics import Code, Diagnostic, GraphModelError, Span, error, warning
from graphmodel.files import disk, slashed
from graphmodel.files.stamps import learned
from graphmodel.files.text import is_storable, misnamed, reading, unreadable
from graphmodel.markdown.private import Mark
from graphmodel.sources.address import Address, FileKey
from graphmodel.sources.identity import first_envelope, read_identity, write_identity
from graphmodel.sources.ids import derived_collection_id, set_id
from graphmodel.sources.places import META_SUFFIX, Places, is_markdown, meta_name
from graphmodel.sources.project import Project, project_root
from graphmodel.sources.search import Find, Listed, Previewer, Search, find_of, is_project
from graphmodel.sources.sets import SetFinder

Identity = Literal["file", "envelope", "remote", "derived"]


@dataclass(frozen=True, slots=True)
class Share:
    """What one checkout gives of a collection that others have too. File names are NFC."""

    left_out: frozenset[str] = frozenset()  # the files that another checkout gives
    versions: Mapping[str, str] = field(default_factory=dict)  # for `FileKey.branch`
    branches: Mapping[str, str] = field(default_factory=dict)  # of files that only this one has
    state_folders: tuple[Path, ...] = ()  # those of the others
    earlier: tuple[git.Checkout, ...] = ()  # those that give the revisions in their own history
    marks: Mapping[str, frozenset[Mark]] = field(default_factory=dict)  # in the others' versions


@dataclass(frozen=True, slots=True)
class Collection:
    """One handoff folder, one rolling file, or one document set of a project."""

    id: str  # the technical project id
    identity: Identity
    folder: str  # as in `Address`
    set: str | None  # None for handoffs
    state_folder: Path  # holds `graph-project-id` and `graph-ai-cache.json`
    rolling: bool
    repository: Path | None
    files: tuple[str, ...]  # the selected handoffs, from `directory`; none once deleted
    whole: bool  # False where only some files were named, so that none may count as gone
    directory: str  # `folder`, or the folder of the rolling file
    source_directory: str
    metas: frozenset[str] = field(repr=False)
    project: Project = field(repr=False, compare=False)
    share: Share = field(default=Share(), repr=False, compare=False)
    data: str = ""  # the set's `data`, whose files are then the `metas`

    @property
    def top(self) -> str | None:
        """`repository`, spelled as a checkout's `top` is."""
        return slashed.of(self.repository) if self.repository else None

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set)

    def project_id(self, stated: str | None = None) -> str:
        """The canonical id of the project, for a file that may state one of its own."""
        return self.project.id(self.address, stated)

    def gives(self, file: FileKey) -> bool:
        """False for a file or a revision that another checkout gives."""
        if file.commit:
            return not any(file.commit in checkout.commits for checkout in self.share.earlier)
        return file.name not in self.share.left_out

    def branch_of(self, file: FileKey) -> str | None:
        """The branch of a handoff that only this checkout has."""
        branches = self.share.branches
        if self.rolling:  # its one file, under whichever name a revision had
            return next(iter(branches.values()), None)
        return branches.get(file.name)


class Discovery(NamedTuple):
    collections: tuple[Collection, ...]
    empty_roots: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]
    copies: tuple[Collection, ...] = ()  # set aside, because an earlier one has their identity
    checkouts: frozenset[str] = frozenset()  # the git work trees that the search was in


def discover(
    roots: Sequence[str | os.PathLike[str]],
    previewer: Previewer,
    *,
    git_history: bool | Callable[[str], bool] = False,
    sets: SetFinder | None = None,
    strict: bool = False,
) -> Discovery:
    """The collections in `roots`: projects, handoff folders or files.

    `git_history` also finds rolling files that have been deleted; a callable is asked about each.
    `sets` also finds a model's documents. With `strict`, a refusal by git is raised.
    """
    finds: dict[Address, Find] = {}
    listed: Listed = {}
    empty_roots = []
    checkouts: set[str] = set()
    warnings: list[Diagnostic] = []
    for root in [os.fspath(root) for root in roots]:
        search = Search(previewer)
        search.takes_notes = not sets or sets.has_handoffs
        _search(root, search, git_history, strict)
        # A shell pattern such as `.handoff/*` also names the folder's README.
        if _is_beside_handoffs(root, roots, previewer.places):
            search.finds.clear()
        if sets:
            sets.add_to(search, root)
        warnings += search.warnings
        listed |= search.listed
        checkouts |= search.tops(slashed.realpath(root))
        if not search.finds:
            empty_roots.append(root)
        for find in sorted(search.finds, key=lambda find: str(find.address)):
            known = finds.setdefault(find.address, replace(find, files=set(), metas=set()))
            known.files |= find.files
            known.metas |= find.metas
            known.whole |= find.whole

    read = {f"{it.directory}/{name}" for it in finds.values() for name in it.files}
    read.update(it.directory for it in finds.values())  # another root may name what one skips
    warnings = [
        w for w in warnings if not (w.code is Code.SKIPPED and w.span and w.span.file in read)
    ]

    collections: dict[Address | str, Collection] = {}
    copies = []
    projects: dict[str, Project] = {}
    for find in finds.values():
        collection = _collection(find, previewer, projects, listed)
        # Worktrees share their derived ids, yet each has its own files and its own AI cache.
        key = find.address if collection.identity == "derived" else collection.id
        if (first := collections.setdefault(key, collection)) is not collection:
            copies.append(collection)
            warnings.append(same_identity(collection, first))
        checkouts.update(map(slashed.of, filter(None, [collection.repository])))
    return Discovery(
        tuple(collections.values()),
        tuple(empty_roots),
        tuple(dict.fromkeys(warnings)),
        tuple(copies),
        frozenset(checkouts),
    )


def same_identity(copy: Collection, first: Collection) -> Diagnostic:
    message = f"this has the same identity as {first.address}, which is used in its place"
    hint = "name one of them; if they are different projects, remove the copied identity"
    return warning(Code.SAME_IDENTITY, message, Span(str(copy.address)), hint)


def collection_of(
    file: str | os.PathLike[str], previewer: Previewer, sets: SetFinder | None = None
) -> Collection:
    """The collection of any one file, with only that file selected."""
    find = sets.find_of(os.fspath(file)) if sets else None
    find = find or find_of(_real_file(os.fspath(file)), previewer.places)
    return _collection(find, previewer, {}, {})


def create_identity(collection: Collection) -> Collection:
    """The collection under a lasting identity: `graph-project-id` is created if it has none."""
    if collection.identity != "derived":
        return collection
    return replace(collection, id=write_identity(collection.state_folder, None), identity="file")


def _search(root: str, search: Search, history: bool | Callable[[str], bool], strict: bool) -> None:
    places = search.places
    wanted = history if callable(history) else lambda _: history
    real = slashed.realpath(root)
    try:
        mode = disk.stat(root).st_mode
    except OSError as cause:
        if not (
            isinstance(cause, FileNotFoundError) and wanted(real) and _was_rolling(real, places)
        ):
            raise unreadable(root, cause) from None
        search.finds.append(Find(real, rolling=True, whole=True))
        return
    if stat.S_ISDIR(mode):
        search.folder(real)
        if history:
            search.finds += _deleted(real, search, places, wanted, strict)
    elif is_markdown(root) or is_markdown(real):
        search.file(_real_file(root))


def _is_beside_handoffs(root: str, roots: Sequence[str | os.PathLike[str]], places: Places) -> bool:
    if not _is_other_file(root, places):
        return False
    folder = os.path.dirname(root)
    beside = (os.fspath(it) for it in roots if os.path.dirname(it) == folder)
    has_handoffs = any(not _is_other_file(other, places) for other in beside)
    return has_handoffs and not is_project(folder or ".", places)


def _is_other_file(root: str, places: Places) -> bool:
    name = os.path.basename(root)
    return (
        bool(places.other_files.match(name))
        and not places.may_be_handoff(name)
        and disk.isfile(root)
    )


def _real_file(path: str) -> str:
    """A link to a file kept elsewhere belongs to the folder of the link, as a search finds it."""
    folder, name = os.path.split(path)
    folder, real = slashed.realpath(folder), slashed.realpath(path)
    stays = any(map(str.isdigit, name)) and not real.startswith(f"{folder}/")
    return slashed.join(folder, name) if stays else real


def _was_rolling(path: str, places: Places) -> bool:
    repository = git.top_of(os.path.dirname(path))
    if repository is None or not places.rolling_files.match(os.path.basename(path)):
        return False
    return bool(
        git.history.revisions(git.Checkout(repository), slashed.relpath(path, repository)).changes
    )


def _rolling_files_ever(checkout: git.Checkout, places: Places) -> list[str]:
    """The search is slow, so its answer is kept, unless it may name what is excluded."""
    find = partial(git.history.paths_ever, checkout, places.rolling_names)
    may_keep = not places.excluded.patterns
    given = checkout.tip, checkout.repository.shallow, may_keep
    subject = f"rolling files of {checkout.top}"
    kept = learned(subject, (), given, lambda: find() if may_keep else [])
    return kept if may_keep else find()


def _deleted(
    root: str, search: Search, places: Places, wanted: Callable[[str], bool], strict: bool
) -> Iterator[Find]:
    walked, repositories = search.walked, search.tops(root)
    # Searching a long history is slow, so first see whether any likely path is wanted at all.
    parents = (*places.usual_parents, ".handoff")
    likely = [*walked, *(f"{top}/{parent}" for top in repositories for parent in parents)]
    names = {spelling for name in places.rolling_names for spelling in (name, name.lower())}
    if not any(wanted(f"{folder}/{name}") for folder in likely for name in names):
        return
    for repository in sorted(repositories):
        try:
            paths = _rolling_files_ever(git.Checkout(repository), places)
        except git.GitError as refusal:
            if strict:
                raise
            search.warnings.append(refusal.as_warning())
            continue
        for relative in paths:
            path = f"{repository}/{relative}"
            folders = path[len(root) + 1 :].split("/")[:-1]
            steps = accumulate(folders, lambda above, name: f"{above}/{name}")
            searched = path.startswith(f"{root}/") and all(map(places.is_walked, steps))
            deleted = searched and not disk.isfile(path)
            if deleted and wanted(path) and not places.excluded.covers(path):
                yield Find(path, rolling=True, whole=True)


def _collection(
    find: Find, previewer: Previewer, projects: dict[str, Project], listed: Listed
) -> Collection:
    directory, files = find.directory, tuple(sorted(find.files))
    _check_names(find.folder, files)
    state_folder = _state_folder(find)
    identity: Identity = "file"
    id = read_identity(state_folder)
    repository = git.top_of(directory)
    if id is None and find.set:
        identity, id = "remote", _id_by_remote(find.folder, find.set)
    elif id is None:
        identity, id = "envelope", first_envelope(_meta_files(find))
    if id is None:
        place = Address(git.in_main_worktree(find.folder), find.set)
        identity, id = "derived", derived_collection_id(place)
    root = directory if find.set else project_root(directory, repository, previewer.places)
    inside = slashed.relpath(directory, repository) if repository else os.path.basename(directory)
    return Collection(
        id=id,
        identity=identity,
        folder=find.folder,
        set=find.set,
        state_folder=state_folder,
        rolling=find.rolling,
        repository=Path(repository) if repository else None,
        files=files,
        whole=find.whole,
        directory=directory,
        source_directory=unicodedata.normalize("NFC", "." if find.set else inside or "."),
        metas=frozenset(_data_files(find, previewer.places) if find.data else find.metas),
        data=find.data,
        project=projects.setdefault(root, Project(root, previewer, listed)),
    )


def _id_by_remote(root: str, set: str) -> str | None:
    """Equal in every clone, so that a set needs no identity file to be in a shared graph."""
    with git.unless_refused():
        if (checkout := git.checkout_at(root)) and not os.path.isabs(checkout.repository.origin):
            return set_id(checkout.repository.origin, set)
    return None


def _state_folder(find: Find) -> Path:
    if find.set:
        return Path(find.folder, ".handoff", f"{find.set}.documents")
    if not find.rolling:
        return Path(find.folder)
    usual = Path(find.directory, ".handoff", os.path.basename(find.folder))
    # `HANDOFF.md` and `.handoff/HANDOFF.md` can both be handoffs.
    aside = usual.with_name(f"{usual.name}.state")
    return aside if disk.isfile(usual) or disk.isdir(aside) else usual


def _data_files(find: Find, places: Places) -> Iterator[str]:
    for name in {meta_name(file, find.data) for file in find.files}:
        if disk.isfile(path := f"{find.directory}/{name}") and not places.excluded.covers(path):
            yield name


def _meta_files(find: Find) -> list[str]:
    metas = find.metas
    if not find.whole:  # the envelope of any handoff speaks for the collection
        metas = {
            slashed.relpath(slashed.join(folder, name), find.folder)
            for folder in {
                find.folder,
                *(os.path.dirname(f"{find.folder}/{f}") for f in find.files),
            }
            for name in _names(folder)
            if name.endswith(META_SUFFIX)
        }
    return [slashed.join(find.directory, name) for name in sorted(metas)]


def _names(folder: str) -> list[str]:
    with reading(folder):
        return disk.listdir(folder)


def _check_names(folder: str, files: tuple[str, ...]) -> None:
    if is_storable(whole := "/".join([folder, *files])) and unicodedata.is_normalized("NFC", whole):
        return
    paths = [f"{folder}/{name}" for name in files] if is_storable(folder) else [folder]
    if faults := [misnamed(path) for path in paths if not is_storable(path)]:
        raise GraphModelError(faults)
    seen: dict[str, str] = {}
    for name, path in zip(files, paths, strict=True):
        if seen.setdefault(unicodedata.normalize("NFC", name), name) != name:
            message = "two files have this name and differ only in how its accents are encoded"
            raise error(Code.INCONSISTENT_INPUT, message, Span(path), "rename or remove one")
