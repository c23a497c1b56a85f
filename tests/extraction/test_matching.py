"""The short cuts of pattern rules give what a plain search of each text gives."""

import re2
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmodel
from graphmodel.extraction.extract import Extractor
from graphmodel.handoffs.handoff import Handoff, Record
from graphmodel.sources.address import FileKey
from tests.support import examples

ATOMS = ["a", "b", "é", " ", r"\n", r"\b", r"\B", "^", "$", r"\A", r"\z", ".", "(?m:^)", r"\(?P<x>"]
PARTS = st.lists(
    st.tuples(st.sampled_from(ATOMS), st.sampled_from(["", "", "*", "+", "?", "|"])).map(
        lambda part: f"(?:{part[0]}){part[1]}"
    ),
    max_size=3,
).map("".join)
TEXTS = st.lists(st.text("ab é\n", min_size=1, max_size=8), min_size=1, max_size=4)


@settings(max_examples=examples(80))
@given(PARTS, PARTS, PARTS, st.lists(TEXTS, min_size=3, max_size=3))
def test_matches_are_those_of_a_plain_search(tmp_path_factory, before, inside, after, handoffs):
    regex = f"(?:{before})(?P<it>{inside}.?)(?:{after})"
    file = tmp_path_factory.getbasetemp() / "pattern.yaml"
    rule = f"{{sources: [decision], regex: '{regex}', group: it, when: null}}"
    file.write_text(f"extends: memory\nrules: {{url_mentions: {rule}}}", "utf-8")
    extractor = Extractor(graphmodel.compile_model(file).model)
    for texts in handoffs:
        records = tuple(Record(str(i), "decision", t, "", 1, 1) for i, t in enumerate(texts))
        facts = extractor.extract(Handoff("h", "s", "c", FileKey("p"), "p", records))
        urls = {node.id: node.props.get("url") for node in facts.shared_nodes}
        found = {(e.source, urls[e.target]) for e in facts.edges if e.rule == "url_mentions"}
        matches = [
            (r.id, m[1]) for r in records for m in re2.finditer(regex.encode(), r.text.encode())
        ]
        assert found == {(id, value.decode()) for id, value in matches if value}
