PYTHON ?= python3
BIN := .venv/bin
export PIP_CACHE_DIR := $(CURDIR)/.cache/pip
export PIP_DISABLE_PIP_VERSION_CHECK := 1
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test laws newest agents pythons wheels lint generated bench scores release

demo: .venv/.base
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

# For the JavaScript importer, whose tests are skipped without npm.
DRIVER := $(if $(shell command -v npm),examples/importer/node_modules/.ready)

# The tests empty their Neo4j, so a server that is given is used by one process alone.
WORKERS := $(if $(ARGS)$(TEST_NEO4J_PORT),,-n 2 --dist loadgroup --no-loadscope-reorder)

# ALL_EXAMPLES=1 adds the slow tests, and the rest of the laws' examples.
QUICK := $(if $(ARGS)$(ALL_EXAMPLES),,-m 'not slow and not real_agents')

test: .venv/.dev $(DRIVER)
	$(BIN)/pytest $(WORKERS) $(QUICK) $(ARGS)

laws: .venv/.dev $(DRIVER)
	ALL_EXAMPLES=1 $(BIN)/pytest -m hypothesis $(WORKERS) $(ARGS)

# The laws and the guide's queries on the newest Neo4j, which needs Java 21.
newest: .venv/.dev
	TEST_NEO4J_RELEASE=newest $(BIN)/pytest -k 'neo4j or (importer and python)' tests/laws \
		tests/answers/test_cypher.py tests/engines/test_server.py tests/dumps/test_feed.py

# Claude Code, Codex and Gemini CLI themselves, in a network namespace. Needs npm, unshare and ip.
agents: .venv/.dev
	npm install --silent --ignore-scripts --no-audit --prefix .cache/agents \
		@anthropic-ai/claude-code@2.1 @openai/codex@0.177 @google/gemini-cli@0.72
	node .cache/agents/node_modules/@anthropic-ai/claude-code/install.cjs
	CI=true PATH="$(CURDIR)/.cache/agents/node_modules/.bin:$$PATH" \
		$(BIN)/pytest -m real_agents tests/agents/test_real_agents.py

# The core tests on the oldest and the newest Python, which micromamba installs.
CORE := tests/compiler/test_plans.py tests/files tests/extraction/test_rules.py \
	tests/handoffs/metadata tests/syncing/test_sync.py tests/searching/test_search.py \
	tests/briefing/test_project.py tests/agents/test_setup.py tests/test_portability.py

pythons: python-3.10 python-3.15

python-%: .cache/python-%/.ready
	.cache/$@/bin/pytest -q -p no:cacheprovider -k 'not neo4j' $(CORE) $(ARGS)

.PRECIOUS: .cache/python-%/.ready
.cache/python-%/.ready: pyproject.toml
	micromamba create --quiet --yes --root-prefix "$(CURDIR)/.cache/mamba" \
		--prefix ./$(@D) --channel conda-forge python=$* pip
	$(@D)/bin/pip install --quiet --no-compile --root-user-action ignore --editable '.[mcp]' \
		hypothesis pytest
	@touch $@

wheels: .venv/.dev
	$(BIN)/python .ci/wheels.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

generated: .venv/.dev
	REGENERATE=1 $(BIN)/pytest -q -k test_generated_ir tests/modelling # which the rest reads
	REGENERATE=1 $(BIN)/pytest -q -k 'golden_plan or test_generated'

bench: .venv/.dev
	$(BIN)/python -m bench --repos $(REPOS) $(ARGS)

# The open sets of ../shared. REPOS holds their public repositories, each as OWNER+NAME/repo.
# Each floor is 0.02 below the score of the last release.
REPOS ?= ../.mirror
SHARED := ../shared
SCORED ?= $(CURDIR)/$(BIN)/graphmodel
score = HOME="$$(mktemp -d)"; trap 'rm -r "$$HOME"' EXIT; export HOME; printf '%s: ' $@; \
	$(BIN)/python $(SHARED)/tools/score_$(1).py $(2) --repos $(REPOS) --command "$(SCORED)" $(ARGS)

scores: score-reader score-rules score-search score-search-2 score-brief score-brief-2 score-repeats

score-reader: .venv/.base
	@$(BIN)/python $(SHARED)/tools/score_reader.py $(SHARED)/handoffs/expected.json \
		--command "$(SCORED)" --at-least 0.98 $(ARGS)
	@$(call score,reader,$(SHARED)/handoffs/fetched.json --at-least 0.945)
score-rules: .venv/.base
	@$(BIN)/python -m bench.reader $(REPOS) --at-least 0.92
score-search: .venv/.base
	@$(call score,recall,search $(SHARED)/recall/questions.jsonl --at-least 0.79)
score-search-2: .venv/.base
	@$(call score,recall,search $(SHARED)/recall/questions-2.jsonl --at-least 0.74)
score-brief: .venv/.base
	@$(call score,recall,brief $(SHARED)/recall/briefings.json --at-least 0.75 --stale 0.05)
score-brief-2: .venv/.base
	@$(call score,recall,brief $(SHARED)/recall/briefings-2.json --at-least 0.75 --stale 0.02)
score-repeats: .venv/.base
	@$(call score,repeats,$(SHARED)/recall/repeats.json --at-least 0.5 --noise 0.1)

# Pins this version under tests/releases/. Its files are written in a private, empty /srv, so that
# they hold no path of this machine.
release: .venv/.dev
	unshare --map-root-user --mount sh -c \
		'mount -t tmpfs tmpfs /srv && exec $(BIN)/python -m tests.releases.record'

examples/importer/node_modules/.ready: examples/importer/package.json
	cd examples/importer && npm install --silent --ignore-scripts --no-audit --no-package-lock
	@touch $@

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
