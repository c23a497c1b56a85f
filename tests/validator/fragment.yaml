nodes:
  file:
    labels: [File]
    identity: key
    key: [path]
relationships:
  MENTIONS:
    from: [decision, durable_fact, next_action, failure]
    to: [file]
rules:
  file_mentions:
    kind: pattern
    sources: [decision, durable_fact, next_action, failure]
    regex: '`([A-Za-z0-9_.-]+(?:/[A-Za-z0-9_.-]+)+)`'
    group: 1
    node: file
    props:
      path: value
    edge: MENTIONS
