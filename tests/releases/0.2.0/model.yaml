extends: default
version: 1
nodes:
  ticket:
    labels: [Ticket]
    identity: key
    key: [code]
relationships:
  CITES:
    from: [decision, failure]
    to: [ticket]
rules:
  tickets:
    kind: pattern
    sources: [decision, failure]
    regex: 'SHOP-(?P<code>\d+)'
    node: ticket
    props:
      code: match.code
    edge: CITES
queries:
  tickets:
    description: The tickets that records cite.
    cypher: MATCH (t:Ticket) WHERE t.namespace = $namespace RETURN t.code AS code ORDER BY code
