description: Ethereum's proposals, with their authors and the proposals that they need or mention.
extends: base
warnings: {H012: ignore}  # their private keys are test vectors

documents: {eips: {include: ['EIPS/eip-*.md']}}

metadata:
  number: {path: eip, type: int, required: true, unique: true}
  status: {required: true}
  author: {list: true}
  requires: {list: true}

nodes:
  proposal: {labels: [Proposal], identity: source, known_as: [string(metadata.number)]}
  person: {labels: [Person], identity: key, key: [handle]}

relationships:
  AUTHORED: {from: [person], to: [proposal]}
  REQUIRES: {from: [proposal], to: [proposal]}
  MENTIONS: {from: [proposal], to: [proposal]}

rules:
  document:
    sets:
      eips:
        node: proposal
        props: {number: metadata.number, title: document.title, status: metadata.status, path: document.path}
  authors:  # `Ada Ash (@ash) <ada@example.org>` is known by the handle, or else by name
    kind: metadata
    field: author
    node: person
    props: {handle: "lower(coalesce(extract(value, '[(]@([^)]+)'), regex_replace(value, ' *[<(].*', '')))"}
    edge: AUTHORED
    direction: incoming
  requires: {kind: handoff_ref, field: requires, to: [proposal], missing: ignore, edge: REQUIRES}
  mentions: {kind: pattern, sources: [proposal], skip: [frontmatter], regex: '\b(?:EIP|ERC)-([0-9]+)\b', group: 1,
             to: [proposal], missing: ignore, edge: MENTIONS}
