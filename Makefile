PYTHON ?= python3
VENV := $(PYTHON) -m venv
BIN := .venv/bin
PIP := $(BIN)/pip
# With this set, each of the many processes that the tests start would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: site serve test lint entries verify reference benchmark

site: .venv/.installed
	$(BIN)/needleboard build --check-links

serve: .venv/.installed
	$(BIN)/needleboard serve

test: .venv/.developing
	$(BIN)/pytest --numprocesses auto

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

entries: .venv/.installed
	$(BIN)/python starter/remake.py

verify: .venv/.installed
	$(BIN)/needleboard verify

reference: .venv/.developing
	$(BIN)/python -m needleboard.site.charts.spec
	$(BIN)/needleboard schema
	$(BIN)/python docs/write_reference.py

benchmark: .venv/.developing
	$(PIP) install --quiet --constraint constraints.txt --editable '.[benchmark]'
	$(BIN)/python perf/speed.py

.venv/.installed: pyproject.toml constraints.txt
	$(VENV) .venv
	$(PIP) install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(PIP) install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
