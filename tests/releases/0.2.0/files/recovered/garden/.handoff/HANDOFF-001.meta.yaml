schema_version: 1
identity:
  project_uuid: 2b65b72a-6cde-538b-b27e-770fbb2b4fac
source_collection: garden/.handoff
date: '2026-02-01'
project_id: garden
track: watering
agent_session: null
change: null
client: null
continues: null
deadline: null
operator_models: null
operator_person: null
operator_provider: null
parent_session: null
plan_entry: null
work_context: null
recovery:
  source_sha256: 278b7b6f2650af5db90f227bf2c1158a763aa1c84317a72215c70d4532ecdd68
  origins:
    date: header
    track: classification
    project_id: manifest
