PYTHON ?= python3
OLDEST := 3.11
NEWEST := 3.15
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
LOWEST := _build/lowest
TEST := --numprocesses auto --dist loadgroup
QUICK := $(TEST) --ignore tests/book

# $(call supported,python,newest) succeeds if that Python runs, and is from OLDEST to newest.
supported = $(1) -c 'import sys; v = lambda s: tuple(map(int, s.split("."))); \
	sys.exit(not v("$(OLDEST)") <= sys.version_info[:2] <= v("$(2)"))' 2>/dev/null
version = $$($(1) -V >/dev/null 2>&1 && $(1) -V 2>&1 || echo "a Python that cannot be run")
fail = { printf '%s\n' $(1) >&2; exit 1; }

.PHONY: book test test-quick test-lowest lint check-python

book: .venv/installed
	$(BIN)/jupyter-book build . -W --quiet

test: .venv/installed-dev
	$(BIN)/pytest $(TEST)

test-quick: .venv/installed-dev
	$(BIN)/pytest $(QUICK)

# On the oldest Python, because old releases have no wheels for new ones.
test-lowest:
	@$(call supported,$(PYTHON),$(OLDEST)) || $(call fail, \
		"$(PYTHON) is $(call version,$(PYTHON)). The lowest versions need Python $(OLDEST)." \
		"Run: make test-lowest PYTHON=python$(OLDEST)")
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --constraint constraints.txt uv
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[dev]"
	$(LOWEST)/bin/pytest $(QUICK)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# A .venv keeps the Python that made it, so PYTHON matters only until there is one.
check-python:
	@test ! -e .venv/pyvenv.cfg || $(call supported,$(BIN)/python,$(NEWEST)) || $(call fail, \
		".venv was made by $(call version,$(BIN)/python). fslib needs Python $(OLDEST) to $(NEWEST)." \
		"Remove it with: rm -rf .venv" \
		"Then run make again. To choose the Python: make PYTHON=python$(OLDEST)")
	@test -e $(BIN)/pip || $(call supported,$(PYTHON),$(NEWEST)) || $(call fail, \
		"$(PYTHON) is $(call version,$(PYTHON)). fslib needs Python $(OLDEST) to $(NEWEST)." \
		"Choose another: make PYTHON=python$(OLDEST)")

.venv/installed: pyproject.toml constraints.txt | check-python
	test -e $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) ".[book]"
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) ".[dev]"
	touch $@
