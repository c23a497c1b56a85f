#!/bin/sh
# Sync the example project into a throw-away embedded graph and ask it some questions.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset NEO4J_URI
export GRAPHMODEL_DB="$scratch/demo.kgl"

show() {
    printf '\n# %s\n' "$1"
    shift
    printf '$ graphmodel %s\n' "$*"
    graphmodel "$@" 2>&1
}

show "Eight Markdown handoffs become a graph" sync bakery-orders --model memory
show "What is next?" query next
show "Which decisions still hold?" query decisions
show "What failed, and what fixed it?" query failures
show "What do we know about this file?" query about migrate.sh
show "How much work went to each client?" query \
    "MATCH (c:Client)<-[:FOR_CLIENT]-(h)-[:ON_TRACK]->(t) RETURN c.name AS client, t.name AS track, count(h) AS handoffs ORDER BY client, track"
