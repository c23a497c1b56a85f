"""A metadata value as written, to the type that its field declares."""

from __future__ import annotations

import math
import re

from graphmodel.handoffs.conventions import Conventions, MetadataField, key_of
from graphmodel.handoffs.handoff import MetadataValue
from graphmodel.handoffs.metadata.dates import parse_date
from graphmodel.markdown.markup import LINK, plain
from graphmodel.text.patterns import regex

_INT = regex(r"([+-]?[0-9]{1,19})(?:\.0)?")
_FLOAT = regex(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_BOOLS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# A glob's `{ts,tsx}` and `[a,b]` are not split.
_LIST_ITEM = regex(r"(?:\{[^{}]*\}|\[[^\[\]\s]*\]|[^,;，、])+")
_BRACKETED = regex(r"\[([^\[\]]*)\]")
_LEADING_CODE = regex(r"[*_]*`([^`]+)`[*_]*(?:\s*[(（,;@]|\s+[—–-]|\.$|$)")
_CODE_FILE = regex(r"`([^`]+\.md)`", re.IGNORECASE)
_FILE = regex(r"(.*?\.(?:md|markdown))(?!\w)", re.IGNORECASE)
_SEE = regex(r"(?:see|read|from|vedi|ver|voir|siehe)\s+|.*[(（]|@", re.IGNORECASE)
_EXTENSIONLESS = regex(r"(?=.*\d)\S*hand-?o(?:ff|ver)\S*|\S*\d{4}-\d\d-\d\d[-_]\S+", re.I)
_FIRST_CLAUSE = regex(r"[^(（,.;—–]*?(?= - |[(（,;—–]|\.\s|\.?$)|.*")
_NAME = regex(r"[^\W_][\w.@+-]*")
_SESSION_ID = regex(r"(?=.*[^\W\d_])(?=.*\d)[\w.:@/-]{4,}|\d{7,}")
_COUNTER = regex(r"(?:session|sessione|s|n|no)?[-_.]?\d{1,4}[a-z]?|\d{4}-\d\d-\d\d.{0,10}", re.I)
_REMARK = regex(r"\s+[(（—–].*")


class Misfit(ValueError):
    """The value is not of its field's type. The message completes "the value …"."""


def typed_value(
    field: MetadataField,
    written: str | list[str] | None,
    conventions: Conventions,
    *,
    loose: bool,
    is_markdown: bool,
) -> MetadataValue | None:
    """None where `written` says that there is no value.

    A `loose` value stands in a header line or under an alias, where the same word may mean
    something else: `Session: a long one`, `Project: /home/me/shop`. Only Markdown loses its
    markup: a text in YAML or TOML is data.
    """
    if written is None:
        raise Misfit("must be a list of texts" if field.is_list else "must be a single value")
    if field.is_list:
        if isinstance(written, list):
            items = written
        elif _says_none(written, conventions, is_markdown):
            return None
        else:
            bracketed = _BRACKETED.fullmatch(written.strip())
            items = _LIST_ITEM.findall(bracketed[1] if bracketed else written)
        return list(dict.fromkeys(filter(None, (_text(item, is_markdown) for item in items))))
    if isinstance(written, list):
        if len(written) > 1:
            raise Misfit("must be a single value, not a list")
        written = "".join(written)
    if field.name == "continues":
        return _reference(written, conventions, loose, is_markdown)
    is_markdown = is_markdown or field.type != "string"
    text = _text(written, is_markdown)
    if field.type == "bool" and text.lower() in _BOOLS:
        return _BOOLS[text.lower()]
    if not text or ((loose or is_markdown) and _says_none(text, conventions, is_markdown)):
        return None
    if field.type == "string":
        return _identifier(field.name, text) if loose else text
    if field.type == "date":
        return parse_date(text, conventions.months, conventions.zones)
    if (
        field.type == "int"
        and (whole := _INT.fullmatch(text))
        and -(2**63) <= int(whole[1]) < 2**63
    ):
        return int(whole[1])
    if field.type == "float" and _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    wanted = {"int": "a whole number of 64 bits", "float": "a finite number"}
    raise Misfit(f"must be {wanted.get(field.type, '`true` or `false`')}")


def _text(written: str, is_markdown: bool) -> str:
    if not is_markdown:
        return written.strip()
    code = _LEADING_CODE.match(written.strip())
    return code[1].strip() if code else plain(written)


def _says_none(text: str, conventions: Conventions, is_markdown: bool = True) -> bool:
    if not is_markdown:
        return not text.strip(" -–—") or key_of(text[:200]) in conventions.nulls
    text = text[:200].strip("*_`()[] ")
    clause = _FIRST_CLAUSE.match(text)
    key = key_of(clause[0] if clause else text)
    return not key or key in conventions.nulls


def _identifier(name: str, text: str) -> str | None:
    if name == "project_id":
        text = _REMARK.sub("", text)
        return text if _NAME.fullmatch(text) else None
    if name in ("agent_session", "parent_session"):
        text = _REMARK.sub("", text)
        return text if _SESSION_ID.fullmatch(text) and not _COUNTER.fullmatch(text) else None
    return text


def _reference(
    written: str, conventions: Conventions, loose: bool, is_markdown: bool
) -> str | None:
    written = written[:1000]
    if link := LINK.search(written):
        return (link[2] or link[3] or "").strip() or None
    if _says_none(written, conventions) and not written.lstrip("`*").startswith(("./", "../")):
        return None
    if code := _CODE_FILE.search(written):
        return code[1]
    text = (plain(written) if is_markdown else written.strip()).strip("[]\"'<>`")
    if file := _FILE.match(text):
        lead = _SEE.match(file[1]) if file[1].count("(") != file[1].count(")") or loose else None
        return file[1][lead.end() :] if lead and not file[1].endswith(").md") else file[1]
    first = text.partition(" ")[0].rstrip(".,;")
    if _EXTENSIONLESS.fullmatch(first):
        return first
    return None if loose else text or None
