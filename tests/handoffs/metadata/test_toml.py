from graphmodel.diagnostics import Code

BODY = "+++\n## Next steps\n- Bake\n"


def test_toml_states_what_yaml_does(read):
    toml = read(
        '+++\ndate = 2026-03-01T09:05:00+01:00\nchange = 1.10\nwork_context = ["a", "b"]\n'
        f'[operator]\nperson = "Ana"\n{BODY}'
    )
    yaml = read(
        "---\ndate: 2026-03-01T09:05:00+01:00\nchange: 1.10\nwork_context: [a, b]\n"
        "operator:\n  person: Ana\n---\n## Next steps\n- Bake\n"
    )
    assert len(toml.metadata) == 4
    assert (toml.metadata, toml.metadata_lines) == (yaml.metadata, yaml.metadata_lines)
    assert (toml.records, toml.metadata_origin) == (yaml.records, "frontmatter")


def test_invalid_toml_is_located_and_its_valid_lines_are_read(read):
    handoff = read(f"+++\ndate = 2026-03-01\ntitle = no quotes\n{BODY}")
    assert [(w.code, w.span.line) for w in handoff.warnings] == [(Code.BAD_METADATA, 3)]
    assert (handoff.metadata, len(handoff.records)) == ({"date": "2026-03-01"}, 1)
