# yaml-language-server: $schema=../../models/schemas/model.schema.json
description: The bundled wiki, without the repository's own pages and with one more query.
extends: wiki

documents:
  notes: {exclude: ['*.md', 'docs/**']}

queries:
  links:
    description: Each link between two notes.
    cypher: >-
      MATCH (a:Note)-[:LINKS_TO]->(b:Note) WHERE a.namespace = $namespace AND b.stub IS NULL
      RETURN a.name AS note, b.name AS links_to ORDER BY note, links_to
