schema_version: 1
identity:
  project_uuid: 2b65b72a-6cde-538b-b27e-770fbb2b4fac
source_collection: garden/.handoff
continues: HANDOFF-001.md
date: '2026-02-08'
project_id: garden
agent_session: null
change: null
client: null
deadline: null
operator_models: null
operator_person: null
operator_provider: null
parent_session: null
plan_entry: null
track: null
work_context: null
recovery:
  source_sha256: 379ffb5ce27d48d3bbf61a0aec884a49bb38a7fd8052cd4c870329b3ee902cd2
  origins:
    date: header
    continues: header
    project_id: manifest
