# A writer and an MCP server on an embedded graph. docs/neo4j.md has the commands.
# compose.yaml has them as its `cloud` profile, so no variable here may be required with `:?`.
name: handoff-memory

x-cloud: &cloud
  build:
    context: ..
    dockerfile: runtime/Dockerfile
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-cloud-files: &cloud-files
  GRAPHMODEL_DB: /data/graph.kgl
  NEO_HANDOFF_FILE_PATH: /data/sandman_handoff.md
  XDG_CACHE_HOME: /data/cache

services:
  writer:
    <<: *cloud
    # After a failed sync the old briefing stays, and its age shows it.
    command:
      - sh
      - -c
      - |
        while :; do
          graphmodel sync /projects --model "$$MODEL" && graphmodel brief
          sleep "$$INTERVAL" || exit
        done
    environment:
      <<: *cloud-files
      MODEL: ${HANDOFF_MODEL:-memory}
      INTERVAL: ${HANDOFF_INTERVAL:-900}
    network_mode: none
    volumes:
      - type: bind
        source: ${HANDOFF_PROJECTS:-/HANDOFF_PROJECTS-is-not-set}
        target: /projects
        read_only: true
        bind:
          create_host_path: false
      - handoff-memory-briefing:/data

  mcp:
    <<: *cloud
    # Without a token it refuses to start.
    command: [graphmodel, serve, --http, --host, 0.0.0.0, --port, "8765"]
    environment:
      <<: *cloud-files
      GRAPHMODEL_MCP_TOKEN: ${GRAPHMODEL_MCP_TOKEN:-}
    ports:
      - 127.0.0.1:${GRAPHMODEL_MCP_PORT:-8765}:8765
    volumes:
      - handoff-memory-briefing:/data:ro

volumes:
  handoff-memory-briefing:
