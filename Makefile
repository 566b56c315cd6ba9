PYTHON ?= python3
# Optional extras for `make run`, such as EXTRAS=postgres. They stay installed.
EXTRAS ?=
BIN := .venv/bin
# Compiling every installed module takes longer than the install, so Python does it on first use.
# The tests start hundreds of processes, so it must be allowed to keep the result.
INSTALL := $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test faults bench sentences

run: .env .venv/.installed $(if $(EXTRAS),.venv/.extra-$(EXTRAS))
	@$(BIN)/rps-bot run $(ARGS)

demo: .venv/.extra-demo
	@$(BIN)/rps-bot demo $(ARGS)

test: .venv/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 3 --dist worksteal -ra $(ARGS)

faults: .venv/.extra-dev
	$(BIN)/pytest -n 2 --dist worksteal -v -rap --long tests/process $(ARGS)

bench: .venv/.extra-dev
	$(BIN)/python -m benchmarks.cost $(ARGS)

sentences: .venv/.installed
	$(BIN)/python -m bot.text.extract $(ARGS)

# It will hold the token. With no prerequisite, one that exists is never replaced.
.env:
	install -m 600 .env.example $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "rps-bot needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/.extra-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e '.[$*]'
	@touch $@
