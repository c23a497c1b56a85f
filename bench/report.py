"""Figures to a Markdown table of targets, and to a chart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bench.measures import QUESTIONS, Figures

_PEERS = ("graphio create", "graphio merge", "cartography")


def table(figures: Figures, sizes: tuple[int, int, int]) -> str:
    lines = ["| measure | ours | against | ratio | target | met |", "|---|---|---|---|---|---|"]
    for measure, ours, other, against, limit in _rows(figures, *(f"{size:,}" for size in sizes)):
        unit = "MB" if "memory" in measure else "s"
        shown = [f"{v:,.0f} {unit}" if v >= 100 else f"{v:.3g} {unit}" for v in (ours, against)]
        if limit < 1:
            ratio, target = f"{against / ours:.1f}× the speed", f"≥ {1 / limit:.0f}×"
        else:
            ratio, target = f"{ours / against:.2f}×", f"≤ {limit:g}×"
        met = "yes" if ours / against <= limit else "**no**"
        lines.append(
            f"| {measure} | {shown[0]} | {other}: {shown[1]} | {ratio} | {target} | {met} |"
        )
    return "\n".join(lines)


def questions(figures: Figures, sizes: tuple[int, int, int]) -> str:
    columns = [
        (f"{name}, {size:,}", engine, key)
        for engine, name in reversed(_engines(figures))
        for key, size in (("medium", sizes[1]), ("large", sizes[2]))
    ]
    rows = [["seconds", *(title for title, _, _ in columns)], ["---"] * (len(columns) + 1)]
    for name in QUESTIONS:
        times = (figures[f"{engine} {name}: {key}"] for _, engine, key in columns)
        rows.append([f"`{name}`", *(f"{seconds:.2f}" for seconds in times)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _engines(figures: Figures) -> list[tuple[str, str]]:
    """The key and the name of each engine that was measured."""
    both = ("neo4j", "Neo4j"), ("embedded", "embedded")
    return [(engine, name) for engine, name in both if f"{engine} cold: large" in figures]


def _rows(
    f: Figures, small: str, medium: str, large: str
) -> Iterator[tuple[str, float, str, float, float]]:
    def row(
        measure: str, title: str, ours: str, other: str, key: str, limit: float
    ) -> tuple[str, float, str, float, float]:
        return measure, f[f"{title}: {ours}"], other, f[f"{title}: {key}"], limit

    if "neo4j cold write: floor" in f:
        cold = f"Neo4j, cold write of {medium} handoffs' facts"
        peer = min(
            (p for p in _PEERS if f"neo4j cold write: {p}" in f),
            key=lambda p: f[f"neo4j cold write: {p}"],
        )
        yield row(cold, "neo4j cold write", "graphmodel", "floor", "floor", 1.3)
        yield row("the same", "neo4j cold write", "graphmodel", peer, peer, 1 / 2)
        reload = "fastest peer's reload", "peer reload"
        yield row(
            f"Neo4j, `sync` of {large}, nothing changed",
            "neo4j large",
            "unchanged",
            *reload,
            1 / 20,
        )
        yield row("the same, 1% edited", "neo4j large", "1% edited", *reload, 1 / 10)
        one = f"Neo4j, `import` of one changed handoff, {large} stored"
        yield row(one, "neo4j import one", "large", f"{small} stored", "small", 1.3)
    yield row(
        f"embedded, cold `sync` of {medium}",
        "embedded cold",
        "medium",
        "bare kglite load",
        "kglite",
        3,
    )
    yield row(
        f"embedded, `sync` of {medium}, nothing changed",
        "embedded unchanged",
        "medium",
        "10 handoffs",
        "tiny",
        2,
    )
    for engine, name in _engines(f):
        yield row(
            f"{name}, cold `sync` of {large}", f"{engine} cold", "large", medium, "medium", 12
        )
        yield row("its peak memory", f"{engine} peak", "large", medium, "medium", 10)
        asked = [f"{engine} {question}" for question in QUESTIONS]
        worst = max(asked, key=lambda title: f[f"{title}: large"] / f[f"{title}: medium"])
        measure = f"{name}, the question that grows most (`{worst.split()[1]}`) at {large}"
        yield row(measure, worst, "large", medium, "medium", 10)
    for verb, against in (("--help", "bare Python"), ("validate-model", "importing its libraries")):
        yield row(f"`{verb}`", "start-up", verb, against, f"{verb} libraries", 1.3)


def chart(figures: Figures, sizes: tuple[int, int, int]) -> str:
    cold = {k.partition(": ")[2]: v for k, v in figures.items() if k.startswith("neo4j cold write")}
    current = {
        "graphmodel, nothing changed": figures["neo4j large: unchanged"],
        "graphmodel, 1% edited": figures["neo4j large: 1% edited"],
        "fastest peer's reload": figures["neo4j large: peer reload"],
    }
    panels: Mapping[str, Figures] = {
        f"Neo4j: cold write of {sizes[1]:,} handoffs' facts": cold,
        f"Neo4j: bringing {sizes[2]:,} handoffs up to date": current,
    }
    parts, y = [], 8
    for title, bars in panels.items():
        parts.append(
            f'<text x="12" y="{(y := y + 22)}" font-weight="bold">{title} (seconds)</text>'
        )
        y += 10
        for name, seconds in sorted(bars.items(), key=lambda bar: bar[1]):
            width = 400 * seconds / max(bars.values())
            colour = "#1f6feb" if name.startswith("graphmodel") else "#a8b1bb"
            parts += [
                f'<text x="212" y="{y + 14}" text-anchor="end">{name}</text>',
                f'<rect x="220" y="{y}" width="{width:.1f}" height="18" fill="{colour}"/>',
                f'<text x="{226 + width:.1f}" y="{y + 14}">{seconds:.3g}</text>',
            ]
            y += 24
        y += 8
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{y}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
