# How people write handoffs. A model adds to `headings` and `metadata` under the same keys.
version: 1

headings:
  decision: [Decisions]
  durable_fact: [What Worked]
  next_action: [Next Steps]
  failure: [What Didn't Work]
  constraint: [Constraints]
  open_question: [Open Questions]

metadata:
  project_id: {aliases: [Progetto]}
  date: {type: date, aliases: [Data]}
  continues: {aliases: [Continua da]}
  agent_session: {aliases: [Sessione]}
  parent_session: {}
  client: {aliases: [Cliente]}
  work_context: {list: true}
  track: {aliases: [Filone]}
  plan_entry: {}
  change: {}
  deadline: {type: date}
  operator_person: {}
  operator_provider: {}
  operator_models: {list: true}
