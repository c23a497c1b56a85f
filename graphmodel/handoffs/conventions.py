"""How people write handoffs: `conventions.yaml` and a model's additions, ready for look-up."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from graphmodel.files import bundled
from graphmodel.handoffs.body.cues import Cues, Words
from graphmodel.handoffs.body.headings import (
    HEADER,
    NONE,
    PROGRESS,
    Vocabulary,
    phrase_words,
    words,
)
from graphmodel.handoffs.body.headings import name_of as heading_name
from graphmodel.sources.exclusions import Exclusions
from graphmodel.sources.places import Places, built_in_places
from graphmodel.text.words import bare_label

T = TypeVar("T")

DEFAULT_RECORD_TYPES = frozenset({"decision", "durable_fact", "next_action", "failure"})

_KEY_WORD = re.compile(r"[^\W_]+")
# All in conventions.yaml that gives text a record type.
_WITHOUT_HEADINGS = {
    "headings": {},
    "progress": {},
    "postponed": {},
    "closed": {},
    "cues": {"kinds": {}, "rules": [], "stand_ins": [], "leanings": []},
    "decision_labels": [],
    "action_labels": [],
}
_ASIDE = re.compile(r"\([^()]*\)")


Choices = tuple[tuple[str, tuple[str, ...]], ...]  # each value, with its other spellings


@dataclass(frozen=True, slots=True)
class MetadataField:
    name: str
    type: str = "string"  # string, int, float, bool or date
    is_list: bool = False
    aliases: tuple[str, ...] = ()
    path: str | None = None  # JMESPath into frontmatter or data, in place of a key
    required: bool = False
    unique: bool = False
    places: tuple[str, ...] = ()  # its `from`; none means frontmatter and any header line
    one_of: Choices = ()
    stages: tuple[str, ...] = ()
    is_declared: bool = False  # by a model, so that a value of the wrong type is a breach


@dataclass(frozen=True, slots=True)
class OrderWords:
    """See `order` in `conventions.yaml`. The sets hold `key_of` each entry."""

    updated: frozenset[str]
    branch: frozenset[str]
    archived: frozenset[str]
    session: re.Pattern[str]  # its group is the number after the word
    earlier: re.Pattern[str]
    current: re.Pattern[str]
    deadline: re.Pattern[str]
    moment: re.Pattern[str]
    counter: re.Pattern[str]  # one of its groups is the number
    ordinals: Mapping[str, int]

    def counts(self, heading: str) -> tuple[int, ...]:
        """`(2, 1)` for `week 2, day 1`. Only a heading that opens with a count has any."""
        found = list(self.counter.finditer(heading))
        if not found or any(map(str.isalpha, self.session.sub("", heading[: found[0].start()]))):
            return ()
        numbers = (it[it.lastindex or 0] for it in found)
        return tuple(self.ordinals.get(number) or int(number) for number in numbers)

    def is_age(self, heading: str) -> bool:
        """`latest` or `previous`, and no more."""
        return any(it.fullmatch(heading.strip(" :*")) for it in (self.current, self.earlier))

    @staticmethod
    def of(data: Mapping[str, Sequence[str]]) -> OrderWords:
        def any_of(*names: str) -> str:
            return "|".join(re.escape(bare_label(word)) for name in names for word in data[name])

        def words(name: str, then: str = "") -> re.Pattern[str]:
            return re.compile(rf"(?<![a-z])(?:{any_of(name)})(?![a-z]){then}")

        ordinals = {
            bare_label(word): number
            for number, spellings in enumerate(data["ordinals"], 1)
            for word in spellings.split()
        }
        spelled, unit = "|".join(ordinals), any_of("counted_words")
        # A bare number before its unit is a length, as in `30 day trial`, except in `2日目`.
        ordinal = "|".join(bare_label(spellings.split()[0]) for spellings in data["ordinals"])
        counter = (
            rf"(?<![a-z\d])(?:(?:{unit})[ #-]{{0,2}}(\d{{1,3}}|{spelled})(?![a-z]|[-–/.:]?\d)"
            rf"|(?:第 ?(\d{{1,3}}|{spelled})|({ordinal})"
            rf"|(\d{{1,3}})(?:st|nd|rd|th|[oa°]|(?=.{{1,3}}?(?:目|{bare_label('차')})))) ?"
            rf"(?:{unit}|{any_of('session_words')})(?![a-z]))"
        )
        return OrderWords(
            _keys_of(data["updated_keys"]),
            _keys_of(data["branch_keys"]),
            _keys_of(data["archived_statuses"]),
            words("session_words", r"(?:[ #]{0,2}(\d{1,4})(?![-/.年]?\d|年| [a-z]+ \d{4}))?"),
            words("earlier_words"),
            words("current_words"),
            words("deadline_words", r"\W{0,3}(?:[a-z]+\W{1,2})?\d"),
            re.compile(rf"\W*(?:{any_of('moment_words')})(?![a-z])"),
            re.compile(counter),
            ordinals,
        )


class HeadingRule(NamedTuple):
    """A model's headings for a record type. Without any, `unit` and `keeps_done` are for all."""

    type: str
    names: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    unit: str = "auto"  # what one record is: auto, item, row, section or document
    keeps_done: bool = False
    in_title: bool = False  # a file's title gives the type too, as `# Backlog: shop` does


class Roles(NamedTuple):
    vocabulary: Vocabulary
    undivided: frozenset[str]  # those that every sub-section inherits, whatever its heading

    @staticmethod
    def of(entries: Mapping[str, Any]) -> Roles:
        names, keywords = _names_and_keywords(entries)
        qualifiers = _phrases(bundled.conventions()["qualifiers"])
        undivided = (role for role, entry in entries.items() if entry.get("undivided") == "true")
        vocabulary = Vocabulary(names, keywords, qualifiers, (), (), (), (), Cues({}))
        return Roles(vocabulary, frozenset(undivided))


_PLAIN = HeadingRule("")


class _BuiltIn(Generic[T]):
    """An entry of the conventions that no model changes. It is prepared at its first use."""

    def __init__(self, prepare: Callable[[Any], T]) -> None:
        self._prepare = prepare

    def __set_name__(self, owner: type, name: str) -> None:
        self._value = cache(lambda: self._prepare(bundled.conventions()[name]))

    def __get__(self, instance: object, owner: type) -> T:
        return self._value()


def _keys_of(labels: Sequence[str]) -> frozenset[str]:
    return frozenset(map(key_of, labels))


def _any_of(patterns: Sequence[str]) -> re.Pattern[str]:
    # Emphasis, brackets and emoji may come first.
    return re.compile(r"[\W_]{0,8}?(?![*_ ])(?:" + "|".join(patterns) + ")", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Conventions:
    """What only the reading of a file needs is prepared when one is read."""

    variant: str  # what a model has made of the built-in ones, as a text to compare
    fields: Mapping[str, MetadataField]
    keys: Mapping[str, tuple[MetadataField, int]]  # by `key_of`; the lower rank wins among aliases
    operator_keys: frozenset[str]
    record_types: frozenset[str]
    decision_labels: frozenset[str]
    action_labels: frozenset[str]
    opening_labels: frozenset[str]
    places: Places
    added: tuple[HeadingRule, ...]
    has_built_in_headings: bool
    has_sections: bool
    has_roles: bool
    lasting: frozenset[str] = frozenset()  # the record types that outlive a rewrite
    is_lenient: bool = False  # nobody wrote these files for us, so a fault in one stops nothing

    detail_labels = _BuiltIn(_keys_of)
    nulls = _BuiltIn(_keys_of)
    placeholders = _BuiltIn(_any_of)
    finished = _BuiltIn(_any_of)
    reports = _BuiltIn(_any_of)
    addendum = _BuiltIn(_any_of)
    # By record type. Few files need them, so they are compiled on use.
    signs = _BuiltIn(lambda it: {t: "(?i)" + "|".join(_in_both_scripts(s)) for t, s in it.items()})
    months = _BuiltIn(lambda it: {bare_label(n): i for i, its in enumerate(it, 1) for n in its})
    zones = _BuiltIn[Mapping[str, str]](dict)
    order = _BuiltIn(OrderWords.of)
    roles = _BuiltIn(Roles.of)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return _vocabulary(self.has_built_in_headings, self.added)

    def shape(self, type: str, heading: str) -> HeadingRule:
        """The entry that says how to read the records of `type` under a heading of that type."""
        entries = (entry for entry in reversed(self.added) if entry.type == type)
        shaped = [entry for entry in entries if entry.unit != "auto" or entry.keeps_done]
        if not shaped:
            return _PLAIN
        said = set(words(heading))
        for entry in shaped:
            if any(said.issuperset(words(phrase)) for phrase in (*entry.names, *entry.keywords)):
                return entry
        return next((entry for entry in shaped if not (entry.names or entry.keywords)), _PLAIN)

    def without(self, excluded: Exclusions) -> Conventions:
        return replace(self, places=replace(self.places, excluded=excluded))


@lru_cache(maxsize=4096)
def key_of(label: str) -> str:
    """`git_branch`, `Git Branch` and `**Git-branch** (local)` are one key."""
    return "".join(_KEY_WORD.findall(_ASIDE.sub("", bare_label(label))))


def load_conventions(
    headings: Sequence[HeadingRule] = (),
    fields: Sequence[MetadataField] = (),
    record_types: Collection[str] | None = None,
    *,
    built_in_headings: bool = True,
    sections: bool = False,
    roles: bool = False,  # whether those are given theirs
    built_in_fields: tuple[str, ...] | None = None,  # None is all of them
) -> Conventions:
    """The built-in conventions under a model's headings and fields, which win over them."""
    types = DEFAULT_RECORD_TYPES if record_types is None else frozenset(record_types)
    if not built_in_headings:
        types &= {entry.type for entry in headings}
    switches = built_in_headings, sections, roles
    return _load(tuple(headings), tuple(fields), types, *switches, built_in_fields)


@lru_cache(maxsize=32)
def _load(
    headings: tuple[HeadingRule, ...],
    added: tuple[MetadataField, ...],
    record_types: frozenset[str],
    built_in_headings: bool,
    sections: bool,
    roles: bool,
    built_in_fields: tuple[str, ...] | None,
) -> Conventions:
    data = _data(built_in_headings)
    if built_in_fields is not None:
        metadata = {name: data["metadata"][name] for name in built_in_fields}
        data = {**data, "metadata": metadata, "operator_keys": ()}
    fields, keys = _fields(data["metadata"], added)
    switches = built_in_headings, sections, roles
    return Conventions(
        variant=repr((headings, added, sorted(record_types), switches, built_in_fields)),
        fields=fields,
        keys=keys,
        operator_keys=_keys_of(data["operator_keys"]),
        record_types=record_types,
        decision_labels=_keys_of(data["decision_labels"]),
        action_labels=_keys_of(data["action_labels"]),
        opening_labels=_keys_of(data["decision_labels"] + data["opening_labels"]),
        places=built_in_places(),
        added=headings,
        has_built_in_headings=built_in_headings,
        has_sections=sections,
        has_roles=roles,
    )


def _data(built_in_headings: bool) -> Mapping[str, Any]:
    return {**bundled.conventions(), **({} if built_in_headings else _WITHOUT_HEADINGS)}


def _fields(
    declared: Mapping[str, Any], added: Sequence[MetadataField]
) -> tuple[dict[str, MetadataField], dict[str, tuple[MetadataField, int]]]:
    fields = {
        name: MetadataField(
            name, s.get("type", "string"), s.get("list") == "true", (*s.get("aliases", ()),)
        )
        for name, s in declared.items()
    }
    for field in added:
        known = fields.get(field.name)
        aliases = (*field.aliases, *known.aliases) if known else field.aliases
        type, is_list = (known or field).type, (known or field).is_list
        aliases = tuple(dict.fromkeys(aliases))
        fields[field.name] = replace(
            field, type=type, is_list=is_list, aliases=aliases, is_declared=True
        )
    keys: dict[str, tuple[MetadataField, int]] = {}
    for claimant in (*added, *fields.values()):
        field = fields[claimant.name]
        spellings = (field.name, *field.aliases)
        for spelling in (claimant.name, *claimant.aliases):
            keys.setdefault(key_of(spelling), (field, spellings.index(spelling)))
    keys.pop("", None)
    return fields, keys


def _names_and_keywords(entries: Mapping[str, Any]) -> tuple[dict[Words, str], dict[Words, str]]:
    names = {n: type for type, entry in entries.items() for n in _phrases(entry.get("names"))}
    keywords = {k: type for type, entry in entries.items() for k in _phrases(entry.get("keywords"))}
    return names, keywords


@lru_cache(maxsize=32)
def _vocabulary(built_in_headings: bool, added: tuple[HeadingRule, ...]) -> Vocabulary:
    data = _data(built_in_headings)
    entries = {**data["headings"], PROGRESS: data["progress"], HEADER: data["header_sections"]}
    names, keywords = _names_and_keywords(entries)
    # A model's `none` is applied last: it exists to overrule.
    for entry in sorted(added, key=lambda entry: entry.type == NONE):
        phrases = [phrase for phrase in map(phrase_words, entry.keywords) if phrase]
        keywords.update(dict.fromkeys(phrases, entry.type))
        phrases += filter(None, map(heading_name, entry.names))
        names.update(dict.fromkeys(phrases, entry.type))
    return Vocabulary(
        names,
        keywords,
        _phrases(data["qualifiers"]),
        _phrases(data["groups"]),
        _phrases(data["postponed"]),
        _phrases(data["closed"]),
        data["singles"],
        Cues(
            {kind: _phrases(phrases) for kind, phrases in data["cues"]["kinds"].items()},
            *(
                [pair for rule in data["cues"][strength] for pair in rule.items()]
                for strength in ("rules", "stand_ins", "leanings")
            ),
        ),
    )


def _phrases(by_language: Mapping[str, Sequence[str]] | None) -> Iterator[Words]:
    for phrases in (by_language or {}).values():
        yield from map(phrase_words, _in_both_scripts(phrases))


def _in_both_scripts(texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        yield text
        if not text.isascii() and (traditional := text.translate(_traditional())) != text:
            yield traditional


@cache
def _traditional() -> dict[int, str]:
    return {ord(pair[0]): pair[1] for pair in bundled.conventions()["traditional"].split()}
