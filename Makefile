PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
INSTALL := $(BIN)/python -m pip install --quiet --constraint envs/constraints.txt
PINS := pyproject.toml envs/constraints.txt

.PHONY: demo test test-all lint bench reference

demo: .venv/installed
	snakemake --cores all --quiet rules

test: .venv/installed-test
	pytest --numprocesses 2 --dist loadgroup

# Adds the studies and cluster faults that take minutes each.
test-all: .venv/installed-test
	pytest --numprocesses 2 --dist loadgroup --slow

lint: .venv/installed-lint
	ruff check .
	ruff format --check .
	snakefmt --check Snakefile workflow/rules
	lint-imports
	mypy

bench: .venv/installed-bench
	python benchmarks/run.py

# Rewrites the config reference from the pydantic models.
reference: .venv/installed
	python -m neurocardiac.config.reference > docs/config.md

.venv/installed: $(PINS)
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
