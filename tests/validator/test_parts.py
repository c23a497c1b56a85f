"""Named parts of regular expressions."""

import json

import pytest

from graphmodel import GraphModelError, compile_model

PARTS = {"words": ["a.b", "c++"], "either": "x|y", "both": "xy", "loud": "(?i)x"}


def expanded(tmp_path, regex, parts=PARTS):
    model = {"extends": "memory", "patterns": parts, "rules": {"url_mentions": {"regex": regex}}}
    (tmp_path / "model.yaml").write_text(json.dumps(model))
    rules = compile_model(tmp_path / "model.yaml").model.rules
    return next(rule.regex for rule in rules if rule.id == "url_mentions")


@pytest.mark.parametrize(
    ("regex", "wanted"),
    [
        ("(?&words)", r"a\.b|c\+\+"),
        ("-(?&words)", r"-(?:a\.b|c\+\+)"),
        ("(?&either)z|(?&either)", "(?:x|y)z|x|y"),
        ("(?&both)z(?&both){2}", "xyz(?:xy){2}"),
        ("(?&loud)y", "(?:(?i)x)y"),
        (r"[(?&both)](\(?&both)\Q(?&both)\E", r"[(?&both)](\(?&both)\Q(?&both)\E"),
    ],
)
def test_a_part_acts_as_one_unit(tmp_path, regex, wanted):
    assert expanded(tmp_path, regex) == wanted


def test_an_extension_adds_to_a_word_list(tmp_path):
    assert expanded(tmp_path, "(?&issue_word)", {"issue_word": ["bug"]}).startswith("bug|issue|")


def test_parts_that_double_at_each_step_are_refused(tmp_path):
    parts = {"p0": "[a-z]" * 400} | {f"p{i}": f"(?&p{i - 1})" * 2 for i in range(1, 30)}
    with pytest.raises(GraphModelError, match="more than 100,000 characters"):
        expanded(tmp_path, "(?&p29)", parts)
