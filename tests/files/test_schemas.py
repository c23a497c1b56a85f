import json
import re

from graphmodel.files import bundled, schemas

ANSWER = {"request_id": "a", "model": "m", "targets": []}


def messages(value):
    return [(fault.key_path, fault.message) for fault in schemas.faults("ai-answer", value)]


def test_a_pattern_does_not_overlook_a_last_line_break():
    assert messages(ANSWER) == []
    assert [path for path, _ in messages(ANSWER | {"model": "m\n"})] == ["model"]


def test_a_dollar_in_a_bundled_pattern_is_always_the_end():
    for file in bundled.SCHEMAS.iterdir():
        for pattern in re.findall(r'"pattern": ("(?:[^"\\]|\\.)*")', file.read_text()):
            assert not re.search(r"\\\$|\$[^)|]", json.loads(pattern)), file


def test_each_missing_key_is_named_once_and_values_are_spelt_as_json():
    assert messages({"targets": [None]}) == [
        (None, '"request_id" is a required property'),
        (None, '"model" is a required property'),
        ("targets[0]", 'null is not of type "object"'),
    ]
