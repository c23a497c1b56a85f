# yaml-language-server: $schema=../../models/schemas/model.schema.json
description: A changelog in the "Keep a Changelog" layout, with each change tied to its release.
extends: default

documents:
  changelog: {include: [CHANGELOG.md], vocabulary: own}

headings:
  change: {names: [Added, Changed, Deprecated, Removed, Fixed, Security], in: [changelog]}

nodes:
  changelog: {labels: [Changelog], identity: source}
  change: {labels: [HandoffRecord, Change], identity: source}
  release: {labels: [Release], identity: key, key: [project_id, version]}

relationships:
  HAS_RECORD: {from: [changelog], to: [change]}
  IN_RELEASE: {from: [change], to: [release]}

rules:
  document:
    sets:
      changelog: {node: changelog, props: {source_file: handoff.path}}
  changes: {kind: record, record_type: change, node: change, edge: HAS_RECORD}
  releases:
    kind: pattern
    sources: [change]
    text: record.headings
    regex: '^\[?(?P<version>Unreleased|[0-9]+\.[^\]\s]+)\]?(?: - (?P<day>\S+))?'
    group: version
    node: release
    props:
      project_id: coalesce(project.project_id, project.id)
      version: value
      day: date(match.day)
    edge: IN_RELEASE

queries:
  releases:
    description: Each change with its release.
    cypher: >-
      MATCH (c:Change)-[:IN_RELEASE]->(r:Release) WHERE c.namespace = $namespace
      RETURN r.version AS version, r.day AS day, c.source_section AS kind, c.text AS change
      ORDER BY c.source_line_start
