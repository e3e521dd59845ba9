PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml setup.py $(wildcard csrc/*.* csrc/*/*.*)
KERNEL_TESTS := $(addprefix tests/test_,$(addsuffix .py,sampler starts posterior numbers precision models judging cleaning store seeds covariates effects))

.PHONY: demo install test lint sanitize races clang arm figures clean

demo: install  ## Set up, and train on a sample
	$(BIN)/lda train sample_corpora/sotu-raw.csv.xz -k 20

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[report]'
	touch $@

.venv/%-installed: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@ .venv/installed

test: .venv/test-installed
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Build a second copy of the package in build/$(1), with the environment $(2).
define other_build
	rm -rf build/$(1)
	$(2) $(BIN)/python setup.py -q build --build-base build/$(1)/objects --build-lib build/$(1)
endef

# Run the tests $(3) on the copy in build/$(1), with the libraries $(2), on every build that this CPU runs.
define on_every_build
	for build in $$($(BIN)/python -c 'from lda_cli._native import usable_builds as b; print(*b())'); do \
		LDA_SIMD=$$build PYTHONPATH=$(CURDIR)/build/$(1) ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1 \
		LD_PRELOAD="$(foreach name,$(2),$$(gcc -print-file-name=lib$(name).so))" \
		$(BIN)/pytest -q -n 2 --capture=sys $(3) || exit 1; \
	done
endef
comma := ,

sanitize: .venv/test-installed  ## The kernels' tests under ASan and UBSan
	$(call other_build,sanitize,CC=gcc LDA_CFLAGS='-O1 -g -fsanitize=address$(comma)undefined -fno-sanitize-recover=all')
	$(call on_every_build,sanitize,asan ubsan stdc++,$(KERNEL_TESTS))

races: .venv/test-installed  ## The tests of threads under ThreadSanitizer
	$(call other_build,races,CC=gcc LDA_CFLAGS='-O1 -g -fsanitize=thread')
	$(call on_every_build,races,tsan,$(KERNEL_TESTS) -k 'threads or parcels')

clang: .venv/test-installed  ## Build with clang too, and compare the bits
	$(call other_build,clang,CC=clang)
	tests/same_bits.sh build/clang env PYTHONPATH=build/clang $(BIN)/lda
	tests/same_bits.sh build/clang env PYTHONPATH=build/clang LDA_SIMD=portable $(BIN)/lda

# Debian's Python for Arm, from the first release that has ours, and the wheels that the package needs.
VERSION := $(file < .python-version)
ARM_SUITE ?= forky
MMDEBSTRAP ?= mmdebstrap
ARM_ROOT := $(CURDIR)/build/arm-root
ARM_PYTHON := qemu-aarch64 -L $(ARM_ROOT) -E PYTHONPATH=$(CURDIR)/build/arm:$(ARM_ROOT)/wheels $(ARM_ROOT)/usr/bin/python$(VERSION)
PROJECT := import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))

$(ARM_ROOT)/wheels: pyproject.toml | $(BIN)/python
	rm -rf $(ARM_ROOT) && mkdir -p build
	$(MMDEBSTRAP) --quiet --variant=extract --architectures=arm64 --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
		--include=python$(VERSION),libpython$(VERSION)-dev,libstdc++6 $(ARM_SUITE) $(ARM_ROOT)
	$(BIN)/python -c '$(PROJECT); print(*p["build-system"]["requires"], *p["project"]["dependencies"])' | \
		xargs $(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all: --target $@ \
		--platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64

arm: .venv/installed $(ARM_ROOT)/wheels  ## Build for Arm, run it under qemu, and compare the bits
	rm -rf build/arm
	LDA_CFLAGS='-I$(ARM_ROOT)/usr/include/python$(VERSION) -idirafter $(ARM_ROOT)/usr/include' $(ARM_PYTHON) setup.py -q build --build-base build/arm/objects --build-lib build/arm
	tests/same_bits.sh build/arm $(ARM_PYTHON) -P -m lda_cli

figures: .venv/benchmarks-installed  ## Perplexity against time, beside the peers. Needs `mallet` on PATH, and GENSIM_PYTHON.
	mkdir -p build
	$(BIN)/python sample_corpora/make_samples.py --raw build/sotu.csv
	$(BIN)/lda prepare build/sotu.csv --tokenize --stopwords en --min-df 5 -o build/sotu.txt
	awk 'NR % 10' build/sotu.txt > build/sotu.train.txt
	awk 'NR % 10 == 0' build/sotu.txt > build/sotu.test.txt
	$(BIN)/python benchmarks/defaults.py build/sotu.train.txt build/sotu.test.txt \
		--peers tomotopy,mallet,topica,gensim --plot docs/perplexity.png

clean:
	rm -rf .venv build dist *.egg-info lda_cli/_native/*.so
