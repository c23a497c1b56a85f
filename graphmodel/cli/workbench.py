"""What `read`, `explain --corpus` and `test` print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from graphmodel.cli import terminal
from graphmodel.text.words import counted

if TYPE_CHECKING:
    from graphmodel.cli.results import Coverage, Effect, Reading, RuleCoverage, Tested

DETAILS = 20  # lines under a failure
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def reading_lines(reading: Reading) -> Iterator[str]:
    for name, value in reading.metadata.items():
        if value is not None:
            yield f"{name}: {', '.join(value) if isinstance(value, list) else value}"
    section = None
    for record in reading.records:
        if section != (section := (record.source_section, record.type)):
            yield f"\n{record.source_section} -> {record.type}"
        lines = f"L{record.source_line_start}-{record.source_line_end}"
        text = " ".join(record.text.split())
        yield f"  {lines:<10} {text if len(text) <= 86 else text[:85] + '…'}"
    sections = counted(len(reading.skipped_sections), "section")
    yield f"\n{counted(len(reading.records), 'record')}, {sections} skipped"
    for skipped in reading.skipped_sections:
        yield f"  L{skipped['line']:<9} {skipped['heading']}: {skipped['reason']}"
    yield from _line_uses(reading)


def _line_uses(reading: Reading) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for run in reading.lines:
        counts[run["use"].replace("_", " ")] += run["end"] + 1 - run["start"]
    uses = ", ".join(f"{use} {count}" for use, count in counts.most_common())
    yield f"\n{counts.total()} lines" + (f": {uses}" if uses else "")
    for run in reading.lines:
        if run["use"] == "passed_over":
            lines = f"L{run['start']}-{run['end']}"
            yield f"  {lines:<10} {run['reason']}"


def coverage_lines(found: Coverage, most: int | None) -> Iterator[str]:
    yield f"{_read(found)}\n"
    rows = [["rule", "texts", "hits", "dropped", "lost", "nodes", "edges"]]
    for r in found.rules:
        counts = r.texts, r.hits, r.dropped.count, r.lost.count, r.nodes, r.edges
        rows += [[r.rule, *(f"{count:,}" for count in counts)]] if r.texts or not most else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    for rule in found.rules:
        if lines := list(_tallies(rule, most)):
            yield from (f"\n{rule.rule}", *lines)
    if dead := [rule.dead for rule in found.rules if rule.dead]:
        yield "\nDead: these make nothing here"
        width = max(len(each.rule) for each in dead)
        for each in dead:
            first, *details = each.told()
            yield f"  {each.rule:<{width}}  {first}"
            yield from (f"  {'':{width}}  {detail}" for detail in details)


def _tallies(rule: RuleCoverage, most: int | None) -> Iterator[str]:
    for name in ("values", "dropped", "lost", "null", "unresolved"):
        for i, each in enumerate(getattr(rule, name).commonest[:most]):
            place = "" if most and name == "values" else _place(each)
            yield f"  {'' if i else name:<10} {each['count']:>6,}  {each['text']}{place}"
    yield from (f"  {note}" for note in rule.notes)


def change_lines(found: Coverage, most: int | None) -> Iterator[str]:
    if not found.changes:
        yield f"No change in the graph of {_read(found)}."
        return
    yield f"Changes in the graph of {_read(found)}:"
    for effect in found.changes:
        yield f"\n{effect.rule}: {_counts(effect)}"
        for change, sign in _SIGNS.items():
            for each in [each for each in effect.samples if each["change"] == change][:most]:
                yield f"  {sign} {each['name']}{_place(each)}"
                yield from (f"      {difference}" for difference in each["difference"])


def _counts(effect: Effect) -> str:
    parts = (
        [name, *(f"{_SIGNS[change]}{count:,}" for change, count in counts.items() if count)]
        for name, counts in (("nodes", effect.nodes), ("edges", effect.edges))
    )
    return ", ".join(" ".join(part) for part in parts if part[1:])


def _read(found: Coverage) -> str:
    parts = (counted(found.handoffs, "handoff"), counted(found.documents, "document"))
    return " and ".join(part for part in parts if not part.startswith("0 ")) or "no files"


def _place(sample: Mapping[str, Any]) -> str:
    return f"  ({terminal.short(sample['file'])}{f':{line}' if (line := sample['line']) else ''})"


def test_lines(tested: Tested) -> Iterator[str]:
    for failure in tested.failures:
        yield terminal.render(failure.diagnostic).rstrip()
        yield from (f"  {terminal.short(line)}" for line in failure.details[:DETAILS])
        if more := len(failure.details[DETAILS:]):
            yield f"  ... and {more} more; `--json` lists them all"
        yield ""
    if tested.untested:
        yield f"No examples: {', '.join(tested.untested)}"
    ran = counted(tested.examples - tested.inherited_examples, "example")
    if tested.inherited_examples:
        ran += f" of its own, {tested.inherited_examples} inherited"
    ran += f" and {counted(tested.expectations, 'expectation')}"
    yield f"{ran}: {'all passed' if tested.passed else f'{len(tested.failures)} failed'}"
