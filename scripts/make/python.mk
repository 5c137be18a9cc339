# The Python package. `make python-dev PROFILE=release` builds it optimised.

PROFILE ?= dev
PYTEST := $(PYTHON) -m pytest --quiet python

.PHONY: python-dev
python-dev: venv
	VIRTUAL_ENV=$(VENV) PATH="$(VENV)/bin:$$PATH" maturin develop --quiet --uv --locked --profile $(PROFILE)

LINT += lint-python
lint-python: python-dev
	$(VENV)/bin/mypy python/hookstamp python/examples bench/python --exclude /test_
	$(PYTHON) -m mypy.stubtest --concise hookstamp._native

TEST += test-python
test-python: python-dev
	$(PYTEST) -m "not slow"

TEST_FULL += test-python-slow
test-python-slow: python-dev
	$(PYTEST) -m slow

# The same tests on a free-threaded interpreter. Bring your own: Debian and conda-forge have none.
.PHONY: test-free-threaded
test-free-threaded: venv
	scripts/test-python-version python3.15t

BENCH += bench-python
bench-python: bench-payloads
	$(MAKE) python-dev PROFILE=release
	$(PYTHON) bench/python/main.py
