# yaml-language-server: $schema=../../models/schemas/model.schema.json
description: A vault of notes that link to each other with [[wiki links]].
extends: default

documents:
  notes: {include: ['vault/**/*.md']}

metadata:
  aliases: {list: true}

nodes:
  note: {labels: [Note], identity: source, known_as: [handoff.stem, metadata.aliases]}

relationships:
  HAS_RECORD: {from: [note]}
  LINKS_TO: {from: [note], to: [note]}

rules:
  document:
    sets:
      notes: {node: note, props: {name: handoff.stem}}
  wikilinks:
    kind: pattern
    description: "`[[Name]]`, `[[Name|shown text]]`, `[[Name#heading]]` and `[[folder/Name]]`."
    sources: [note]
    skip: [code_blocks, code_spans, frontmatter]
    regex: '\[\[([^\]|#\n]+)'
    group: 1
    ref: basename(trim(value))
    to: [note]
    missing: ignore  # people link to notes that they have yet to write
    edge: LINKS_TO

queries:
  links:
    description: Each link between two notes.
    cypher: >-
      MATCH (a:Note)-[:LINKS_TO]->(b:Note) WHERE a.namespace = $namespace
      RETURN a.name AS note, b.name AS links_to ORDER BY note, links_to
