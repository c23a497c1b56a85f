"""The texts that match a question, and the places where they stand."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from graphmodel.answers.projects import of_project
from graphmodel.answers.selection import Selection
from graphmodel.diagnostics import Code, error, suggest
from graphmodel.git import top_of
from graphmodel.searching.exact import number_of
from graphmodel.searching.question import SearchQuery, SearchTerm, with_any
from graphmodel.searching.tables import PASSAGE
from graphmodel.sources import register
from graphmodel.sources.address import Address
from graphmodel.store.store import AMONG, Store, listed

if TYPE_CHECKING:
    from graphmodel.answers.since import LaterWork

# These bound the time in a large index. SQLite's BM25 walks all texts of each term that it weighs.
FIRST_TEXTS = 3000  # a sentence is first looked for in about so many texts, by its rarest terms
COMMON = 20_000  # a term that so many texts hold is not weighed beside a rarer one
MANY, NEWEST_NOTES = 5000, 200  # of so many matches, those in so many notes are weighed first
NAMESAKES = 3  # a name that more files have names none

Scored = tuple[int, float]  # a text's id, and how well it matches

_PLACES = "places p JOIN notes n ON n.id = p.note"


class Filters(NamedTuple):
    """The part of the graph that a search is about."""

    project: str | None = None
    type: str | None = None  # a record type, or `PASSAGE`
    since: str | None = None
    min_confidence: float | None = None
    mask: bool = False


class IndexedCollection(NamedTuple):
    project: str
    collection: str
    folder: str
    set: str | None

    @property
    def address(self) -> Address:
        return Address(self.folder, self.set)


class IndexedType(NamedTuple):
    noun: str
    strict: bool
    warns: bool
    newest_only: bool
    open: str | None
    closed: str | None
    open_statuses: list[str]
    closed_statuses: list[str]
    weight: float


class Text(NamedTuple):
    id: int
    key: str  # follows from the next three alone
    type: str | None  # None for a passage
    heading: str
    text: str
    terms: str  # a line for each block of a passage
    heading_terms: str


class IndexedNote(NamedTuple):
    id: int
    project: str
    set: str | None  # of documents; None for a handoff
    file: str
    rank: int
    is_current: bool  # without git
    needs_git: bool
    is_aside: bool  # a document that gives no record


class IndexedPlace(NamedTuple):
    """A record or a passage in one note. It has what `repeats` needs of a record."""

    of: Text
    handoff: IndexedNote
    passage: int | None  # the text in which a record starts
    line: int | None
    role: str | None
    date: str | None
    part_rank: int
    in_newest_part: bool
    is_replaced: bool  # in an earlier revision of a file
    id: str
    lineage: str | None
    dropped_in: str | None
    dropped_on: str | None
    is_checked: bool
    status: str | None
    short_id: str | None
    last_line: int | None  # of a record that goes on in further passages

    @property
    def type(self) -> str:
        return self.of.type or ""

    @property
    def text(self) -> str:
        return self.of.text

    @property
    def rank(self) -> tuple[int, int]:
        return self.handoff.rank, self.part_rank

    @property
    def source(self) -> str:
        return f"{self.handoff.file}:{self.line}" if self.line else self.handoff.file

    def newest_first(self) -> tuple[int, int, int, str]:
        return -self.handoff.rank, -self.part_rank, self.line or 0, self.id


class ClosingRecord(NamedTuple):
    """The record that closed another."""

    id: str
    lineage: str
    text: str
    source: str
    rank: tuple[int, int]


class SearchIndex:
    """The part of an index that a search is about."""

    def __init__(self, store: Store, filters: Filters) -> None:
        self.db, self.filters, self.mask = store.db, filters, filters.mask
        state = store.state["index"]
        self.types = {name: IndexedType(*values) for name, values in state["types"].items()}
        self.covers = Selection(since=filters.since, min_confidence=filters.min_confidence).covers
        self.origins = [IndexedCollection(*origin) for origin in state["origins"]]
        self._origins = dict(zip(state["numbers"], self.origins, strict=True))
        self._current: dict[str, set[int] | None] = {}
        self._later: LaterWork | None = None
        self._in_project, self._type = "1", filters.type
        tests = []
        if filters.project is not None:
            chosen = set(
                of_project(filters.project, self.origins, register.load(state["register"]))
            )
            if len(models := {state["models"][it.collection] for it in chosen}) == 1:
                own = state["own_types"].get(models.pop(), {})
                self.types |= {name: IndexedType(*values) for name, values in own.items()}
            numbers = (str(n) for n, origin in self._origins.items() if origin in chosen)
            if len(chosen) < len(self.origins):
                self._in_project = f"n.origin IN ({', '.join(numbers)})"
                tests.append(self._in_project)
        if filters.since is not None:
            self._define("covers", self.covers)
            tests.append("covers(coalesce(p.part_date, n.date))")
        if filters.type in self.types:
            tests.append("p.record IS NOT NULL AND p.role = :type")
        elif filters.type == PASSAGE:
            tests.append("p.record IS NULL")
        elif filters.type is not None:
            hint = suggest(filters.type, [*self.types, PASSAGE])
            raise error(Code.BAD_QUERY, f"there is no record type `{filters.type}`", None, hint)
        self._tests = " AND ".join(tests) or "1"

    def named(self, name: str) -> list[int]:
        """The record with this short id, or the first text of the file with this path or number."""
        values = {"type": self._type, "id": f"r-{name.lower().removeprefix('r-')}"}
        cited = f"SELECT DISTINCT p.text FROM {_PLACES} WHERE short_id = :id AND {self._tests}"
        return [id for (id,) in self.db.execute(cited, values)] or self._openings(
            "number = :number OR substr('/' || file, -length(:path)) = :path COLLATE NOCASE",
            path="/" + name.replace("\\", "/").removeprefix("./"),
            number=number_of(name, is_whole=True),
        )

    def named_in_part(self, question: SearchQuery) -> list[int]:
        """The first text of the file whose path holds the literals."""
        self._define("in_path", question.is_exactly_in)
        return self._openings("in_path(file)")

    def _openings(self, test: str, **values: str | None) -> list[int]:
        found = self.db.execute(
            f"SELECT p.text, min((p.record ISNULL) * 1e9 + coalesce(p.line, 1e8)) FROM {_PLACES} "
            f"WHERE p.note IN (SELECT id FROM notes WHERE NOT is_replaced AND ({test})) "
            f"AND {self._tests} GROUP BY p.note LIMIT {NAMESAKES + 1}",
            {"type": self._type, **values},
        )
        ids = [id for id, _ in found]
        return ids if len(ids) <= NAMESAKES else []

    def with_literals(self, question: SearchQuery) -> Iterator[Scored]:
        """The texts that hold them as they were typed, best first."""
        self._define("holds", question.is_exactly_in)
        holds = f"holds(heading || ' ' || {self._shown})"
        if not question.terms:
            select = f"SELECT id, 1.0 FROM texts WHERE {holds} AND {self.selects('texts.id')}"
            return self.db.execute(select, {"type": self._type})
        test = f"(SELECT {holds} FROM texts WHERE id = terms.rowid)"
        return self.matching([question.with_literals()] if question.literals else [], test)

    def with_any(self, frequencies: dict[SearchTerm, int]) -> Iterator[Scored]:
        """The texts that hold one of the terms, best first; those with a rare term lead."""
        rare: list[SearchTerm] = []
        common: list[SearchTerm] = []
        total = 0
        for term in sorted(frequencies, key=lambda term: (frequencies[term], term)):
            total += frequencies[term]
            if frequencies[term]:
                (common if rare and total > FIRST_TEXTS else rare).append(term)
        if not rare:
            return
        ours = with_any(rare)
        if weighed := [term for term in common if frequencies[term] < COMMON]:
            others = with_any(weighed)
            yield from self.matching([f"{ours} AND {others}", f"{ours} NOT {others}"])
        else:
            yield from self.matching([ours])
        if common:
            yield from self.matching([f"{with_any(common)} NOT {ours}"])

    def frequencies(
        self, terms: Iterable[SearchTerm], most: int = COMMON, is_selected: bool = False
    ) -> dict[SearchTerm, int]:
        """How many texts hold each term, up to `most`: of all, or of those that are selected."""
        test = self.selects("terms.rowid") if is_selected else "1"
        return {term: self._count(str(term), most, test) for term in terms}

    def in_order(self, found: Iterable[Scored]) -> Iterator[Scored]:
        """With texts of equal score newest first, so that a cut does not depend on their ids."""
        for score, group in groupby(found, key=itemgetter(1)):
            ids = [id for id, _ in group]
            if len(ids) > 1:
                newest = f"SELECT max(n.rank) FROM {_PLACES} WHERE p.text = texts.id"
                ordered = f"SELECT id FROM texts WHERE id {AMONG} ORDER BY ({newest}) DESC, key"
                ids = [id for (id,) in self.db.execute(ordered, (listed(ids),))]
            yield from ((id, score) for id in ids)

    def selects(self, text_id: str) -> str:
        """An SQL test of whether a text is within the project, dates and type. It reads `:type`."""
        if self._tests == "1":
            return "1"
        return f"EXISTS (SELECT 1 FROM {_PLACES} WHERE p.text = {text_id} AND {self._tests})"

    def texts(self, ids: Collection[int]) -> dict[int, Text]:
        terms = "body_terms" if self.mask else "body_terms || secret_terms || ' '"
        columns = f"id, key, type, heading, {self._shown}, {terms}, heading_terms"
        among = (listed(ids),)
        rows = self.db.execute(f"SELECT {columns} FROM texts WHERE id {AMONG}", among)
        return {row[0]: Text(*row) for row in rows}

    def carriers(self) -> Iterator[tuple[int, str]]:
        """Newest first, each chosen text and the key of the passage around it, or its own."""
        return self.db.execute(
            f"SELECT p.text, t.key FROM {_PLACES} "
            "JOIN texts t ON t.id = coalesce(p.passage, p.text) "
            f"WHERE {self._tests} ORDER BY n.rank DESC, p.line",
            {"type": self._type},
        )

    def places(self, ids: Collection[int]) -> list[IndexedPlace]:
        """Of these texts in the project, newest first. Of revisions, only the first and last."""
        texts, among = self.texts(ids), (listed(ids),)
        # SQLite takes the other columns from the row that has the maximum or minimum.
        select = (
            "SELECT {}((n.rank << 40) + (p.part_rank << 24) - coalesce(p.line, 0)), p.rowid, "
            "p.text, n.id, n.origin, n.file, n.rank, n.is_current, n.packed IS NOT NULL, "
            "n.is_aside, p.passage, p.line, p.role, coalesce(p.part_date, n.date), p.part_rank, "
            "p.in_newest_part, n.is_replaced, coalesce(p.record, ''), p.lineage, p.dropped_in, "
            "p.dropped_on, p.is_checked, p.status, p.short_id, p.last_line "
            f"FROM {_PLACES} WHERE p.text {AMONG} AND {self._in_project} "
            "GROUP BY p.text, coalesce(p.lineage, p.record)"
        )
        ends = f"{select.format('max')} UNION {select.format('min')} HAVING count(*) > 1"
        notes: dict[int, IndexedNote] = {}
        places = []
        for _, _, text, note, origin, *row in self.db.execute(ends, among * 2):
            if note not in notes:
                its = self._origins[origin]
                notes[note] = IndexedNote(note, its.project, its.set, *row[:5])
            places.append(IndexedPlace(texts[text], notes[note], *row[5:]))
        return sorted(places, key=lambda place: (place.newest_first(), place.of.key))

    def closer(self, type: str, lineage: str) -> tuple[ClosingRecord, float | None, bool] | None:
        """With the confidence of the judgement, unless a note stated it, and if it only amends."""
        row = self.db.execute(
            "SELECT confidence, by_lineage, by_text, by_source, rank, by_part_rank, in_part "
            "FROM closers JOIN notes ON id = by_note "
            "WHERE type = ? AND lineage = ? AND coalesce(confidence, 1) >= ?",
            (type, lineage, self.filters.min_confidence or 0),
        ).fetchone()
        return row and (ClosingRecord(row[1], row[1], row[2], row[3], row[4:6]), row[0], row[6])

    def is_current(self, place: IndexedPlace) -> bool:
        note = place.handoff
        if note.needs_git and note.project not in self._current:
            self._current[note.project] = self._current_with_git(note.project)
        current = self._current[note.project] if note.needs_git else None
        if not (
            place.in_newest_part and (note.is_current if current is None else note.id in current)
        ):
            return False
        from graphmodel.answers.since import LaterWork, WrittenAt  # only where a step is found

        self._later = self._later or LaterWork(self.filters.project)
        stored = self.db.execute("SELECT written FROM notes WHERE id = ?", (note.id,)).get
        written = json.loads(stored or "null")
        return not written or self._later.stands(WrittenAt(*written), place.text)

    def _current_with_git(self, project: str) -> set[int] | None:
        """A merge or a commit changes the choice and no graph. None without a repository."""
        ours = [it for it in self.origins if it.project == project]
        if not any(top_of(it.folder) for it in ours):
            return None
        from graphmodel.answers.newest import newest_of  # brings the compiler
        from graphmodel.answers.timeline import unpacked

        collections = {it.collection for it in ours}
        origins = [n for n, it in self._origins.items() if it.collection in collections]
        select = f"SELECT handoff, id, packed FROM notes WHERE packed NOT NULL AND origin {AMONG}"
        rows = list(self.db.execute(select, (listed(origins),)))
        ids = {handoff: id for handoff, id, _ in rows}
        return {ids[it.handoff.id] for it in newest_of(unpacked(row[2] for row in rows))}

    def in_time(self, items: Iterable[Any]) -> Iterable[Any]:
        return items  # a search has no deadline

    def count_undated(self) -> int:
        count = f"SELECT count(*) FROM notes n WHERE n.date IS NULL AND {self._in_project}"
        return int(self.db.execute(count).get)

    @property
    def _shown(self) -> str:
        return "coalesce(masked, text)" if self.mask else "text"

    def _define(self, name: str, test: Callable[..., bool]) -> None:
        self.db.create_scalar_function(name, test, 1, deterministic=True)

    def _visible(self, expression: str) -> str:
        return f"- secret_terms : ({expression})" if self.mask else expression

    def _count(self, expression: str, most: int, test: str = "1") -> int:
        some = f"SELECT 1 FROM terms WHERE terms MATCH :e AND {test} LIMIT {most}"
        values = {"e": self._visible(expression), "type": self._type}
        return int(self.db.execute(f"SELECT count(*) FROM ({some})", values).get)

    def matching(self, expressions: list[str], test: str = "1") -> Iterator[Scored]:
        """Best first. Where very many texts match, those of the newest notes lead."""
        newest = (
            "+rowid IN (SELECT text FROM places WHERE note IN (SELECT id FROM notes n "
            f"WHERE {self._in_project} ORDER BY rank DESC LIMIT {NEWEST_NOTES}))"
        )
        many = [each for each in expressions if self._count(each, MANY) == MANY]
        first = {each: newest if each in many else "1" for each in expressions}
        for tests in filter(None, (first, dict.fromkeys(many, f"NOT {newest}"))):
            selects = " UNION ALL ".join(
                f"SELECT rowid, -bm25(terms) AS score FROM terms WHERE terms MATCH :e{n} "
                f"AND {own} AND {self.selects('terms.rowid')} AND {test}"
                for n, own in enumerate(tests.values())
            )
            values = {f"e{n}": self._visible(each) for n, each in enumerate(tests)}
            rows = self.db.execute(f"{selects} ORDER BY score DESC", {"type": self._type, **values})
            # Without the cursor's `close`, which `yield from` may call after the index is closed.
            yield from chain(rows)
