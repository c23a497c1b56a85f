"""Neo4j's functions, by their names in lower case. One that is not listed is refused."""

from __future__ import annotations

from graphmodel.compiler.statements import LABEL
from graphmodel.compiler.translation.values import KEYS, Kind

# Those that kglite has under the same name, by the kind of value that they give.
_ALIKE: dict[Kind, str] = {
    "number": "abs acos asin atan atan2 ceil cos cot degrees exp floor haversin length log log10 "
    "pi radians rand sign sin size sqrt tan tofloat tointeger",
    "text": "elementid left ltrim randomuuid replace right rtrim substring tolower toupper trim "
    "type valuetype",
    "bool": "toboolean",
    "list": "labels nodes range relationships split tail",
    "duration": "duration duration.indays duration.inmonths duration.inseconds",
    "unknown": "coalesce date date.truncate datetime datetime.truncate head id last localdatetime "
    "properties",
}
ALIKE: dict[str, Kind] = {name: kind for kind, names in _ALIKE.items() for name in names.split()}

_HALF_UP = "floor({0} + 0.5)"
# kglite's own gives a reference, which it returns as an invented title.
_END = f"[(found:{LABEL} {{{{id: %s({{0}}).id}}}})-[*0..0]-() | found][0]"
# The others, by name and number of arguments.
REWRITTEN: dict[tuple[str, int], tuple[Kind, str]] = {
    ("e", 0): ("number", "exp(1)"),
    ("char_length", 1): ("number", "size({0})"),
    ("startnode", 1): ("unknown", _END % "startNode"),
    ("endnode", 1): ("unknown", _END % "endNode"),
    ("isempty", 1): ("bool", "size({0}) = 0"),
    ("keys", 1): ("list", KEYS),
    ("lower", 1): ("text", "toLower({0})"),
    ("upper", 1): ("text", "toUpper({0})"),
    ("timestamp", 0): ("number", "datetime().epochMillis"),
    # The dot keeps kglite from reading a text in square brackets as a list.
    ("reverse", 1): (
        "unknown",
        "CASE WHEN {0} STARTS WITH '' THEN substring(reverse({0} + '.'), 1) ELSE reverse({0}) END",
    ),
    ("round", 1): ("number", _HALF_UP),
    # Neo4j rounds the decimal that is shown, so the point is moved in the text: 1.005 gives 1.01.
    ("round", 2): (
        "number",
        f"CASE WHEN {{1}} = 0 THEN {_HALF_UP} "
        "ELSE round(toFloat(toString({0}) + 'e' + toString({1}))) / 10 ^ {1} + 0.0 END",
    ),
    # kglite leaves out the seconds of a full minute.
    ("tostring", 1): (
        "text",
        "CASE WHEN valueType({0}) CONTAINS 'DATETIME' AND substring(toString({0}), 16, 1) <> ':' "
        "THEN left(toString({0}), 16) + ':00' + substring(toString({0}), 16) "
        "ELSE toString({0}) END",
    ),
}

# What each gives, how, and from which of kglite's aggregates.
AGGREGATES: dict[tuple[str, int], tuple[Kind, str, tuple[str, ...]]] = {
    ("avg", 1): ("number", "{0}", ("avg({0})",)),
    ("collect", 1): ("list", "{0}", ("collect({0})",)),
    ("count", 1): ("number", "{0}", ("count({0})",)),
    ("max", 1): ("unknown", "{0}", ("max({0})",)),
    ("min", 1): ("unknown", "{0}", ("min({0})",)),
    ("sum", 1): ("number", "{0}", ("sum({0})",)),
    ("stdev", 1): (
        "number",
        "(CASE {1} WHEN 1 THEN 0.0 ELSE {0} END)",
        ("stdev({0})", "count({0})"),
    ),
    # kglite's percentiles are floats, where Neo4j gives the value that it lands on.
    ("percentilecont", 2): (
        "number",
        "coalesce([number IN {0} WHERE number = {1}][0], {1})",
        ("collect({0})", "percentile_cont({0}, {1})"),
    ),
    ("percentiledisc", 2): (
        "number",
        "[number IN {0} WHERE number = {1}][0]",
        ("collect({0})", "percentile_disc({0}, {1})"),
    ),
}

WAYS_ROUND = {
    "duration.between": "use `duration.inDays(a, b).days` or `duration.inMonths(a, b).months`",
    "exists": "write `x IS NOT NULL`",
    "nullif": "write `CASE WHEN a = b THEN null ELSE a END`",
    "round": "leave out the mode, or use `floor` or `ceil`",
    "stdevp": "write `sqrt(avg(x * x) - avg(x) ^ 2)`",
}

# A procedure's column, and a query that gives it. kglite's own know only a node's first label.
PROCEDURES = {
    "db.labels": ("label", "MATCH (n) UNWIND labels(n) AS it"),
    "db.relationshipTypes": ("relationshipType", "MATCH ()-[r]->() WITH type(r) AS it"),
    "db.propertyKeys": (
        "propertyKey",
        "CALL () { MATCH (n) RETURN keys(n) AS names UNION MATCH ()-[r]->() "
        f"RETURN keys(r) AS names }} UNWIND {KEYS.replace('keys({0})', 'names')} AS it",
    ),
}
