PYTHON ?= python3
BIN = .venv/bin

.PHONY: install demo test quick bounds lint

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/graphot learn liaison-1a --learners 20 --db demo.db
	$(BIN)/graphot paths --db demo.db

test: install
	$(BIN)/pytest

quick: install
	$(BIN)/pytest -m "not slow"

# Kernels index their arrays unchecked, so their tests run once more with the checks on.
bounds: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/engine tests/gen tests/analysis tests/derivation/test_commands.py tests/learning/test_update_rules.py tests/compiled/test_trained.py tests/compiled/test_deferred.py tests/discovery

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
