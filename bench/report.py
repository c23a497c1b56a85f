"""Figures to a Markdown table of targets, and to a chart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bench.measures import Figures
from bench.timing import RELEASED

_PEERS = ("graphio create", "graphio merge", "cartography")


def table(figures: Figures, sizes: Mapping[str, int]) -> str:
    """A target under 1 is a multiple of the other's speed."""
    lines = ["| measure | ours | against | ratio | target | met |", "|---|---|---|---|---|---|"]
    for measure, title, own, other, key, limit in _rows(figures, sizes):
        if f"{title}: {own}" not in figures:
            continue
        ours, against = figures[f"{title}: {own}"], figures[f"{title}: {key}"]
        unit = "MB" if "file" in title else "s"
        shown = [f"{v:,.0f} {unit}" if v >= 100 else f"{v:.3g} {unit}" for v in (ours, against)]
        if limit < 1:
            ratio, target = f"{against / ours:.1f}× the speed", f"≥ {1 / limit:.0f}×"
        else:
            ratio, target = f"{ours / against:.2f}×", f"≤ {limit:g}×"
        met = _met(ours / against <= limit)
        lines.append(
            f"| {measure} | {shown[0]} | {other}: {shown[1]} | {ratio} | {target} | {met} |"
        )
    for measure, key, most in (
        (f"embedded, peak memory of a cold `sync` of {sizes['large']:,}", "large", 500),
        ("the same, of one new note in the wiki", "wiki", 120),
    ):
        if peak := figures.get(f"embedded peak: {key}"):
            lines.append(f"| {measure} | {peak:,.0f} MB | | | ≤ {most} MB | {_met(peak <= most)} |")
    return "\n".join(lines)


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def _rows(f: Figures, sizes: Mapping[str, int]) -> Iterator[tuple[str, str, str, str, str, float]]:
    """Each measure's name, its title among the figures, our key, the other's name and key."""
    small, medium, half, large = (f"{size:,}" for size in sizes.values())
    reload = "fastest peer's reload", "peer reload"
    yield f"Neo4j, `sync` of {large}, nothing changed", "neo4j large", "unchanged", *reload, 1 / 60
    yield "the same, after a write by another client", "neo4j large", "after it", *reload, 1 / 60
    yield "the same, 1% edited", "neo4j large", "1% edited", *reload, 1 / 25
    cold = "neo4j cold write"
    yield (
        f"Neo4j, cold write of {medium} handoffs' facts",
        cold,
        "graphmodel",
        "floor",
        "floor",
        1.1,
    )
    peer = min(_PEERS, key=lambda name: f.get(f"{cold}: {name}", float("inf")))
    yield "the same", cold, "graphmodel", peer, peer, 1
    yield "the whole cold `sync`", cold, "sync", "floor", "floor", 1.5
    yield (
        f"embedded, cold `sync` of {medium}",
        "embedded cold",
        "medium",
        "bare load",
        "kglite",
        2.5,
    )
    yield f"embedded, {half}, nothing changed", "embedded unchanged", "half", small, "small", 1.8
    yield "the same, one note edited", "embedded edited", "half", small, "small", 1.8
    yield "the same, and then Cypher", "embedded Cypher", "ours", RELEASED, RELEASED, 1
    yield f"embedded, the file for {large}", "embedded file", "large", medium, "medium", 11
    yield f"the same, for {medium}", "embedded file", "medium", small, "small", 11
    for verb in ("--help", "validate-model"):
        yield f"`{verb}`", "start-up", verb, "importing its libraries", f"{verb} libraries", 1.3


def chart(figures: Figures, sizes: Mapping[str, int]) -> str:
    names = "graphmodel", "floor", *_PEERS
    cold = {n: figures[key] for n in names if (key := f"neo4j cold write: {n}") in figures}
    current = {
        "graphmodel, nothing changed": figures["neo4j large: unchanged"],
        "graphmodel, 1% edited": figures["neo4j large: 1% edited"],
        "fastest peer's reload": figures["neo4j large: peer reload"],
    }
    panels: Mapping[str, Figures] = {
        f"Neo4j: cold write of {sizes['medium']:,} handoffs' facts": cold,
        f"Neo4j: bringing {sizes['large']:,} handoffs up to date": current,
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
