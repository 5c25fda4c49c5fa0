# Each target sets up what it needs in .venv. It takes Python 3.11 or later and a C compiler.
PYTHON ?= python3
PIP := .venv/bin/python -m pip install --quiet
PYTEST := .venv/bin/pytest --numprocesses auto --maxprocesses 2
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test test-quick lint wheel-check bench clean

demo: .venv/.built
	.venv/bin/fastnoise show 'Balta jūra, zaļa zeme.' --lang lv --types all
	.venv/bin/fastnoise augment examples/corpus.lv examples/corpus.en --lang lv --min-count 1 \
		-o demo/train.lv -o demo/train.en
	@echo 'demo/train.lv and demo/train.en hold each pair and then its noisy copy:'
	@head -n 6 demo/train.lv

test: .venv/.extras
	$(PYTEST)

test-quick: .venv/.group-test
	$(PYTEST) -m 'not slow'

lint: .venv/.group-lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/cython-lint src
	.venv/bin/mypy
	.venv/bin/python -m mypy.stubtest fastnoise._core --mypy-config-file pyproject.toml
	.venv/bin/lint-imports

# The core's tests on another build: test-checked or test-plain. test-sanitized (Linux and GCC)
# takes only the property tests. pyarrow's exceptions need C++'s library loaded with the sanitizer.
MARKS := core
test-sanitized: MARKS := core and hypothesis
test-sanitized: RUN := ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
	LD_PRELOAD="$$(cc -print-file-name=libasan.so) $$(cc -print-file-name=libstdc++.so)"
test-%: .venv/.group-test
	FASTNOISE_BUILD=$* $(PIP) --no-deps --upgrade --target build/$*/site .
	PYTHONPATH='$(CURDIR)/build/$*/site' $(RUN) $(PYTEST) -m '$(MARKS)' --capture=sys

wheel-check: .venv/.group-test
	scripts/check_wheel.sh $(PYTHONS)

bench: .venv/.group-bench
	.venv/bin/python -m bench.performance '$(FASTNOISE_TEST_DATA)' $(PARTS)

clean:
	rm -rf .venv build demo dist fastnoise.egg-info fastnoise/_core/*.so

.venv/.made:
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	touch $@

.venv/.built: .venv/.made pyproject.toml setup.py $(shell find src -type f)
	$(PIP) --editable .
	touch $@

# About 2 GB. Not every platform has each of these; the tests that need a missing one are skipped.
.venv/.extras: .venv/.group-test
	$(PIP) --editable '.[chat,moses,parquet,wordfreq]'
	-$(PIP) --editable '.[marian]'
	-$(PIP) --editable '.[hf]' --group recipes
	touch $@

.PRECIOUS: .venv/.group-%
.venv/.group-%: .venv/.built
	$(PIP) --group $*
	touch $@
