# Each target works alone on a fresh clone: it creates .venv and installs what it needs.
ifeq ($(OS),Windows_NT)  # under Git Bash, with Visual Studio and its Clang tools
  PYTHON ?= python
  BIN := $(CURDIR)/.venv/Scripts
  GENERATOR := -T ClangCL
  export PYTHONUTF8 := 1
else
  PYTHON ?= python3
  BIN := $(CURDIR)/.venv/bin
  GENERATOR := -G Ninja
  export PATH := $(BIN):$(PATH)
endif
# Most of what is installed is never imported, so Python compiles each module on first use.
PIP := $(BIN)/python -m pip install --no-compile

below = $(foreach entry,$(wildcard $(addsuffix /*,$1)),$(entry) $(call below,$(entry)))
CPP_FILES := $(filter %.cpp %.hpp,$(call below,include src bindings tests/cpp examples))
BUILD_FILES := pyproject.toml CMakeLists.txt bindings/CMakeLists.txt $(wildcard cmake/* catalog/*)
# The C++ tests take OpenBLAS from PyPI, so that they need nothing from the system.
CONFIGURE = $(BIN)/cmake $(GENERATOR) --log-level=WARNING -DSIMILIS_BUILD_TESTS=ON $(CMAKE_OPTIONS) \
  -DSIMILIS_LAPACK_PREFIX=scipy_ -DSIMILIS_LAPACK_LIBRARY="$$($(BIN)/python -c \
  'import pathlib, scipy_openblas32 as b; print(pathlib.Path(b.get_lib_dir(), b.get_library(True)).as_posix())')"

# The checkers are quickest when they get each target as one file.
AS_ONE_FILE := -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0

.PHONY: demo test test-cpp test-python sanitize sanitize-address sanitize-thread bench gpu docs figures lint format generated

demo: .venv/.similis .venv/.group-demo
	$(BIN)/python examples/train_digit_networks.py build/demo
	cd build/demo && $(BIN)/similis compare wide.npz deep.npz -m cka -m 'cka-kernel=rbf-hsic=song' \
	  --out scores.csv --plot scores.png
	@echo; echo "The heat map is build/demo/scores.png"

test: test-cpp test-python

test-cpp: .venv/.group-test
	$(CONFIGURE) -B build/cpp
	$(BIN)/cmake --build build/cpp --config Release
	$(BIN)/ctest --test-dir build/cpp -C Release --output-on-failure

test-python: .venv/.similis .venv/.group-test
	$(BIN)/pytest -q -n 2 --dist loadfile

sanitize: sanitize-address sanitize-thread

sanitize-address: SANITIZERS = address,undefined
sanitize-thread: SANITIZERS = thread
sanitize-address sanitize-thread: .venv/.group-test
	$(CONFIGURE) $(AS_ONE_FILE) -B build/$@ -DSIMILIS_SANITIZE=$(SANITIZERS) -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='-O1 -g1 -D_GLIBCXX_ASSERTIONS'
	$(BIN)/cmake --build build/$@
	OPENBLAS_NUM_THREADS=1 $(BIN)/ctest --test-dir build/$@ --output-on-failure

# `make bench ONLY=rbf` runs the workloads whose names contain that word.
bench: .venv/.similis .venv/.group-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/run.py $(ONLY)

# The tests and benchmarks of similis.tensors on a CUDA device. Without one they are skipped.
gpu: .venv/.similis .venv/.group-test .venv/.group-bench
	$(BIN)/pytest -q tests/python/test_tensors_gpu.py
	$(BIN)/python benchmarks/run.py gpu

# Sphinx keeps no warning of a page that it has read before, so it starts afresh.
docs: .venv/.similis .venv/.group-docs
	rm -rf build/docs docs/python
	$(BIN)/sphinx-build --quiet --fail-on-warning -c tools/site docs build/docs
	@echo "The manual is build/docs/index.html"

# Runs the manual's examples, and keeps the figures that they draw.
figures: .venv/.similis .venv/.group-test
	SIMILIS_REDRAW=1 $(BIN)/pytest -q tests/python/test_docs.py -k test_examples

# Needs clang-format and clang-tidy from the system.
lint: .venv/.similis .venv/.group-lint .venv/.group-test .venv/.group-docs
	@clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/check_interface.py
	$(CONFIGURE) $(AS_ONE_FILE) -B build/lint
	$(BIN)/python tools/run_clang_tidy.py build/lint build/python

format: .venv/.group-lint
	@clang-format -i $(CPP_FILES)
	$(BIN)/ruff check -q --fix-only .
	$(BIN)/ruff format -q .

# The extension's stubs and the measure reference; tests fail while either is stale.
generated: .venv/.similis
	$(BIN)/python tools/generate.py

.venv/.created:
	$(PYTHON) -m venv .venv
	$(PIP) -q --upgrade pip scikit-build-core nanobind cmake ninja
	@touch $@

.venv/.dependencies: .venv/.created pyproject.toml
	@echo "Installing what similis depends on."
	$(PIP) -q --no-build-isolation --only-deps .
	@touch $@

# With -v, pip passes on the compiler's progress.
.venv/.similis: .venv/.dependencies $(BUILD_FILES) $(filter-out tests/% examples/%,$(CPP_FILES))
	@echo "Compiling similis. The first time, this takes about 2 minutes on two cores."
	$(PIP) -v --no-deps --no-build-isolation -Cbuild-dir=build/python -e .
	@touch $@

.venv/.group-%: .venv/.created pyproject.toml
	$(PIP) -q --group $*
	@touch $@
