PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= .venv-lowest

.PHONY: demo test test-lowest bench

demo: $(VENV)/.installed
	$(BIN)/ruledsl run -r fig2 examples/questions.txt
	$(BIN)/ruledsl run -r fig2 --trace --text 終了を押せばいいんですね

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

# The tests on the oldest versions that pyproject.toml allows. Use the oldest Python that it allows.
test-lowest: $(LOWEST)/.installed-lowest
	$(LOWEST)/bin/pytest -q -n auto

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.engine $(DATA)
	$(BIN)/python -m benchmarks.commands $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

# The product's own requirements are pinned first, so that the test tools are the newest that fit.
$(LOWEST)/.installed-lowest: pyproject.toml
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv
	$(LOWEST)/bin/python -m uv pip compile --quiet --resolution lowest-direct \
		--extra lsp --extra parquet --extra serve pyproject.toml > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/python -m uv pip install --quiet -r $(LOWEST)/lowest.txt --editable ".[dev]"
	touch $@
