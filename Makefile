PYTHON ?= python3
BIN := .venv/bin

LINT := tests/toolchains/lint
# index.mjs is left as it is, since users have a copy of it that `doctor` compares.
FORMATTED_JS := node_shim/drivers node_shim/runners node_shim/runtime
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-fast test-all lint bench bench-verify bench-engine

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(LINT)/node_modules/.installed: $(LINT)/package-lock.json
	cd $(LINT) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

demo: .venv/.installed
	$(BIN)/stryker-agent-reporter demo

test: .venv/.installed
	$(PYTEST)

test-fast: .venv/.installed
	$(PYTEST) tests/unit tests/cli

test-all: .venv/.installed
	$(PYTEST) --all-versions

lint: .venv/.installed $(LINT)/node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(LINT)/node_modules/.bin/eslint --config $(LINT)/eslint.config.mjs node_shim
	$(LINT)/node_modules/.bin/prettier --check --print-width 120 --single-quote $(FORMATTED_JS)

bench: .venv/.installed
	$(BIN)/python -m tests.bench.commands

bench-verify: .venv/.installed
	$(BIN)/python -m tests.bench.recheck

bench-engine: .venv/.installed
	$(BIN)/python -m tests.bench.engine $(PROJECTS)
