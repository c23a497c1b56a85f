# Every key of the language that reads documents, sections and Markdown's structure.
extends: default
documents:
  adrs: {include: ['docs/**/adr-*.md'], exclude: ['**/*-draft.md'], vocabulary: own}
  changelog: {include: [CHANGELOG.md]}
headings:
  change: {names: [Added, Fixed], in: [changelog]}
  decision: [Choices, {names: [Decision], in: [adrs], unit: section}]
  risk: {keywords: [Risks], unit: row, done: keep}
metadata:
  requires: {list: true}
nodes:
  adr: {labels: [Adr], identity: source, known_as: ["extract(handoff.title, '^ADR-[0-9]+')", handoff.stem]}
  part: {labels: [Part], identity: source}
  change: {labels: [HandoffRecord, Change], identity: source}
  risk: {labels: [HandoffRecord, Risk], identity: source, known_as: [cell('Id')]}
  release: {labels: [Release], identity: key, key: [version]}
  series: {labels: [Series], identity: key, key: [major]}
relationships:
  HAS_RECORD: {from: [adr], to: [change, risk]}
  HAS_ADR: {from: [project], to: [adr], containment: true}
  HAS_PART: {from: [handoff, adr], to: [part], containment: true}
  REQUIRES: {from: [adr], to: [adr], acyclic: true}
  NAMES: {from: [adr, decision], to: [risk]}
  IN_RELEASE: {from: [change], to: [release]}
  IN_SERIES: {from: [release], to: [series]}
rules:
  document:
    section:
      node: part
      edge: HAS_PART
      props: {text: section.text, role: section.role, headings: section.headings}
      edge_props: {first: section.line_start, last: section.line_end}
    sets:
      adrs: {node: adr, edge: HAS_ADR, props: {name: handoff.title, kind: handoff.set}}
  requires: {kind: handoff_ref, field: requires, to: [adr], missing: error, edge: REQUIRES}
  named_risks:
    kind: pattern
    sources: [adr, decision]
    skip: [code_blocks, frontmatter]
    regex: 'R-[0-9]+'
    ref: trim(value)
    to: [risk]
    edge: NAMES
    edge_props: {line: match.line}
  changes: {kind: record, record_type: change, node: change, edge: HAS_RECORD}
  risks:
    kind: record
    record_type: risk
    node: risk
    edge: HAS_RECORD
    props: {owner: cell('Owner'), done: record.done}
  series:
    {kind: pattern, from_rule: releases, text: from.version, regex: '^[0-9]+', node: series, props: {major: value}, edge: IN_SERIES}
  releases:
    kind: pattern
    sources: [change]
    text: record.headings
    regex: '^\[?([0-9.]+)'
    group: 1
    node: release
    props: {version: value}
    edge: IN_RELEASE
