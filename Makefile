PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint

demo: .venv/.local
	$(BIN)/clinic run hf/HuggingFaceTB/SmolLM2-135M-Instruct --out runs/demo --languages en,vi,sw --limit 2 --max-tokens 64
	@echo "This tiny model only shows the pipeline. Its scores say nothing about any model that you might deploy."

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clinic suite check

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.local .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	touch $@
