"""Settings as people keep them: an entry goes in and out, and every other byte stays."""

import pytest

from graphmodel.agents.setup.settings import SettingsFile

ENTRY = {"command": "é", "args": ["a"]}
TEXTS = {
    ".json": [
        '{"a": 1}',
        '{ "a": 1E+3, "servers": { "b": {} }, }',
        '// top\n{\n\t"a": "http://x/* y */", // why\n\t/* last */\n}\n// end',
        '{\r\n  "servers": {\r\n    "b": [1, 2,] // mine\r\n  }\r\n}\r\n',
        '{\r\n  "a": "\\ud83d \u2028",\n  "servers": {\n    // none yet\n  }\n}\n',
        '\ufeff{\n  "a": 1\n  , "b": 2 /* , */\n}',
        '{"servers": 1, "servers": {"b": 2}}',
        "{\n  // nothing yet\n}\n",
    ],
    ".toml": [
        "# only a comment\n",
        "[servers.b]\ncommand='o'  # mine\n\n# my look\n[tui]\ntheme = 'dark'\n",
        "servers.b.command = 'o'\r\ntext = '''\r\n[servers.ours]\r\n'''\r\n",
        "[servers]\n\n[[profiles]]\nname = 'a'\n",
    ],
}


@pytest.mark.parametrize(("suffix", "text"), [(it, text) for it in TEXTS for text in TEXTS[it]])
def test_an_entry_goes_in_and_out(suffix, text, tmp_path):
    path = tmp_path / f"settings{suffix}"
    path.write_bytes(text.encode())
    before = SettingsFile(path).get((), dict)
    (file := SettingsFile(path)).set(["servers", "ours"], ENTRY)
    path.write_bytes(file.to_bytes())
    servers = before.get("servers", {}) | {"ours": ENTRY}
    file = SettingsFile(path)
    assert file.get((), dict) == before | {"servers": servers}
    file.delete(["servers", "ours"])
    assert file.to_bytes() == text.encode()


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('{"x": 1, "b": 2}', '{"b": 2}'),
        ('{ // why\n "x": 1, "b": 2}', '{ // why\n "b": 2}'),
        ('{ // why\n "b": 2, // mine\n "x": 1}', '{ // why\n "b": 2 // mine\n}'),
        ('{\n "b": 2,\n "x": 1, // mine\n "c": 3\n}', '{\n "b": 2,\n // mine\n "c": 3\n}'),
    ],
)
def test_the_comments_around_a_deleted_value_stay(text, left, tmp_path):
    (path := tmp_path / "settings.json").write_text(text)
    (file := SettingsFile(path)).delete(["x"])
    assert file.to_bytes().decode().replace("\r", "") == left
