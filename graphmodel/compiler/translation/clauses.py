"""Whole queries, clause by clause."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from graphmodel.compiler.translation import functions, values
from graphmodel.compiler.translation.patterns import Patterns, filtered
from graphmodel.compiler.translation.tokens import Tokens, Untranslatable, refused
from graphmodel.compiler.translation.values import TypedCypher, Use

Scope = dict[str, TypedCypher]

_WRITES = ("CREATE", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "FOREACH", "INSERT")
_ABOUT_THE_SCHEMA = "call `db.labels()`, `db.relationshipTypes()` or `db.propertyKeys()`"


class Translation(NamedTuple):
    cypher: str
    columns: dict[str, str]  # kglite's, by the name that Neo4j gives each
    may_join: bool  # or else it has no more rows than the graph has nodes or edges
    uses: list[Use]

    @property
    def is_plain(self) -> bool:
        """Whether it matches first, and has no subquery."""
        return self.cypher.startswith("MATCH") and "CALL" not in self.cypher


def translate(cypher: str) -> Translation:
    """Raises `Untranslatable`, or the refusal of a query that writes."""
    tokens = Tokens(cypher)
    tokens.take("PROFILE")
    reader = _Clauses(tokens)
    try:
        translated, columns = reader.union({}, is_outermost=True)
    except RecursionError:
        raise Untranslatable("the query is nested too deeply", 0) from None
    tokens.take(";")
    if tokens.peek().kind != "end":
        raise tokens.expected("the end")
    names = {name: value.cypher for name, value in columns.items()}
    return Translation(translated, names, reader.walks > 1, reader.uses)


@dataclass
class _Grouping:
    """The aggregates of one WITH or RETURN. kglite cannot nest them in most expressions, so they
    get a WITH of their own, beside the keys.
    """

    scope: Scope  # of the rows that are grouped
    columns: dict[str, TypedCypher] = field(default_factory=dict)  # by their Cypher
    uses: int = 0

    def before(self, items: dict[str, str]) -> tuple[str, dict[str, str]]:
        """That WITH, and the items. Where they are just its columns, they take its place."""
        sources = {column.cypher: cypher for cypher, column in self.columns.items()}
        if not self.uses:
            return "", items
        if sorted(items.values()) == sorted(sources):
            return "", {name: sources[cypher] for name, cypher in items.items()}
        return f"WITH {', '.join(_as(*each) for each in self.columns.items())}", items


class _Clauses(Patterns):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self._grouping: _Grouping | None = None

    def union(self, imported: Scope, is_outermost: bool = False) -> tuple[str, Scope]:
        """The query and its columns. What is `imported` stays in scope throughout."""
        start, parts = self.scope, []
        columns: Scope = {}
        while True:
            self.scope = dict(start)
            if self.tokens.sees("OPTIONAL MATCH"):  # kglite may lose its row of nulls
                parts.append(f"UNWIND [0] AS {self.fresh().cypher}")
            parts += self._clauses(imported)
            if self.tokens.take("RETURN"):
                parts.append(self._projection("RETURN", columns, is_outermost))
            elif is_outermost and parts and self.tokens.take("FINISH"):
                parts.append("FINISH")
            elif is_outermost and len(parts) == 1 and parts[0].startswith("CALL"):
                columns = self.scope
                parts.append(f"RETURN {', '.join(each.cypher for each in columns.values())}")
            else:
                raise self.tokens.expected("a clause, such as MATCH, WITH or RETURN")
            if not (word := self.tokens.take("UNION ALL", "UNION")):
                return "\n".join(parts), columns
            parts.append(word)

    def subquery(self) -> str:
        """That of EXISTS or COUNT. kglite takes only one MATCH there."""
        tokens = self.tokens
        tokens.expect("{")
        with self.inner_scope():
            tokens.take("MATCH")
            paths = tokens.separated(self.path)
            tests = [test for path in paths for test in path.tests] + self.where()
            cypher = filtered(", ".join(path.cypher for path in paths), tests)
            if not tokens.sees("RETURN DISTINCT") and tokens.take("RETURN"):
                grouping, self._grouping = self._grouping, None
                self._items()  # they do not change the number of rows
                self._grouping = grouping
        if tokens.peek().kind == "name":
            way_round = "write `CALL (x) { … RETURN count(*) AS n }` before this clause"
            raise tokens.lacking("clauses after the MATCH of an EXISTS or a COUNT", way_round)
        tokens.expect("}")
        return f"{{ {cypher} }}"

    def aggregate(self, name: str) -> TypedCypher:
        tokens, grouping, start = self.tokens, self._grouping, self.tokens.peek(-2).start
        if not grouping:
            raise Untranslatable(f"`{name}` belongs among the columns of WITH or RETURN", start)
        outer = self.scope, self.projected
        self.scope, self.projected, self._grouping = self.scope | grouping.scope, {}, None
        distinct = tokens.take("DISTINCT")
        given = [TypedCypher("*")] if tokens.take("* )") else tokens.until(")", self.expression)
        arguments = [each.cypher for each in given]
        (self.scope, self.projected), self._grouping = outer, grouping
        if (name, len(arguments)) not in functions.AGGREGATES:
            raise Untranslatable(f"`{name}` does not take {len(arguments)} argument(s)", start)
        kind, form, calls = functions.AGGREGATES[name, len(arguments)]
        arguments[0] = f"{distinct} {arguments[0]}".lstrip()
        grouping.uses += 1
        parts = (grouping.columns.setdefault(it.format(*arguments), self.fresh()) for it in calls)
        return TypedCypher(form.format(*(part.cypher for part in parts)), kind)

    def _clauses(self, imported: Scope) -> list[str]:
        tokens, parts = self.tokens, []
        while True:
            if word := tokens.take("MATCH", "OPTIONAL MATCH"):
                parts.append(self._match(word))
            elif tokens.take("WITH"):
                parts.append(self._projection("WITH", {}))
                self.scope = imported | self.scope
            elif tokens.take("UNWIND"):
                items = values.as_list(self.expression())
                tokens.expect("AS")
                self.walks += 2
                self.scope[tokens.name()] = item = self.fresh()
                parts.append(f"UNWIND {items.cypher} AS {item.cypher}")
            elif tokens.take("CALL"):
                parts.append(self._call_subquery() if tokens.sees("(", "{") else self._procedure())
            elif tokens.sees(*_WRITES, "DROP"):
                raise refused("write")
            elif tokens.sees("OPTIONAL CALL"):
                raise tokens.lacking("`OPTIONAL CALL`", "use `OPTIONAL MATCH` inside a `CALL`")
            elif tokens.sees("SHOW", "EXPLAIN"):
                raise tokens.lacking("indexes or plans like Neo4j's to show", _ABOUT_THE_SCHEMA)
            else:
                return parts

    def _match(self, word: str) -> str:
        paths = self.tokens.separated(self.path)
        self.walks += sum(max(1, path.edges) for path in paths)
        tests = [test for path in paths for test in path.tests]
        if self.tokens.sees("USING"):
            raise self.tokens.lacking("planner hints", "leave out the `USING`")
        ends = [path for path in paths if not path.is_shortest]
        if word == "MATCH" and 0 < len(ends) < len(paths) and not any(it.edges for it in ends):
            # kglite wants a shortest path first in its clause.
            first = ", ".join(path.cypher for path in ends)
            word = f"MATCH {filtered(first, [test for it in ends for test in it.tests])} MATCH"
            paths = [path for path in paths if path.is_shortest]
        return filtered(f"{word} {', '.join(path.cypher for path in paths)}", tests + self.where())

    def _call_subquery(self) -> str:
        tokens, outer = self.tokens, self.scope
        imported: Scope = {}
        if tokens.take("( * )"):
            imported = dict(outer)
        elif tokens.take("("):
            imported = dict(tokens.until(")", lambda: (tokens.peek().name, self.variable())))
        # Without brackets, a first WITH imports.
        is_older = tokens.peek(-1).text != ")"
        header = "" if is_older else f"({', '.join(it.cypher for it in imported.values())}) "
        tokens.expect("{")
        self.scope = outer if is_older and tokens.sees("WITH") else imported
        cypher, columns = self.union(imported)
        tokens.expect("}")
        self.scope = outer | columns
        return f"CALL {header}{{ {cypher} }}"

    def _procedure(self) -> str:
        tokens = self.tokens
        name = ".".join(tokens.separated(tokens.name, "."))
        if name not in functions.PROCEDURES:
            raise tokens.lacking(f"procedure `{name}`", _ABOUT_THE_SCHEMA)
        column, rows = functions.PROCEDURES[name]
        tokens.take("( )")
        if tokens.take("YIELD") and not tokens.take("*"):
            tokens.expect(column.upper())
            column = tokens.name() if tokens.take("AS") else column
        self.scope[column] = value = self.fresh("text")
        call = f"CALL () {{ {rows} RETURN DISTINCT it AS {value.cypher} }}"
        return filtered(f"{call} WITH *", self.where())

    def _projection(self, word: str, columns: Scope, is_outermost: bool = False) -> str:
        """Adds to `columns`, which the parts of a union share."""
        tokens, before = self.tokens, self.scope
        distinct = tokens.take("DISTINCT")
        self._grouping = grouping = _Grouping(before)
        items = self._items(grouping)
        if columns and set(columns) != set(items):
            raise Untranslatable("the parts of a UNION must have the same columns", 0)
        for name, value in items.items():
            if word == "WITH" and before.get(name) == value:
                columns[name] = value
            else:  # under a new name, kglite has only a copy of a node
                kind = "unknown" if value.kind == "node" or name in columns else value.kind
                columns[name] = TypedCypher(columns.get(name, self.fresh()).cypher, kind)
                self.uses.append(Use("alias", [], (columns[name], value)))
        held = {value.cypher: columns[name] for name, value in items.items()}
        grouped_by = grouping.columns.items()
        self.projected = held | {it: held.get(column.cypher, column) for it, column in grouped_by}
        self.scope = before | columns
        self._grouping = grouping if grouping.uses else None
        tail = self._order()
        tests = self.where() if word == "WITH" else []
        self.scope, self.projected, self._grouping = dict(columns), {}, None

        grouped, texts = grouping.before({name: value.cypher for name, value in items.items()})
        for name, value in items.items():
            if is_outermost and value.kind == "duration":  # which kglite returns as a map
                texts[name] = f"toString({texts[name]})"
        listed = ", ".join(_as(texts[name], column) for name, column in columns.items()) or "*"
        return filtered(" ".join(filter(None, [grouped, word, distinct, listed, *tail])), tests)

    def _items(self, grouping: _Grouping | None = None) -> Scope:
        """By column. If any aggregates, they are all in terms of the columns of `grouping`."""
        tokens, grouping = self.tokens, grouping or _Grouping({})
        items: Scope = {}
        aggregating: dict[str, int] = {}  # where each starts

        def item() -> None:
            if tokens.take("*"):
                return items.update(sorted(self.scope.items()))
            start, uses, first = tokens.place, grouping.uses, tokens.peek()
            value = self.expression()
            written = tokens.since(start)
            is_variable = first.name in self.scope and (
                len(written) == 1 or written[1].text + written[-1].text == "{}"
            )
            name = first.name if is_variable else tokens.written_since(start)
            name = tokens.name() if tokens.take("AS") else name
            if name in items and items[name] != value:
                raise Untranslatable(f"two columns have the name `{name}`", first.start)
            items[name] = value
            if grouping.uses > uses:
                aggregating[name] = start
            return None

        tokens.separated(item)
        if aggregating:
            end, keys = tokens.place, {}
            for name in (name for name in items if name not in aggregating):
                key = items[name]
                column = key if key in self.scope.values() else self.fresh(key.kind)
                items[name] = keys[key.cypher] = grouping.columns.setdefault(key.cypher, column)
            # Now that the keys are known, read the others again: they may refer to them.
            for name, tokens.place in aggregating.items():
                self.projected = keys
                items[name] = self.expression()
            tokens.place = end
        return items

    def _order(self) -> list[str]:
        tokens, parts = self.tokens, []

        def key() -> str:
            cypher = self.expression().cypher
            direction = tokens.take("ASC", "ASCENDING", "DESC", "DESCENDING")
            return f"{cypher} DESC" if direction.startswith("DESC") else cypher

        if tokens.take("ORDER BY"):
            parts.append(f"ORDER BY {', '.join(tokens.separated(key))}")
        self.projected, projected = {}, self.projected  # `RETURN 1 LIMIT 1` names no column
        if tokens.take("SKIP", "OFFSET"):
            parts.append(f"SKIP {self.expression().cypher}")
        if tokens.take("LIMIT"):
            parts.append(f"LIMIT {self.expression().cypher}")
        self.projected = projected
        return parts


def _as(cypher: str, column: TypedCypher) -> str:
    return cypher if cypher == column.cypher else f"{cypher} AS {column.cypher}"
