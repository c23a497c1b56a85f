# yaml-language-server: $schema=schemas/model.schema.json
version: 1
description: Projects, sessions, handoffs, their records, and the context they were written in.

nodes:
  project:
    labels: [HandoffProject]
    identity: source
    write: enrich
  session:
    description: Synthetic, one for each handoff. A real agent's session is an `agent_session`.
    labels: [HandoffSession]
    identity: source
  handoff:
    labels: [HandoffDocument]
    identity: source
  decision:
    labels: [HandoffRecord, Decision]
    identity: source
  durable_fact:
    labels: [HandoffRecord, DurableFact]
    identity: source
  next_action:
    labels: [HandoffRecord, NextAction]
    identity: source
  failure:
    labels: [HandoffRecord, Failure]
    identity: source
  client:
    labels: [Client]
    identity: key
    key: [name]
  work_context:
    labels: [WorkContext]
    identity: key
    key: [name]
  agent_session:
    labels: [AgentSession]
    identity: key
    key: [name]
  track:
    labels: [Track]
    identity: key
    key: [project_id, name]
  plan_entry:
    labels: [PlanEntry]
    identity: key
    key: [project_id, name]

relationships:
  HAS_SESSION:
    from: [project]
    to: [session]
    containment: true
  HAS_HANDOFF:
    from: [session]
    to: [handoff]
    containment: true
  HAS_RECORD:
    from: [handoff]
    to: [decision, durable_fact, next_action, failure]
    containment: true
  FOR_CLIENT:
    from: [handoff]
    to: [client]
  IN_CONTEXT:
    from: [handoff]
    to: [work_context]
  AUTHORED_BY:
    from: [handoff]
    to: [agent_session]
  CHILD_OF:
    from: [agent_session]
    to: [agent_session]
    acyclic: true
  ON_TRACK:
    from: [handoff]
    to: [track]
  FOR_PLAN_ENTRY:
    from: [handoff]
    to: [plan_entry]
  CONTINUES:
    from: [handoff]
    to: [handoff]
    max_out: 1
    acyclic: true
  SUPERSEDES:
    from: [decision]
    to: [decision]
    acyclic: true
  RESOLVED_BY:
    from: [failure]
    to: [decision]

record_props:
  type: record.type
  text: record.text
  text_sha256: record.text_sha256
  source_file: handoff.path
  source_section: record.section
  source_line_start: record.line_start
  source_line_end: record.line_end
  lineage: record.lineage
  dropped_in: record.dropped_in
  dropped_on: record.dropped_on

rules:
  document:
    kind: document
    project:
      node: project
      props:
        project_id: project.project_id
    session:
      node: session
      edge: HAS_SESSION
    handoff:
      node: handoff
      edge: HAS_HANDOFF
      props:
        filename: handoff.filename
        source_file: handoff.path
        git_commit: handoff.commit
        project_id: project.project_id
        source_directory: handoff.source_directory
        source_collection: handoff.source_collection
        metadata_profile: handoff.metadata_profile
        metadata_origin: handoff.metadata_origin
        date: metadata.date
        continues: metadata.continues
        agent_session: metadata.agent_session
        parent_session: metadata.parent_session
        client: metadata.client
        work_context: metadata.work_context
        track: metadata.track
        plan_entry: metadata.plan_entry
        change: metadata.change
        deadline: metadata.deadline
        operator_person: metadata.operator_person
        operator_provider: metadata.operator_provider
        operator_models: metadata.operator_models
    examples:
      - file: .handoff/HANDOFF-002.md
        markdown: "---\nproject_id: shop\ndate: 2026-03-02\n---\n"
        gives: [{filename: HANDOFF-002.md, project_id: shop, date: '2026-03-02', client: null}]
  decisions:
    kind: record
    record_type: decision
    node: decision
    edge: HAS_RECORD
    examples:
      - markdown: "## Decisions\n- Use SQLite.\n- Keep cents.\n## Notes\n- It rained."
        gives: [{text: Use SQLite., source_line_start: 2}, {text: Keep cents., source_section: Decisions}]
  durable_facts:
    kind: record
    record_type: durable_fact
    node: durable_fact
    edge: HAS_RECORD
    examples:
      - {markdown: "## What Worked\n- One oven is enough.", gives: [{text: One oven is enough.}]}
  next_actions:
    kind: record
    record_type: next_action
    node: next_action
    edge: HAS_RECORD
    examples:
      - {markdown: "## Next Steps\n- [x] Buy flour\n- [ ] Bake", gives: [{text: Bake}]}
  failures:
    kind: record
    record_type: failure
    node: failure
    edge: HAS_RECORD
    examples:
      - {markdown: "## What Didn't Work\n- Floats lost cents.", gives: [{text: Floats lost cents.}]}
  client:
    kind: metadata
    field: client
    node: client
    props:
      name: value
    edge: FOR_CLIENT
    examples:
      - {text: Corner Bakery, gives: [{name: Corner Bakery}]}
  work_context:
    kind: metadata
    field: work_context
    node: work_context
    props:
      name: value
    edge: IN_CONTEXT
    examples:
      - {text: 'design, support', gives: [{name: design}, {name: support}]}
  agent_session:
    kind: metadata
    field: agent_session
    node: agent_session
    props:
      name: value
    edge: AUTHORED_BY
    examples:
      - {markdown: 'Session: session-0309-b', gives: [{name: session-0309-b}]}
      - {markdown: 'Session: a long one', gives: []}
  parent_session:
    kind: metadata
    field: parent_session
    from_rule: agent_session
    node: agent_session
    props:
      name: value
    edge: CHILD_OF
    examples:
      - {markdown: "---\nagent_session: b\nparent_session: a\n---\n", gives: [{name: a}]}
      - {markdown: "---\nparent_session: a\n---\n", gives: []}
  track:
    kind: metadata
    field: track
    node: track
    props:
      name: value
      project_id: coalesce(project.project_id, project.id)
    edge: ON_TRACK
    examples:
      - {markdown: "---\nproject_id: shop\ntrack: pay\n---\n", gives: [{name: pay, project_id: shop}]}
  plan_entry:
    kind: metadata
    field: plan_entry
    node: plan_entry
    props:
      name: value
      project_id: coalesce(project.project_id, project.id)
    edge: FOR_PLAN_ENTRY
    examples:
      - {text: E7, gives: [{name: E7}]}
  continues:
    kind: handoff_ref
    field: continues
    edge: CONTINUES
    examples:
      - {text: '[before](HANDOFF-001.md)', gives: [{ref: HANDOFF-001.md}]}
      - {text: none, gives: []}
  supersedes:
    kind: ai
    version: 1
    instruction: >-
      The source is a decision. The candidates are decisions made earlier in the same project.
      Name each candidate that the source replaces or reverses, so that nobody should follow it
      any more. A candidate that the source only repeats, refines or builds on is not replaced.
      Name none if none is.
    sources: [decision]
    targets: [decision]
    candidates: earlier
    edge: SUPERSEDES
    min_confidence: 0.5
    examples:
      - {markdown: "## Decisions\n- Use Postgres.\n## Next Steps\n- Move.", gives: [{type: decision}]}
  resolved_by:
    kind: ai
    version: 1
    instruction: >-
      The source is something that failed. The candidates are decisions made in the same handoff
      or a later one. Name each candidate that fixes the failure or removes its cause. A candidate
      that is only about the same subject does not resolve it. Name none if none does.
    sources: [failure]
    targets: [decision]
    candidates: same_or_later
    edge: RESOLVED_BY
    min_confidence: 0.5
    examples:
      - {markdown: "## What Didn't Work\n- Locks.\n## Decisions\n- Queue.", gives: [{type: failure}]}
