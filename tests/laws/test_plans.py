"""Law 1: same model, same bytes. Law 2: data is never Cypher."""

import json
import os
import re
import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from tests.laws import worlds
from tests.support import COMMAND, codes, examples, write_handoff

ENGINES = st.sampled_from(["neo4j", "embedded"])


def shuffled(data, random, depth=0):
    """The same model with the keys inside each entry, and its sections, in another order."""
    if not isinstance(data, dict):
        return data
    keys = list(data) if depth == 1 else random.sample(list(data), len(data))
    return {key: shuffled(data[key], random, depth + 1) for key in keys}


@settings(max_examples=examples(40))
@given(worlds.models(), ENGINES, st.randoms(), st.sampled_from([None, '"', "'"]), st.booleans())
def test_layout_quoting_comments_and_key_order_do_not_change_a_plan(
    tmp_path_factory, model, engine, random, quote, flow
):
    first, second = (tmp_path_factory.mktemp("model") / name for name in ("a.yaml", "b.yml"))
    worlds.write_model(first, model)
    text = yaml.safe_dump(
        shuffled(model, random),
        default_style=quote,
        default_flow_style=flow,
        sort_keys=False,
        width=10**6,
    )
    second.write_text("# A comment\n" + text.replace("\n", "  # another\n"))
    plans = [graphmodel.compile_model(file, engine=engine).to_json() for file in (first, second)]
    assert plans[0] == plans[1]


@settings(max_examples=4)
@given(worlds.models(), ENGINES, st.integers(1, 2**32 - 1), st.sampled_from(["C", "tr_TR.UTF-8"]))
def test_hash_seed_locale_and_folder_do_not_change_a_plan(
    tmp_path_factory, model, engine, seed, locale
):
    file = worlds.write_model(
        tmp_path_factory.mktemp("model") / "m.yaml", model | {"description": "é"}
    )
    done = subprocess.run(
        [*COMMAND, "compile", "--model", file.name, "--engine", engine],
        cwd=file.parent,
        env=os.environ | {"PYTHONHASHSEED": str(seed), "LC_ALL": locale, "PYTHONUTF8": "0"},
        capture_output=True,
        check=True,
    )
    assert done.stdout == graphmodel.compile_model(file, engine=engine).to_json().encode()


def plan_of(file, **options):
    return json.loads(graphmodel.compile_model(file, **options).to_json())


def test_entry_order_is_write_order(tmp_path):
    model = dict(worlds.DEFAULT)
    model["nodes"] = dict(reversed(model["nodes"].items()))
    model["rules"] = dict(reversed(model["rules"].items()))
    plan = plan_of(worlds.write_model(tmp_path / "m.yaml", model))
    names = (statement["name"].partition(":") for statement in plan["statements"])
    created = [type for verb, _, type in names if verb.startswith("create_nodes")]
    assert created == list(model["nodes"])
    rules = [rule["id"] for rule in plan["ir"]["rules"]]
    assert rules.index("agent_session") < rules.index("parent_session")


@settings(max_examples=examples(60))
@given(
    worlds.models(),
    ENGINES,
    st.text(max_size=5) | worlds.NAMES,
    st.sampled_from(["label", "property", "edge"]),
)
def test_only_identifiers_reach_a_statement(tmp_path_factory, model, engine, name, place):
    model["rules"]["work_context"] = {"props": {"constant": "'CONSTANT'"}}
    if place == "label":
        model["nodes"]["work_context"] = {"labels": [name]}
    elif place == "property":
        model["rules"]["work_context"]["props"][name] = "value"
    else:
        model["relationships"] |= {
            "IN_CONTEXT": None,
            name: {"from": ["handoff"], "to": ["work_context"]},
        }
        model["rules"]["work_context"]["edge"] = name
    file = tmp_path_factory.mktemp("model") / "m.yaml"
    file.write_text(yaml.safe_dump(model, sort_keys=False))
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        with pytest.raises(graphmodel.GraphModelError) as caught:
            graphmodel.compile_model(file)
        assert set(codes(caught)) & {"M001", "M010", "M011"}
        return
    for statement in plan_of(file, engine=engine)["statements"]:
        cypher = statement["cypher"]
        assert "CONSTANT" not in cypher
        used = re.findall(r"\$\(?(\w+)", cypher.replace("n:$(labels)", ""))  # which is a variable
        assert set(used) == set(statement.get("parameters", ()))
        assert all(re.fullmatch(r"\w+", part) for part in cypher.split("`")[1::2])


def test_hostile_text_is_stored_as_written(graph, tmp_path):
    for number, text in enumerate(worlds.HOSTILE, 1):
        write_handoff(tmp_path / ".handoff", number, decisions=[f"Use {text}"], client=text)
    graph.sync(tmp_path)
    assert graph.values("Client", "name") == sorted(worlds.HOSTILE)
    assert graph.values("Decision", "text") == sorted(f"Use {text}" for text in worlds.HOSTILE)
