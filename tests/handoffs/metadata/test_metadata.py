import pytest

import graphmodel
from graphmodel import GraphModelError
from graphmodel.diagnostics import Code
from graphmodel.handoffs.conventions import MetadataField

BODY = "## Decisions\n- Keep it\n"


def version_two(handoff):
    return (
        handoff.project_id,
        handoff.source_directory,
        handoff.source_collection,
        handoff.metadata_profile,
        handoff.metadata_origin,
    )


def test_frontmatter_stays_as_written_and_is_flattened(read):
    handoff = read(
        """\
        ---
        project_id: Corner Shop
        client: no
        track: 1.10
        plan_entry: 007
        work_context: []
        continues: null
        operator: {person: dev, provider: local, models: [small, large]}
        ---
        """
    )
    assert handoff.metadata == {
        "project_id": "Corner Shop",
        "client": "no",
        "track": "1.10",
        "plan_entry": "007",
        "work_context": [],
        "operator_person": "dev",
        "operator_provider": "local",
        "operator_models": ["small", "large"],
    }
    assert handoff.metadata_lines["track"] == 4
    expected = ("Corner Shop", ".handoff", "Corner Shop/.handoff", "native", "frontmatter")
    assert version_two(handoff) == expected


def test_the_numbered_format_s_header(read):
    text = """\
        # HANDOFF-002
        > Data: 2026-03-01 09:05 | Sessione: #2 | Continua da: —
        > Progetto: till | Operatore: Dev + Model (large) | Filone: **cassa**
        """
    handoff = read(text)
    assert handoff.metadata == {
        "date": "2026-03-01T09:05",
        "project_id": "till",
        "operator_person": "Dev",
        "operator_models": ["Model (large)"],
        "track": "cassa",
    }
    assert set(handoff.header_fields) == set(handoff.metadata)
    assert version_two(handoff)[3:] == ("historical", "header")
    without = read(text, headers=False)
    assert (without.metadata, version_two(without)) == ({}, (None,) * 5)


def test_precedence(read, write):
    write("shop/.handoff/2020-01-01-a.meta.yaml", "client: meta\ntrack: meta\n")
    text = "---\nclient: front\n---\nClient: head | Track: head | Change: head\n"
    handoff = read(text, "2020-01-01-a.md")
    expected = {"client": "front", "track": "meta", "change": "head", "date": "2020-01-01"}
    assert handoff.metadata == expected
    assert set(handoff.header_fields) == {"change", "date"}
    recovered = read(BODY, "2020-01-01-a.md", headers=False)
    assert version_two(recovered)[3:] == ("historical", "meta_yaml")


@pytest.mark.parametrize(
    ("header", "field", "value"),
    [
        ("**Date**: 2026-03-01", "date", "2026-03-01"),
        ("**Updated:** 2026-03-01 15:35 CDT · **Mood:** ok", "date", "2026-03-01T15:35-05:00"),
        ("_Generated: 2026-03-01 11:31:09 UTC_", "date", "2026-03-01T11:31:09Z"),
        ("Date: 2026-03-01T12:21:54-0500", "date", "2026-03-01T12:21:54-05:00"),
        ("Date: 2026-03-01 10:00-11:30", "date", "2026-03-01T10:00"),
        ("Updated: 2026-04-01\nCreated: 2026-03-01", "date", "2026-04-01"),
        ("- 日期：2026年3月1日", "date", "2026-03-01"),
        ("Date: March 1st, 2026 at 3:05 PM", "date", "2026-03-01T15:05"),
        ("Fecha: 1 de marzo de 2026", "date", "2026-03-01"),
        ("Datum: 01.03.2026", "date", "2026-03-01"),
        ("Date: 13/03/2026", "date", "2026-03-13"),
        ("| Field | Value |\n|---|---|\n| **Date** | 2026-03-01 |", "date", "2026-03-01"),
        ("## Goal\nSell.\n## Date\n2026-03-01", "date", "2026-03-01"),
        ("## Checkout, 2026-03-01", "date", "2026-03-01"),
        ("Time: two hours", "date", None),
        ("Sessione: codex-1785976342", "agent_session", "codex-1785976342"),
        ("Session: a long one, 14 calls", "agent_session", None),
        ("Session: 12", "agent_session", None),
        ("Project: `/home/dev/shop`", "project_id", None),
        ("Project: the new till", "project_id", None),
        ("Previous handoff: [earlier](./a%20b.md)", "continues", "./a%20b.md"),
        (
            "**Continues from**: `.claude/handoffs/a_b_.md` (old)",
            "continues",
            ".claude/handoffs/a_b_.md",
        ),
        ("Continua da: HANDOFF-001", "continues", "HANDOFF-001"),
        ("Continues from: see notes of monday.md", "continues", "notes of monday.md"),
        ("Continues from: None (fresh start, see plan.md)", "continues", None),
        ("Previous session: fixed the till", "continues", None),
        ("Supersedes: a.md\nPrevious title: b.md", "continues", None),
        ("Work context: dev, **ops**", "work_context", ["dev", "ops"]),
        ("## Decisions\n- Client: keep it thin", "client", None),
    ],
)
def test_header_lines(read, header, field, value):
    handoff = read(f"# Handoff\n\n{header}\n\n{BODY}")
    assert (handoff.metadata.get(field), handoff.warnings) == (value, ())


@pytest.mark.parametrize("date", ["03/04/2026", "2026-02-30"])
def test_an_unclear_date_stays_null_with_a_message(read, date):
    handoff = read(f"# Handoff\nDate: {date}\n")
    assert "date" not in handoff.metadata
    assert [(w.code, w.span.line) for w in handoff.warnings] == [(Code.BAD_DATE, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "---\ngit_branch: fix/a_b\n---\n",
        "# Handoff\n**Date:** 2026-03-01 **Branch:** `fix/a_b` (pushed)\n",
        "# Handoff\n## Goal\nSell.\n## Git state\n- Branch: fix/a_b\n",
    ],
)
def test_a_model_s_field(read, text):
    assert (
        read(text, fields=[MetadataField("branch", aliases=("git_branch",))]).metadata["branch"]
        == "fix/a_b"
    )


def test_a_model_s_alias_wins_and_adds(read):
    fields = [
        MetadataField("payload", aliases=("Data",)),
        MetadataField("client", aliases=("Account",)),
    ]
    assert read("Data: rows | Account: mill", fields=fields).metadata == {
        "payload": "rows",
        "client": "mill",
    }


@pytest.mark.parametrize(
    ("type", "written", "value"),
    [
        ("int", "-7", -7),
        ("int", str(2**63), None),
        ("float", "1.5e3", 1500.0),
        ("float", "1e999", None),
        ("bool", "No", False),
        ("bool", "perhaps", None),
        ("string", "[a, b]", None),
    ],
)
def test_values_have_their_declared_type(read, type, written, value):
    handoff = read(f"---\nsize: {written}\n---\n", fields=[MetadataField("size", type)])
    assert handoff.metadata.get("size") == value
    assert [w.code for w in handoff.warnings] == [Code.BREACH] * (value is None)


@pytest.mark.parametrize(
    "text",
    ["src/**/*.ts", "**/*.{ts,tsx}", "**/*", "[RFC](https://example.org/1)", "`make` - all", "_a_"],
)
@pytest.mark.parametrize("key", ["applies", "globs"])
@pytest.mark.parametrize("form", ['---\n{}: "{}"\n---\n', '+++\n{} = "{}"\n+++\n'])
@pytest.mark.parametrize("is_list", [False, True])
def test_a_text_in_frontmatter_keeps_what_looks_like_markup(read, text, key, form, is_list):
    fields = [MetadataField("applies", is_list=is_list, aliases=("globs",))]
    handoff = read(form.format(key, text), fields=fields)
    assert handoff.metadata == {"applies": [text] if is_list else text}


def test_invalid_frontmatter_is_an_error_only_where_the_format_is_ours(read):
    text = f"---\ndate: 2026-03-01\ntopic: Done: next\n---\n{BODY}"
    handoff = read(text, "HANDOFF-001.md")
    assert [(w.code, w.span.line) for w in handoff.warnings] == [(Code.BAD_METADATA, 3)]
    assert (handoff.metadata, handoff.records[0].line_start) == ({"date": "2026-03-01"}, 6)
    assert read(text, "other.md", headers=False).records
    with pytest.raises(GraphModelError, match=r"HANDOFF-001.md:3.*H006"):
        read(text, "HANDOFF-001.md", headers=False)


def test_unclosed_frontmatter_loses_no_records(read):
    handoff = read(f"---\ndate: 2026-03-01\n\n{BODY}")
    assert (len(handoff.records), handoff.warnings[0].code) == (1, Code.BAD_METADATA)


@pytest.mark.parametrize("meta", ["a: [", "- a\n", "client: [a, b]\n", "a: 1\na: 2\n"])
def test_an_invalid_sibling_is_always_an_error(read, write, meta):
    write("shop/.handoff/note.meta.yaml", meta)
    with pytest.raises(GraphModelError, match=r"note.meta.yaml.*H006"):
        read(BODY)


@pytest.mark.parametrize(
    ("line", "metadata"),
    [
        ("Last updated 2026-03-01, on a branch. " + "More. " * 20, {"date": "2026-03-01"}),
        ("For the till. Written on March 1, 2026 by `ana`.", {"date": "2026-03-01"}),
        ("Continues from `monday.md`, which has the plan.", {"continues": "monday.md"}),
        ("Prepared 9-Mar-26 for `ana`.", {"date": "2026-03-09"}),
        ("Updated the `till` for 2026-03-01 prices.", {}),
        ("Follows the plan in `plan.md`.", {}),
    ],
)
def test_an_opening_paragraph_needs_no_colon(read, line, metadata):
    assert read(f"# Handoff\n\n{line}\n").metadata == metadata


@pytest.mark.parametrize(
    ("body", "metadata"),
    [
        ("```yaml\ndate: 2026-03-01\n```", {"date": "2026-03-01"}),
        ("## Goal\nSell.\n## Links\n- Previous handoff: `a.md`", {"continues": "a.md"}),
        ("## Goal\nSell.\n## Links\n- Previous: `plan.md`\n- This handoff: `b.md`", {}),
    ],
)
def test_other_places_of_a_header(read, body, metadata):
    assert read(f"# Handoff\n\n{body}\n").metadata == metadata


@pytest.mark.parametrize("key", ["Builds on", "Preceded by", "Sesión anterior", "上一次交接"])
def test_more_names_for_a_predecessor_and_a_date(read, key):
    handoff = read(f"# Bakery\n- Data/hora: 2026-03-01 09:05\n- {key}: monday.md\n{BODY}")
    assert handoff.metadata == {"date": "2026-03-01T09:05", "continues": "monday.md"}


@pytest.mark.parametrize(
    ("props", "metadata", "codes"),
    [("{}", {}, []), ("{day: metadata.date}", {"date": None}, [Code.BAD_DATE])],
)
def test_a_document_is_dated_only_for_a_model_that_reads_its_date(write, props, metadata, codes):
    model = write(
        "vault/model.yaml",
        "extends: base\ndocuments: {notes: {include: ['*.md']}}\n"
        f"rules: {{document: {{document: {{props: {props}}}}}}}\n",
    )
    reading = graphmodel.read(write("vault/rye.md", "# Rye\nDate: 03/04/2026\n"), model=model)
    assert reading.metadata == metadata | {"title": None}
    assert [it.code for it in reading.warnings] == codes
