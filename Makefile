PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: reproduce test test-floors always

reproduce: $(VENV)/installed
	$(BIN)/surrobench reproduce

test: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# The commands and the manual's examples, on the lowest version of each library that we allow.
FLOORS := $(VENV)/floors
test-floors: $(VENV)/installed-test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(BIN)/uv pip install --quiet --python $(FLOORS) --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python $(FLOORS) hypothesis pytest pytest-xdist
	$(FLOORS)/bin/pytest -n auto tests/test_docs.py tests/surrobench/test_*.py

# `make results/NAME` runs a study in runs/NAME, and keeps the part that is small enough to commit.
STUDY = $*
KEPT = accuracy.csv figures/rate_by_size.png
ROWS = trials.csv
OF_MODELS := results/arena results/arena-instances results/gpvspfn results/intervals
$(OF_MODELS): KEPT = figures/league.png
$(OF_MODELS): ROWS = fits.csv
results/sensitivity: KEPT = accuracy.csv figures/readings.png
results/paper-100: STUDY = paper --repeats 100
results/gpvspfn: STUDY = results/gpvspfn.toml
results/real-tables: STUDY = $(TABLES)/real-tables.toml
results/%: always $(VENV)/installed
	$(BIN)/surrobench run $(STUDY) --out runs/$*
	rm -rf $@ && mkdir -p $@/tables
	cp $(addprefix runs/$*/,report.html $(KEPT)) $@
	cp runs/$*/tables/*.md $@/tables
	gzip -9nc runs/$*/$(ROWS) > $@/$(ROWS).gz

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@
