# Neo4j Community on loopback, with authentication. docs/neo4j.md has the commands.
# `docker compose config` prints the password unless it is given `--quiet`.
name: handoff-memory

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

  # Compose asks for NEO4J_PASSWORD in every profile. Without Neo4j, use cloud.yaml itself.
  writer:
    extends: {file: cloud.yaml, service: writer}
    profiles: [cloud]
  mcp:
    extends: {file: cloud.yaml, service: mcp}
    profiles: [cloud]

volumes:
  handoff-memory-data:
  handoff-memory-briefing:
