import re

import pytest

import graphmodel
from graphmodel.compiler.explain import show
from tests.support import EXAMPLE, write_handoff

MEMORY = graphmodel.compile_model("memory").model


def test_the_whole_model_names_every_type_and_rule(cli):
    words = cli("explain", "--model", "memory").out.split()
    assert all(e.id in words for e in (*MEMORY.nodes, *MEMORY.relationships, *MEMORY.rules))


@pytest.mark.parametrize("rule", MEMORY.rules, ids=lambda rule: rule.id)
def test_a_rule_says_what_it_reads_makes_owns_and_deletes_and_how(rule, cli):
    lines = cli("explain", rule.id, "--model", "memory").out.split("\n")
    assert {"Reads", "Makes", "Owns", "Deletes", "Cypher (neo4j)"} <= set(lines)
    assert any(
        line.startswith("  // $rows: list of [") and "from: string" in line for line in lines
    )


def test_a_rule_shows_its_typed_properties_and_the_chosen_engine(cli):
    text = cli("explain", "--rule", "track", "--engine", "embedded").out
    assert "project_id: string = coalesce(project.project_id, project.id)" in text
    assert "MATCH (a:HandoffMemory {id: row[0]})" in text


def test_an_unknown_rule_gets_a_suggestion(cli):
    outcome = cli("explain", "decison")
    assert outcome.code == 1
    assert "did you mean `decisions`?" in outcome.err


def test_mermaid_draws_each_kind_of_edge(cli):
    lines = cli("explain", "--format", "mermaid").out.split("\n")
    assert lines[0] == "flowchart LR"
    assert '  n_handoff ==>|"HAS_RECORD"| n_decision' in lines
    assert '  n_agent_session -->|"CHILD_OF"| n_agent_session' in lines
    assert any(line.startswith('  n_failure -.->|"RESOLVED_BY<br/>confidence: ') for line in lines)


def test_a_handoff_is_traced_to_its_lines(cli):
    file = EXAMPLE / ".handoff/HANDOFF-003.md"
    source = file.read_text().split("\n")
    text = " ".join(cli("explain", "--model", "memory", "--handoff", file).out.split())

    def line(start):
        return next(n for n, content in enumerate(source, 1) if content.startswith(start))

    first = line("- Store pickup times")
    assert f"decisions (record) L{first}-{first + 1} node (Decision Store pickup times" in text
    assert f"L{line('continues:')} edge (HandoffDocument HANDOFF-003.md)-[:CONTINUES]->" in text
    assert "(AgentSession session-0309-b)-[:CHILD_OF]->(AgentSession session-0305-a)" in text
    assert "url_mentions (pattern) nothing" in text


def test_against_says_what_is_added_rewritten_and_removed(cli, tmp_path):
    (tmp_path / "new.yaml").write_text(
        "extends: default\n"
        "nodes: {track: null, client: {labels: [Customer], key: [slug]}}\n"
        "relationships:\n"
        "  {ON_TRACK: null, PAID_BY: {from: [handoff], to: [client]}, FOR_CLIENT: null}\n"
        "rules: {track: null, client: {edge: PAID_BY, props: {slug: lower(value)}}}\n"
    )
    text = cli("explain", "--model", tmp_path / "new.yaml", "--against", "default").out
    adds, rewrites, removes = (part.split("\n  ")[1:] for part in text.split("\n\n")[1:4])
    assert adds == ["+ relationship PAID_BY: handoff -> client"]
    assert "~ node client: labels [Client] -> [Customer]" in rewrites
    assert "~ rule client: adds node property slug (lower(value))" in rewrites
    assert any("gets a new id" in line for line in rewrites)
    assert [line.split(":")[0] for line in removes] == [
        "- node track",
        "- relationship FOR_CLIENT",
        "- relationship ON_TRACK",
        "- rule track",
    ]
    assert "unchanged" in cli("explain", "--against", "default").out


@pytest.mark.parametrize(
    "text",
    [
        "not (value == 'a' or value == 'it''s') and value in ['x', 'y']",
        "(value < 'b') == (not true)",
        "if(value != null, 1.5, -2.0)",
    ],
)
def test_an_expression_is_shown_as_it_is_written(text, tmp_path):
    (tmp_path / "m.yaml").write_text(
        f'extends: default\nrules: {{client: {{props: {{x: "{text}"}}}}}}'
    )
    rules = {rule.id: rule for rule in graphmodel.compile_model(tmp_path / "m.yaml").model.rules}
    assert show(rules["client"].node.props[1].value) == text


def test_against_knows_a_list_field(tmp_path):
    (tmp_path / "m.yaml").write_text("extends: default\nmetadata: {tags: {list: true}}")
    text = graphmodel.explain(tmp_path / "m.yaml", against="default")
    assert "+ metadata tags: list of strings" in text


def test_no_two_nodes_are_shown_alike(embedded, tmp_path):
    long = "Keep " + "the same opening words " * 3
    roots = [tmp_path / name for name in "ab"]
    for root in roots:
        file = write_handoff(root / ".handoff", 1, decisions=[f"{long} x.py", f"{long} too"])
    changes = embedded.sync(roots, model="memory", dry_run=True).changes
    names = [change["name"] for change in changes]
    assert len(set(names)) == len(names)
    assert {"File x.py {project_id: a}", "File x.py {project_id: b}"} < set(names)
    traced = graphmodel.explain(rule="decisions", handoff=file)
    assert len(set(re.findall(r"node (.*)", traced))) == 2
