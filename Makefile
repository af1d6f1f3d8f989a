# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
NATIVE := pyproject.toml setup.py bindings/_native/build.py \
	$(wildcard bindings/_native/*.[ch] encoder_c/*/*.[ch] encoder_c/src/*/* bindings/_native/*.pyx trainer/*/*.pyx trainer/*/native/*)
C_FILES = $(shell git ls-files '*.c' '*.h')

.PHONY: bench image-pair reproduce-jsd reproduce-bsh demo test lint types clean

demo: .venv/core.stamp
	$(BIN)/halfhash demo

test: .venv/dev.stamp
	$(BIN)/pytest -n auto -m "not slow"

# The slower cross builds and emulated runs.
test-slow: .venv/dev.stamp
	$(BIN)/pytest -n auto -m slow

lint: .venv/dev.stamp types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	MYPYPATH=build/types $(BIN)/mypy -p halfhash
	PYTHONPATH=build/types $(BIN)/lint-imports --no-cache

# mypy and import-linter cannot follow a package that is mapped from several folders,
# so link them into one.
types:
	rm -rf build/types && mkdir -p build/types/halfhash
	cd build/types/halfhash && ln -s ../../../src/halfhash/* ../../../bindings ../../../encoder_c \
		../../../export ../../../trainer .

# `make bench SECTIONS="encoding search"` measures only those again.
bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks $(SECTIONS)

# TEBLID is in OpenCV's contrib build, which would overwrite the plain one in .venv.
image-pair: .venv/dev.stamp build/contrib/cv2
	PYTHONPATH=build/contrib $(BIN)/python -m benchmarks.image_pair

build/contrib/cv2: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target build/contrib opencv-contrib-python-headless

reproduce-jsd: .venv/dev.stamp
	$(BIN)/python -m benchmarks.jsd_paper

reproduce-bsh: .venv/dev.stamp
	$(BIN)/python -m benchmarks.bsh_paper

models: .venv/dev.stamp
	$(BIN)/python scripts/make_models.py

clean:
	rm -rf .venv build dist *.egg-info halfhash-demo bindings/*/*.so trainer/*/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core.stamp: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev.stamp: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/core.stamp
