# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
NATIVE := pyproject.toml setup.py bindings/_native/build.py \
	$(shell find bindings encoder_c trainer -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxd')
C_FILES = $(shell git ls-files '*.c' '*.h')

.PHONY: demo camera test test-slow test-lowest test-swift lint types bench bench-index bench-gallery \
	bench-web image-pair reproduce-jsd reproduce-bsh models pixel-models clean

demo: .venv/core.stamp
	$(BIN)/halfhash demo

camera: .venv/cross.stamp
	$(BIN)/halfhash camera

test: .venv/dev.stamp
	$(BIN)/pytest -n auto -m "not slow"

# Packaging, cross builds and emulated runs.
test-slow: .venv/dev.stamp
	$(BIN)/pytest -n auto -m slow

# Only the dependencies are installed. The package is the one that `types` links, as built for .venv.
test-lowest: .venv/dev.stamp types
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --only-binary :all: \
		--requirements pyproject.toml --extra vision --extra heic --extra plot --extra hdf5
	PYTHONPATH=build/types build/lowest/bin/python -P tests/smoke.py

# It needs Swift 6, or root and debootstrap: see docs/guides/swift.md.
test-swift: .venv/dev.stamp
	$(BIN)/python -m tests.wrappers.swift.run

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

# DATA is a folder with the public data sets that docs/benchmarks/README.md lists. SECTIONS chooses what to
# measure, as in `make bench DATA=datasets SECTIONS="encoding search"`.
BENCH_ARGUMENTS = $(SECTIONS) $(if $(DATA),--data "$(DATA)")

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks $(BENCH_ARGUMENTS)

bench-index: .venv/dev.stamp
	$(BIN)/python -m benchmarks.index $(BENCH_ARGUMENTS)

bench-gallery: .venv/dev.stamp
	$(BIN)/python -m benchmarks.gallery $(BENCH_ARGUMENTS)

# It needs npm and chromium.
bench-web: .venv/dev.stamp
	$(BIN)/python -m benchmarks.web $(BENCH_ARGUMENTS)

# TEBLID is in OpenCV's contrib build, which would overwrite the plain one in .venv.
image-pair: .venv/dev.stamp build/contrib/cv2
	PYTHONPATH=build/contrib $(BIN)/python -m benchmarks.accuracy.image_pair \
		--sequences "$(or $(DATA),$(error Give DATA=FOLDER, where FOLDER/oxford has the Oxford sequences))/oxford"

build/contrib/cv2: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target build/contrib opencv-contrib-python-headless

reproduce-jsd: .venv/dev.stamp
	$(BIN)/python -m benchmarks.jsd_paper $(BENCH_ARGUMENTS)

reproduce-bsh: .venv/dev.stamp
	$(BIN)/python -m benchmarks.bsh_paper $(BENCH_ARGUMENTS)

models: .venv/dev.stamp
	$(BIN)/python scripts/make_models.py

pixel-models: .venv/dev.stamp
	$(BIN)/python scripts/make_pixel_models.py

clean:
	rm -rf .venv build dist *.egg-info halfhash-demo
	find bindings encoder_c trainer \( -name '*.so' -o -name '*.pyd' \) -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core.stamp: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/cross.stamp: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[cross]'
	touch $@ .venv/core.stamp

.venv/dev.stamp: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/core.stamp .venv/cross.stamp
