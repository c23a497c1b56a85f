"""Where a text holds credentials, by the table in `models/credentials.yaml`.

RE2 finds the shapes and the labels. Each label then looks at a bounded stretch of text, so the
time is linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from graphmodel.files import bundled
from graphmodel.text.patterns import regex

REACH = 200  # characters around a label, and of a value that is judged
NEAR = 70  # characters of a sentence after a label
LISTED = 20  # lines under a label

_PAIRED = ("password", "login", "user")  # the kinds of label that `user / password` may follow
_STRONG = ("password", "secret")  # the kinds of label that mean nothing else


class Credential(NamedTuple):
    start: int
    end: int
    is_password: bool = False  # so a person may have chosen it


class Grade(IntEnum):
    """How secret a value looks. The table explains each."""

    NONE = 0
    WORD = 1
    NUMBERED = 2
    MIXED = 3
    HASH = 4
    RANDOM = 5


_OPEN = r"(?:\\?[\"'`“‘«「]|\*\*|<!\[CDATA\[)"
_CLOSE = r"(?:\\?[\"'`”’»」\]]|\*{1,2}){0,4}"
_BARE = r"[!#-&(-;=?-\[\]-_a-{}~À-ɏЀ-ӿ]"  # not a space, a quote, `<`, `>`, `\` or `|`
_QUOTED = regex(r"\**\\?([\"'`])([^\s\"'`](?:(?!\1)[^\n]){2,200}?)\\?\1(?![A-Za-z0-9])")
_VALUE = regex(rf"{_OPEN}{{0,3}}({_BARE}{{1,{REACH}}})")
_REST = regex(rf"{_BARE}*")
_NEXT_FIELD = regex(r"[;&,][A-Za-z][\w ]*=|\]\(")
_NAME_AFTER = regex(r"(?:[A-Za-z0-9]|[_-]+(?=[A-Za-z0-9])){0,60}")
_GOES_ON = regex(r"[a-zA-Z][a-z]{2}")
_NAME_BEFORE = regex(r" ?[\w-]*", re.ASCII)  # read backwards
_LATER = regex(rf"(?:(?![.;!?] )[^\n|。]){{0,{NEAR}}}")
_STARTS = regex(rf"(?<!{_BARE})(?=[A-Za-z0-9]{_BARE}{{7}})|(?<=\(|\*)(?=[A-Za-z0-9]{{8}})")
_PAIR = regex(
    rf"(?:[\w.@+-]{{2,60}}|^){_CLOSE}"
    r"(?P<between> / |/|:|, (?=[`\"'])| ?／ ?| with | \| )(?=[^\s/]+(?:\s|$))"
)
_INTRODUCES = regex(r" |.{0,30}(?:[:：=]| with| as)[ *`(\"']*")
_QUALIFIED = regex(r"(?: [\w.`-]{1,30}){1,5}(?=\**[:：]\**[ \r]*\n)")  # `… for staging:`
_ITEM = regex(r"[ \t>]*(?:[-*+] |\d+[.)] )?(?P<name>[^:=：\n]{1,60}(?:: |=|：)\** *)?")
_COOKIE = regex(r"(?:; ?|[\"'`]?)([\w.%-]{1,100})=([^\s;]*)")
_CELL = regex(r"(?:\\.|[^|\\])*\|?")
_RULER = regex(r"\n[ \t>]*(?:\|[ \t:]*-|:?-+[ \t:]*\|)[-|: \t]*(?=\r?\n)")

_PIECE = (
    r"(?:[A-Za-z][a-z]*|[A-Z]+)(?:[A-Z][a-z]{2,})*(?:[0-9]{1,5}(?:[a-z]{0,4}|[A-Z]))?"
    r"|[0-9]{1,8}[a-zA-Z]{0,3}"
)
_JOINED = rf"/?(?:{_PIECE})(?:[-_./:@=,]{{1,2}}(?:{_PIECE}))+/?"
_FILE = regex(r"(?:\.[a-z]{2,4}(?::[0-9-]+)?|/)$|^/")
_HASH = regex(r"(?:0x)?[0-9a-fA-F]{14,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TURN = regex(r"(?=[0-9][A-Za-z]|[A-Za-z][0-9]|[a-z][A-Z])")
_WORDS = regex(r"[A-Z]?[a-z]{3,}")


def find(text: str) -> list[Credential]:
    """In order, with those that touch as one."""
    text = text.encode(errors="replace").decode()  # RE2 takes no lone surrogate
    return merged([*_shaped(text), *_labelled(text), *_in_columns(text)])


def merged(found: Iterable[Credential]) -> list[Credential]:
    result: list[Credential] = []
    for each in sorted(found):
        if result and each.start <= result[-1].end:
            result[-1] = result[-1]._replace(end=max(each.end, result[-1].end))
        else:
            result.append(each)
    return result


def grade(value: str) -> Grade:
    if _rules().placeholder.match(value):
        return Grade.NONE
    if _HASH.fullmatch(value) and not value.isdecimal():
        return Grade.HASH
    turns, in_words = len(_TURN.findall(value)), sum(map(len, _WORDS.findall(value)))
    is_joined = _rules().joined.fullmatch(value)
    if len(value) >= 12 and turns >= 4 and in_words <= 0.6 * len(value) and not is_joined:
        return Grade.RANDOM
    if _FILE.search(value) and (is_joined or "/" in value):
        return Grade.NONE
    if not re.search(r"[0-9]|[!@#$%^&*+]", value):
        return Grade.WORD
    is_term = _rules().term.fullmatch(value)
    has_letters = re.search(r"[^\W\d_]{2}", value)
    return Grade.NUMBERED if is_joined or is_term or not has_letters else Grade.MIXED


class _Rules:
    """The table, compiled."""

    def __init__(self, table: dict[str, Any]) -> None:
        import re2

        self.table, self.joined = table, re2.compile(_JOINED)
        self.labels = {
            kind: _any(label for labels in languages.values() for label in labels)
            for kind, languages in table["labels"].items()
        }
        self.shapes = re2.compile(
            _any([rf"(?:\b|_)({_any(table['providers'])})", *table["frames"]])
        )
        options = re2.Options()
        options.longest_match = True
        commands = rf"\b{_any(table['commands'])} "
        self.label = re2.compile(f"(?i:{_any(self.labels.values())})|{commands}", options)

    @cached_property
    def term(self) -> re.Pattern[str]:
        return re.compile(
            rf"[A-Za-z]+[0-9]{{1,2}}s?|[A-Za-z]*{_any(self.table['terms'])}[A-Za-z0-9]*"
        )

    @cached_property
    def placeholder(self) -> re.Pattern[str]:
        return re.compile(_any(self.table["placeholders"]))

    @cached_property
    def link(self) -> re.Pattern[str]:
        """What stands between a label and its value. The group that matches names the place."""
        verbs = _any(self.table["verbs"])
        return re.compile(
            rf"(?:(?P<assigned>>|[\"']?[\s,]{{1,40}}[\"']?(?:value|content)[\"']?[=:]\s?"
            rf"|[\"'], (?=[\"'])"
            rf"|</\w+>\s{{0,40}}<(?:string|value)>)|{_CLOSE}(?: ?[(（][^()\n]{{1,40}}[)）]\**)?"
            rf"(?:(?:: ?[A-Za-z]+(?= = ))?[ \t]{{0,40}}(?:(?P<equals>:=|=>?)|(?P<stated>[:：]))"
            rf"|(?P<beside> ?{verbs}(?![a-z]):?|[ \t]{{1,40}}(?:[|—–→]|->?(?= ))|(?=\s|$))))"
            rf"(?:\*\*(?=\s))?[ \t]{{0,40}}"
        )

    @cached_property
    def leads_to_label(self) -> re.Pattern[str]:
        verbs = _any([*self.table["verbs"], "as"])
        between = rf"(?:{verbs} (?:\w+ ){{1,3}}|\(|(?:name|key)=[\"'][\w.-]*)"
        return re.compile(rf"(?<!{_BARE})({_BARE}{{8,}}){_CLOSE} {between}$")


@cache
def _rules() -> _Rules:
    return _Rules(bundled.credentials())


def _any(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _shaped(text: str) -> Iterator[Credential]:
    for match in _rules().shapes.finditer(text):
        start, end = match.span(match.lastindex)
        value = text[start:end]
        if text[end : end + 1] == "@" and _rules().placeholder.match(value):
            continue
        # `sk-` and `hf_` also start ordinary names.
        if match.lastindex > 1 or not re.fullmatch(r"[a-z_-]+|.{0,12}[xX_-]{12,}", value):
            yield Credential(start, end, match.lastindex > 1)


def _labelled(text: str) -> Iterator[Credential]:
    last, data, done, end = Credential(0, 0), text.encode(), 0, 0
    for match in _rules().label.finditer(data):  # on `str`, RE2's binding mostly converts offsets
        first, after = match.span()
        start = end + len(data[done:first].decode())
        done, end = after, start + len(data[first:after].decode())
        if not last.start <= start < last.end:  # a long value may hold any number of labels
            for last in _announced(text, start, end):
                yield last


def _announced(text: str, start: int, end: int) -> Iterator[Credential]:
    """The values of the label or the command at `start`."""
    if flag := _flag_of(text[start:end]):
        command = re.split(r"(?<!\\)\n|[`|;] |&&|`", text[end - 1 : end + REACH], maxsplit=1)[0]
        if given := flag.search(command):
            yield from _value_at(text, end - 1 + given.end(), "password", "assigned")
        return
    if _GOES_ON.match(text, end - 1):  # `passed`, `keyboard`: most labels end here
        return
    kind, before, end = _label_at(text, start, end)
    if not kind:
        return
    link = _rules().link.match(text, end)
    if kind == "cookie" and link and _COOKIE.match(text, link.end()):
        yield from _cookies(text, link.end())
        return
    if kind in _PAIRED and (found := list(_pair(text, start, end))):
        yield from found
        return
    if link and (found := list(_beside(text, link, kind, before, text[start:end]))):
        yield from found
    elif link and re.match(r"[>|]?-?[ \t\r]*\n", text[link.end() : link.end() + 8]):
        yield from _below(text, start, link, kind)
    elif "near" in _rules().table["needs"][kind]:
        yield from _near(text, start, end, kind)
        if (words := _QUALIFIED.match(text, end)) and (
            link := _rules().link.match(text, words.end())
        ):
            yield from _below(text, start, link, kind)


@lru_cache(maxsize=1024)
def _flag_of(command: str) -> re.Pattern[str] | None:
    for names, flag in _rules().table["commands"].items() if command[-1] == " " else ():
        if re.fullmatch(names, command[:-1]):
            return re.compile(rf"\s{flag}")
    return None


def _label_at(text: str, start: int, end: int) -> tuple[str | None, str, int]:
    """A label's kind, and what the name that it is part of has before it and where that ends."""
    rest = _NAME_AFTER.match(text, end)
    backwards = _NAME_BEFORE.match(text[max(0, start - 24) : start][::-1])
    assert rest and backwards
    before = backwards[0][::-1]
    return _kind(before, text[start:end], rest[0]), before, rest.end()


@lru_cache(maxsize=4096)
def _kind(before: str, label: str, rest: str) -> str | None:
    table, labels = _rules().table, _rules().labels
    kind = next((k for k in labels if re.fullmatch(labels[k], label, re.IGNORECASE)), None)
    if not (label.isascii() or label[0] < "\u2000"):  # in a script without spaces
        return kind
    if label[1:2] == "_" or label[0] in "_-":  # the label holds the end of what is before it
        cut = label.index("-" if label[0] == "-" else "_") + 1
        before, label = before + label[:cut], label[cut:]
        kind = "key" if before[-1] == "-" and not before.startswith("-") else kind
    is_part = before[-1:].isalpha() and not (before[-1].islower() and label[0].isupper())
    if is_part and len(label) <= 4 and label.isalpha() and not before.isupper():
        return None
    word = "".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", before)[-1:]).lower()
    if word in table["not_after"] or (label[0] == "@" and not before.strip()):
        return None
    if not re.fullmatch(rf"(?:[_-]*{_any(table['endings'])}){{0,3}}", rest, re.IGNORECASE):
        is_other = re.search(rf"{_any(table['not_before'])}(?:e?s)?$", rest, re.IGNORECASE)
        return None if is_other or rest[0].islower() or kind not in _STRONG else "key"
    return "key" if word in table["only_random_after"] and kind == "secret" else kind


def _value_at(text: str, at: int, kind: str, place: str) -> Iterator[Credential]:
    """The value that starts at `at`, if it is what a label of this kind needs in this place."""
    if not (needs := _rules().table["needs"][kind].get(place)):
        return
    quoted = _QUOTED.match(text, at)
    if quoted and (" " not in quoted[2] or (kind, place) == ("password", "assigned")):
        start, value = quoted.start(2), quoted[2]
    elif bare := _VALUE.match(text, at):
        start, value = bare.start(1), _NEXT_FIELD.split(bare[1], maxsplit=1)[0]
        value = value.rstrip(".,;:)]}*?")
    else:
        return
    if len(value) < int(needs[1]) or (rank := grade(value)) < Grade[needs[0].upper()]:
        return
    if rank == Grade.HASH and kind not in _STRONG and re.search("^0x|-", value):
        return  # a slot, a public key, or the id of a session
    if rank == Grade.HASH and place == "near":
        return  # a commit
    rest = _REST.match(text, start + len(value)) if len(value) > REACH - 9 else None
    yield Credential(
        start, rest.end() if rest else start + len(value), kind in ("password", "login")
    )


def _beside(
    text: str, link: re.Match[str], kind: str, before: str, name: str
) -> Iterator[Credential]:
    at, place = link.end(), link.lastgroup or "beside"
    is_quoted = _QUOTED.match(text, at)
    if place == "equals":  # with spaces and no quotes it is code, where a word is a variable
        place = "assigned" if is_quoted or " " not in link[0] else "stated"
    elif place == "stated" and (is_quoted or (name.isupper() and before.endswith("_"))):
        place = "assigned"
    elif place == "beside" and (before + name).startswith("--"):
        place = "assigned" if is_quoted else "stated"
    elif place == "beside" and is_quoted and name.lower() in ("pass", "pw"):
        place = "stated"
    elif place == "beside" and (is_quoted or link["beside"]) and kind == "password":
        place = "stated" if is_quoted or re.match(r"\w+\d\b[^-]", text[at : at + 40]) else place
    elif place == "assigned" and link[0][0] in "\"'" and "," in link[0] and len(link[0]) < 4:
        place = "beside"  # the next argument of a call, or just the next item of a list
    if link[0].startswith(">") and not re.match(r"[^<]*<[/!]", text[at : at + REACH]):
        return  # `<password>` is a placeholder
    if name.lower() == "authorization" and (scheme := re.match(r"\W?[\w-]+ +", text[at : at + 30])):
        yield from _value_at(text, at + scheme.end(), "secret", "stated")
    yield from _value_at(text, at, kind, place)


def _near(text: str, start: int, end: int, kind: str) -> Iterator[Credential]:
    sentence = _LATER.match(text, end)
    assert sentence
    for word in _STARTS.finditer(text, end, sentence.end() + 8):
        if found := list(_value_at(text, word.start(), kind, "near")):
            yield from found
            return
    if lead := _rules().leads_to_label.search(text, max(0, start - NEAR), start):
        yield from _value_at(text, lead.start(1), kind, "near")


def _pair(text: str, start: int, end: int) -> Iterator[Credential]:
    """The password of `user / password`, later in the line. The label may be the user."""
    line, is_address = text[end : end + REACH].partition("\n")[0], text[start] == "@"
    is_user = is_address or text[start:end] in _rules().table["users"]
    for pair in _PAIR.finditer(line) if re.search(r"[/:`\"'|／]| with ", line) else ():
        lead, is_spaced = line[: pair.start()], pair["between"] == " / "
        if len(lead) > NEAR or ". " in lead or (lead and is_address):
            return
        if lead:
            is_pair = not lead.rstrip(' "').endswith("/") and (
                is_spaced or _INTRODUCES.fullmatch(lead)
            )
            is_stated = is_spaced and re.fullmatch(r"\**[:：][ *`]*", lead)
        else:
            is_pair, is_stated = is_user or start == end, is_spaced and is_address
        if is_pair:
            place = "stated" if is_stated else "near"
            yield from _value_at(text, end + pair.end(), "password", place)


def _below(text: str, start: int, link: re.Match[str], kind: str) -> Iterator[Credential]:
    """The value on the next line, or those of the list or the section that the label heads."""
    lead = text[max(0, start - NEAR) : start].rpartition("\n")[2]
    is_heading = lead.startswith("#")
    is_alone = kind in _STRONG and len(lead.split()) <= 2
    if not (is_heading or is_alone or link.lastgroup in ("stated", "equals", "assigned")):
        return
    at, seen = text.index("\n", link.end()) + 1, 0
    for line in text[at : at + LISTED * REACH].split("\n")[:LISTED]:
        start, at, bare = at, at + len(line) + 1, line.strip()
        if bare.startswith("#") or (seen and not bare and not is_heading):
            return
        if not bare or bare.startswith(("```", "~~~")):
            continue
        item, seen = _ITEM.match(line), seen + 1
        assert item
        is_own = seen == 1 and (item["name"] or "value").startswith("value")
        if kind in _PAIRED and " / " in line:
            yield from _pair(text, start, start)
        elif not (item["name"] and _names_another(item["name"])):
            judged = "password" if kind in _PAIRED and item["name"] else kind
            for found in _value_at(
                text, start + item.end(), judged, "stated" if is_own else "near"
            ):
                if not re.match(r"\W*\w", re.split(r"[(#—<]", text[found.end : at - 1])[0]):
                    yield found


def _names_another(name: str) -> bool:
    """Whether an item says that its value is a user, an address, a field of JSON or the like."""
    others = _any([*_rules().table["not_before"], "user", "host", "mail", "version", "commit"])
    return bool(re.search(rf'^"|{others}\W*$', name, re.IGNORECASE))


def _cookies(text: str, at: int) -> Iterator[Credential]:
    limit = at + LISTED * REACH
    while pair := _COOKIE.match(text, at, limit):
        if pair[1].lower() not in ("path", "domain", "expires"):
            yield from _value_at(text, pair.start(2), "cookie", "assigned")
        at = pair.end()


def _in_columns(text: str) -> Iterator[Credential]:
    for ruler in _RULER.finditer(text) if "|" in text else ():
        head = text.rfind("\n", 0, ruler.start()) + 1
        kinds = [_heading_kind(cell) for _, cell in _cells(text, head, ruler.start())]
        at = text.index("\n", ruler.end()) + 1
        while any(kinds) and at < len(text):
            end = text.find("\n", at) % (len(text) + 1)
            if "|" not in text[at:end] or _RULER.match(text, at - 1):
                break
            for kind, (start, cell) in zip(kinds, _cells(text, at, end), strict=False):
                if kind in _PAIRED and (pair := _PAIR.match(cell.lstrip("`*"))):
                    offset = start + len(cell) - len(cell.lstrip("`*")) + pair.end()
                    yield from _value_at(text, offset, "password", "beside")
                if kind:
                    is_whole = kind == "password" and re.fullmatch(r"`[^`]+`|[a-z]{5,}", cell)
                    yield from _value_at(text, start, kind, "assigned" if is_whole else "stated")
            at = end + 1


def _cells(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    row = text[start:end].lstrip(" \t>").removeprefix("|")
    for cell in _CELL.finditer(text, end - len(row), end):
        content = cell[0].lstrip()
        yield cell.end() - len(content), content.removesuffix("|").rstrip()


def _heading_kind(cell: str) -> str | None:
    """That of the label that ends a column's heading: `DB password`, but not `Password policy`."""
    cell = re.sub(r" ?\(.*", "", cell[:NEAR]).strip("*`_: ")
    for match in _rules().label.finditer(cell):
        kind, _, end = _label_at(cell, *match.span())
        if end == len(cell) or (kind in _STRONG and not cell[: match.end()].isascii()):
            return kind
    return None
