PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench soak test-neo4j-2026 test-packages

demo: .venv/run.stamp
	$(BIN)/supernet demo

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.stamp
	$(BIN)/python -m benchmarks

soak: .venv/dev.stamp
	$(BIN)/pytest tests/store/test_faults.py --kills 200 --races 20

test-neo4j-2026: .venv/dev.stamp
	$(BIN)/pytest tests/store tests/cli tests/study --neo4j 2026.08

test-packages: .venv/dev.stamp
	$(BIN)/pytest tests/packages/installing.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
