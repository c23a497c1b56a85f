# yaml-language-server: $schema=schemas/model.schema.json
description: Notes that link to each other, as in Obsidian and Foam.
extends: base

documents:
  notes: {include: ['**/*.md']}

metadata:
  title: null  # a template's `{{title}}` is no text
  aliases: {list: true, path: aliases || alias}
  tags: {list: true, path: tags || tag}

nodes:
  note:
    description: A file or, with `stub`, a name that is linked to and has no file yet.
    labels: [Note]
    identity: source
    known_as: [metadata.aliases]
  tag: {labels: [Tag], identity: key, key: [name]}

relationships:
  LINKS_TO: {from: [note], to: [note]}
  TAGGED: {from: [note], to: [tag]}

rules:
  document:
    sets:
      notes: {node: note, props: {name: document.stem, aliases: metadata.aliases}}
  links:
    kind: pattern
    sources: [note]
    over: links
    skip: [obsidian_comments]
    to: [note]
    missing: stub
    edge: LINKS_TO
    edge_props:
      line: link.line
      anchor: link.anchor
      embed: if(link.kind == 'embed', true, null)
    examples:
      - {markdown: "![[Ovens#Heat]] `[[Code]]` %% [[Hidden]] %%", gives: [{ref: Ovens, edge.anchor: Heat}]}
  listed_tags:
    kind: pattern
    sources: [note]
    text: metadata.tags
    regex: '[^\s,#]+'
    node: tag
    props: {name: lower(value)}
    edge: TAGGED
  tags:
    kind: pattern
    description: "`#tag` or `#nested/tag`, but no number, and nothing in `[[…]]` or an HTML tag."
    sources: [note]
    skip: [frontmatter, code_blocks, code_spans, obsidian_comments]
    regex: '\[\[[^\]\n]*\s#|<\w[^<>\n]*#|(?:^|\s)#(\pN*[\pL_][\pL\pM\pN_/-]*|\pN+[/-][\pL\pM\pN_/-]+)'
    group: 1
    node: tag
    props: {name: lower(value)}
    edge: TAGGED
    examples:
      - {markdown: "#Bread/dark, #12, [[Rye #crust]] and `#code`", gives: [{name: bread/dark}]}

queries:
  backlinks:
    description: The notes that link to a note, given by its name or path.
    params: {note: {}}
    cypher: >-
      MATCH (p:Project)-[:HAS_DOCUMENT]->(a:Note)-[r:LINKS_TO]->(b:Note)
      WHERE p.namespace = $namespace AND (toLower(b.name) = toLower($note) OR b.path = $note)
      RETURN p.project_id AS project, a.path AS note, r.line AS line,
      coalesce(b.path, b.name) AS links_to ORDER BY project, note, line, links_to
  broken_links:
    description: Links to notes that do not exist.
    cypher: >-
      MATCH (p:Project)-[:HAS_DOCUMENT]->(a:Note)-[r:LINKS_TO]->(b:Note)
      WHERE p.namespace = $namespace AND b.stub = true
      RETURN p.project_id AS project, a.path AS note, r.line AS line, b.name AS missing
      ORDER BY project, note, line, missing
  orphans:
    description: Notes with no link to or from them.
    cypher: >-
      MATCH (p:Project)-[:HAS_DOCUMENT]->(n:Note)
      WHERE p.namespace = $namespace AND NOT EXISTS { MATCH (n)-[:LINKS_TO]-() }
      RETURN p.project_id AS project, n.path AS note ORDER BY project, note
  tagged:
    description: The notes with a tag, or with one nested under it.
    params: {tag: {}}
    cypher: >-
      MATCH (p:Project)-[:HAS_DOCUMENT]->(n:Note)-[:TAGGED]->(t:Tag)
      WHERE p.namespace = $namespace AND t.name + '/' STARTS WITH toLower($tag) + '/'
      RETURN p.project_id AS project, n.path AS note, t.name AS tag ORDER BY project, note, tag
