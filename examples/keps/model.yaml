description: Kubernetes' enhancement proposals, with their authors, milestones and feature gates.
extends: base

documents:
  keps: {include: ['keps/**/kep.yaml']}

metadata:
  number: {path: '"kep-number"', type: int, required: true, unique: true}
  status: {required: true}
  authors: {list: true, required: true}
  stable: {path: milestone.stable}
  gates: {path: '"feature-gates"[].name', list: true}

nodes:
  # The numbers are not all unique or valid, as `test` shows, so a proposal is its file.
  kep: {labels: [Kep], identity: source}
  person: {labels: [Person], identity: key, key: [handle]}
  gate: {labels: [FeatureGate], identity: key, key: [name]}

relationships:
  AUTHORED: {from: [person], to: [kep]}
  BEHIND: {from: [kep], to: [gate]}

rules:
  document:
    sets:
      keps:
        node: kep
        props:
          number: metadata.number
          title: document.title
          status: metadata.status
          stable: metadata.stable
          path: document.path
  authors:
    {kind: metadata, field: authors, node: person, props: {handle: lower(value)},
     edge: AUTHORED, direction: incoming}
  gates: {kind: metadata, field: gates, node: gate, props: {name: value}, edge: BEHIND}
