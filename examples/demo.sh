#!/bin/sh
# A copy of the example project, in a throw-away graph: what a person asks, what an agent is told,
# and how a modeller checks a rule.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/bakery-orders" "$scratch"
cd "$scratch/bakery-orders"
unset NEO4J_URI
export GRAPHMODEL_DB="$scratch/demo.kgl" XDG_CACHE_HOME="$scratch/cache" XDG_DATA_HOME="$scratch/data"

show() {
    printf '\n# %s\n$ graphmodel' "$1"
    shift
    for word; do
        case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
    done
    printf '\n'
    graphmodel "$@" 2>&1
}

show "Eight Markdown handoffs become a graph" sync . --model memory
show "Ask in your own words" search "why was the checkout slow?" --limit 2
show "What is known of a file?" query about migrate.sh
show "What the next agent is told when its session starts" brief --project . --max-chars 2600 -o -
printf '{"hook_event_name": "PostToolUseFailure", "session_id": "demo", "cwd": "%s",
    "tool_name": "Bash", "tool_input": {"command": "pytest"},
    "error": "sqlite3.OperationalError: database is locked"}' "$PWD" |
    show "And when its command fails with \`database is locked\`" hook claude
show "It is a graph, so Cypher works too" query \
    "MATCH (c:Client)<-[:FOR_CLIENT]-(h) RETURN c.name AS client, count(h) AS handoffs ORDER BY client"
show "A YAML model made all this, and its rules have tests" test --model memory
