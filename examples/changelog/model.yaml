# yaml-language-server: $schema=../../models/schemas/model.schema.json
description: A changelog in the "Keep a Changelog" layout, with each change tied to its release.
extends: base

documents:
  changelog: {include: [CHANGELOG.md], vocabulary: own}

headings:
  change: {names: [Added, Changed, Deprecated, Removed, Fixed, Security], unit: item}

nodes:
  change: {labels: [Change], identity: source}
  release: {labels: [Release], identity: key, key: [project_id, version]}

relationships:
  HAS_CHANGE: {from: [document], to: [change], containment: true}
  IN_RELEASE: {from: [change], to: [release]}

rules:
  changes: {kind: record, record_type: change, node: change, edge: HAS_CHANGE}
  releases:
    kind: pattern
    sources: [change]
    text: record.headings
    regex: '(?i)(?:^\W*|\s\W*|@)v?(?P<version>unreleased|[0-9]+(?:\.[0-9]+)+(?:[-+]?[a-z][\w.+-]*)?)\b(?:.*?(?P<day>[0-9]{4}-[0-9]{2}-[0-9]{2})|.*)'
    group: version
    node: release
    props:
      project_id: coalesce(project.project_id, project.id)
      version: value
      day: date(match.day)
    edge: IN_RELEASE
    examples:
      - {text: '[1.2.0] - 2026-04-01', gives: [{version: 1.2.0, day: 2026-04-01}]}
      - {text: '[v1.2.0-rc.1] – 2026-04-01 [YANKED]', gives: [{version: 1.2.0-rc.1, day: 2026-04-01}]}
      - {text: '[V2.0](https://example.org/v1.9...v2.0) (2026-05-02)', gives: [{version: '2.0', day: 2026-05-02}]}
      - {text: Version 3.1.4, gives: [{version: 3.1.4, day: null}]}
      - {text: Fixed, gives: []}

queries:
  releases:
    description: Each change with its release, if it has one.
    cypher: >-
      MATCH (c:Change {namespace: $namespace}) OPTIONAL MATCH (c)-[:IN_RELEASE]->(r:Release)
      RETURN r.version AS version, r.day AS day, c.source_section AS kind, c.text AS change
      ORDER BY c.source_line_start
