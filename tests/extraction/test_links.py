"""`over: links`: what the parser finds, where it leads, and the bundled `wiki` on top of that."""

import itertools
import re

import pytest

import graphmodel

LISTING = {
    "extends": "base",
    "nodes": {"link": {"labels": ["Link"], "identity": "key", "key": ["target"]}},
    "relationships": {"HAS": {"from": ["document"], "to": ["link"]}},
}
PARTS = {name: f"link.{name}" for name in ("target", "anchor", "text", "kind", "line", "before")}


def found(text, **rule):
    rule = rule if "regex" in rule else {"over": "links", "props": PARTS} | rule
    common = {"kind": "pattern", "sources": ["document"], "node": "link", "edge": "HAS"}
    model = LISTING | {"rules": {"links": common | {"props": {"target": "value"}} | rule}}
    nodes = graphmodel.facts(text, model=model, path="a.md").nodes
    return [node["props"] for node in nodes if "target" in node["props"]]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return root


def rows(graph, query, *value, **options):
    answer = graphmodel.query(query, *value, target=graph.target, **options)
    return [tuple(row.values()) for row in answer.rows]


def links(graph):
    return rows(
        graph,
        "MATCH (a:Note)-[:LINKS_TO]->(b:Note) WHERE a.namespace = $namespace "
        "RETURN a.path AS a, coalesce(b.path, '?' + b.name) AS b ORDER BY a, b",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Größe. It *replaces*\n[the `old`](a%20b.md#top "T").',
         ("a b.md", "top", "the old", "inline", 2, "It replaces")),
        ("- one\n- See [it][x]\n\n[x]: <b c.md>", ("b c.md", None, "it", "reference", 2, "See")),
        ("Done. <ftp://a.test>", ("ftp://a.test", None, "ftp://a.test", "autolink", 1, "")),
        ("a | b\n-|-\nc | [[Rye#Crust\\|rye]]", ("Rye", "Crust", "rye", "wiki", 3, "")),
        ("![[Rye]]", ("Rye", None, "Rye", "embed", 1, "")),
        ("[it](b.md?plain=1#L3)", ("b.md", "L3", "it", "inline", 1, "")),
        ("[[rye]]\n\n[rye]: b/loaf.md 'Rye'", ("b/loaf.md", None, "rye", "wiki", 1, "")),
    ],
)  # fmt: skip
def test_the_parts_of_a_link(text, expected):
    assert [tuple(map(props.get, PARTS)) for props in found(text)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "`a\n[[no]]` [[yes]]",
        "```\n[[no]]\n```\n\n    [[no]]\n\n[[yes]]",
        "<!--\n[[no]]\n\n[[no]]\n--> [[yes]]",
        "a <!-- b\n[[no]] --> [[yes]]",
        "`<!--` [[yes]] `-->`",
        "<!-- [[no]]\n\n[[yes]]",
        "```sh\n[[no]]\n\n## Later\n\n[[yes]]",
        "<details>\n`[[no]]` [[yes]] <!-- [[no]] -->\n</details>",
        "    - an indented list: `[[no]]` [[yes]]",
        "```markdown\n## Notes\n\n- `[[no]]` [[yes]]\n```",
        "%% [[no]]\n\n[[no]] %% `%%` [[yes]] 5%%",
    ],
)
def test_code_and_comments_are_not_read(text):
    skip = ["obsidian_comments"]
    regex = {"regex": r"\[\[(\w+)", "group": 1, "skip": [*skip, "code_blocks", "code_spans"]}
    for rule in ({"skip": skip}, regex):
        assert [props["target"] for props in found(text, **rule)] == ["yes"]


def test_a_regex_that_spells_a_comment_reads_it():
    assert found("<!-- id: 7 -->", regex=r"<!-- id: (\d)", group=1) == [{"target": "7"}]


def test_a_section_has_the_links_that_are_defined_elsewhere():
    text = "[a](a)\n\n## Status\n\n[b]\n\n## Links\n\n[c](c)\n\n[b]: b"
    assert [props["target"] for props in found(text, sections=["Status"])] == ["b"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<Suspense> hides the error.", ["<Suspense> hides the error."]),
        ("<script> tags are blocked.\n\nSo are frames.",
         ["<script> tags are blocked.", "So are frames."]),
        ("<Tab>one</Tab> has no focus.", ["<Tab>one</Tab> has no focus."]),
        ("- Rye is slow. <!-- ask\n  Ann -->\n- <!-- more -->\n- `<!-- a -->` stays.",
         ["Rye is slow.", "`<!-- a -->` stays."]),
        ("<!-- checked --> Rye is slow.", ["Rye is slow."]),
    ],
)  # fmt: skip
def test_the_reader_keeps_tags_and_drops_comments(body, expected):
    nodes = graphmodel.facts(f"# Handoff\n\n## Facts\n\n{body}\n").nodes
    assert [node["props"]["text"] for node in nodes if "text" in node["props"]] == expected


PAGES = "Rye.md", "a/Rye.md", "b/Rye.md", "a/x/Oat.md", "b/Oat.md", "b/x/README.md", "b/Bun.md"
LEADS_TO = {
    "[[Rye]]": "a/Rye.md",
    "[[b/rye]]": "b/Rye.md",
    "[x](/Rye.md)": "Rye.md",
    "[x](../b/Rye.md#top)": "b/Rye.md",
    "[x](./Bun.md)": "?a/Bun",
    "[[x/Oat.md]]": "a/x/Oat.md",
    "[[Oat]]": "a/x/Oat.md",
    "[x](../b/x/)": "b/x/README.md",
    "[[Bun]]": "b/Bun.md",
    "[[levain]]": "Starter.md",
    "[[Node.js]]": "?Node.js",
    "[[#top]] ![[a.png]] [x](run.py) [x](https://a.test/Rye.md) [x](../../Rye.md)": None,
}


def test_where_a_link_leads(graph, tmp_path):
    files = dict.fromkeys(PAGES, "Text\n") | {"Starter.md": "---\naliases: [Levain, Bun]\n---\n"}
    files |= {f"a/{n:02}.md": f"{link} [[{n:02}]]\n" for n, link in enumerate(LEADS_TO)}
    graph.sync(write(tmp_path / "vault", files), model="wiki")
    assert links(graph) == [(f"a/{n:02}.md", to) for n, to in enumerate(LEADS_TO.values()) if to]


def test_a_stub_lasts_while_its_page_is_missing_in_any_order(graph, tmp_path):
    files = {"A.md": "[[Rye]] [[Oat]]\n", "B.md": "[[rye]]\n", "x/Rye.md": "[[A]]\n"}
    vault = write(tmp_path / "vault", {"Home.md": "Text\n"})
    seen = {}
    for order in itertools.islice(itertools.permutations(files), 0, None, 2):
        for name in order * 2:  # each comes, and then each goes
            (vault / name).unlink() if (vault / name).exists() else write(
                vault, {name: files[name]}
            )
            graph.sync(vault, model="wiki")
            present = tuple(name for name in files if (vault / name).exists())
            assert seen.setdefault(present, graph.entries()) == graph.entries()
            stubs = sorted(it["name"].lower() for it in graph.nodes("Note") if it.get("stub"))
            linked = {it.lower() for n in present for it in re.findall(r"\w+", files[n])}
            assert stubs == sorted(linked - {(vault / name).stem.lower() for name in present})


def test_the_queries_of_the_wiki_answer_for_one_project(graph, tmp_path):
    text = "---\ntags: [Bread]\n---\n[[Rye]] [[Gone]] #bread/dark #12 `#no` [[Rye #no]]\n"
    for project in ("ours", "theirs"):
        files = {"A.md": text, "Rye.md": "%% [[Alone]] #no %%\n", "Alone.md": "Tags: no\n"}
        graph.sync(write(tmp_path / project, files), model="wiki")

    def ours(*query):
        return [row[1:] for row in rows(graph, *query, project="ours")]

    assert ours("backlinks", "rye") == [("A.md", 4, "Rye.md")]
    assert ours("broken_links") == [("A.md", 4, "Gone")]
    assert ours("orphans") == [("Alone.md",)]
    assert ours("tagged", "bread") == [("A.md", "bread"), ("A.md", "bread/dark")]
    assert sorted(graph.values("Tag", "name")) == ["bread", "bread/dark"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"links": {"regex": "a"}}, "`regex` does not go with `over`"),
        ({"links": {"when": "link.url == ''"}}, "link.url"),
        ({"links": {"to": ["note", "tag"]}}, "one type of document"),
        ({"document": {"sets": {"notes": {"props": {"stub": "1"}}}}}, "a stub's `stub` is bool"),
    ],
)
def test_a_faulty_rule_is_refused(rules, message):
    with pytest.raises(graphmodel.GraphModelError) as caught:
        graphmodel.validate_model({"extends": "wiki", "rules": rules})
    assert any(message in fault.message for fault in caught.value.diagnostics)


def test_someone_s_edge_keeps_a_stub_and_holds_nothing_back(neo4j, tmp_path):
    vault = write(tmp_path / "vault", {"A.md": "[[Ovens]]"})
    neo4j.sync([vault], model="wiki")
    neo4j.by_hand("MATCH (n:Note {stub: true}) CREATE (:Ticket)-[:ABOUT]->(n)")
    [kept] = neo4j.sync([write(vault, {"Ovens.md": "Hot."})]).warnings
    assert "the stub `Ovens` stays" in kept.message
    assert links(neo4j) == [("A.md", "Ovens.md")]
    assert neo4j.by_hand("MATCH (:Ticket)-->(n) RETURN n.name AS name") == [{"name": "Ovens"}]


def test_a_fenced_data_file_is_told_so(tmp_path):
    model = {"extends": "base", "documents": {"data": {"include": ["*.toml", "*.yaml"]}}}
    for name in ("a.toml", "a.yaml"):
        with pytest.raises(graphmodel.GraphModelError, match="code fence"):
            graphmodel.facts("```\nname = 1\n```\n", model=model, path=name)


def test_aliases_outlast_a_bad_key(embedded, tmp_path):
    files = {
        "A.md": "---\ncreated: {{date}}\naliases:\n  - Alpha\n---\n[it](B.md)",
        "B.md": "[[Alpha]]",
    }
    embedded.sync([write(tmp_path / "vault", files)], model="wiki")
    assert links(embedded) == [("A.md", "B.md"), ("B.md", "A.md")]
