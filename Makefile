# Each target does its own set-up in .venv. Pass PYTHON=... to choose the interpreter, and ARGS=... to the forecast.
PYTHON ?= python3.14 python3 python $(wildcard $(HOME)/.pyenv/versions/3.14*/bin/python)
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2

.PHONY: forecast test slow-test lint release-test reports

forecast: .venv/installed
	$(BIN)/bayeselo forecast $(ARGS)

test: .venv/installed-dev
	$(PYTEST) --dist loadfile

slow-test: .venv/installed-dev
	$(PYTEST) --dist loadfile -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

release-test: .venv/installed-dev
	$(PYTEST) --dist worksteal -m release

reports: .venv/installed
	$(BIN)/python reports/rebuild.py

$(BIN)/pip:
	@for python in $(PYTHON); do \
	  if $$python -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; then exec $$python -m venv .venv; fi; \
	done; \
	echo "bayeselo needs Python 3.14, and none was found. Install one, or run: make PYTHON=/path/to/python" >&2; \
	exit 1

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	@touch $@ .venv/installed
