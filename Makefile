PYTHON ?= python3
KB ?= loan
BIN := .venv/bin

# Without cached bytecode, each command that a test starts compiles the package afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-rest lint benchmarks

run: .venv/.installed
	$(BIN)/rulewright consult $(KB)

test: .venv/.installed-test
	$(BIN)/pytest -q -n auto -m "not outside and not slow"

test-rest: .venv/.installed-test
	$(BIN)/pytest -q -n auto -m "outside or slow"

lint: .venv/.installed-test .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.installed-benchmarks
	$(BIN)/python -m benchmarks

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/pip install -q -c constraints.txt -e ".[$*]"
	touch $@
