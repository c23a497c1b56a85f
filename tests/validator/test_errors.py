import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from tests.support import ROOT, codes

CASES = Path(__file__).with_name("cases.txt").read_text("utf-8").split("\n=== ")[1:]


@pytest.mark.parametrize("case", CASES, ids=[case.partition("\n")[0] for case in CASES])
def test_one_run_reports_exactly_these_errors(case, tmp_path):
    model, _, expected = case.partition("\n")[2].partition("---\n")
    file = tmp_path / "model.yaml"
    file.write_text(model if model.startswith("# alone") else f"extends: default\n{model}", "utf-8")
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model(file)
    found = sorted(caught.value.diagnostics, key=lambda d: d.span.file != str(file))
    wanted = [line.split(" | ") for line in expected.strip().split("\n")]

    def place(span):  # `*` is a place in the model that this one extends
        return f"{span.line}:{span.column}" if span.file == str(file) else "*"

    assert [f"{d.code.id} {place(d.span)} {d.span.key_path or '-'}" for d in found] == [
        head for head, _ in wanted
    ]
    for diagnostic, (_, words) in zip(found, wanted, strict=True):
        assert words in f"{diagnostic.message} {diagnostic.hint}"
    assert caught.value.exit_code == 1


def test_an_error_is_printed_with_its_place_excerpt_and_suggestion(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-model.yaml").write_text(
        "extends: memory\nrelationships:\n  MENTIONS:\n    to: [fiel]\n"
    )
    assert cli("validate-model", "--model", "my-model.yaml") == (
        1,
        "",
        "error[M012]: relationship MENTIONS ends at an undeclared node type\n"
        "  --> my-model.yaml:4:10 (relationships.MENTIONS.to[0])\n"
        "   |\n"
        " 4 |     to: [fiel]\n"
        "   |          ^^^^ did you mean `file`?\n\n",
    )


def test_an_alias_bomb_is_refused(tmp_path):
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 12)]
    (tmp_path / "m.yaml").write_text("\n".join(lines))
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model(tmp_path / "m.yaml")
    assert codes(caught) == ["H003"]


@pytest.mark.parametrize(
    "text",
    ["- " * 100_000 + "x", "extends: default\nrecord_props:\n  x: " + "not " * 5000 + "true"],
)
def test_deep_nesting_is_refused(text, tmp_path):
    (tmp_path / "m.yaml").write_text(text)
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model(tmp_path / "m.yaml")
    assert codes(caught) == ["H003"]


def _paths(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from _paths(data[key], (*path, key))


TEXTS = [
    (ROOT / "models" / name).read_text("utf-8") for name in ("graph-model.yaml", "memory.yaml")
]
TEXTS.append(Path(__file__).with_name("documents.yaml").read_text("utf-8"))
JUNK = [None, "", "x", "decision", "HAS_RECORD", 0, 1.5, True, [], ["x"], [[]], {}, {"kind": "ai"}]


@settings(max_examples=300)
@given(st.data())
def test_no_damage_to_a_model_crashes_the_validator_or_the_compiler(tmp_path_factory, data):
    model = yaml.load(data.draw(st.sampled_from(TEXTS)), yaml.CSafeLoader)
    for _ in range(data.draw(st.integers(1, 2))):
        *parents, last = data.draw(st.sampled_from(list(_paths(model))[1:]))
        holder = model
        for step in parents:
            holder = holder[step]
        if data.draw(st.booleans()):
            del holder[last]
        else:
            holder[last] = data.draw(
                st.sampled_from(JUNK).map(lambda junk: yaml.safe_load(repr(junk)))
            )
    file = tmp_path_factory.getbasetemp() / "damaged.yaml"
    file.write_text(yaml.dump(model, Dumper=yaml.CSafeDumper, sort_keys=False), "utf-8")
    try:
        assert re.fullmatch("[0-9a-f]{16}", graphmodel.compile_model(file).model_version)
    except graphmodel.GraphModelError as refusal:
        assert all(d.span.line and d.message for d in refusal.diagnostics)
