PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint bench bench-verify

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/.installed
	$(BIN)/stryker-agent-reporter demo

test: .venv/.installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

test-all: .venv/.installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal --all-versions

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.installed
	$(BIN)/python -m tests.bench.commands

bench-verify: .venv/.installed
	$(BIN)/python -m tests.bench.recheck
