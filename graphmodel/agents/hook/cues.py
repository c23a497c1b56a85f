"""What to look for in the notes at each moment, and how closely a text speaks of it."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice, pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from graphmodel.answers.paths import RepositoryFiles, former_paths, namesakes
from graphmodel.answers.subjects import Subject
from graphmodel.files import bundled
from graphmodel.searching.terms import terms_of
from graphmodel.text.likeness import QUOTED, share
from graphmodel.text.sentences import sentences
from graphmodel.text.words import any_of, word_list

Rarities = Mapping[str, float]  # of a cue's terms in the project: 1 in one text, 0 in all
Closeness = Callable[[str, Rarities], float]  # of a text; below 1, nothing is said

LONGEST = 20_000  # characters that are read at each end of a prompt, a command or an output
CALLS = 10  # of one command
PROMPT_RARITY = 1.5  # in all, of the words that a prompt shares with a warning: two rare ones
RARE = 0.6  # about a dozen texts hold it
USUAL_WEIGHT = 0.25  # of a word that any error may have
ERROR_WEIGHT = 1.5  # of the words that an error shares with a quotation

_NO_COMMAND = r"""(?s)<<-?\s*['"]?(\w+).*?(?:\n\s*\1\b|$)|(?<=-m )(?:'[^']*'|"[^"]*")"""
_QUOTATION = r"`+([^`]+)`+|[\"“]([^\"“”]{8,400})[\"”]"
_INTRODUCED = r"(?:(?:fail|die|crash|refus)\w* with|error:|报错?)[\s*:：]*([`\"“].+?[`\"”])"
_VERDICT = (  # where the exit code is unknown, only such a line says that the command failed
    r"(?i)(?:error|exception)[:\[]|(?<!\b0 )\b(?:error|fatal|failed|fail|panicked)\b|ERR!|^[✖✗]"
    r"|^\S+: .*(?:no |not |cannot|unexpected|denied|refused)"
)
_ERROR_NAME = (
    r"\b(?:[A-Z]\w+(?:Error|Exception)|0x[0-9A-Fa-f]{8}|[A-Z]{1,4}\d{4}|(?:ERR|STATUS)_[A-Z_]+"
    r"|(?i:exit\w*(?: with| code| status)*\W{1,3})(?!12[67]|101|255)\d{2,})\b"
)
_USUAL = word_list("usual_in_errors") | {it.lower() for it in dir(builtins) if it.endswith("Error")}
_COMMON = _USUAL | word_list("framing") | word_list("building")


class Cue(NamedTuple):
    lead: str  # follows "This project's notes"
    terms: list[str]  # a text that matches holds one of them
    closeness: Closeness
    is_exact: bool = False  # so a fact or a decision counts too, though it does not warn
    has_happened: bool = False  # so it is of use to hear that it was once resolved


def of_prompt(prompt: str) -> Iterator[Cue]:
    usual = terms_of(" ".join(_COMMON)).split()
    terms = [it for it in _terms(prompt) if it not in usual]

    def closeness(text: str, rarities: Rarities) -> float:
        return _shared(terms, text, rarities) / max(PROMPT_RARITY, sum(rarities.values()) / 3)

    if terms:
        yield Cue("warn about this task", terms, closeness)


def of_file(top: str, path: str) -> Iterator[Cue]:
    """`path` is from the project's folder. A name that fits another file too counts for neither."""
    for each in (path, *former_paths(top, path)):
        name = each.rpartition("/")[2]
        terms = _terms(f"{name} {quote(name)}")
        yield Cue(f"name {path}", terms, _naming_file(top, each), is_exact=True)


def of_command(command: str) -> Iterator[Cue]:
    """One for each program that it runs, and for what it uses that notes know by a name."""
    command = command[:LONGEST]
    for call in islice(calls(command), CALLS):
        if call.arguments or not call.only_looks:
            terms = _terms(call.name) + call.arguments
            yield Cue(f"warn about `{call.name}`", terms, call.closeness)
    for name, sign in bundled.words()["implied"].items():
        if re.search(sign, command):
            yield Cue(f"warn about `{name}`", _terms(name), _naming(name))


def of_error(command: str, output: str, has_failed: bool | None) -> Iterator[Cue]:
    for line in error_lines(command, output, has_failed):
        pairs = [f"{a} {b}" for a, b in pairwise(terms_of(line).split())]
        if terms := pairs + _terms(" ".join(_error_names(line))):
            yield Cue("have seen this error", terms, _quoting(line), has_happened=True)


def error_lines(command: str, output: str, has_failed: bool | None) -> list[str]:
    """Those that sound like an error. Reading a file that holds one is no error."""
    output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", f"{output[:LONGEST]}\n{output[-LONGEST:]}")
    lines = [it.strip()[:400] for it in dict.fromkeys(output.splitlines()) if it.strip()]
    lines = [it for it in lines if not re.search(r"\d+ (?:passed|failed)[;,] \d+ ", it)]
    verdicts = [it for it in lines if re.search(_VERDICT, it)]
    if not has_failed and (not verdicts or all(it.only_looks for it in calls(command[:LONGEST]))):
        return []
    others = [b for a, b in pairwise(["", *lines]) if a in verdicts or sounds_wrong(b)]
    others = [it for it in others if it not in verdicts]
    return [*dict.fromkeys([*_ends(verdicts, 4), *_ends(others or lines, 2)])]


def sounds_wrong(text: str) -> bool:
    return bool(re.search(any_of("error_cues"), text.lower()))


class _Command(NamedTuple):
    program: str
    name: str  # with its subcommand
    arguments: list[str]  # the terms of its flags and operands

    @property
    def only_looks(self) -> bool:
        return bool(re.match(rf"{any_of('reading_commands')}(?: |$)", self.name))

    @property
    def is_launcher(self) -> bool:
        return bool(re.fullmatch(any_of("launchers"), self.name))

    def closeness(self, text: str, rarities: Rarities) -> float:
        """Quoted in code, or in prose by a rare name or operand. Each argument adds its rarity."""
        files = [it for it in self.arguments if "." in it and rarities[it] >= RARE]
        if not files and self.program.lower() not in text.lower():
            return 0
        spans = (it for it in re.findall("`([^`]+)`", text) if self.program in it)
        names = self.name, self.program
        quoted = [it for span in spans for it in calls(span) if it.name in names]
        if self.only_looks or self.is_launcher:
            # Its name says nothing. Notes often say how they looked, so it must be their subject.
            is_same = any(it.arguments and {*it.arguments} <= {*self.arguments} for it in quoted)
            is_named = is_same and f"`{self.program} " in sentences(text)[0]
        else:
            is_named = bool(
                quoted or self._is_in_prose(text, rarities) or _shared(files, text, rarities)
            )
        return is_named and 1 + _shared(self.arguments, text, rarities) / (1 if quoted else 2)

    def _is_in_prose(self, text: str, rarities: Rarities) -> bool:
        is_rare = any(rarities[it] >= RARE for it in _terms(self.program))
        if self.program in _COMMON or not is_rare:
            return False
        prose = re.sub("`[^`]*`", "", text).lower()
        return bool(re.search(rf"\b{re.escape(self.program)}\b", prose))


def calls(command: str) -> Iterator[_Command]:
    """Without messages and here-documents, which say nothing of the tool."""
    command = re.sub(_NO_COMMAND, "", command)
    launcher = rf"(?:\w+=\S*|(?:\S*[/\\])?{any_of('launchers')})\s+(?!-)"
    start = rf"\s*(?:{launcher})*(?:\S*[/\\])?([A-Za-z][\w.+-]*?)(?:\.exe|\.bat|\.cmd)?"
    for part in re.findall(r"""(?:'[^']*'|"[^"]*"|[^;|&\n(])+""", command):
        if found := re.match(rf"{start}(?:\s+(?:run\s+)?([a-z][a-z:-]*))?(?!\S)", part):
            arguments = [it for it in _terms(part[found.end() :]) if not it.isdigit()]
            yield _Command(found[1], " ".join(filter(None, found.groups())), arguments)


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms_of(text[:LONGEST]).split()))[:60]


def _shared(terms: list[str], text: str, rarities: Rarities) -> float:
    theirs = terms_of(text) if terms else ""
    return sum(rarities[it] for it in terms if f" {it} " in theirs)


def _ends(lines: list[str], count: int) -> list[str]:
    return [*lines[:count], *lines[-count:]]


def _error_names(text: str) -> set[str]:
    return {it.split()[-1].strip("`").lower() for it in re.findall(_ERROR_NAME, text)} - _USUAL


def _naming(name: str) -> Closeness:
    return lambda text, _: name in text.lower()


def _naming_file(top: str, path: str) -> Closeness:
    subject, others = Subject(path), cache(lambda: namesakes(top, path))
    in_full = re.compile(rf"(?<![\w./-]){re.escape(path)}")

    def closeness(text: str, _: Rarities) -> float:
        if not subject.is_in(text := unquote(text)):  # a link may be encoded
            return 0
        if in_full.search(text := text.replace("\\", "/")) or not others():
            return 1
        return path in RepositoryFiles([path, *others()]).named_in(text)

    return closeness


def _quoting(line: str) -> Closeness:
    """A note quotes part of a message, which returns with other paths and numbers."""
    message, names = _words(line), _error_names(line)

    def closeness(text: str, rarities: Rarities) -> float:
        named = names & _error_names(text)
        best = float(any(rarities.get(it, 0) >= RARE for it in _terms(" ".join(named))))
        quotations = chain(*re.findall(_QUOTATION, text))
        introduced = " ".join(re.findall(_INTRODUCED, text, re.DOTALL))
        quoted = {it for each in quotations for it in (each, *each.split("\n"))}
        for piece in quoted.union(sentences(text)):
            theirs = _words(piece)
            shared = frozenset(chain(*set(pairwise(message)).intersection(pairwise(theirs))))
            if shared and piece in quoted:
                shared = frozenset(message).intersection(theirs)
            if any(share(frozenset(it), shared, _weight) >= QUOTED for it in (message, theirs)):
                is_wrong = piece in introduced or "t" in shared or sounds_wrong(" ".join(shared))
                best = max(best, _weight(shared) / ERROR_WEIGHT / (1 if is_wrong else 2))
        return best

    return closeness


def _words(text: str) -> list[str]:
    """Without paths, placeholders and small numbers."""
    path = r"(?<![^\s'\"`(])[^\s'\"`(/\\]*[/\\][^\s'\"`]*[/\\.][^\s'\"`]*"
    found = re.findall(r"\w+", re.sub(f"{path}|<[a-z ]+>", " ", text.lower()), re.ASCII)
    return [it for it in found if len(it) > 2 or not it.isdigit()]


def _weight(words: Iterable[str]) -> float:
    return sum(USUAL_WEIGHT if it in _USUAL else 1 for it in set(words))
