"""Errors as data, and the one registry of their codes. `cli.terminal` renders them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, unique
from typing import Any, Literal

INVALID_INPUT = 1
USAGE = 2
UNAVAILABLE = 3


@unique
class Code(Enum):
    """A stable id, the exit code when it is an error (0: only ever a warning), and its meaning."""

    # Models and plans
    YAML_SYNTAX = "M001", 1, "The text is not valid YAML."
    DUPLICATE_KEY = "M002", 1, "A key appears twice in one mapping."
    UNKNOWN_KEY = "M003", 1, "The model language has no such key here."
    MISSING_KEY = "M004", 1, "A required key is absent."
    BAD_VALUE = "M005", 1, "A value has the wrong type or is out of range."
    BAD_EXTENDS = "M006", 1, "`extends` names nothing readable, or leads back to itself."
    BAD_IDENTIFIER = "M010", 1, "A name is not a letter followed by letters, digits and `_`."
    RESERVED_NAME = "M011", 1, "A label or property is reserved for graphmodel or an engine."
    UNDECLARED_NODE = "M012", 1, "A node type is used but not declared."
    UNDECLARED_RELATIONSHIP = "M013", 1, "A relationship is used but not declared."
    UNDECLARED_NAME = "M014", 1, "A metadata field, record type, rule or query does not exist."
    UNUSED_TYPE = "M015", 1, "No rule makes a declared node type or relationship."
    DUPLICATE_RULE = "M016", 1, "Two rules, label sets, headings or aliases are the same."
    BAD_IDENTITY = "M017", 1, "A node type's `identity` does not fit its `key` or its rule."
    EDGE_MISFIT = "M018", 1, "A rule's edge does not allow the ends that the rule gives it."
    RULE_CYCLE = "M019", 1, "`from_rule` leads back to the rule itself."
    BAD_REGEX = "M020", 1, "A regular expression does not compile on RE2."
    BAD_GROUP = "M021", 1, "A regular expression has no such group."
    KEY_NOT_SET = "M022", 1, "A rule does not set a key property of its node."
    NULLABLE_KEY = "M023", 1, "A key property can be null."
    DOCUMENT_RULE = "M024", 1, "A model needs exactly one `document` rule."
    INHERITED_NAME = "M029", 0, "An entry is declared in full under an id that is inherited."
    EXPRESSION_SYNTAX = "M030", 1, "An expression does not parse."
    EXPRESSION_NAME = "M031", 1, "An expression uses a name or function that is not on offer."
    EXPRESSION_TYPE = "M032", 1, "An expression is ill-typed, or two rules type a property apart."
    BAD_PLAN = "M040", 1, "A plan is damaged, or its statements are not those of its IR."
    WRONG_ENGINE = "M041", 1, "A plan was compiled for the other engine."
    PLAN_RECOMPILED = "M042", 0, "A plan from another release was recompiled from its IR."
    STALE_PLAN = "M043", 1, "A saved plan is not the one that the model compiles to."
    DECLARED_QUERY = "M050", 1, "A model's query does not parse, or names what the model lacks."
    EXAMPLE = "M060", 1, "A rule does not give what one of its `examples` says."
    EXPECTATION = "M061", 1, "A rule's `expect` does not hold, or had no notes to be checked on."

    # The user's files
    UNREADABLE = "H001", 1, "A file or folder is missing or cannot be read."
    ENCODING = "H002", 1, "A file is not text, or had to be read in a guessed code page."
    LIMIT = "H003", 1, "Input is past a stated limit on size, nesting, aliases or matches."
    NO_HANDOFFS = "H004", 1, "No handoff was found."
    NO_RECORDS = "H005", 0, "A handoff gave no records."
    BAD_METADATA = "H006", 1, "Frontmatter, a `.meta.yaml` or a metadata value is invalid."
    BAD_DATE = "H007", 0, "A date is ambiguous or unreadable and stays null."
    BAD_PROJECT_IDENTITY = "H008", 1, "A collection's identity is missing, invalid or in conflict."
    SAME_IDENTITY = "H009", 0, "Two folders share one identity; the first is used."
    MISSING_PREDECESSOR = "H010", 1, "A handoff refers to a handoff that is not there."
    GIT = "H011", 1, "Git history cannot be read."
    CREDENTIAL = "H012", 0, "A handoff holds something shaped like a credential."
    SKIPPED = "H017", 0, "Something that may be a handoff was not read."
    SET_ASIDE = "H018", 0, "A root or file with a fault was left as it was in the graph."
    DAMAGED_MARKDOWN = "H019", 0, "A note has conflict markers, or an unclosed fence or comment."
    BAD_SIDECAR = "H020", 1, "A sidecar or facts file is not valid JSON of its schema."
    INCONSISTENT_INPUT = "H021", 1, "The supplied files contradict each other or their names."
    OTHER_MODEL = "H022", 1, "Facts or stored handoffs come from another model version."
    NEWER_FORMAT = "H023", 1, "A file was written by a newer release."
    CONSTRAINT = "H024", 1, "The handoffs break a relationship's `max_out` or `acyclic`."
    LESS_THAN_STORED = "H025", 0, "This input form carries less than the stored handoff has."
    DANGLING_LINK = "H026", 1, "A link gives a name that no node of the project has."
    AMBIGUOUS_NAME = "H027", 0, "A link gives a name that several nodes share, and makes no edge."
    LINK_LEFT_OUT = "H028", 0, "A link would break `acyclic` or `max_out`, and makes no edge."
    BREACH = "H029", 1, "A field breaks its `type`, `required`, `unique` or `one_of`."
    RECOVERY = "H030", 1, "A manifest, inventory or candidate is invalid or out of date."
    NOT_IGNORED = "H031", 1, "A private destination is in a git work tree and not ignored."
    HELD = "H032", 0, "A destination is occupied and was left as it is."
    BAD_SETTINGS = "H033", 1, "A coding agent's settings file cannot be parsed, and was left alone."
    BAD_DATA = "H034", 1, "A document's YAML, JSON or TOML file is not valid."
    DOCUMENT_KEY = "H038", 1, "A document lacks its key, or another has the same."
    STRICT = "H039", 1, "A sync gave warnings, and `--strict` makes them a failure."
    UNWRITABLE = "H040", 3, "A file cannot be written; what was there is kept."

    # AI rules
    BAD_ANSWER = "A001", 1, "An answer is malformed or does not fit its request."
    BAD_CACHE = "A002", 1, "The AI cache is damaged."
    ANSWER_SET_ASIDE = "A003", 0, "An answer would break `acyclic` or `max_out` and makes no edge."
    COMMAND_FAILED = "A004", 3, "The answering program failed, timed out or gave no valid answer."
    UNANSWERED = "A005", 0, "Some requests have no cached answer, so edges may be missing."
    OTHER_HISTORY = "A006", 0, "The cached answers were given with the other `--git-history`."

    # Graphs
    BAD_TARGET = "G001", 3, "The URI, database file or namespace is not acceptable."
    NO_PASSWORD = "G002", 3, "No Neo4j password is set, or the server refused it."
    UNREACHABLE = "G003", 3, "The server cannot be reached; nothing was committed."
    DATABASE = "G004", 3, "The database refused a statement; nothing was committed."
    OUTCOME_UNKNOWN = "G005", 3, "The connection broke during the commit; it may have succeeded."
    TOO_LARGE = "G006", 3, "A transaction or a query needs too much memory."
    DAMAGED_GRAPH = "G007", 3, "The embedded file or the stored bookkeeping cannot be read."
    NO_GRAPH = "G008", 3, "There is no graph yet, or it is empty."
    BOUNDARY = "G009", 3, "A node to be deleted has a relationship from outside the namespace."
    STORED_CONFLICT = "G010", 3, "The input conflicts with an identity or edge in the graph."
    COLLECTION_GONE = "G011", 0, "A stored collection's folder is empty or missing; it is kept."
    MODEL_CHANGED = "G012", 0, "The namespace's model changed, or its file is gone."
    UNKNOWN_PROJECT = "G013", 1, "The graph holds no such project."
    CLONE_BEHIND = "G014", 0, "Another clone wrote a newer version of a file, which is kept."
    INDEX_UNCHANGED = "G019", 0, "The graph was written, but an index could not be made or dropped."
    QUEUE = "G020", 3, "The retry queue is unsafe, damaged or cannot be written."
    PENDING = "G021", 3, "A handoff could not be imported and stays in the retry queue."
    PASSWORD_EXPIRED = "G022", 3, "The Neo4j password is right, but must be changed first."
    NO_PRIVILEGE = "G023", 3, "The Neo4j user lacks a privilege, or the database is read-only."

    # Questions and usage
    BAD_QUERY = "Q001", 1, "A query is unknown, invalid, or lacks a parameter."
    QUERY_REFUSED = "Q002", 1, "A query would write, read a file or fetch a URL."
    QUERY_TIMEOUT = "Q003", 3, "A query ran past its time limit."
    SERVE = "Q004", 3, "The MCP server lacks its package, its token or its port."
    SEMANTIC = "Q009", 3, "A search by meaning lacks its packages or a usable sentence model."
    UNKNOWN_NOTE = "Q010", 1, "The graph holds no such note or line, or several such notes."
    RECORDS_ONLY = "Q011", 0, "The graph holds a note's records, and not its whole text."
    BAD_USAGE = "U001", 2, "The arguments do not fit together."
    UNUSED_PATTERN = "U002", 0, "An `--exclude` pattern matches nothing."

    def __init__(self, id: str, exit_code: int, meaning: str) -> None:
        self.id = id
        self.exit_code = exit_code
        self.meaning = meaning


@dataclass(frozen=True, slots=True)
class Span:
    """A place in a file. Lines and columns count from 1; `excerpt` is the text of the line."""

    file: str
    line: int | None = None
    column: int | None = None
    length: int = 1
    key_path: str | None = None
    excerpt: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """What is wrong (`message`), where (`span`) and what to do about it (`hint`)."""

    code: Code
    message: str
    span: Span | None = None
    hint: str | None = None
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        hint = f" ({self.hint})" if self.hint else ""
        return f"{place}{self.severity}[{self.code.id}]: {self.message}{hint}"

    def to_json(self) -> dict[str, Any]:
        span = self.span
        return {
            "severity": self.severity,
            "code": self.code.id,
            "message": self.message,
            "file": span and span.file,
            "line": span and span.line,
            "column": span and span.column,
            "key_path": span and span.key_path,
            "hint": self.hint,
        }


class GraphModelError(Exception):
    """Every failure that graphmodel expects: one or more diagnostics and an exit code."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    @property
    def exit_code(self) -> int:
        codes = (d.code.exit_code for d in self.diagnostics if d.severity == "error")
        return max(codes, default=0) or INVALID_INPUT


def error(
    code: Code, message: str, span: Span | None = None, hint: str | None = None
) -> GraphModelError:
    return GraphModelError([Diagnostic(code, message, span, hint)])


def warning(
    code: Code, message: str, span: Span | None = None, hint: str | None = None
) -> Diagnostic:
    return Diagnostic(code, message, span, hint, "warning")


@contextmanager
def gathering(faults: list[Diagnostic]) -> Iterator[None]:
    """An error leaves the block and is added to `faults`, so that one run can report them all."""
    try:
        yield
    except GraphModelError as cause:
        faults += cause.diagnostics


def as_warnings(faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [replace(d, severity="warning") if d.severity == "error" else d for d in faults]


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for a name that is not among `known`: the nearest one, or the choices."""
    names = sorted(known)
    if meant := nearest(word, names):
        return f"did you mean `{meant}`?"
    return f"choose from: {', '.join(names)}" if names else "none is declared"


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in sorted(known)}
    return next((by_folded[name] for name in get_close_matches(word.casefold(), by_folded)), None)
