from graphmodel.files import schemas

ANSWER = {"request_id": "a", "model": "m", "targets": []}


def messages(value):
    return [(fault.key_path, fault.message) for fault in schemas.faults("ai-answer", value)]


def test_a_pattern_does_not_overlook_a_last_line_break():
    assert messages(ANSWER) == []
    assert [path for path, _ in messages(ANSWER | {"model": "m\n"})] == ["model"]


def test_each_missing_key_is_named_once_and_values_are_spelt_as_json():
    assert messages({"targets": [None]}) == [
        (None, '"request_id" is a required property'),
        (None, '"model" is a required property'),
        ("targets[0]", 'null is not of type "object"'),
    ]
