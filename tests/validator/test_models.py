import json
import re
import unicodedata
from pathlib import Path

import jsonschema
import pytest
import re2
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from graphmodel.validator.patterns import groups_of
from tests.support import ROOT, write_handoff

FRAGMENT = Path(__file__).with_name("fragment.yaml").read_text()
DEFAULT = (ROOT / "models" / "graph-model.yaml").read_text()


def compiled(tmp_path, text):
    (tmp_path / "model.yaml").write_text(text, "utf-8")
    return graphmodel.compile_model(tmp_path / "model.yaml")


def pasted():
    text = DEFAULT
    for name, body in re.findall(r"^(\w+:\n)((?: .*\n)+)", FRAGMENT, re.MULTILINE):
        text = text.replace(f"\n{name}", f"\n{name}{body}")
    return text


@pytest.mark.parametrize(
    "text",
    [pasted(), f"extends: default\n{FRAGMENT}", f"extends: memory\n{FRAGMENT}"],
    ids=["pasted", "default", "memory"],
)
def test_the_file_fragment_works_verbatim(text, graph, tmp_path):
    (tmp_path / "model.yaml").write_text(text)
    write_handoff(tmp_path / ".handoff", 1, decisions=["Move `src/app.py`, not `app.py`"])
    graph.sync(tmp_path, model=tmp_path / "model.yaml")
    assert graph.edges("MENTIONS", "type", "path") == [("decision", "src/app.py")]


@pytest.mark.parametrize("name", ["graph-model.yaml", "adrs.yaml", "memory.yaml"])
def test_the_published_schema_takes_the_models_as_an_editor_reads_them(name):
    schema = json.loads((ROOT / "models/schemas/model.schema.json").read_text())
    model = yaml.safe_load((ROOT / "models" / name).read_text("utf-8"))
    jsonschema.Draft202012Validator.check_schema(schema)
    assert jsonschema.Draft202012Validator(schema).is_valid(model)
    model["nodes"]["typo"] = {"lables": ["X"]}
    assert not jsonschema.Draft202012Validator(schema).is_valid(model)


def test_scalars_stay_as_written(tmp_path):
    plan = compiled(
        tmp_path,
        "extends: default\n"
        "headings: {decision: [no, 1.10, 007, 2026-01-01]}\n"
        "metadata: {on: {aliases: [off]}}\n"
        "rules: {client: {props: {no: metadata.on}}}\n",
    )
    assert plan.model.headings[0].headings == ("007", "1.10", "2026-01-01", "no")
    assert (plan.model.fields[0].name, plan.model.fields[0].aliases) == ("on", ("off",))
    assert [p.name for p in plan.model.node("client").properties] == ["name", "no"]


def test_extends_follows_paths_from_each_file_and_amends_and_removes(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/first.yaml").write_text("extends: memory\nrules: {supersedes: {version: 3}}")
    (tmp_path / "base/second.yaml").write_text("extends: first.yaml\nrecord_props: {lineage: null}")
    model = compiled(
        tmp_path,
        "extends: base/second.yaml\n"
        "nodes: {constraint: null}\n"
        "rules: {constraints: null, supersedes: {min_confidence: 0.9}}\n",
    ).model
    assert (model.ai_rules[0].version, model.ai_rules[0].min_confidence) == (3, 0.9)
    assert "constraint" not in model.relationship("MENTIONS").sources
    assert "lineage" not in [p.name for p in model.node("decision").properties]


def test_when_proves_a_key_present(tmp_path):
    text = (
        "extends: default\nrules: {client: {when: int(value) != null, props: {name: int(value)}}}"
    )
    assert str(compiled(tmp_path, text).model.node("client").properties[0].type) == "int"


SAVED = "extends: default\nheadings:\n  decision:\n    - Décisions prises\n"


@pytest.mark.parametrize(
    "data",
    [
        SAVED.encode("utf-8-sig"),
        SAVED.encode("utf-16"),
        SAVED.encode("cp1252"),
        SAVED.replace("\n", "\r\n").encode(),
        SAVED.replace("  ", "\t").encode(),
        SAVED.rstrip().encode(),
        unicodedata.normalize("NFD", SAVED).encode(),
        f"---\n{SAVED}...\n".encode(),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "tabs", "no-newline", "nfd", "markers"],
)
def test_a_model_as_people_save_it_gives_the_same_plan(data, tmp_path):
    (tmp_path / "my modèle.yaml").write_bytes(data)
    assert graphmodel.compile_model(tmp_path / "my modèle.yaml") == compiled(tmp_path, SAVED)


REGEXES = st.recursive(
    st.sampled_from(["a", "b", r"\(", "[(|]", "[])]", r"\Q(|\E"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["", "|"]), inner).map("".join),
        st.tuples(
            st.sampled_from(["(", "(", "(?:", "(?i:"]),
            inner,
            st.sampled_from([")", ")", ")?", ")*", ")+", ")+?", "){0,2}", "){1,2}", "){2}?"]),
        ).map("".join),
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(REGEXES, st.lists(st.text("ab(|)", max_size=6), min_size=5, max_size=5))
def test_a_group_typed_as_never_null_is_set_in_every_match(regex, texts):
    certain = [int(name) for name, optional in groups_of(regex).items() if not optional]
    for match in (m for text in [*texts, "aabb(|)"] for m in re2.finditer(regex, text)):
        assert None not in [match[group] for group in certain]


def test_groups_are_optional_only_where_they_can_be_skipped():
    optional = groups_of(r"(a|b)(?:x(c))+(d)?(?:(e)|f)(?P<g>g)")
    assert [name for name in optional if optional[name]] == ["3", "4"]


def test_null_removes_an_inherited_key(tmp_path):
    text = "extends: memory\nrelationships: {CONTINUES: {max_out: null}}\n"
    model = compiled(tmp_path, text + "rules: {url_mentions: {when: ~}}").model
    [rule] = (each for each in model.rules if each.id == "url_mentions")
    assert (model.relationship("CONTINUES").max_out, rule.when) == (None, None)


def test_if_proves_its_first_branch_present(tmp_path):
    name = "if(metadata.track != null, metadata.track, value)"
    plan = compiled(tmp_path, f"extends: default\nrules: {{client: {{props: {{name: '{name}'}}}}}}")
    assert str(plan.model.node("client").properties[0].type) == "string"
