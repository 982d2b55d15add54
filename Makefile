# make run   [ARGS="PATH... --flag"]   serve the demo, or your reports
# make test                            lint, check types and run the tests
# make test-agents                     test with the real agents' clients, against a mock API
# make bench [ARGS=...]                measure speed and memory
# Each sets up what it needs in .venv. PYTHON=... chooses the interpreter for a new one.

IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name $(IS_RECENT) 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --compile --constraint constraints.txt
# pip compiles the dependencies, but not a project that is installed in place.
COMPILE := $(BIN)/python -m compileall -q dashboard
# Installing fetches it too, but pip hides what a build says, and npm may have come since.
PLOTLY := $(BIN)/python -m dashboard.plotly_bundle

.PHONY: run test test-agents bench tools

run: .venv/runtime-installed
	@$(PLOTLY)
	$(BIN)/scorebench-dashboard serve $(ARGS)

test: tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Codex's sandbox may write anywhere in /tmp, which would hide a folder that it was not given.
test-agents: .venv/dev-installed
	$(BIN)/python -m tests.real_clients.install
	TMPDIR=/var/tmp $(BIN)/pytest tests/real_clients $(ARGS)

bench: tools
	$(BIN)/python -m tests.benchmarks $(ARGS)

tools: .venv/dev-installed
	$(BIN)/python -m tests.tools
	@$(PLOTLY)

# pip is the last thing that venv writes, so a half-made environment is made again.
$(BIN)/pip:
	@$(or $(PYTHON),false) $(IS_RECENT) || \
		{ echo "Python 3.11 or later is needed. Install it, or name it with PYTHON=/path/to/python." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/runtime-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	$(COMPILE)
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	$(COMPILE)
	@touch $@ .venv/runtime-installed
