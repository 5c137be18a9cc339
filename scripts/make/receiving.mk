# The duplicate store, the event types, and whole receivers in both languages.

# These programs share scripts/local_servers.py.
PYTHON_WITH_SERVERS := PYTHONPATH=$(CURDIR)/scripts $(PYTHON)
PYTHON_WITH_LOAD := PYTHONPATH=$(CURDIR)/scripts:$(CURDIR)/bench $(PYTHON)

.PHONY: demo events
demo: python-dev node-dev
	@$(PYTHON_WITH_SERVERS) demo/run.py

events:
	python3 scripts/generate_events.py

LINT += lint-receivers
lint-receivers: venv
	MYPYPATH=python:scripts $(VENV)/bin/mypy --strict demo scripts/generate_events.py
	MYPYPATH=python:scripts:bench $(VENV)/bin/mypy --strict bench/receivers
	MYPYPATH=python:scripts:bench $(VENV)/bin/mypy --strict bench/inbox

TEST += test-store test-receivers
test-store:
	scripts/with-postgres cargo test --locked -p hookstamp-store --features postgres

test-receivers: demo
	$(PYTHON_WITH_SERVERS) -m pytest -q tests/receivers -m "not slow"

TEST_FULL += test-receivers-full
test-receivers-full: python-dev node-dev
	$(PYTHON_WITH_SERVERS) -m pytest -q tests/receivers/test_storm.py --events 2000
	$(PYTHON_WITH_SERVERS) -m pytest -q tests/receivers/test_exactly_once.py --events 10000
	$(PYTHON_WITH_SERVERS) -m pytest -q tests/receivers/test_inbox_troubles.py -m slow

BENCH += bench-receivers
bench-receivers: bench-payloads
	$(MAKE) python-dev node-dev PROFILE=release
	$(PYTHON_WITH_LOAD) bench/receivers/run.py

BENCH += bench-inbox
bench-inbox: bench-payloads
	$(MAKE) python-dev node-dev PROFILE=release
	$(PYTHON_WITH_LOAD) bench/inbox/run.py
