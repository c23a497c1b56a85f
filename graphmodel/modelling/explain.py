"""`explain`: a model, a rule, a change of model, or what the rules make of one handoff."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from graphmodel.compiler import explain as words
from graphmodel.compiler import ir
from graphmodel.compiler.compare import compare_models
from graphmodel.compiler.dialects import Engine
from graphmodel.compiler.meaning import meaning_of
from graphmodel.compiler.roles import NodeNames
from graphmodel.diagnostics import Code, Diagnostic, error
from graphmodel.facts import citations
from graphmodel.facts.facts import Edge, Facts, Lines, Link
from graphmodel.files import bundled
from graphmodel.files.jsontext import plain
from graphmodel.files.paths import ModelLike, StrPath
from graphmodel.handoffs.find.discovery import collection_of
from graphmodel.handoffs.sources import list_sources, read_file, read_sources
from graphmodel.modelling.load import compile_model, load_model
from graphmodel.modelling.reader import MarkdownReader, set_finder


def explain(
    model: ModelLike = "default",
    *,
    rule: str | None = None,
    handoff: StrPath | None = None,
    against: ModelLike | None = None,
    format: Literal["text", "mermaid"] = "text",
    engine: Engine = "neo4j",
) -> str:
    """A model or `rule` in words, what it makes of a `handoff`, or its changes `against` one."""
    choices = (handoff is not None) + (against is not None) + (format != "text")
    if choices > 1 or (rule and against is not None):
        hint = "give one of `--handoff`, `--against` and `--format mermaid`"
        raise error(Code.BAD_USAGE, "these options ask for different explanations", None, hint)
    plan = compile_model(model, engine=engine)
    if against is not None:
        return compare_models(load_model(against, []), plan.model)
    if format == "mermaid":
        return words.mermaid(plan.model, rule)
    if handoff is not None:
        rules = [words.find_rule(plan.model, rule)] if rule else plan.model.rules
        return "\n".join(_trace(plan.model, list(rules), handoff)) + "\n"
    if rule:
        return words.explain_rule(plan, rule)
    return words.explain_model(plan, meaning_of(plan.model, bundled.meaning()))


def _trace(model: ir.Model, rules: list[ir.Rule], file: StrPath) -> Iterator[str]:
    warnings: list[Diagnostic] = []
    reader = MarkdownReader(model, warnings)
    sets = set_finder(model, reader.conventions)
    id = read_file(file, reader.conventions, sets=sets).id
    collection = collection_of(file, reader.conventions, sets)
    conventions = reader.conventions_for(collection)
    if (ai_cache := reader.ai_cache(collection)) is not None:
        collection = reader.whole(collection)
    sources = list_sources(collection, conventions)
    handoffs = read_sources(collection, sources, conventions, headers=True)
    reader.review([handoff for handoff in handoffs if handoff.id == id])
    facts = [it for it in reader.facts(collection, handoffs, ai_cache) if it.handoff_id == id]
    if not facts:
        yield f"{file} is a generated briefing, which is never read as a handoff."
        return
    made = _made_by_rule(model, facts[0])
    yield f"{file}, of the document set {collection.set}" if collection.set else f"{file}"
    for rule in rules:
        yield f"\n{rule.id} ({rule.kind})"
        entries = sorted(made.get(rule.id, ()), key=lambda entry: entry[0][:1])
        yield from (f"  {_lines(lines):<12} {text}" for lines, text in entries)
        if not entries:
            yield "  nothing"
    yield from (f"\n{diagnostic}" for diagnostic in warnings)


def _made_by_rule(model: ir.Model, facts: Facts) -> dict[str, list[tuple[Lines, str]]]:
    made: dict[str, list[tuple[Lines, str]]] = {}
    nodes = (*facts.shared_nodes, *facts.nodes)
    names = NodeNames(model).of({n.id: (model.node(n.type).labels, n.props) for n in nodes})
    for node in nodes:
        made.setdefault(node.rule, []).append((node.lines, f"node ({names[node.id]})"))
    edges: list[tuple[Edge | Link, str]] = [
        (edge, names[edge.target]) for edge in (*facts.edges, *facts.shared_edges)
    ]
    for link in (*facts.links, *(facts.derived or ())):
        edges.append((link, link.reference or names.get(link.targets[0], link.targets[0])))
    for name in (name for name in facts.names if not name.text.startswith(citations.OWN)):
        rule = next(node.rule for node in facts.nodes if node.id == name.node)
        lines = (name.line, name.line) if name.line else ()
        made[rule].append((lines, f"name `{name.text}` for ({names[name.node]})"))
    for r in facts.references:
        arrow = f"<-[:{r.type}]-" if r.incoming else f"-[:{r.type}]->"
        text = f"edge ({names[r.origin]}){arrow}({'|'.join(r.to)} named `{r.name}`)"
        made.setdefault(r.rule, []).append((r.lines, text))
    for edge, end in edges:
        props = ", ".join(f"{name}: {plain(value)!r}" for name, value in edge.props.items())
        text = f"edge ({names[edge.source]})-[:{edge.type}{f' {{{props}}}' * bool(props)}]->({end})"
        made.setdefault(edge.rule, []).append((edge.lines, text))
    return made


def _lines(lines: Lines) -> str:
    ranges = dict.fromkeys(zip(lines[::2], lines[1::2], strict=True))
    shown = [str(start) if start == end else f"{start}-{end}" for start, end in ranges]
    return f"L{','.join(shown[:6])}{',…' * (len(shown) > 6)}" if shown else "-"
