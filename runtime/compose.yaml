# Neo4j Community on loopback, with authentication. docs/neo4j.md has the commands.
# `docker compose config` prints the password unless it is given `--quiet`.
name: handoff-memory

# What the two services of the `cloud` profile share. docs/agents.md has their commands.
x-cloud: &cloud
  profiles: [cloud]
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
  neo4j:
    image: neo4j:5.26.31-community
    environment:
      # Only a new volume takes this password. The image cannot take one that holds a `/`.
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?export it, with 8 or more characters and no slash}
      # The default heap is a share of the host's memory, and it bounds the size of a transaction.
      NEO4J_server_memory_heap_initial__size: 2g
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      # Browser's neo4j:// connection goes where the server says, so it must name the host's port.
      NEO4J_server_bolt_advertised__address: 127.0.0.1:${NEO4J_BOLT_PORT:-7687}
    ports:
      - 127.0.0.1:${NEO4J_HTTP_PORT:-7474}:7474
      - 127.0.0.1:${NEO4J_BOLT_PORT:-7687}:7687
    volumes:
      - handoff-memory-data:/data
    healthcheck:
      # Over HTTP, because cypher-shell would need the password in its arguments.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 60s
    # Time for a last checkpoint; Docker's default kills the server after 10 s.
    stop_grace_period: 60s

  # Compose resolves variables for every profile at once, so none below may be required with `:?`.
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
  handoff-memory-data:
  handoff-memory-briefing:
