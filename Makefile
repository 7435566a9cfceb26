PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: reproduce test always

reproduce: $(VENV)/installed
	$(BIN)/surrobench reproduce

test: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# `make results/NAME` runs a study in runs/NAME, and keeps the part that is small enough to commit.
STUDY = $*
results/paper-100: STUDY = paper --repeats 100
results/real-tables: STUDY = $(TABLES)/real-tables.toml
results/%: always $(VENV)/installed
	$(BIN)/surrobench run $(STUDY) --out runs/$*
	rm -rf $@ && mkdir -p $@/tables
	cp runs/$*/report.html runs/$*/accuracy.csv $@
	cp runs/$*/figures/rate_by_size.png $@
	cp runs/$*/tables/*.md $@/tables
	gzip -9nc runs/$*/trials.csv > $@/trials.csv.gz

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@
