PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt
DEMO ?= demo

.PHONY: install demo example test lint bench harnesses screenshots pins

install: .venv/installed

.venv/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "goldcase needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.14.0
	touch $@

.venv/installed: .venv/ready pyproject.toml constraints.txt
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q goldcase
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable '.[$*]'
	touch $@

# An earlier demo may hold labels that someone made while trying it, so it is set aside, not deleted.
demo: .venv/installed
	@if [ -e $(DEMO) ]; then mkdir -p build && mv $(DEMO) build/demo-$$(date +%s); fi
	$(BIN)/goldcase demo $(DEMO)

# The stage of dvc.yaml. The set gets a repository of its own under build/, so nothing is committed here.
example: export GOLDCASE_KEY = example
example: .venv/installed
	rm -rf build/example
	$(BIN)/goldcase init build/example --tickets data/tickets.jsonl --training data/training.jsonl --policy data/policy \
		--company Fernhollow --invented --own-repository
	cd build/example && ../../$(BIN)/goldcase build --size 60 && ../../$(BIN)/goldcase export -o ../cases.jsonl
	cp build/example/sets/golden/metrics.json build/metrics.json

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: .venv/installed-test
	$(BIN)/goldcase models --invented
	$(BIN)/python -m tests.programs
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/installed-bench .venv/installed-test
	$(BIN)/python -m benchmarks $(BENCH)

harnesses: .venv/installed
	$(BIN)/python -m benchmarks.harnesses

screenshots: .venv/installed-test
	$(BIN)/python -m benchmarks.screenshots
	$(BIN)/python -m benchmarks.prefect_picture

pins: .venv/ready
	$(BIN)/python -m uv pip compile --quiet pyproject.toml --all-extras --universal --no-header --no-annotate -o constraints.txt
